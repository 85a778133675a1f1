"""The frame round every page."""

from pathlib import Path
from typing import Any

import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.errors import InputError
from deepwalk_viz.files import project_folder
from deepwalk_viz.live.jobs import UNEXPECTED
from deepwalk_viz.ui import address, visits
from deepwalk_viz.ui.widgets import release_old_controls

PAGES = {
    "playground": "Playground",
    "graph": "Your graph",
    "learn": "Learn",
    "explore": "Explore",
    "evaluate": "Evaluate",
    "tune": "Tune",
}

NOT_STORED = (
    "Your work cannot be stored ({}). The app goes on, but what you do now will be gone after a "
    "restart. Use Export to keep a run."
)

_FOLDER = Path(__file__).parent
ICON, LOGO = ((_FOLDER / name).read_text() for name in ("icon.svg", "logo.svg"))
STYLE = """<style>
@media (min-width: 736px) { .stMainBlockContainer { padding-inline: 2.25rem; } }
div:has(> .st-key-script) { display: none; }
/* Streamlit's own download would let a spreadsheet run a name as a formula. Ours does not. */
[data-testid=stElementToolbarButton]:has([aria-label^="Download as CSV"]) { display: none; }
/* With no mouse, a table's tools never hide, and cover what is above it. */
@media (hover: none) { .stDataFrame .stElementToolbar { display: none; } }
</style>"""
_SCRIPT = (_FOLDER / "page.js").read_text(encoding="utf-8")


def page(name: str) -> Any:
    """A page, for `st.switch_page` and `st.page_link`."""
    script = project_folder("pages") / f"{name}.py"
    # No icon: the browser would fetch it from Google, to use as the tab's.
    return st.Page(script, title=PAGES[name], url_path=name, default=name == "playground")


def main() -> None:
    """Draw the page that the address names."""
    faults = address.read()  # before there is a link to click, since a click clears the address
    chosen = st.navigation([page(name) for name in PAGES], position="top")
    st.set_page_config(page_title=f"{chosen.title} · DeepWalk", layout="wide", page_icon=ICON)
    st.logo(LOGO)
    st.html(STYLE)
    with st.container(key="script"):
        st.components.v2.component("deepwalk_page", js=_SCRIPT)(key="page script")
    with st.container():  # always there, so that a notice does not shift and remount the page
        for fault in faults:
            st.warning(plain(fault))
        if reason := visits.store().fault:
            st.warning(plain(NOT_STORED.format(reason)), icon=":material/save:")
    here = visits.workspace()
    address.write()
    try:
        chosen.run()
        release_old_controls()
        address.write()
    except InputError as error:
        show_error(error)
    finally:
        visits.keep_in_memory(here)


def show_error(error: Exception) -> bool:
    st.error(plain(error) if isinstance(error, InputError) else UNEXPECTED)
    return True
