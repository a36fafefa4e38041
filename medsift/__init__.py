"""Semantic search over clinical records and biomedical literature."""
