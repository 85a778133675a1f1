"""Delimited text, sheets and DataFrames as rows of text cells."""
