"""Notebook displays and the published site."""
