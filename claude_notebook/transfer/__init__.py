"""Import and export: a small reader for each format, and the Markdown that `export` writes."""
