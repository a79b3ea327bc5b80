"""The notebook on disk: its file, the snapshot of its notes, and the history of changes."""
