"""The frame round every page, and the server that shows it."""

import tomllib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from deepwalk_viz.analysis import umap_process
from deepwalk_viz.errors import InputError
from deepwalk_viz.files import project_folder
from deepwalk_viz.ui import address, jobs
from deepwalk_viz.ui.job_queue import UNEXPECTED
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.visits import current_visit, remember

PAGES = {
    "playground": ("Playground", ":material/play_circle:"),
    "graph": ("Your graph", ":material/hub:"),
    "learn": ("Learn", ":material/school:"),
    "explore": ("Explore", ":material/travel_explore:"),
    "evaluate": ("Evaluate", ":material/fact_check:"),
    "tune": ("Tune", ":material/tune:"),
}

_FOLDER = Path(__file__).parent
ICON, LOGO = ((_FOLDER / name).read_text() for name in ("icon.svg", "logo.svg"))
STYLE = """<style>
@media (min-width: 736px) { .stMainBlockContainer { padding-inline: 2.25rem; } }
</style>"""


def page(name: str) -> Any:
    """A page, for `st.switch_page` and `st.page_link`."""
    title, icon = PAGES[name]
    script = project_folder("pages") / f"{name}.py"
    return st.Page(script, title=title, icon=icon, url_path=name, default=name == "playground")


def main() -> None:
    """Draw the page that the address names."""
    present = [name for name in PAGES if (project_folder("pages") / f"{name}.py").exists()]
    chosen = st.navigation([page(name) for name in present], position="top")
    st.set_page_config(page_title=f"{chosen.title} · DeepWalk", layout="wide", page_icon=ICON)
    st.logo(LOGO)
    st.html(STYLE)
    with st.container():  # always there, so that a notice does not shift and remount the page
        address.read()
    visit = current_visit()
    address.write()
    try:
        chosen.run()
        address.write()
    except InputError as error:
        show_error(error)
    finally:
        remember(visit)


def show_error(error: Exception) -> bool:
    st.error(plain(error) if isinstance(error, InputError) else UNEXPECTED)
    return True


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    umap_process.ready()
    yield
    jobs.queue.stop_all()
    umap_process.close()


def serve(host: str = "127.0.0.1", port: int | None = None) -> None:
    """Run the app until interrupted. Without a port, take the first free one from 8501."""
    settings = dict(
        _flat(tomllib.loads((project_folder(".streamlit") / "config.toml").read_text()))
    )
    settings["server.address"] = host
    if host not in ("127.0.0.1", "0.0.0.0", "::"):
        settings["browser.serverAddress"] = host
    if port is not None:
        settings["server.port"] = port
    st.App(main, lifespan=lifespan, on_script_error=show_error).run(config=settings)


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
