"""A study as an HTML page."""
