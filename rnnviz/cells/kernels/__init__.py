"""The fast version of the cells: loops that Numba compiles."""
