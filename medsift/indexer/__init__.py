"""Annotated Documents to a stored index, and reading it back."""
