"""Molecules, and splits of them."""
