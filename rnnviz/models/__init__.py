"""Layers, losses and matrices that several lessons use."""
