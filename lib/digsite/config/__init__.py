"""digsite.toml: pins, settings, and where things are."""
