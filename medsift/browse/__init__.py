"""What a person does around a ranking: facets, corrections, paging, and reading documents, charts and concepts."""
