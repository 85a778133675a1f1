"""Files in, files out, and the sample graphs."""
