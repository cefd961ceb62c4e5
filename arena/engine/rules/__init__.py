"""The rulebook, a chapter to a file, as kernels."""
