"""The compiled trainer."""
