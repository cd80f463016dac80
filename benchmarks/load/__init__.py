"""Simulated students against a real server on loopback. `python -m benchmarks.load --help` lists the trials."""
