"""Find, resolve, check and follow citations in Markdown."""
