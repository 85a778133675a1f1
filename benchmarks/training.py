"""BlogCatalog: all of `dw.embed` against gensim's training alone and ProNE, on the same cores."""

from collections.abc import Iterator

import deepwalk_viz as dw
from benchmarks.peers import dataset, f1_at_ten_percent, gensim_run, pair, prone, timed, warm_up


def run(name: str = "blogcatalog") -> Iterator[dict]:
    warm_up()
    graph = dataset(name)
    theirs, peer = gensim_run(graph)

    def row(job: str, vectors, seconds: float) -> dict:
        return {
            "job": job,
            "seconds": round(seconds, 2),
            "times gensim": round(peer / seconds, 1),
            "F1 at 10%": pair(f1_at_ten_percent(graph, vectors)),
        }

    def ours(**settings):
        return dw.embed(graph, progress=False, **settings).vectors

    def median_of_three(call, *arguments, **keywords) -> tuple:
        return sorted((timed(call, *arguments, **keywords) for _ in range(3)), key=lambda r: r[1])[
            1
        ]

    yield row("gensim at the paper's settings", theirs, peer)
    yield row("ProNE, median of three", *median_of_three(prone, graph))
    yield row("fast, median of three", *median_of_three(ours, preset="fast"))
    vectors, two = timed(ours)
    yield row("paper", vectors, two)
    vectors, one = timed(ours, workers=1)
    yield row(f"paper on one thread, which takes {one / two:.2f} times as long", vectors, one)
