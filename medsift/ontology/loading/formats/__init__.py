"""One module per format, each with `recognises(source, head)` and `read(sources)`."""
