"""Naive twins of every algorithm, in plain Python, written to be read beside the definitions."""
