"""Topics, qrels, runs and measures."""
