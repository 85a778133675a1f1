"""What do w, d, γ and t do? Walks, embedding and F1 on one screen."""

from pathlib import Path

import streamlit as st

from deepwalk_viz.params import PARAMETERS
from deepwalk_viz.ui import components, controls, downloads, state, upload
from deepwalk_viz.ui.playground import live_view

st.html(Path(__file__).with_suffix(".css"))
state.workspace().train_if_quick()
pace = live_view.pace()

with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
    controls.sample_picker(width=220, label_visibility="collapsed")
    uploading = upload.upload_menu()
    controls.presets()
    controls.rare_settings()
    live_view.train_or_stop()
    status = st.container(key="status")
    downloads.export_menu()

with st.container():  # always there, so that a question does not remount what follows
    if not uploading:
        upload.questions()

with st.grid(4, min_column_width=150, gap=("xsmall", "medium")):
    for name in PARAMETERS:
        controls.slider(name)

walks, embedding, score = st.columns([10, 11, 8], gap="small")
with walks:
    graph = state.current_graph()
    live_view.heading("Walks", f"on {len(graph):,} nodes and {graph.edge_count:,} edges")
    with st.container(key="panel-walks"):
        components.walk_player(graph, state.current_params())


@st.fragment(run_every=pace[0])
def follow_the_run() -> None:
    if live_view.pace() != pace:
        st.rerun()
    with status:
        live_view.status()
    with embedding:
        live_view.embedding()
    with score:
        live_view.score()


follow_the_run()
