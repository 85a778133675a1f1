"""Each reader and each export."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import io, sparse

import deepwalk_viz as dw
from benchmarks.features.jobs import Cells, cell
from deepwalk_viz.export.formats import EXPORTS


def reading(embedding: dw.Embedding, folder: Path) -> Cells:
    """Peers end at a networkx graph."""
    matrix = embedding.graph.adjacency
    network = nx.relabel_nodes(nx.from_scipy_sparse_array(matrix), str)
    edges = pd.DataFrame(np.c_[sparse.triu(matrix).nonzero()], columns=["source", "target"])
    relations = edges.assign(kind="pp")[["source", "kind", "target"]]

    def table(read: Callable, *ends: int) -> Callable:
        return lambda path: nx.from_pandas_edgelist(read(path), *ends)

    formats = {
        "csv": (partial(edges.to_csv, index=False), table(pd.read_csv)),
        "xlsx": (partial(edges.to_excel, index=False), table(pd.read_excel)),
        "parquet": (edges.to_parquet, table(pd.read_parquet)),
        "sif": (
            partial(relations.to_csv, sep="\t", header=False, index=False),
            table(partial(pd.read_table, header=None), 0, 2),
        ),
        "adjlist": (partial(nx.write_adjlist, network), nx.read_adjlist),
        "graphml": (partial(nx.write_graphml, network), nx.read_graphml),
        "gexf": (partial(nx.write_gexf, network), nx.read_gexf),
        "gml": (partial(nx.write_gml, network), nx.read_gml),
        "net": (partial(nx.write_pajek, network), nx.read_pajek),
        "json": (
            lambda path: path.write_text(json.dumps(nx.node_link_data(network))),
            lambda path: nx.node_link_graph(json.loads(path.read_text())),
        ),
        "mtx": (partial(io.mmwrite, a=matrix), lambda path: nx.Graph(io.mmread(path))),
        "mat": (
            partial(io.savemat, mdict={"network": matrix}),
            lambda path: nx.Graph(io.loadmat(path)["network"]),
        ),
        "npz": (
            partial(sparse.save_npz, matrix=matrix),
            lambda path: nx.Graph(sparse.load_npz(path)),
        ),
    }
    for suffix, (write, peer) in formats.items():
        write(path := folder / f"graph.{suffix}")
        yield f".{suffix}", cell(partial(dw.read_graph, path), partial(peer, path))
    convert, peer = partial(dw.from_networkx, network), partial(nx.to_scipy_sparse_array, network)
    yield "a networkx graph", cell(convert, peer)


def saving(embedding: dw.Embedding, folder: Path) -> Cells:
    """Positions and predictions are timed apart, since the peers are handed theirs."""
    graph, frame, file = embedding.graph, embedding.to_frame(), folder / "peer"
    ready = {"positions": frame[["x", "y"]].to_numpy(), "predictions": False}

    peers = {
        "csv": lambda: frame.to_csv(file),
        "parquet": lambda: frame.to_parquet(file),
        "word2vec": lambda: embedding.to_keyed_vectors().save_word2vec_format(file),
        "projector": lambda: np.savetxt(file, embedding.vectors, delimiter="\t"),
        "graphml": lambda: nx.write_graphml(graph.to_networkx(), file),
        "walks": lambda: np.savetxt(file, dw.sample_walks(graph, 1, 10), "%d"),
    }
    for name in EXPORTS:
        yield name, cell(partial(embedding.save, folder / "ours", name, **ready), peers.get(name))
