"""Widgets that send commands and cannot fire stale values, and small parts that pages share."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import DeletedFile, UploadedFile

from deepwalk_viz.display import plain
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.verdict import Verdict
from deepwalk_viz.export.writers import table_bytes
from deepwalk_viz.live.source import File
from deepwalk_viz.ui.visits import peek, workspace

MAX_RUNS_BEHIND = 12  # how far the page in the browser may lag and still have its clicks heeded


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
        lambda: table_bytes(table),
        f"{name}.csv",
        "text/csv",
        key=f"download {name}",
        on_click="ignore",
        icon=":material/download:",
    )


@dataclass(eq=False)
class _Control:
    """One showing of a widget. When what it should show changes elsewhere, another replaces it."""

    key: str
    about: object
    value: object  # the last that it showed or sent
    send: Callable[..., object] | None = None
    age: int = 0  # in page runs since it was last drawn

    def changed(self) -> None:
        value = peek(self.key)
        if not _same(value, self.value) and not isinstance(value, DeletedFile):
            self.value = value
            self.fire(value)

    def fire(self, *value: object) -> None:
        try:
            if self.send:
                self.send(*value)
        except InputError as error:
            st.toast(plain(error.message), icon=":material/error:", duration="long")


def mirror(
    name: str, value: object, send: Callable[[Any], object], about: object = None
) -> dict[str, Any]:
    """The key and callback of a widget that shows `value`, and sends each change the user makes.

    The browser repeats every widget's last value with every message, also for widgets that the
    server has since replaced. So each showing of a widget has its own key, remembers its own last
    value, and keeps the `send` of the state that it showed. `about` is that state.
    `send` must give its command before any call into Streamlit, which may abort it there.
    """
    control = _control(name, about, value, send)
    return {"key": control.key, "on_change": control.changed}


def press(name: str, send: Callable[[], object], about: object = None) -> dict[str, Any]:
    """Like `mirror`, for a button: a click calls the `send` of the button that the user saw."""
    control = _control(name, about, None, send, is_button=True)
    return {"key": control.key, "on_click": control.fire}


def remembered(name: str, default: Any) -> tuple[Any, dict[str, Any]]:
    """A page's own choice from the workspace, and the key and callback of a widget for it."""
    here = workspace()
    value = here.choice(name, default)
    return value, mirror(name, value, partial(here.choose, name))


def drop_zone(
    label: str, name: str, send: Callable[[File], object], about: object = None, **options: Any
) -> None:
    """A file uploader that hands its file to `send` and is then empty again."""

    def take(upload: UploadedFile | None) -> None:
        if upload is not None and (context := get_script_run_ctx()):
            uploads: Any = context.uploaded_file_mgr
            uploads.remove_file(context.session_id, upload.file_id)
            send(File(upload.name, upload.getvalue()))

    st.file_uploader(label, **mirror(f"{name} zone", None, take, about), **options)


def release_old_controls() -> None:
    """Call after each whole page. Streamlit keeps old callbacks, and so their graphs, for ever."""
    showings: dict[str, list[_Control]] = peek("controls", {})
    for name, controls in list(showings.items()):
        for control in controls:
            control.age += 1
            if control.age > MAX_RUNS_BEHIND:
                control.send = control.about = control.value = None
        controls[:] = [control for control in controls if control.send]
        if not controls:
            del showings[name]


def _control(
    name: str, about: object, value: object, send: Callable[..., object], is_button: bool = False
) -> _Control:
    controls = st.session_state.setdefault("controls", {}).setdefault(name, [])
    last = controls[-1] if controls else None
    if not (
        last
        and last.about == about
        and (is_button or (_same(last.value, value) and _same(peek(last.key, value), value)))
    ):
        controls.append(_Control(f"{name} {secrets.token_hex(4)}", about, value))
    controls[-1].send, controls[-1].age = send, 0
    return controls[-1]


def _same(one: object, other: object) -> bool:
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return list(one) == list(other)
    return bool(one == other)
