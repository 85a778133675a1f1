"""A graph with more edges, or with fewer nodes."""

from deepwalk_viz.io.components import largest_component
from deepwalk_viz.io.growing import add_edges

__all__ = ["add_edges", "largest_component"]
