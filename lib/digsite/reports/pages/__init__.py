"""The published site's pages, made of the same parts as a notebook's outputs."""
