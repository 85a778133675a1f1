"""The ways to colour nodes: by classes of some kind, or along a scale."""

import numpy as np
import pandas as pd

from deepwalk_viz.explore.communities import detect_communities
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.views import theme
from deepwalk_viz.views.scatter import Scale

Colouring = Labels | Scale | None

ATTRIBUTE = "attribute:"
MAX_CATEGORIES = 60
MAX_CODES = 10  # with no more different numbers than this, they are taken to be codes


def choices(graph: Graph) -> dict[str, str]:
    """The title of each colouring that needs only the graph, by key. The first is the default."""
    titles = {"label": "Label"} if graph.labels else {}
    titles |= {"community": "Community"} | ({"side": "Side"} if graph.sides else {})
    titles |= {"degree": "Degree"}
    for name in () if graph.attributes is None else graph.attributes:
        if not (graph.labels and name == graph.report.labels.column):
            titles[f"{ATTRIBUTE}{name}"] = str(name)
    return titles


def by_choice(graph: Graph, key: str) -> Colouring:
    """The colouring for a key of `choices`. Communities take seconds on a large graph."""
    if key == "community":
        return detect_communities(graph)
    if key == "side":
        return Labels.one_each(graph.side_names, graph.side_codes)
    if key.startswith(ATTRIBUTE) and graph.attributes is not None:
        return by_attribute(graph.attributes[key.removeprefix(ATTRIBUTE)])
    return by_degree(graph) if key == "degree" else graph.labels


def by_degree(graph: Graph) -> Scale:
    return Scale("Edges", graph.degrees, log=bool(graph.degrees.max() > 30))


def by_prediction(labels: Labels, predictions: pd.DataFrame) -> Labels:
    """Each node's most probable class, in that class's own colour."""
    columns = pd.Index(labels.classes).get_indexer(predictions.predicted)
    return Labels.one_each(labels.classes, columns)


def by_correctness(predictions: pd.DataFrame) -> Labels:
    return Labels.one_each(("Right", "Wrong"), (~predictions.correct).to_numpy(int, na_value=-1))


def by_age(graph: Graph, newcomers: np.ndarray) -> Labels:
    return Labels.one_each(("Old", "New"), np.isin(np.arange(len(graph)), newcomers).astype(int))


def by_attribute(cells: pd.Series) -> Colouring:
    """A scale for a column of numbers; otherwise its commonest values as classes."""
    cells = cells.reset_index(drop=True)
    filled = cells[cells.notna() & (cells != "")]
    # A few cells such as "n/a" do not make a column of numbers into categories.
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.nunique() > MAX_CODES and numbers.count() >= 0.8 * len(filled):
        return Scale(str(cells.name), numbers.to_numpy(float, na_value=np.nan))
    texts = filled.astype("str")
    if filled.dtype.kind == "f":  # whole numbers become floats where one is missing
        texts = texts.str.removesuffix(".0")
    if len(sizes := texts.value_counts()) > MAX_CATEGORIES:
        kept = sizes.index[: MAX_CATEGORIES - 1]
        texts = texts.where(texts.isin(kept), f"({len(sizes) - len(kept):,} rarer values)")
    labels = Labels.from_pairs(len(cells), texts.index.to_numpy(), texts)
    return labels or Labels.one_each((), np.full(len(cells), -1))


def by_cluster(graph: Graph, clusters: pd.DataFrame) -> Labels:
    """For the table of `cluster`."""
    columns = np.full(len(graph), -1)
    columns[graph.rows(clusters.id)] = clusters.cluster - 1
    return Labels.one_each(tuple(f"Cluster {n + 1}" for n in range(columns.max() + 1)), columns)


def main_class(labels: Labels | None, rows: np.ndarray) -> np.ndarray:
    """For marks of one colour: each row's rarest class, which says most about it, or -1."""
    main = np.full(len(rows), -1)
    if labels:
        place, column = labels.matrix[rows].nonzero()
        order = np.lexsort((labels.sizes[column], place))
        places, firsts = np.unique(place[order], return_index=True)
        main[places] = column[order][firsts]
    return main


def node_marks(labels: Labels | None, rows: np.ndarray) -> tuple[list[str], list[str]]:
    """The colour and the symbol of each row."""
    main, plain = main_class(labels, rows), theme.UNLABELLED if labels else theme.PLAIN
    colors = [plain if index < 0 else theme.class_color(index) for index in main]
    return colors, [theme.class_symbol(max(index, 0)) for index in main]
