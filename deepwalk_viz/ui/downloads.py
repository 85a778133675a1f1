"""The export menu for a run."""

import re
from functools import partial
from io import BytesIO
from pathlib import PurePath

import numpy as np
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.explore import umap_process
from deepwalk_viz.explore.projection import project
from deepwalk_viz.export.formats import EXPORTS, Export, check_format
from deepwalk_viz.export.script import python_lines
from deepwalk_viz.ui import state

MAX_WALK_STEPS = 50_000_000  # a download is held in memory; `save` streams any number
MAX_FOR_UMAP = 50_000


def export_menu() -> None:
    """A button that opens the downloads of the current run. Files are made only when clicked."""
    menu = st.popover("Export", icon=":material/download:", key="export", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=440, gap="xsmall"):
        run = state.current_run()
        if run is None or not run.walks_done:
            st.caption("There is nothing to export yet. Train the graph first.")
        else:
            _downloads(run)


def _downloads(run: Embedding) -> None:
    live = state.current_live()
    assert live is not None
    by_umap = len(run.nodes) <= MAX_FOR_UMAP and umap_process.ready()
    stem = re.sub(r"\W+", "-", PurePath(run.graph.title).stem).strip("-").lower()[:60] or "graph"

    def content(format: str) -> bytes:
        run = live.run  # the newest snapshot at the moment of the click
        assert run is not None
        results = Export(run, positions(run)) if EXPORTS[format].has_positions else Export(run)
        EXPORTS[format].write(results, file := BytesIO())
        return file.getvalue()

    def positions(run: Embedding) -> np.ndarray:
        """The picture on the screen, if it shows this run and every node of it."""
        if (shown := live.points_of(run)) is not None:
            return shown
        return project(run, "umap" if by_umap else "pca")

    if not live.ended:
        st.caption("Training is under way: a file holds what has been learnt when you click.")
    with st.grid(2, min_column_width=190, gap="xsmall"):
        for format, entry in EXPORTS.items():
            obstacle = _obstacle(run, format)
            st.download_button(
                entry.title,
                partial(content, format),
                file_name=stem + entry.suffixes[0],
                help=obstacle or entry.help,
                on_click="ignore",
                disabled=bool(obstacle),
                width="stretch",
            )
    st.code(python_lines(run), wrap_lines=True)


def _obstacle(run: Embedding, format: str) -> str | None:
    try:
        check_format(format, run.graph, run.newcomers is not None)
    except InputError as error:
        return str(error)
    if format == "walks" and run.walks_total * run.params.walk_length > MAX_WALK_STEPS:
        return "Too many for a download. In Python, `embedding.save('out.walks')` writes them."
    return None
