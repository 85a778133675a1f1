"""Each page and what is done on it.

A cell is the longest that the page took to answer, and the seconds until all its results had come.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import deepwalk_viz as dw
from benchmarks.features.jobs import Cells, brief, write_as_sample
from benchmarks.peers import timed
from benchmarks.server import running_app
from benchmarks.visitor import Visitor

SETTINGS = {"g": 1, "t": 10, "w": 5, "d": 64}


def pages(embedding: dw.Embedding, folder: Path) -> Cells:
    write_as_sample(embedding.graph, folder)
    with running_app(DEEPWALK_VIZ_DATA=str(folder)) as server:
        with Visitor(server) as first:  # the server imports and compiles what it needs
            list(tour(first, "karate"))
        with Visitor(server) as visitor:
            yield from tour(visitor, "lastfm")


def tour(visitor: Visitor, sample: str) -> Cells:
    go = partial(visitor.open, sample=sample, **SETTINGS)

    def measure(*acts: Callable[[], object], wait: Callable[[], object] = visitor.watch) -> str:
        visitor.slowest = 0.0
        seconds = sum(timed(act)[1] for act in (*acts, wait))
        return f"{brief(visitor.slowest)} / {brief(seconds)}"

    def press(label: str) -> None:
        """Unless the graph is so small that the work has started by itself."""
        for button in visitor.all("button"):
            if button.label.startswith(label) and button.type == "primary" and not button.disabled:
                visitor.click(button.label)

    def sweep() -> None:
        visitor.enter("Values of γ", "1, 2")
        press("Sweep")

    yield "read the graph, open the Playground", measure(go)
    retrain = partial(visitor.slide, "Window", 4), partial(press, "Train")
    yield "move a slider, train, UMAP and F1", measure(*retrain, wait=visitor.watch_training)
    yield "then the earlier frames, for replay", measure()
    go = partial(go, w=4)
    yield "Your graph", measure(partial(go, "graph"))
    steps = [partial(visitor.click, "Next"), visitor.watch] * 6
    yield "Learn, all seven steps", measure(partial(go, "learn"), visitor.watch, *steps)
    yield "Explore: the map", measure(partial(go, "explore"))
    for name in ("Similar", "Suggested links", "Clusters"):
        yield f"Explore: {name.lower()}", measure(partial(visitor.choose, "List", name))
    yield "Explore: look a node up", measure(partial(visitor.enter, "Find a node", "7"))
    tab = partial(partial, visitor.switch)
    yield "Explore: what it encodes", measure(tab("What it encodes"))
    yield "Explore: compare runs", measure(tab("Compare runs"), partial(press, "Train with"))
    yield (
        "Explore: update",
        measure(tab("Grow the graph"), partial(visitor.click, "Try an example")),
    )
    yield "Evaluate: scores and baselines", measure(partial(go, "evaluate"))
    yield "Evaluate: by class", measure(tab("By class"))
    yield "Evaluate: predictions", measure(tab("Predictions"))
    yield "Tune: what matters", measure(partial(go, "tune"))
    yield "Tune: a sweep of six trials", measure(tab("Sweep"), sweep)
