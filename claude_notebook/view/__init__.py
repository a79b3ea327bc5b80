"""Todos to tick in the chat: the page, and what answers it."""
