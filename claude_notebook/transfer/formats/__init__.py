"""One reader for each outside format. They give items, and know nothing of the notebook."""
