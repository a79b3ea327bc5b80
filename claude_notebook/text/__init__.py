"""Reading a note: the file format, the outline, dates. Nothing here touches the disk."""
