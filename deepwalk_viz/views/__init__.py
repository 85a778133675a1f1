"""Plotly figures and browser components, shared by the app and notebooks."""
