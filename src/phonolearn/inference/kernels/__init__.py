"""Compiled loops: arrays in, arrays out. Importing any of them imports numba."""
