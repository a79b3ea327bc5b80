"""What the tools and the terminal command stand on."""
