"""The Streamlit shell, its state, controls and job store."""
