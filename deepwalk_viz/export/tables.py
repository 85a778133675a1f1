"""A run as one table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.predictions import likely_classes, predict_nodes
from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.explore.projection import project

Positions = np.ndarray | str  # nodes x 2, or the method that makes them


def node_table(embedding: Embedding) -> pd.DataFrame:
    """Each node's own id, side if any, name, classes (joined by "; "), and if it was trained."""
    graph = embedding.graph
    columns = {
        "id": graph.own_ids,
        **({"side": graph.sides} if graph.sides else {}),
        "name": graph.names or graph.own_ids,
        "label": graph.labels.joined() if graph.labels else None,
    }
    return pd.DataFrame(columns, dtype="str").assign(trained=embedding.trained)


def points_of(embedding: Embedding, positions: Positions) -> np.ndarray:
    points = project(embedding, positions) if isinstance(positions, str) else np.asarray(positions)
    if points.shape != (len(embedding.nodes), 2):
        raise InputError(f"positions needs 2 numbers for each node, not the shape {points.shape}.")
    return points


def result_table(
    embedding: Embedding,
    positions: Positions = "pca",
    *,
    predictions: bool = True,
    vectors: bool = True,
) -> pd.DataFrame:
    """One row a node: id, name, label, prediction, trained, x, y and the vector as v0, v1, ...

    A labelled node's prediction comes from a classifier that did not see its label. x and y are
    principal components unless `positions` is "umap", which takes longer, or points already made.
    """
    table = node_table(embedding)
    wanted = predictions and can_score(embedding.graph.labels)
    predicted = likely_classes(predict_nodes(embedding)) if wanted else None
    table.insert(
        table.columns.get_loc("trained"), "prediction", pd.Series(predicted, table.index, "str")
    )
    table["x"], table["y"] = points_of(embedding, positions).T
    if not vectors:
        return table
    return table.join(pd.DataFrame(embedding.vectors).add_prefix("v"))


def region_table(
    embedding: Embedding,
    rows: np.ndarray,
    plotted: np.ndarray,
    points: np.ndarray,
    predictions: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """`result_table` for these rows alone, with x and y from a picture of the rows `plotted`."""
    graph = embedding.graph.subgraph(rows)
    part = replace(
        embedding, graph=graph, vectors=embedding.vectors[rows], trained=embedding.trained[rows]
    )
    positions = pd.DataFrame(points[:, :2], plotted).reindex(rows).to_numpy()
    table = result_table(part, positions, predictions=False)
    if predictions is not None:
        table["prediction"] = likely_classes(predictions).array[rows]
    return table


def filled_in(embedding: Embedding, predictions: pd.DataFrame) -> pd.DataFrame:
    """A table to hand on, from `predict`'s: each node's known class, or else its guess.

    A node that no path joins to a labelled one has nothing to be guessed from, and stays empty.
    """
    guessed = predictions.basis == "guessed"
    return predictions.filter(["id", "side", "name"]).assign(
        label=predictions.label.fillna(likely_classes(predictions).where(guessed)),
        basis=predictions.basis,
        confidence=predictions.confidence.where(guessed).round(2),
    )
