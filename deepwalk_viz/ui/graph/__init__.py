"""The sections of the graph page."""
