"""The space of the vectors: nearness, projections, and two runs compared."""
