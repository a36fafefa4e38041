"""Articles, trials, patents and encyclopaedia pages, one module per format."""
