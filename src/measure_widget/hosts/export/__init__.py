"""Cards as files: one HTML page, Markdown, CSV or JSON."""
