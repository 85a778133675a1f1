"""A vector for each node: the value that scoring, plots and exports start from.

Methods import what they need when called, so that training alone loads no plotting or scoring.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deepwalk_viz.display import facts_html
from deepwalk_viz.errors import InputError, expect
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.params import Params

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from plotly.graph_objects import Figure

    from deepwalk_viz.export.tables import Positions

MAX_VALUE = 1e9  # of a trained number; products of larger ones could overflow


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """A vector for each node of a graph, with the settings that made them. It never changes.

    `embedding[ids]` gives the vectors of some nodes, and `embedding[id]` that of one.

    Attributes
    ----------
    vectors : numpy.ndarray
        Φ: nodes x dimensions, float32.
    nodes : tuple of str
        The id of each row.
    trained : numpy.ndarray
        False for nodes without edges, whose vectors mean nothing.
    graph : Graph
        What it was trained on.
    params : Params
        The settings. `embed(graph, **params)` repeats the run, and `params.method` says whether
        it is the paper's DeepWalk.
    progress : float
        `walks_done` / `walks_total`; below 1 for a snapshot or a stopped run.
    seconds : float
        The time spent training, without compiling.
    trainer_state : mapping of str to numpy.ndarray
        What `update` needs to go on. Only a run's last snapshot has it.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("les_miserables"), dimensions=8)
    >>> embedding[["Valjean", "Javert"]].shape, embedding["Valjean"].shape
    ((2, 8), (8,))
    """

    graph: Graph
    params: Params
    vectors: np.ndarray
    trained: np.ndarray
    walks_done: int
    walks_total: int
    seconds: float
    trainer_state: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for array in (self.vectors, self.trained, *self.trainer_state.values()):
            array.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Embedding of {self.graph.title!r}: {self.params}, {self.progress:.0%} trained>"

    def __getitem__(self, ids: object) -> np.ndarray:
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            return self.vectors[self.graph.row(ids)]
        return self.vectors[self.graph.rows(ids)]

    def __contains__(self, node: object) -> bool:
        return bool(self.graph.rows([node], strict=False)[0] >= 0)

    __iter__ = None  # or Python would try the ids 0, 1, 2 and so on

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.graph.nodes

    @property
    def progress(self) -> float:
        return self.walks_done / self.walks_total

    @property
    def newcomers(self) -> np.ndarray | None:
        """The rows that `update` placed; None unless this run came from `update`."""
        return self.trainer_state.get("newcomers")

    def most_similar(self, node: object, count: int = 10) -> list[tuple[str, float]]:
        """The nodes nearest to one node, by cosine similarity.

        Parameters
        ----------
        node : str
            An id, or a display name that only one node has.
        count : int, default 10
            How many to give.

        Returns
        -------
        list of (str, float)
            Ids and similarities, best first.

        Examples
        --------
        >>> import deepwalk_viz as dw
        >>> len(dw.embed(dw.load_sample("les_miserables")).most_similar("Valjean", 3))
        3
        """
        from deepwalk_viz.explore.neighbours import most_similar

        return most_similar(self, node, count)

    def to_frame(self, positions: "Positions" = "pca", *, predictions: bool = True) -> pd.DataFrame:
        """The embedding as a table, a row a node.

        Parameters
        ----------
        positions : "pca", "umap" or array, default "pca"
            How x and y are made, or your own points, nodes x 2.
        predictions : bool, default True
            Whether to predict each node's class, by a classifier that did not see its label.

        Returns
        -------
        DataFrame
            id, side (in a two-mode graph), name, label, prediction, trained, x, y, and the vector
            as v0, v1 and so on.

        Examples
        --------
        >>> import deepwalk_viz as dw
        >>> list(dw.embed(dw.load_sample("karate"), dimensions=2).to_frame())
        ['id', 'name', 'label', 'prediction', 'trained', 'x', 'y', 'v0', 'v1']
        """
        from deepwalk_viz.export.tables import result_table

        return result_table(self, positions, predictions=predictions)

    def to_keyed_vectors(self) -> "KeyedVectors":
        """The vectors as gensim's `KeyedVectors`, by id. Untrained nodes are left out."""
        from deepwalk_viz.model.gensim_trainer import require_gensim

        require_gensim()
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.params.dimensions)
        keyed.add_vectors(list(self.graph.index[self.trained]), self.vectors[self.trained])
        return keyed

    def plot(
        self, positions: "Positions" = "umap", *, color: Any = None, title: str | None = None
    ) -> "Figure":
        """Draw the nodes in two dimensions.

        Parameters
        ----------
        positions : "umap", "pca" or array, default "umap"
            The projection, or your own points, nodes x 2.
        color : str, array, Series, dict or DataFrame, optional
            "label" (the default), "degree", "community", "side" or an attribute's name; a value
            for each node, in their order or by id; or the table that `cluster` gives.
        title : str, optional
            By default the graph's title and the settings. "" leaves it out.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import deepwalk_viz as dw
        >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
        >>> embedding.plot("pca", color="degree", title="The club").layout.title.text
        'The club'
        """
        from deepwalk_viz.export.tables import points_of
        from deepwalk_viz.views.graph_figures import colouring_of, embedding_figure

        colouring = colouring_of(self.graph, color)  # a fault shows before the slow projection
        return embedding_figure(self, points_of(self, positions), colouring, title)

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        positions: "Positions | None" = None,
        predictions: bool = True,
    ) -> None:
        """Write a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            Its suffix names the format: .npz (the whole run, for `load_embedding`), .csv,
            .parquet, .xlsx (predictions), .txt (word2vec), .html (a page to explore, which holds
            the nodes' names and edges), .graphml, .zip or .tsv (TensorBoard Projector),
            .walks.txt, or .py (a script that repeats the run).
        format : str, optional
            In place of the suffix: "run", "csv", "parquet", "excel", "word2vec", "html",
            "graphml", "projector", "walks" or "python".
        positions : "pca", "umap" or array, optional
            As in `to_frame`. By default UMAP for the page, and PCA for the tables.
        predictions : bool, default True
            As in `to_frame`.

        Examples
        --------
        >>> import tempfile, deepwalk_viz as dw
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     dw.embed(dw.load_sample("karate"), dimensions=8).save(f"{folder}/run.npz")
        ...     dw.load_embedding(f"{folder}/run.npz").vectors.shape
        (34, 8)
        """
        from deepwalk_viz.export.formats import save_results

        save_results(self, path, format, positions=positions, predictions=predictions)

    def update(self, grown_graph: Graph, *, refine: bool = False) -> "Embedding":
        """A new embedding that also covers the nodes which `grown_graph` adds.

        Parameters
        ----------
        grown_graph : Graph
            The whole graph, old edges and new, as `add_edges` gives it.
        refine : bool, default False
            Let old nodes near a changed edge go on learning. Without it the old vectors stay
            exactly as they are, so a classifier trained on them keeps working.

        Returns
        -------
        Embedding
            Its `newcomers` are the rows that were placed.

        Examples
        --------
        >>> import networkx as nx, deepwalk_viz as dw
        >>> grown = dw.embed(nx.path_graph(5)).update(dw.from_networkx(nx.path_graph(7)))
        >>> grown.newcomers.tolist()
        [5, 6]
        """
        from deepwalk_viz.model.update import grow

        return next(grow(self, check_graph(grown_graph), refine=refine, snapshots=1))

    def _repr_html_(self) -> str:
        params = self.params
        facts = {
            "Vectors": f"{len(self.nodes):,} x {params.dimensions}",
            "Settings": f"{params}, seed {params.seed}",
            "Method": params.method,
            "Trainer": f"{params.engine}, workers: {params.workers}",
            "Trained": f"{self.progress:.0%} of {self.walks_total:,} walks in {self.seconds:.1f} s",
        }
        if not self.trained.all():
            facts["Untrained"] = f"{(~self.trained).sum():,} nodes without edges"
        return facts_html(f"Embedding of {self.graph.title}", facts)


def check_trainer_state(embedding: Embedding) -> Embedding:
    """Refuse arrays that no trainer could have left, as in a damaged file."""
    state, n = embedding.trainer_state, len(embedding.nodes)
    table, rows = (np.float32, embedding.vectors.shape), (2 * n,)
    needed: dict[str, tuple] = {"psi": table, "parent": (np.int32, rows), "turn": (np.uint8, rows)}
    if embedding.params.smoothing:
        d = embedding.params.dimensions
        needed |= {"phi": table, "centre": (np.float32, (d,)), "whitening": (np.float32, (d, d))}

    def refuse(name: str, fault: str) -> None:
        raise InputError(f"The trainer's array {name!r} is {fault}. Train the run again.")

    if state.keys() - {"newcomers"}:  # a snapshot has none of them, nor has a run by gensim
        for name, form in needed.items():
            if name not in state:
                refuse(name, "missing")
            array = state[name]
            if (array.dtype, array.shape) != form:
                refuse(name, "damaged: it has the wrong shape or type")
            if form[0] is np.float32 and not -MAX_VALUE < array.min() <= array.max() < MAX_VALUE:
                refuse(name, "damaged: it holds numbers that are not finite, or far too large")
    new = state.get("newcomers")
    if new is not None and not (
        new.ndim == 1 and new.dtype.kind == "i" and all(0 <= r < n for r in new)
    ):
        refuse("newcomers", "damaged: it does not hold rows of the graph")
    return embedding


def check_embedding(embedding: Embedding) -> Embedding:
    expect(embedding, Embedding, "an embedding, such as the result of embed(graph)")
    return embedding
