"""Files to Documents, one module per format."""
