"""Classes, names and attributes for a graph's nodes."""

from deepwalk_viz.io.labels.classes import class_attributes, label_by

__all__ = ["class_attributes", "label_by"]
