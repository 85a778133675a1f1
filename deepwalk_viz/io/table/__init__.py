"""The second stage of reading: from a table to the roles of its cells, and so to records."""
