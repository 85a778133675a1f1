"""The Playground in a notebook cell."""
