"""The fast preset against the paper's on each small labelled graph, in time and in F1."""

from collections.abc import Iterator

import deepwalk_viz as dw
from benchmarks.peers import dataset, f1_at_ten_percent, pair, timed, warm_up

CHOSEN_ON = ("football", "email", "cora", "flights by country")  # and BlogCatalog
HELD_OUT = ("karate", "polbooks", "airports", "digits", "flights", "ppi", "power_law", "lastfm")


def run(names: tuple[str, ...] = CHOSEN_ON + HELD_OUT) -> Iterator[dict]:
    warm_up()
    for name in names:
        yield {"graph": name, "held out": name in HELD_OUT} | compare(dataset(name))


def compare(graph: dw.Graph, **slow_settings) -> dict:
    (slow, slow_seconds), (fast, seconds) = (
        timed(dw.embed, graph, progress=False, **settings)
        for settings in (slow_settings, {"preset": "fast"})
    )
    slow_f1, f1 = (f1_at_ten_percent(graph, embedding.vectors) for embedding in (slow, fast))
    return {
        "paper, seconds": round(slow_seconds, 2),
        "fast, seconds": round(seconds, 3),
        "times faster": round(slow_seconds / seconds, 1),
        "paper's F1": pair(slow_f1),
        "fast's gain": pair(f1 - slow_f1, "+"),
    }
