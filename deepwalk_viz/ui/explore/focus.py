"""What the user is looking at: a node, a lassoed region, or a node within a region."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from deepwalk_viz.analysis.neighbours import find_nodes
from deepwalk_viz.graph import Graph
from deepwalk_viz.ui.components import Picked

SEARCH = "explore search"


@dataclass(eq=False)
class Focus:
    graph: Graph
    row: int | None = None
    region: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    matches: np.ndarray | None = None  # of a search that did not end at one node

    def go_to(self, row: int | None) -> None:
        self.row, self.matches = row, None
        st.session_state[SEARCH] = ""

    def take(self, picked: Picked) -> None:
        new_region = len(picked.lassoed) and not np.array_equal(picked.lassoed, self.region)
        self.region = picked.lassoed
        self.go_to(None if new_region else picked.row)

    def search(self) -> None:
        text = st.session_state[SEARCH]
        found = find_nodes(self.graph, text)
        self.matches = found if text.strip() else None
        if len(found) == 1:
            self.go_to(int(found[0]))


def current_focus(graph: Graph) -> Focus:
    focus = st.session_state.get("explore focus")
    if focus is None or focus.graph is not graph:
        focus = st.session_state["explore focus"] = Focus(graph)
    return focus


def search_box(focus: Focus) -> None:
    st.text_input(
        "Find a node",
        key=SEARCH,
        type="search",
        placeholder=f"Find a node, such as {focus.graph.display_names[0][:30]}",
        label_visibility="collapsed",
        on_change=focus.search,
    )
