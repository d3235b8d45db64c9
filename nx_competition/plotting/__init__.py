"""Matplotlib pictures of communities and of the competitions that found them."""
