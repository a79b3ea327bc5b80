"""Changing the text of a note, and comparing two versions of it. Nothing here touches the disk."""
