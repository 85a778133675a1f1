"""com-DBLP: the fast preset against the paper's objective, and what eight workers cost here."""

from collections.abc import Iterator

import deepwalk_viz as dw
from benchmarks.peers import dataset, timed, warm_up
from benchmarks.presets import compare


def run(name: str = "dblp") -> Iterator[dict]:
    warm_up()
    graph = dataset(name)
    yield {"graph": f"{name}, paper at γ=10"} | compare(graph, walks_per_node=10)
    fast = {"preset": "fast", "walks_per_node": 1, "progress": False}
    yield {
        f"one fast pass, {workers} workers": round(
            timed(dw.embed, graph, workers=workers, **fast)[1], 2
        )
        for workers in (1, 2, 8)
    }
