"""All of `dw.embed` against gensim's training alone, on the same cores."""

from collections.abc import Iterator

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from benchmarks.peers import dataset, f1_at_ten_percent, gensim_run, pair, timed, warm_up


def run() -> Iterator[dict]:
    warm_up()
    yield from headline()
    yield from across_settings()


def headline() -> Iterator[dict]:
    def row(job: str, graph: dw.Graph, vectors, seconds: float) -> dict:
        return {
            "job": job,
            "seconds": round(seconds, 1),
            "times gensim": round(peer / seconds, 1),
            "F1 at 10%": pair(f1_at_ten_percent(graph, vectors)),
        }

    for name, shared, variants in (
        (
            "blogcatalog",
            {},
            {"paper": {}, "paper, one thread": {"workers": 1}, "fast": {"preset": "fast"}},
        ),
        ("dblp", {"walks_per_node": 2}, {"γ=2": {}}),
    ):
        graph = dataset(name)
        vectors, peer = gensim_run(graph, **shared)
        yield row(f"{name}, gensim", graph, vectors, peer)
        for title, settings in variants.items():
            embedding, seconds = timed(dw.embed, graph, progress=False, **shared, **settings)
            yield row(f"{name}, {title}", graph, embedding.vectors, seconds)


def across_settings() -> Iterator[dict]:
    graphs = {
        "1,000 nodes, γ=10": (power_law_graph(1_000, 8_000), 10),
        "20,000 nodes, γ=1": (power_law_graph(20_000, 200_000), 1),
    }
    for title, (graph, walks) in graphs.items():
        for window in (2, 10, 20):
            row = {"times gensim": title, "w": window}
            for d in (16, 48, 100, 256):
                settings = {"window": window, "dimensions": d, "walks_per_node": walks}
                ours = timed(dw.embed, graph, progress=False, **settings)[1]
                row[f"d={d}"] = round(gensim_run(graph, **settings)[1] / ours, 1)
            yield row
