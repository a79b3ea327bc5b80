"""Search: by words always, and by meaning when a model is set. `finder.py` has the steps."""
