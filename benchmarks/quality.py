"""F1 against gensim's on the real graphs of 1,000 to 11,000 nodes. This needs no quiet machine."""

from collections.abc import Iterator

import numpy as np

import deepwalk_viz as dw
from benchmarks.peers import dataset, f1_at_ten_percent, gensim_run, pair
from deepwalk_viz.params import PARAMETERS

# Seeds at γ=10 and at γ=80; gensim's time sets how many are bearable.
SEEDS = {
    "email": (6, 2),
    "airports": (6, 4),
    "cora": (5, 2),
    "ppi": (2, 1),
    "lastfm": (2, 1),
    "blogcatalog": (2,),  # γ=80 is in the training benchmark
}
SHORT = ((4, 72, 3, 50), (4, 72, 6, 50), (10, 128, 2, 40), (2, 32, 10, 20), (5, 64, 10, 10))


def run() -> Iterator[dict]:
    yield from against_gensim()
    yield from short_runs()


def ours(graph: dw.Graph, seeds: int, **settings) -> np.ndarray:
    runs = (dw.embed(graph, seed=seed, progress=False, **settings) for seed in range(seeds))
    return np.mean([f1_at_ten_percent(graph, run.vectors) for run in runs], axis=0)


def against_gensim(names: tuple[str, ...] = tuple(SEEDS)) -> Iterator[dict]:
    for name in names:
        graph = dataset(name)
        for walks, seeds in zip((10, 80), SEEDS[name], strict=False):
            runs = (gensim_run(graph, walks_per_node=walks, seed=seed) for seed in range(seeds))
            theirs = np.mean([f1_at_ten_percent(graph, vectors) for vectors, _ in runs], axis=0)
            row = {"graph": name, "γ": walks, "seeds": seeds, "gensim": pair(theirs)}
            for workers in (2, 8, 16):
                tried = workers == 2 or walks == 10
                gap = tried and ours(graph, seeds, walks_per_node=walks, workers=workers) - theirs
                row[f"{workers} workers"] = pair(gap, "+") if tried else ""
            yield row


def short_runs(names: tuple[tuple[str, int], ...] = (("cora", 5), ("lastfm", 1))) -> Iterator[dict]:
    for shape in SHORT:
        settings = dict(zip(PARAMETERS, shape, strict=True))
        row = {"w, d, γ, t": ", ".join(map(str, shape))}
        for name, seeds in names:
            graph = dataset(name)
            runs = (gensim_run(graph, seed=seed, workers=1, **settings) for seed in range(seeds))
            theirs = np.mean([f1_at_ten_percent(graph, vectors) for vectors, _ in runs], axis=0)
            row[f"{name}, gensim"] = pair(theirs)
            row[f"{name}, ours"] = pair(ours(graph, seeds, **settings) - theirs, "+")
        yield row
