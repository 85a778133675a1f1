"""`update` against training afresh, when 5% of a graph's nodes arrive late."""

from collections.abc import Iterator

import numpy as np

import deepwalk_viz as dw
from benchmarks.peers import dataset, pair, timed, warm_up
from deepwalk_viz.evaluation.scoring import Split, score_vectors


def run() -> Iterator[dict]:
    warm_up()
    for name, draws in (("cora", 5), ("blogcatalog", 2)):
        graph = dataset(name)
        full, retraining = timed(dw.embed, graph, progress=False)
        seconds, scores = [], []
        for draw in range(draws):
            new, old = np.split(
                np.random.default_rng(draw).permutation(len(graph)), [len(graph) // 20]
            )
            updated, took = timed(dw.embed(graph.subgraph(old), progress=False).update, graph)
            seconds.append(took)
            splits = [Split(old[tenth::10], new) for tenth in range(10)]
            scores += [
                [score_vectors(run.vectors, graph.labels, split) for run in (full, updated)]
                for split in splits
            ]
        of_full, of_updated = 100 * np.mean(scores, axis=0)
        yield {
            "graph": name,
            "update, seconds": round(np.median(seconds), 2),
            "times faster than retraining": round(retraining / np.median(seconds)),
            "newcomers' F1": pair(of_updated),
            "after retraining": pair(of_full),
        }
