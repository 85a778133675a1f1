"""What is computed from a run: scores, baselines, projections and sweeps."""
