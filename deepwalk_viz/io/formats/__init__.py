"""A reader for each format. Each only lists records; `listing.py` makes the graph."""
