"""Was my file read correctly?"""

import numpy as np
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.ui import controls, downloads, shell, state, upload
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.graph import reading, stored
from deepwalk_viz.views import graph_figures

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Your graph", anchor=False)
    controls.sample_picker(width=220, label_visibility="collapsed")
    upload.paste_box()
    stored.share_menu()
    stored.data_menu()
    downloads.export_menu()
upload.drop_zones()

here = state.workspace()
graph, source, pending = here.graph, here.source, here.pending
with st.container():  # always there, so that a question does not remount what follows
    upload.questions()
    if pending and pending.report is not None:
        asks = pending.error and pending.error.preview  # its own choices stand above
        with st.expander("Read it another way", expanded=not asks):
            reading.choices(pending.source, pending.report, refused=True)
            reading.preview(pending.report, None)

sizes = np.bincount(graph.components)
has_parts = len(sizes) > 1 or source.largest_component
with st.container(horizontal=True, vertical_alignment="center"):
    st.header(plain(graph.title), anchor=False)
    if can_score(graph.labels) and (missing := len(graph) - len(graph.labels.labelled)):
        label = f"Predict the {missing:,} without a label"
        if st.button(label, icon=":material/label:"):
            st.switch_page(shell.page("evaluate"), query_params={"tab": "Predictions"})
    if st.button("Open in the Playground", type="primary", icon=":material/play_circle:"):
        st.switch_page(shell.page("playground"))
if sample := SAMPLES.get(graph.report.sample or ""):
    st.caption(f"{sample.description} Source: {sample.credit}.")
elif source.is_run:
    st.caption("A saved run, reopened with its graph, settings and vectors.")

with st.grid(5, min_column_width=110):
    st.metric("Nodes", f"{len(graph):,}")
    st.metric("Edges", f"{graph.edge_count:,}")
    st.metric("Components", f"{len(sizes):,}")
    st.metric("Classes", f"{len(graph.labels.classes):,}" if graph.labels else "None")
    st.metric("Labelled nodes", f"{len(graph.labels.labelled) if graph.labels else 0:,}")

with st.grid(2, min_column_width=320):
    with st.container(border=True, height="stretch", gap="xsmall"):
        st.subheader("How it was read", anchor=False)
        if source.edges and not source.is_run and not (pending and pending.error):
            reading.choices(source, here.as_read.report)
        else:
            controls.class_picker()
        reading.preview(graph.report, graph)
    with st.container(border=True, height="stretch", gap="xsmall"):
        st.subheader("Report", anchor=False)
        reading.show_report(graph.report)

with st.grid(3 if has_parts else 2, min_column_width=280):
    with st.container(border=True, height="stretch"):
        st.subheader("Class balance", anchor=False)
        if graph.labels:
            chart(graph_figures.class_balance(graph.labels))
        else:
            st.caption("This graph has no labels. Add a label file to colour nodes and score F1.")
    with st.container(border=True, height="stretch"):
        st.subheader("Degrees", anchor=False)
        chart(graph_figures.degree_distribution(graph))
    if has_parts:
        with st.container(border=True, height="stretch"):
            st.subheader("Components", anchor=False)
            chart(graph_figures.component_sizes(sizes))
            reading.offer_largest_component(sizes)
