"""Times gensim across windows and dimensions, on generated graphs."""

from collections.abc import Iterator

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from benchmarks.peers import gensim_run, timed, warm_up


def run() -> Iterator[dict]:
    warm_up()
    graphs = {
        "1,000 nodes, γ=10": (power_law_graph(1_000, 8_000), 10),
        "20,000 nodes, γ=1": (power_law_graph(20_000, 200_000), 1),
    }
    for title, (graph, walks) in graphs.items():
        for window in (2, 10, 20):
            row = {"times gensim": title, "w": window}
            for d in (16, 100, 256):
                settings = {"window": window, "dimensions": d, "walks_per_node": walks}
                ours = timed(dw.embed, graph, progress=False, **settings)[1]
                row[f"d={d}"] = round(gensim_run(graph, **settings)[1] / ours, 1)
            yield row
