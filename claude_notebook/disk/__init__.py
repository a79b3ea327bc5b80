"""Files that survive a crash, and locks. Nothing here knows what a note is."""
