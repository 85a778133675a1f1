"""The paper's evaluation, its baselines, and what the scores mean."""
