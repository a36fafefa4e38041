"""Terminologies that users bring: read from their files, and merged with the built-in vocabulary."""
