"""What the user is looking at: a node, a lassoed region, or a node within a region."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from deepwalk_viz.explore.neighbours import find_nodes
from deepwalk_viz.graph import Graph
from deepwalk_viz.ui.components import Picked
from deepwalk_viz.ui.widgets import mirror


@dataclass(eq=False)
class Focus:
    graph: Graph
    row: int | None = None
    region: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    text: str = ""  # in the search box
    matches: np.ndarray | None = None  # of a search that did not end at one node
    drawing: int = 0  # the map's key; a new map forgets its lasso

    def go_to(self, row: int | None) -> None:
        self.row, self.text, self.matches = row, "", None

    def take(self, picked: Picked) -> None:
        new_region = len(picked.lassoed) and not np.array_equal(picked.lassoed, self.region)
        self.region = picked.lassoed
        self.go_to(None if new_region else picked.row)

    def let_go(self) -> None:
        self.region = np.empty(0, int)
        self.drawing += 1

    def search(self, text: str) -> None:
        found = find_nodes(self.graph, text)
        self.go_to(int(found[0]) if len(found) == 1 else None)
        self.text = text
        if text.strip() and len(found) != 1:
            self.matches = found


def current_focus(graph: Graph) -> Focus:
    focus = st.session_state.get("explore focus")
    if focus is None or focus.graph is not graph:
        focus = st.session_state["explore focus"] = Focus(graph)
    return focus


def search_box(focus: Focus) -> None:
    st.text_input(
        "Find a node",
        focus.text,
        type="search",
        placeholder=f"Find a node, such as {focus.graph.display_names[0][:30]}",
        label_visibility="collapsed",
        **mirror("explore search", focus.text, focus.search),
    )
