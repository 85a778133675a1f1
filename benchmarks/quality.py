"""F1 against gensim's on every real graph of 1,000 nodes or more. This needs no quiet machine."""

from collections.abc import Iterator

import numpy as np

import deepwalk_viz as dw
from benchmarks.peers import dataset, f1_at_ten_percent, gensim_run, pair

# Seeds at γ=10 and at γ=80; gensim's time sets how many are bearable.
SEEDS = {
    "email": (6, 2),
    "airports": (6, 4),
    "cora": (5, 2),
    "ppi": (2, 1),
    "lastfm": (2, 1),
    "blogcatalog": (2, 0),  # γ=80 is in the training benchmark
    "dblp": (1, 0),
}


def run(names: tuple[str, ...] = tuple(SEEDS)) -> Iterator[dict]:
    for name in names:
        for walks, seeds in zip((10, 80), SEEDS[name], strict=True):
            if seeds:
                yield {"graph": name, "γ": walks, "seeds": seeds} | compare(
                    dataset(name), walks, seeds
                )


def compare(graph: dw.Graph, walks: int, seeds: int) -> dict:
    def mean(train) -> np.ndarray:
        return np.mean([f1_at_ten_percent(graph, train(seed)) for seed in range(seeds)], axis=0)

    def ours(**settings) -> np.ndarray:
        return mean(lambda seed: dw.embed(graph, seed=seed, progress=False, **settings).vectors)

    theirs = mean(lambda seed: gensim_run(graph, walks_per_node=walks, seed=seed)[0])
    usual = ours(walks_per_node=walks)
    row = {"gensim": pair(theirs), "ours minus gensim": pair(usual - theirs, "+")}
    for workers in (8, 16):
        tried = walks == 10 and (workers == 16 or len(graph) < 1e5)
        row[f"with {workers} workers"] = (
            pair(ours(walks_per_node=walks, workers=workers) - theirs, "+") if tried else ""
        )
    return row | {"fast minus paper": pair(ours(preset="fast") - usual, "+") if walks == 80 else ""}
