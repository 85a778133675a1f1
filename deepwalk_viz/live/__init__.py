"""State and background work, shared by the app and the notebook. No Streamlit."""
