"""The `rnnviz` command."""
