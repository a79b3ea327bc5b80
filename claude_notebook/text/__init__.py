"""Notes as text. Nothing in this folder touches the disk."""
