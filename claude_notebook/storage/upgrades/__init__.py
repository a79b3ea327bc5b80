"""Opens the histories of earlier releases. Nothing else needs to know their formats."""
