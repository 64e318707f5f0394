"""Experiments: their files, their cells, playing them, and comparing them."""
