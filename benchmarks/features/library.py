"""What is computed from a graph or a run, in Python and in a notebook."""

import random
import time
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.sparse.linalg import eigsh

import deepwalk_viz as dw
from benchmarks.features.jobs import BRIEF, LARGE, Cells, cell
from benchmarks.peers import gensim_run
from deepwalk_viz.evaluation import methods
from deepwalk_viz.evaluation.methods import BASELINES
from deepwalk_viz.evaluation.protocol import method_scores, plain_f1
from deepwalk_viz.evaluation.scoring import make_split
from deepwalk_viz.explore import umap_process
from deepwalk_viz.explore.communities import detect_communities
from deepwalk_viz.views.walk_player import walk_player_data


def computing(embedding: dw.Embedding, _folder: Path) -> Cells:
    yield from learning(embedding)
    yield from looking(embedding)
    yield from scoring(embedding)


def learning(embedding: dw.Embedding) -> Cells:
    graph, seeds = embedding.graph, count()  # a sweep remembers its trials
    earlier = dw.embed(graph.subgraph(np.arange(len(graph) * 19 // 20)), **BRIEF)
    plain_training = partial(gensim_run, graph, **BRIEF)

    def plain_walks() -> None:
        neighbours = graph.adjacency.tolil().rows
        for walk in ([row] for row in range(len(graph))):
            while len(walk) < 10:
                walk.append(random.choice(neighbours[walk[-1]]))

    def sweep() -> None:
        dw.sweep(graph, {"window": [2, 5]}, [next(seeds)], repeats=1, **BRIEF)

    def plain_sweep() -> None:
        for window in (2, 5):
            vectors, _ = plain_training(window=window)
            plain_f1(vectors, graph.labels, make_split(graph.labels, 0.1))

    yield "walks", cell(partial(dw.sample_walks, graph, 1, 10), plain_walks)
    yield "training", cell(partial(dw.embed, graph, **BRIEF), plain_training)
    yield "update with 5% more nodes", cell(partial(earlier.update, graph), plain_training)
    yield "sweep of two trials", cell(sweep, plain_sweep)


def looking(embedding: dw.Embedding) -> Cells:
    from sklearn.decomposition import PCA
    from umap import UMAP

    from deepwalk_viz.explore.umap_worker import MAX_FOR_EXACT_NEIGHBOURS

    graph, vectors, keyed = embedding.graph, embedding.vectors, embedding.to_keyed_vectors()
    network = graph.to_networkx() if len(graph) < LARGE else None

    def layout() -> None:
        walk_player_data(replace(graph), embedding.params)  # a copy has no remembered layout

    def plain_umap(rows: np.ndarray = vectors, metric: str = "cosine") -> None:
        UMAP(metric=metric, compatibility_layout=False).fit_transform(rows)

    for metric in ("cosine", "euclidean"):  # compiles the peer's search for neighbours, and ours
        plain_umap(vectors[:5_000], metric)
    dw.project(embedding, rows=np.arange(min(len(graph), MAX_FOR_EXACT_NEIGHBOURS + 1)))
    springs = partial(nx.spring_layout, network) if len(graph) <= 300 else None
    louvain = network and partial(nx.community.louvain_communities, network)
    yield "layout and walk player", cell(layout, springs)
    yield "communities", cell(partial(detect_communities, graph), louvain)
    yield "PCA", cell(partial(dw.project, embedding, "pca"), partial(PCA(2).fit_transform, vectors))
    yield "UMAP", cell(partial(dw.project, embedding), plain_umap)
    yield "node look-up", cell(*(partial(one.most_similar, "7") for one in (embedding, keyed)))


def scoring(embedding: dw.Embedding) -> Cells:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.multiclass import OneVsRestClassifier

    graph, labels = embedding.graph, embedding.graph.labels
    split, classes = make_split(labels, 0.1), labels.matrix.indices

    def score(name: str) -> None:
        given = embedding.vectors if name == "deepwalk" else None
        list(method_scores(name, graph, embedding.params, [0.1], 1, vectors=given))

    def plain_vote() -> None:
        network = nx.Graph(graph.adjacency)
        nx.set_node_attributes(network, {row: classes[row] for row in split.train}, "label")
        nx.node_classification.harmonic_function(network, max_iter=50)

    def plain_spectral() -> None:
        wanted = methods.feature_count(graph, methods.EIGENVECTORS)
        matrix, _ = methods.normalised_adjacency(graph)
        plain_f1(eigsh(matrix, wanted, which="LA", tol=1e-3)[1], labels, split)

    peers = {
        "deepwalk": partial(plain_f1, embedding.vectors, labels, split),
        "wvrn": plain_vote if len(graph) < LARGE else None,
        "spectral": plain_spectral if len(graph) < LARGE else None,
    }
    for name in ("deepwalk", *BASELINES):
        refused = len(graph) > methods.METHODS[name].max_nodes
        yield f"F1 of {name}", "refused" if refused else cell(partial(score, name), peers.get(name))
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
    plain_folds = partial(cross_val_predict, model, embedding.vectors, classes)
    yield "predictions", cell(partial(dw.predict, embedding), plain_folds)


def notebook(embedding: dw.Embedding, _folder: Path) -> Cells:
    seeds = count(1)  # a finished run is remembered

    def show(train: bool) -> None:
        view = dw.playground(embedding.graph, seed=next(seeds), **BRIEF)
        view.train() if train else view.stop()
        view.wait()
        view.close()

    while not umap_process.ready():
        time.sleep(0.1)
    yield "show the playground", cell(partial(show, False))
    yield "and train, to the last UMAP and F1", cell(partial(show, True))
