"""Clinical records: what hospitals export, one module per format."""
