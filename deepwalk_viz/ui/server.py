"""The server that shows the pages."""

import gc
import tomllib
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import FileResponse
from starlette.routing import Route

from deepwalk_viz.errors import ReadingWarning
from deepwalk_viz.explore import umap_process
from deepwalk_viz.files import project_folder
from deepwalk_viz.ui import room, visits
from deepwalk_viz.ui.shell import main, show_error


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    umap_process.ready()  # starts it compiling
    warnings.simplefilter("ignore", ReadingWarning)  # the page asks the visitor
    room.announce()
    gc.freeze()  # spares every later collection a walk through the imported modules
    yield
    visits.queue.stop_all()
    visits.store().flush()
    umap_process.close()


def _plotly_script(_request: object) -> FileResponse:
    """The copy that comes with the Python package, for live_chart.js."""
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=86400"})


APP_OPTIONS: dict[str, Any] = {
    "lifespan": lifespan,
    "middleware": [Middleware(visits.VisitorCookie)],
    "on_script_error": show_error,
    "routes": [Route("/{prefix:path}plotly.min.js", _plotly_script)],  # under any baseUrlPath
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
