"""Small parts that several pages share."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from deepwalk_viz.evaluation.verdict import Verdict
from deepwalk_viz.export.writers import csv_bytes

PERCENT = st.column_config.NumberColumn(format="percent", step=0.001, alignment="left")


def open_tab(names: list[str]) -> tuple[str, DeltaGenerator]:
    """Draw tabs, and give the one that is open: the others must start no work."""
    tabs = st.tabs(names, key="tab", on_change="rerun", bind="query-params")
    return next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)


def show_verdict(verdict: Verdict) -> None:
    box, icon = {
        "better": (st.success, "trending_up"),
        "level": (st.info, "drag_handle"),
        "worse": (st.warning, "trending_down"),
        "no signal": (st.warning, "casino"),
    }[verdict.outcome]
    box(verdict.sentence, icon=f":material/{icon}:")


def show_table(table: pd.DataFrame, columns: dict[str, Any] | None = None) -> None:
    height: Any = "content" if len(table) <= 20 else 560
    st.dataframe(table, hide_index=True, height=height, column_config=columns, placeholder="")


def download(label: str, table: pd.DataFrame, name: str) -> None:
    st.download_button(
        label,
        lambda: csv_bytes(table),
        f"{name}.csv",
        "text/csv",
        key=f"download {name}",
        on_click="ignore",
        icon=":material/download:",
    )


def mirror(name: str, value: object, change: Callable[[Any], None]) -> dict[str, Any]:
    """The key and callback of a widget whose default is `value`, which may also change elsewhere.

    Then the widget gets a new key. Setting it through the session state is unsafe: if that run is
    interrupted, the browser keeps the old value and sends it back as the user's choice.
    """
    versions = st.session_state.setdefault("widget versions", Counter())
    if st.session_state.get(f"{name} {versions[name]}", value) != value:
        versions[name] += 1
    key = f"{name} {versions[name]}"
    return {"key": key, "on_change": lambda: change(st.session_state[key])}
