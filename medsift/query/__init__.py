"""A question or a strategy to one query tree."""
