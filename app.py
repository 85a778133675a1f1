"""Start the app with `streamlit run app.py`."""

import streamlit as st

from deepwalk_viz.ui import server, shell

# Streamlit finds the app by looking for this very assignment.
app = st.App(shell.main, **server.APP_OPTIONS)
