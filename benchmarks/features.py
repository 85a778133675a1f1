"""Every feature through every interface, at three sizes, against the obvious library call.

A cell is our seconds and, in brackets, how many times as long the peer took. Work that would take
over PATIENCE seconds, going by the size before, is left out and marked with a dash.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import io as scipy_io
from scipy import sparse

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from benchmarks.peers import gensim_run, timed
from benchmarks.scale import COMMAND, write_edges
from benchmarks.server import running_app
from benchmarks.visitor import Visitor
from deepwalk_viz.analysis.live import is_small
from deepwalk_viz.analysis.scores.audit import plain_f1
from deepwalk_viz.analysis.scores.methods import BASELINES
from deepwalk_viz.analysis.scores.scoring import make_split
from deepwalk_viz.exports import FORMATS
from deepwalk_viz.ui.shell import PAGES
from deepwalk_viz.views.walk_player import walk_player_data

SIZES, PATIENCE = (100, 10_000, 300_000), 20
BRIEF = {"walks_per_node": 1, "walk_length": 10, "window": 5, "dimensions": 64}

Call = Callable[[], object]
Job = tuple[str, Call | None, Call, Call | None]  # name, preparation, ours, the peer


def run(sizes: tuple[int, ...] = SIZES, only: str = "") -> Iterator[dict]:
    yield from start_up()
    cells: dict[str, dict[str, str]] = {}
    per_node: dict[tuple[str, int], float] = {}

    def measure(key: tuple[str, int], call: Call | None, nodes: int) -> float | None:
        if call is None or (nodes > SIZES[1] and per_node.get(key, 0) * nodes > PATIENCE):
            return None
        seconds = timed(call)[1]
        if nodes == sizes[0] or seconds < 0.1:  # imports, compiling and noise
            seconds = timed(call)[1]
        per_node[key] = seconds / nodes
        return seconds

    for nodes in sizes:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            graph = power_law_graph(nodes, 3 * nodes, seed=1)
            embedding = dw.embed(graph, **BRIEF)
            for group in (readers, computing, exports, commands, pages):
                for name, *calls in (
                    group(embedding, Path(folder)) if only in group.__name__ else ()
                ):
                    ready = calls[0] is None or measure((name, 0), calls[0], nodes)
                    ours = ready and measure((name, 1), calls[1], nodes)
                    peer = ours and measure((name, 2), calls[2], nodes)
                    cell = (f"{ours:.2g}" if ours else "-") + (
                        f" ({peer / ours:.2g}x)" if peer else ""
                    )
                    cells.setdefault(name, {})[f"{nodes:,} nodes"] = cell
                    print(nodes, name, cell, file=sys.stderr)
    for name, row in cells.items():
        yield {"feature": name, **row}


def start_up() -> Iterator[dict]:
    def best(*command: object) -> float:
        return min(timed(subprocess.check_output, command)[1] for _ in range(5))

    pandas = best(sys.executable, "-c", "import pandas")
    for name, seconds in {
        "import deepwalk_viz": best(sys.executable, "-c", "import deepwalk_viz"),
        "deepwalk-viz --help": best(COMMAND, "--help"),
    }.items():
        yield {
            "start-up": name,
            "seconds": f"{seconds:.2f}",
            "of import pandas": f"{seconds / pandas:.2f}",
        }


def readers(embedding: dw.Embedding, folder: Path) -> Iterator[Job]:
    matrix = embedding.graph.adjacency
    shape = cache(lambda: nx.relabel_nodes(nx.from_scipy_sparse_array(matrix), str))
    edges = pd.DataFrame(np.c_[sparse.triu(matrix).nonzero()], columns=["source", "target"])

    def table(read: Callable) -> Callable:
        return lambda path: nx.from_pandas_edgelist(read(path))

    def of_shape(write: Callable) -> Callable:
        return lambda path: write(shape(), path)

    def write_json(graph: nx.Graph, path: Path) -> None:
        path.write_text(json.dumps(nx.node_link_data(graph)))

    formats = {
        "csv": (partial(edges.to_csv, index=False), table(pd.read_csv)),
        "xlsx": (partial(edges.to_excel, index=False), table(pd.read_excel)),
        "parquet": (edges.to_parquet, table(pd.read_parquet)),
        "adjlist": (of_shape(nx.write_adjlist), nx.read_adjlist),
        "sif": (
            lambda path: (
                edges.assign(kind="pp")
                .iloc[:, [0, 2, 1]]
                .to_csv(path, sep="\t", header=False, index=False)
            ),
            None,
        ),
        "graphml": (of_shape(nx.write_graphml), nx.read_graphml),
        "gexf": (of_shape(nx.write_gexf), nx.read_gexf),
        "gml": (of_shape(nx.write_gml), nx.read_gml),
        "net": (of_shape(nx.write_pajek), nx.read_pajek),
        "json": (
            of_shape(write_json),
            lambda path: nx.node_link_graph(json.loads(path.read_text())),
        ),
        "mtx": (
            lambda path: scipy_io.mmwrite(path, matrix),
            lambda path: nx.Graph(scipy_io.mmread(path)),
        ),
        "mat": (
            lambda path: scipy_io.savemat(path, {"network": matrix}),
            lambda path: nx.Graph(scipy_io.loadmat(path)["network"]),
        ),
        "npz": (
            lambda path: sparse.save_npz(path, matrix),
            lambda path: nx.Graph(sparse.load_npz(path)),
        ),
    }
    for suffix, (write, peer) in formats.items():
        path = folder / f"graph.{suffix}"
        yield (
            f"read .{suffix}",
            partial(write, path),
            partial(dw.read_graph, path),
            peer and partial(peer, path),
        )


def computing(embedding: dw.Embedding, _folder: Path) -> Iterator[Job]:
    from sklearn.decomposition import PCA
    from umap import UMAP

    graph, vectors, keyed = embedding.graph, embedding.vectors, embedding.to_keyed_vectors()
    score = partial(dw.evaluate, embedding, [0.1], 1)
    earlier = dw.embed(graph.subgraph(np.arange(len(graph) * 19 // 20)), **BRIEF)
    seeds = iter(range(100))  # a sweep remembers its trials

    def plain_walks() -> None:
        neighbours = graph.adjacency.tolil().rows
        for walk in ([row] for row in range(len(graph))):
            while len(walk) < 10:
                walk.append(random.choice(neighbours[walk[-1]]))

    def notebook() -> None:
        panel = dw.playground(graph, **BRIEF)
        panel.stop()
        panel.wait()

    yield (
        "layout and walk player",
        None,
        lambda: walk_player_data(replace(graph), embedding.params),
        None,
    )
    yield "walks", None, lambda: dw.sample_walks(graph, 1, 10), plain_walks
    yield "training", None, lambda: dw.embed(graph, **BRIEF), lambda: gensim_run(graph, **BRIEF)
    yield "PCA", None, lambda: dw.project(embedding, "pca"), lambda: PCA(2).fit_transform(vectors)
    yield (
        "UMAP",
        None,
        lambda: dw.project(embedding),
        lambda: UMAP(metric="cosine", compatibility_layout=False).fit_transform(vectors),
    )
    yield (
        "evaluation",
        None,
        partial(score, []),
        lambda: plain_f1(vectors, graph.labels, make_split(graph.labels, 0.1)),
    )
    for name in BASELINES:
        yield f"evaluation with {name}", None, partial(score, [name]), None
    yield (
        "sweep of two trials",
        None,
        lambda: dw.sweep(graph, {"window": [2, 5]}, [next(seeds)], repeats=1, **BRIEF),
        None,
    )
    yield "node look-up", None, lambda: embedding.most_similar("7"), lambda: keyed.most_similar("7")
    yield "update", None, lambda: earlier.update(graph), None
    yield "notebook: show the playground", None, notebook, None


def exports(embedding: dw.Embedding, folder: Path) -> Iterator[Job]:
    graph, frame, peer_file = embedding.graph, embedding.to_frame(), folder / "peer"
    peers = {
        "csv": lambda: frame.to_csv(peer_file),
        "parquet": lambda: frame.to_parquet(peer_file),
        "word2vec": lambda: embedding.to_keyed_vectors().save_word2vec_format(peer_file),
        "projector": lambda: np.savetxt(peer_file, embedding.vectors, delimiter="\t"),
        "graphml": lambda: nx.write_graphml(nx.Graph(graph.adjacency), peer_file),
        "walks": lambda: np.savetxt(peer_file, dw.sample_walks(graph, 1, 10), "%d"),
    }
    ready = {"positions": frame[["x", "y"]].to_numpy(), "predictions": False}  # as the peers have
    for name in FORMATS:
        yield (
            f"save as {name}",
            None,
            partial(embedding.save, folder / "ours", name, **ready),
            peers.get(name),
        )


def write_as_sample(graph: dw.Graph, folder: Path) -> tuple[Path, Path]:
    """Under LastFM's file names, so that the app takes it for a sample."""
    edges, labels = folder / "lastfm_asia/edges.csv", folder / "lastfm_asia/target.csv"
    edges.parent.mkdir(exist_ok=True)
    write_edges(graph, edges)
    pd.DataFrame({"target": graph.labels.matrix.indices}).rename_axis("id").to_csv(labels)
    return edges, labels


def commands(embedding: dw.Embedding, folder: Path) -> Iterator[Job]:
    edges, labels = write_as_sample(embedding.graph, folder)
    brief = ["-g", "1", "-t", "10", "-d", "64"]

    def command(*words: object) -> None:
        with tempfile.TemporaryDirectory() as cache_home:
            environment = os.environ | {"XDG_CACHE_HOME": cache_home}
            subprocess.run(
                [COMMAND, *words, edges, "--labels", labels],
                check=True,
                capture_output=True,
                env=environment,
            )

    yield "command: inspect", None, partial(command, "inspect"), None
    yield (
        "command: embed to .csv",
        None,
        partial(command, "embed", *brief, "-w", "5", "-o", folder / "out.csv"),
        None,
    )
    yield (
        "command: sweep",
        None,
        partial(command, "sweep", *brief, "-w", "2,5", "--seeds", "1"),
        None,
    )


def pages(embedding: dw.Embedding, folder: Path) -> Iterator[Job]:
    write_as_sample(embedding.graph, folder)
    query = {"sample": "lastfm", "g": 1, "t": 10, "w": 5, "d": 64}
    with running_app(DEEPWALK_VIZ_DATA=str(folder)) as server, Visitor(server) as visitor:
        visitor.open()
        visitor.watch_training()  # the server has now compiled what it needs
        visitor.open(**query)
        if not is_small(embedding.graph, embedding.params):
            visitor.click("Train")
        visitor.watch_training()
        for name, title in PAGES.items():
            yield (
                f"app: open {title}",
                None,
                partial(visitor.open, name.replace("playground", ""), **query),
                None,
            )
