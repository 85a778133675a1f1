"""Every feature through every interface, at three sizes, against the obvious library call.

A cell is our seconds and, in brackets, how many times as long the peer took. A part runs alone with
`python -m benchmarks.features [--sizes N ...] [PART ...]`.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import deepwalk_viz as dw
from benchmarks.features import app, commands, files, library
from benchmarks.features.jobs import BRIEF, best_seconds
from benchmarks.graphs import power_law_graph
from benchmarks.scale import COMMAND

SIZES = (100, 10_000, 300_000)
PARTS = {
    "read": files.reading,
    "library": library.computing,
    "save": files.saving,
    "command": commands.commands,
    "saved": commands.from_a_saved_run,
    "notebook": library.notebook,
    "app": app.pages,
}


def run(sizes: Iterable[int] = SIZES, parts: Iterable[str] = PARTS) -> Iterator[dict]:
    yield from start_up()
    graphs = {nodes: power_law_graph(nodes, 3 * nodes, seed=2) for nodes in sizes}
    embeddings = {nodes: dw.embed(graph, **BRIEF) for nodes, graph in graphs.items()}
    for part in parts:
        rows: dict[str, dict[str, str]] = {}
        for nodes, embedding in embeddings.items():
            with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
                for name, cell in PARTS[part](embedding, Path(folder)):
                    rows.setdefault(name, {})[f"{nodes:,} nodes"] = cell
                    print(part, nodes, name, cell, file=sys.stderr)
        yield from ({part: name, **cells} for name, cells in rows.items())


def start_up() -> Iterator[dict]:
    def seconds(*command: object) -> float:
        return best_seconds(lambda: subprocess.check_output(command))

    pandas = seconds(sys.executable, "-c", "import pandas")
    for name, ours in {
        "import deepwalk_viz": seconds(sys.executable, "-c", "import deepwalk_viz"),
        "deepwalk-viz --help": seconds(COMMAND, "--help"),
    }.items():
        yield {"start-up": name, "seconds": ours, "of import pandas": ours / pandas}
