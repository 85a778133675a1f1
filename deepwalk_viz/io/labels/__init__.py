"""Classes, names and attributes for a graph's nodes."""
