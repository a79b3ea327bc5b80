"""What the SDK needs around the tools in notebook.py."""
