"""Moved to files.py."""

from deepwalk_viz.files import atomic_write as atomic_write
