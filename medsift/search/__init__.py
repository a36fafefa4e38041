"""A query tree to match sets, rankings, explained hits and cohorts."""
