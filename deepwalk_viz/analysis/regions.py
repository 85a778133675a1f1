"""Groups of nodes worth a closer look."""

from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.analysis.results import result_table
from deepwalk_viz.run import Run


def confident_mistakes(run: Run, predictions: pd.DataFrame) -> np.ndarray:
    """The rows that `predict` got wrong, surest first, but for blind guesses at untrained nodes."""
    wrong = predictions[~predictions.correct.fillna(True) & run.trained]
    return wrong.sort_values("confidence", ascending=False, kind="stable").index.to_numpy()


def region_table(
    run: Run,
    rows: np.ndarray,
    plotted: np.ndarray,
    points: np.ndarray,
    predictions: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """`result_table` for these rows alone, with x and y from a picture of the rows `plotted`."""
    graph = run.graph.subgraph(rows)
    part = replace(run, graph=graph, vectors=run.vectors[rows], trained=run.trained[rows])
    positions = pd.DataFrame(points[:, :2], plotted).reindex(rows).to_numpy()
    table = result_table(part, positions, predictions=False)
    if predictions is not None:
        table["prediction"] = predictions.get("all_predicted", predictions.predicted).array[rows]
    return table
