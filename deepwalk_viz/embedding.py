"""A vector for each node: the value that scoring, plots and exports start from.

Methods import what they need when called, so that training alone loads no plotting or scoring.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deepwalk_viz.display import facts_html
from deepwalk_viz.errors import expect
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.params import Params

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from plotly.graph_objects import Figure

    from deepwalk_viz.export.tables import Positions


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """A vector for each node of a graph, with the settings that made them."""

    graph: Graph
    params: Params  # with `workers` as used, so that these repeat the run
    vectors: np.ndarray  # Φ: nodes x dimensions, float32
    trained: np.ndarray  # False for nodes without edges, whose vectors mean nothing
    walks_done: int
    walks_total: int
    seconds: float  # spent in the trainer
    # What `update` needs to go on; only a run's last snapshot has it.
    trainer_state: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for array in (self.vectors, self.trained, *self.trainer_state.values()):
            array.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Embedding of {self.graph.title!r}: {self.params}, {self.progress:.0%} trained>"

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
        """The ids nearest to this one by cosine similarity, best first, with that similarity."""
        from deepwalk_viz.explore.neighbours import most_similar

        return most_similar(self, node, count)

    def to_frame(self, positions: "Positions" = "pca", *, predictions: bool = True) -> pd.DataFrame:
        """A row a node: id, name, label, prediction, trained, x, y and the vector as v0, v1, ..."""
        from deepwalk_viz.export.tables import result_table

        return result_table(self, positions, predictions=predictions)

    def to_keyed_vectors(self) -> "KeyedVectors":
        from deepwalk_viz.model.gensim_trainer import require_gensim

        require_gensim()
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.params.dimensions)
        keyed.add_vectors(list(self.nodes), self.vectors)
        return keyed

    def plot(self, positions: "Positions" = "umap") -> "Figure":
        """The projection, coloured by label."""
        from deepwalk_viz.export.tables import points_of
        from deepwalk_viz.views.graph_figures import embedding_figure

        return embedding_figure(self, points_of(self, positions))

    def save(self, path: str | os.PathLike[str], format: str | None = None, **table: Any) -> None:
        """Write the format that the suffix names; ".npz" holds the whole run.

        Formats with a table take the keywords of `to_frame`.
        """
        from deepwalk_viz.export.formats import save_results

        save_results(self, path, format, **table)

    def update(self, grown_graph: Graph, *, refine: bool = False) -> "Embedding":
        """A new embedding that also covers the nodes which `grown_graph` adds.

        The old vectors stay exactly as they are, so a classifier trained on them keeps working.
        With `refine`, those near a changed edge go on learning too.
        """
        from deepwalk_viz.model.update import grow

        return next(grow(self, check_graph(grown_graph), refine=refine, snapshots=1))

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


def check_embedding(embedding: Embedding) -> Embedding:
    expect(embedding, Embedding, "an embedding, such as the result of embed(graph)")
    return embedding
