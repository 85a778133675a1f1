"""What do w, d, γ and t do? Walks, embedding and F1 on one screen."""

from pathlib import Path

import streamlit as st

from deepwalk_viz.explore.layout import on_coordinates
from deepwalk_viz.params import PARAMETERS
from deepwalk_viz.ui import controls, downloads, playground, state, upload

st.html(Path(__file__).with_suffix(".css"))
state.workspace().train_if_quick()
pace = playground.pace()

with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
    controls.sample_picker(width=220, label_visibility="collapsed")
    uploading = upload.upload_menu()
    controls.presets()
    controls.rare_settings()
    playground.train_or_stop()
    status = st.container(key="status")
    downloads.export_menu()

with st.container():  # always there, so that a question does not remount what follows
    if not uploading:
        upload.questions()

with st.container(key="sliders"), st.grid(4, min_column_width=150, gap=("xsmall", "medium")):
    for name in PARAMETERS:
        controls.slider(name)

with st.container(horizontal=True, vertical_alignment="center", key="guide"):
    sentence = st.container(key="sentence")
    controls.class_picker(width=170)
    playground.colour_picker(width=190)

widths = [25, 19, 14.5] if on_coordinates(state.current_graph()) else [20, 22, 16]
with st.container(key="panels"):
    walks, embedding, score = st.columns(widths, gap="small")
with walks:
    playground.walks()


@st.fragment(run_every=pace[0])
def follow_the_run() -> None:
    if playground.pace() != pace:
        st.rerun()
    with status:
        playground.status()
    with sentence:
        playground.sentence()
    with embedding:
        playground.embedding()
    with score:
        playground.score()


follow_the_run()
