"""Training a next-step predictor on a text or a series, and saving it."""
