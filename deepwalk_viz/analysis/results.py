"""A run as one table, and as the lines of Python that repeat it."""

import textwrap
from dataclasses import asdict

import numpy as np
import pandas as pd

from deepwalk_viz.analysis.projection import project
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.run import Run

Positions = np.ndarray | str  # nodes x 2, or the method that makes them


def node_table(run: Run) -> pd.DataFrame:
    """Each node's id, name, classes (joined by "; ") and whether it was trained."""
    graph = run.graph
    table = pd.DataFrame(
        {"id": graph.nodes, "name": graph.display_names, "label": None}, dtype="str"
    )
    if graph.labels:
        classes = np.array(graph.labels.classes, object)[graph.labels.matrix.indices].tolist()
        ends = graph.labels.matrix.indptr.tolist()
        joined = [
            "; ".join(classes[ends[row] : ends[row + 1]]) or None for row in range(len(graph))
        ]
        table["label"] = pd.Series(joined, dtype="str")
    return table.assign(trained=run.trained)


def points_of(run: Run, positions: Positions) -> np.ndarray:
    points = project(run, positions) if isinstance(positions, str) else np.asarray(positions)
    if points.shape != (len(run.nodes), 2):
        raise InputError(f"positions needs 2 numbers for each node, not the shape {points.shape}.")
    return points


def result_table(
    run: Run, positions: Positions = "pca", *, predictions: bool = True, vectors: bool = True
) -> pd.DataFrame:
    """One row a node: id, name, label, prediction, trained, x, y and the vector as v0, v1, ...

    A labelled node's prediction comes from a classifier that did not see its label. x and y are
    principal components unless `positions` is "umap", which takes longer, or points already made.
    """
    table = node_table(run)
    table.insert(
        3, "prediction", pd.Series(_predicted(run) if predictions else None, table.index, "str")
    )
    table["x"], table["y"] = points_of(run, positions).T
    if not vectors:
        return table
    return table.join(pd.DataFrame(run.vectors).add_prefix("v"))


def _predicted(run: Run) -> pd.Series | None:
    if not run.graph.labels:
        return None
    from deepwalk_viz.analysis.predictions import predict
    from deepwalk_viz.analysis.scoring import can_score

    if not can_score(run.graph.labels):
        return None
    table = predict(run)
    return table.get("all_predicted", table["predicted"])


def python_lines(run: Run) -> str:
    """A script that gives these vectors again, run in the folder that holds the graph's files."""
    if run.newcomers is not None:
        return (
            "import deepwalk_viz as dw\n\n"
            "# No one training repeats an updated run. Save the whole run as run.npz.\n"
            "embedding = dw.load_embedding('run.npz')\n"
        )
    settings = [f"{name}={value!r}" for name, value in asdict(run.params).items()]
    lines = ["import deepwalk_viz as dw", *_graph_lines(run.graph)]
    if run.progress < 1:
        lines.append(f"# The run was stopped at {run.progress:.0%}. This one goes to the end.")
    rows = textwrap.wrap(
        ", ".join(["graph", *settings]), 44, initial_indent="    ", subsequent_indent="    "
    )
    return "\n".join([*lines, "embedding = dw.embed(", *rows, ")", ""])


def _graph_lines(graph: Graph) -> list[str]:
    report, options = graph.report, dict(graph.report.options)
    trimmed, source = options.pop("largest_component", False), options.pop("source", False)
    as_read = (report.nodes, report.edges) == (len(graph), graph.edge_count)
    if as_read and report.sample:
        call = f"dw.load_sample({report.sample!r})"
    elif as_read and source and options.get("labels") is not False:
        keywords = (f"{name}={value!r}" for name, value in options.items() if name.isidentifier())
        call = f"dw.read_graph({', '.join([repr(source), *keywords])})"
    else:
        comment = "# The graph came from no file. Save the whole run as run.npz, which holds it."
        return ["", comment, "graph = dw.load_embedding('run.npz').graph"]
    if trimmed:
        call = f"dw.largest_component({call})"
    return ["", f"graph = {call}"]
