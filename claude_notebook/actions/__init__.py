"""Every operation on a notebook, once, for the tools and the terminal alike."""
