"""What the tables of `similar`, `suggest_links` and `cluster` have in common."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from deepwalk_viz.display import facts_html
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import whole_number

Nodes = Iterable[object] | str | int  # ids or display names, or just one
MAX_COUNT, MAX_ROWS = 10_000, 50_000_000


class Answer(pd.DataFrame):
    """A DataFrame that shows `attrs["note"]`, which says how far to trust it."""

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self.attrs.get('note', '')}"

    def _repr_html_(self) -> str:
        return facts_html("", {"Note": self.attrs.get("note", "")}) + (super()._repr_html_() or "")


def answer(note: str, **columns: object) -> Answer:
    table = Answer(columns)
    table.attrs["note"] = note
    return table


def ids_of(graph: Graph, rows: np.ndarray) -> pd.api.extensions.ExtensionArray:
    if len(rows) < len(graph):
        return pd.array(graph.index[rows], "str")
    return pd.array(graph.nodes, "str").take(rows)


def rows_of(graph: Graph, nodes: Nodes) -> np.ndarray:
    """The rows of these ids or names, each once."""
    several = isinstance(nodes, Iterable) and not isinstance(nodes, str)
    return pd.unique(graph.rows(nodes if several else [nodes]))  # type: ignore[arg-type]


def trained_rows(embedding: Embedding, nodes: Nodes | None) -> np.ndarray:
    """The rows of these nodes, which must have been trained; for None, of all that were."""
    if nodes is None:
        return np.flatnonzero(embedding.trained)
    return check_trained(embedding, rows_of(embedding.graph, nodes))


def check_trained(embedding: Embedding, rows: np.ndarray) -> np.ndarray:
    for row in rows[~embedding.trained[rows]]:
        raise InputError(
            f"Node {embedding.nodes[row]!r} has no edges, so its vector was never trained and "
            "means nothing. Choose a node with an edge."
        )
    return rows


def check_count(count: int, asked: int, offered: int, high: int = MAX_COUNT) -> int:
    """A number of rows for each of `asked` nodes, when no more than `offered` can be given."""
    count = whole_number("count", count, 1, high)
    if (rows := asked * min(count, offered)) > MAX_ROWS:
        raise InputError(
            f"This table would have {rows:,} rows, and the limit is {MAX_ROWS:,}. "
            "Lower the count, or ask about fewer nodes."
        )
    return count


def with_names(table: pd.DataFrame, graph: Graph) -> pd.DataFrame:
    """For a file: the user's own ids, with their sides and names where the graph has them."""
    named, facts = pd.DataFrame(table), {"side": graph.sides, "name": graph.names}
    for column, prefix in (("id", ""), ("other", "other_")):
        if column not in table or not any(facts.values()):
            continue
        codes, ids = pd.factorize(table[column])
        rows = graph.index.get_indexer(ids)[codes]
        if (rows >= 0).all():  # a basket is no node
            named[column] = pd.array(graph.own_ids, "str").take(rows)
            for fact, texts in facts.items():
                if texts:
                    named[prefix + fact] = pd.array(texts, "str").take(rows)
    return named
