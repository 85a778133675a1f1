"""What do w, d, γ and t do? Walks, embedding and F1 on one screen."""

import streamlit as st

from deepwalk_viz.ui import state

st.text(repr(state.require_run()))
