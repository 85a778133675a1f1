"""What the user is looking at: a node, a group of nodes, or a node within a group."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from deepwalk_viz.explore.neighbours import find_nodes
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.source import structure
from deepwalk_viz.live.workspace import Workspace
from deepwalk_viz.ui.components import Picked
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import mirror

MAX_BASKET = 50  # names in one search


@dataclass(frozen=True)
class Focus:
    """Reads and changes the workspace's choices for one graph. It holds no state of its own."""

    here: Workspace
    graph: Graph

    def _get(self, part: str, default: Any = None) -> Any:
        return self.here.choice(f"{part} {structure(self.graph)}", default)

    def _set(self, **parts: Any) -> None:
        for part, value in parts.items():
            self.here.choose(f"{part} {structure(self.graph)}", value)

    @property
    def row(self) -> int | None:
        return self._get("node")

    @property
    def text(self) -> str:
        """What is in the search box."""
        return self._get("search", "")

    @property
    def group(self) -> np.ndarray:
        """The rows in the lasso, the cluster or the basket."""
        return np.array(self._get("group", [[], ""])[0], int)

    @property
    def group_name(self) -> str:
        return self._get("group", [[], ""])[1]

    def go_to(self, row: int | None) -> None:
        self._set(node=row, search="")

    def gather(self, rows: Any = (), name: str = "") -> None:
        self._set(group=[rows, name], node=None, search="")

    def take(self, plotted: np.ndarray, picked: Picked) -> None:
        """Follow a click or a lasso on a map of these rows. It reports both each time."""
        row, drawn = self.row, np.intersect1d(self.group, plotted)
        if not np.array_equal(np.sort(picked.lassoed), drawn):
            self.gather(picked.lassoed, "the lasso")
        if picked.row != row:
            self.go_to(picked.row)

    def search(self, text: str) -> None:
        found, parts = find_nodes(self.graph, text), re.split("[;,]", text)[:MAX_BASKET]
        each = [] if len(found) else [find_nodes(self.graph, p) for p in parts if p.strip()]
        if len(found) == 1:
            self._set(node=int(found[0]), search="")
        elif each and all(len(rows) == 1 for rows in each):
            self.gather(np.unique(each), "the basket")
        else:
            self._set(node=None, search=text.strip())


def search_box(focus: Focus) -> None:
    st.text_input(
        "Find a node",
        focus.text,
        type="search",
        placeholder="Find a node by id or name, or several with commas",
        label_visibility="collapsed",
        **mirror("explore search", focus.text, focus.search, focus),
    )


def chosen(name: str, options: Any) -> Any:
    """The remembered choice, or the first option if this graph does not offer it."""
    value = workspace().choice(name)
    return value if value in list(options) else next(iter(options))


def menu(label: str, name: str, titles: dict[Any, str], **options: Any) -> Any:
    """A menu of remembered choices. Its label is for screen readers."""
    value, send = chosen(name, titles), partial(workspace().choose, name)
    options |= mirror(name, value, send, titles) | {"format_func": titles.__getitem__}
    st.selectbox(label, titles, list(titles).index(value), label_visibility="collapsed", **options)
    return value


def switch(label: str, name: str, titles: dict[Any, str], send: Any = None) -> Any:
    """`menu`, as a row of buttons."""
    value = chosen(name, titles)
    st.segmented_control(
        label,
        titles,
        default=value,
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **mirror(name, value, send or partial(workspace().choose, name), titles),
    )
    return value
