"""The public face of medsift, which the command line goes through too."""
