"""The library's front door: train on a graph, and ask things of the result.

Methods import what they need when called, so that training alone loads no plotting or scoring.
"""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from deepwalk_viz.display import facts_html
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model import online, training
from deepwalk_viz.model.reference import require_gensim
from deepwalk_viz.params import make_params
from deepwalk_viz.progress import progress_bar
from deepwalk_viz.run import Run

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from plotly.graph_objects import Figure

    from deepwalk_viz.analysis.results import Positions


class Embedding(Run):
    """A vector for each node of a graph, with the settings that made them."""

    def most_similar(self, node: object, count: int = 10) -> list[tuple[str, float]]:
        """The ids nearest to this one by cosine similarity, best first, with that similarity."""
        from deepwalk_viz.analysis.space.neighbours import most_similar

        return most_similar(self, node, count)

    def to_frame(self, positions: "Positions" = "pca", *, predictions: bool = True) -> pd.DataFrame:
        """A row a node: id, name, label, prediction, trained, x, y and the vector as v0, v1, ..."""
        from deepwalk_viz.analysis.results import result_table

        return result_table(self, positions, predictions=predictions)

    def to_keyed_vectors(self) -> "KeyedVectors":
        require_gensim()
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.params.dimensions)
        keyed.add_vectors(list(self.nodes), self.vectors)
        return keyed

    def plot(self, positions: "Positions" = "umap") -> "Figure":
        """The projection, coloured by label."""
        from deepwalk_viz.analysis.results import points_of
        from deepwalk_viz.views.graph_figures import embedding_figure

        return embedding_figure(self, points_of(self, positions))

    def save(self, path: str | os.PathLike[str], format: str | None = None, **table: Any) -> None:
        """Write the format that the suffix names; ".npz" holds the whole run.

        Formats with a table take the keywords of `to_frame`.
        """
        from deepwalk_viz.exports import save_results

        save_results(self, path, format, **table)

    def update(self, grown_graph: Graph, *, refine: bool = False) -> "Embedding":
        """A new embedding that also covers the nodes which `grown_graph` adds.

        The old vectors stay exactly as they are, so a classifier trained on them keeps working.
        With `refine`, those near a changed edge go on learning too.
        """
        runs = online.grow(self, check_graph(grown_graph), refine=refine, snapshots=1)
        return Embedding(**vars(next(runs)))

    def _repr_html_(self) -> str:
        params = self.params
        facts = {
            "Vectors": f"{len(self.nodes):,} x {params.dimensions}",
            "Settings": f"{params}, seed {params.seed}",
            "Trainer": f"{params.objective}, {params.engine}, workers: {params.workers}",
            "Trained": f"{self.progress:.0%} of {self.walks_total:,} walks in {self.seconds:.1f} s",
        }
        if not self.trained.all():
            facts["Untrained"] = f"{(~self.trained).sum():,} nodes without edges"
        return facts_html(f"Embedding of {self.graph.title}", facts)


def embed(graph: Graph, *, progress: bool | None = None, **settings: Any) -> Embedding:
    """Learn a vector for each node.

    The settings are window=10, dimensions=128, walks_per_node=80, walk_length=40,
    objective="hierarchical" or "negative", engine="native" or "gensim", seed=0 and workers=None.
    They override `preset`, which is "paper" (those defaults) or "fast".

    >>> import deepwalk_viz as dw
    >>> dw.embed(dw.load_sample("karate"), preset="fast", dimensions=8).vectors.shape
    (34, 8)
    """
    graph, params = check_graph(graph), make_params(**settings)
    style = "{l_bar}{bar}| {elapsed} so far, {remaining} left"
    with progress_bar(None, "Training", 1.0, progress, bar_format=style) as bar:
        runs = training.train(
            graph, params, snapshots=1, on_progress=lambda done: bar.update(done - bar.n)
        )
        return Embedding(**vars(next(runs)))


def train(graph: Graph, *, snapshots: int = 30, **settings: Any) -> Iterator[Embedding]:
    """The run of `embed`, as up to `snapshots` embeddings from the untrained one to the last."""
    runs = training.train(check_graph(graph), make_params(**settings), snapshots=snapshots)
    return (Embedding(**vars(run)) for run in runs)


def load_embedding(source: Any) -> Embedding:
    """Reopen a run that was saved as ".npz"."""
    from deepwalk_viz.io.archive import load_run

    return Embedding(**vars(load_run(source)))
