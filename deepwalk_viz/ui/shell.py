"""The frame round every page, and the server that shows it."""

import gc
import tomllib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.responses import FileResponse
from starlette.routing import Route

from deepwalk_viz.analysis import umap_process
from deepwalk_viz.errors import InputError
from deepwalk_viz.files import project_folder
from deepwalk_viz.ui import address, jobs
from deepwalk_viz.ui.job_queue import UNEXPECTED
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.visits import current_visit, remember

PAGES = {
    "playground": "Playground",
    "graph": "Your graph",
    "learn": "Learn",
    "explore": "Explore",
    "evaluate": "Evaluate",
    "tune": "Tune",
}

_FOLDER = Path(__file__).parent
ICON, LOGO = ((_FOLDER / name).read_text() for name in ("icon.svg", "logo.svg"))
STYLE = """<style>
@media (min-width: 736px) { .stMainBlockContainer { padding-inline: 2.25rem; } }
</style>"""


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
    with st.container():  # always there, so that a notice does not shift and remount the page
        for fault in faults:
            st.warning(plain(fault))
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
    umap_process.ready()  # starts it compiling
    gc.freeze()  # spares every later collection a walk through the imported modules
    yield
    jobs.queue.stop_all()
    umap_process.close()


def _plotly_script(_request: object) -> FileResponse:
    """The copy that comes with the Python package, for live_chart.js."""
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=86400"})


APP_OPTIONS: dict[str, Any] = {
    "lifespan": lifespan,
    "on_script_error": show_error,
    "routes": [Route("/plotly.min.js", _plotly_script)],
}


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
    st.App(main, **APP_OPTIONS).run(config=settings)


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
