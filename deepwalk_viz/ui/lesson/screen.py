"""The screen that the lesson is shown on: a phone, a desk or a projector."""

from pathlib import Path
from typing import Any

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_REM = 18  # pixels in the presenter view at 1280 x 720, which the figures are drawn for


def watch() -> None:
    """Have the browser report its size, and turn the presenter's slides by key."""
    st.components.v2.component("deepwalk_screen", js=_SCRIPT)(
        key="screen", data=_size() | {"presenting": presenting()}, on_size_change=lambda: None
    )


def narrow() -> bool:
    return bool(_size()["narrow"])


def presenting() -> bool:
    """A presenter's link gives the ordinary page on a phone."""
    return bool(st.session_state.get("present")) and not narrow()


def magnification() -> float:
    return _size()["rem"] / _REM if presenting() else 1


def _size() -> dict[str, Any]:
    return st.session_state.get("screen", {}).get("size") or {"narrow": False, "rem": _REM}
