"""What the tools and the terminal command stand on. docs/code.md is the map."""

__version__ = "0.5.0"
