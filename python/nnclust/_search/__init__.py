"""Neighbours, the index, radius search and votes."""
