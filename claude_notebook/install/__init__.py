"""Connecting the notebook to an app, and finding out why that does not work."""
