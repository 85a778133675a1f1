"""`suggest_links` against the simple rivals, on edges that it has never seen or learnt from."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse

import deepwalk_viz as dw
from benchmarks.peers import dataset
from deepwalk_viz.evaluation.links import HeldOut, hold_out, link_recall, recall, rivals


def shop(users: int = 3_000, items: int = 1_000, tastes: int = 20, seed: int = 0) -> dw.Graph:
    """A two-mode graph of purchases. Popularity follows Zipf's law, and users like a few genres."""
    rng = np.random.default_rng(seed)
    genre, popularity = rng.integers(tastes, size=items), (1 + rng.permutation(items)) ** -0.9
    appeal = popularity * (rng.dirichlet(np.full(tastes, 0.1), users)[:, genre] + 0.01)
    wishes = np.argsort(-np.log(appeal) - rng.gumbel(size=appeal.shape))  # without replacement
    bought = rng.lognormal(np.log(10), 0.6, users).clip(2, 200).astype(int)
    user, wish = np.nonzero(np.arange(items) < bought[:, None])
    size = users + items
    half = sparse.csr_array((np.ones(len(user)), (user, users + wishes[user, wish])), (size, size))
    ids = [f"u{n}" for n in range(users)] + [f"i{n}" for n in range(items)]
    graph = dw.from_adjacency(half + half.T, nodes=ids)
    return replace(graph, sides=("user",) * users + ("item",) * items, title="Shop")


def table_recall(table, held: HeldOut) -> float:
    rows, others = held.graph.rows(table.id), held.graph.rows(table.other)
    found = np.bincount(rows, held.hidden[rows, others], len(held.graph))
    return float(np.mean(found[held.asked] / np.diff(held.hidden.indptr)[held.asked]))


def graphs() -> Iterator[tuple[str, dw.Graph]]:
    yield "cora", dataset("cora")
    yield "lastfm", dw.read_graph(Path(os.environ["DEEPWALK_VIZ_DATA"], "lastfm_asia/edges.csv"))
    yield "flights", dataset("flights")
    yield "shop", shop()
    # These played no part in choosing the features.
    for name in ("email", "ppi", "blogcatalog"):
        yield name, dataset(name)


def run() -> Iterator[dict]:
    named = list(graphs())
    for preset, (name, graph) in [*product(["fast"], named), *product(["paper"], named[:4])]:
        held = hold_out(graph, np.random.default_rng(100))
        embedding = dw.embed(held.graph, preset=preset, progress=False)
        table = dw.suggest_links(embedding, nodes=held.graph.index[held.asked], progress=False)
        simple = {rival: recall(factors, held) for rival, factors in rivals(held).items()}
        ours, best = table_recall(table, held), max(simple, key=simple.get)
        yield {
            "graph": name,
            "preset": preset,
            "recall@10": round(ours, 3),
            "cosine alone": round(link_recall(embedding, held), 3),
            "popularity": round(simple["popularity"], 3),
            "strongest rival": f"{simple[best]:.3f} ({best})",
            "ratio": round(ours / simple[best], 2),
        }
