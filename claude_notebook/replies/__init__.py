"""Results as plain text of bounded length. A cut reply says what is left and which call gets it."""
