"""A page with the two components alone, for test_components.py."""

import numpy as np
import streamlit as st

from deepwalk_viz.io.samples import load_sample
from deepwalk_viz.params import Params
from deepwalk_viz.ui import components
from deepwalk_viz.views.scatter import Frame, scatter_data

graph = st.cache_resource(load_sample)("karate")
noticed = st.checkbox("Show a notice")
if noticed:
    st.text("A notice")
with st.container() if noticed else st.expander("Components", expanded=True):
    row = Frame(np.column_stack([np.arange(34.0), np.zeros(34)]))
    picked = components.scatter(scatter_data(graph, [row], lasso=True), height=250, report=True)
    st.text(f"Clicked {picked.row}, lassoed {picked.lassoed.tolist()}")
    components.walk_player(graph, Params(), height=300)
