"""Tasks, optimisers and the compiled training loop. Symbols are those of `rnnviz.cells`; K is outputs."""
