"""The export menu for a run."""

from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.explore import umap_process
from deepwalk_viz.export.formats import EXPORTS, Export, check_format, file_stem, python_lines
from deepwalk_viz.export.page import Timeline, timeline_of
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.views.scatter import Frame

MAX_WALK_STEPS = 50_000_000  # a download is held in memory; `save` streams any number
MAX_FOR_UMAP = 50_000
OnScreen = dict[Embedding, Timeline]


def export_menu() -> None:
    """A button that opens the downloads of the current run. Files are made only when clicked."""
    on_screen: OnScreen = {}
    st.session_state["on screen"] = on_screen
    menu = st.popover("Export", icon=":material/download:", key="export", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=440, gap="xsmall"):
        live = workspace().live
        if live is None or live.embedding is None or not live.embedding.walks_done:
            st.caption("There is nothing to export yet. Train the graph first.")
        else:
            _say_which(live, live.embedding)
            _downloads(live, live.embedding, on_screen)


def note_picture(embedding: Embedding, rows: np.ndarray, frame: Frame) -> None:
    """Have the menu above export this picture, in place of the Playground's."""
    st.session_state.get("on screen", {})[embedding] = Timeline(rows, [frame])


def _say_which(live: LiveRun, embedding: Embedding) -> None:
    params, wanted = embedding.params, workspace().params
    run = f"{params}, seed {params.seed}"
    if live.ended and embedding.progress < 1:
        run += f", stopped at {embedding.progress:.0%}"
    if embedding.newcomers is not None:
        run += ", grown since"
    if replace(live.params, workers=None) != replace(wanted, workers=None):
        st.warning(f"The settings have changed. These files hold the earlier run: {run}.")
    else:
        st.markdown(f"**{plain(embedding.graph.title)}** with {run}")
    under_way = " Training is under way: a file holds what has been learnt when you click."
    st.caption(f"This is {params.method}." + under_way * (not live.ended))


def _downloads(live: LiveRun, embedding: Embedding, on_screen: OnScreen) -> None:
    def button(format: str, **style: Any) -> None:
        entry, obstacle = EXPORTS[format], _obstacle(embedding, format)
        st.download_button(
            entry.title,
            partial(_content, live, on_screen, format),
            file_name=file_stem(embedding) + entry.suffixes[0],
            help=obstacle or entry.help,
            on_click="ignore",
            disabled=bool(obstacle),
            width="stretch",
            **style,
        )

    button("html", type="primary")
    st.caption("The page holds the nodes' names and edges, with their labels and attributes.")
    with st.grid(2, min_column_width=190, gap="xsmall"):
        for format in EXPORTS:
            if format != "html":
                button(format)
    st.code(python_lines(embedding), wrap_lines=True)


def _content(live: LiveRun, on_screen: OnScreen, format: str) -> bytes:
    embedding = live.embedding  # the newest snapshot at the moment of the click
    assert embedding is not None
    timeline, picture = timeline_of(live, embedding), on_screen.get(embedding)
    if picture and not (timeline and timeline.ends_like(picture)):
        timeline = picture
    positions: Any = timeline and timeline.points(embedding)
    if positions is None:
        quick = format == "html" or len(embedding.nodes) <= MAX_FOR_UMAP  # a page holds a sample
        positions = "umap" if quick and umap_process.ready() else "pca"
    EXPORTS[format].write(Export(embedding, positions, timeline=timeline), file := BytesIO())
    return file.getvalue()


def _obstacle(embedding: Embedding, format: str) -> str | None:
    try:
        check_format(format, embedding.graph, embedding.newcomers is not None)
    except InputError as error:
        return str(error)
    if format == "walks" and embedding.walks_total * embedding.params.walk_length > MAX_WALK_STEPS:
        return "Too many for a download. In Python, `embedding.save('out.walks')` writes them."
    return None
