"""Tokens to sections, sentences and mentions with their assertions."""
