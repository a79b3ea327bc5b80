"""Search by meaning, which needs the `semantic` extra. `embedder.py` is the way in."""
