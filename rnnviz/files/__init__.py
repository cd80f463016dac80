"""Reading the model and data files that people bring."""
