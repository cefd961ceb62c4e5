"""Compiling with Numba: the decorators, the cache, threads and prefetching."""
