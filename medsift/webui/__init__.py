"""The web pages and the JSON API, which go through `medsift.api` as the command line does."""
