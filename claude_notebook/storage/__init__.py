"""The snapshot of the notes, the history of changes, and the transaction that writes both."""
