"""Many trials on one graph: sweeps, and the search for good settings."""
