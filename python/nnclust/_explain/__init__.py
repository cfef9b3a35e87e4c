"""What the clusters look like, and what sets each apart."""
