"""Search: by words always, and by meaning when a model is set. `results.py` has the steps."""
