"""Nodes and edges that carry named attributes, as in GraphML, GEXF, GML, JSON and networkx."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.io.cells.headers import named_weight, surely_weight
from deepwalk_viz.io.cells.numbers import check_weights, is_number, to_numbers
from deepwalk_viz.io.cells.rows import as_text
from deepwalk_viz.io.listing import Listing
from deepwalk_viz.io.options import position_of
from deepwalk_viz.report import Report, Tally, count

Node = tuple[str, dict[str, Any]]
Edge = tuple[str | None, str | None, bool | None, dict[str, Any]]  # source, target, directed?


def list_records(
    nodes: list[Node],
    edges: list[Edge],
    format: str,
    directed: bool | None,
    weight_column: str | bool | None,
) -> Listing:
    """`directed` is what the file declares for edges that do not speak for themselves."""
    report = Report(format=format)
    facts: dict[str, dict[str, Any]] = {}
    for node, attributes in nodes:
        facts[node] = facts[node] | attributes if node in facts else attributes
    if repeats := len(nodes) - len(facts):
        report = report.noting(f"{count(repeats, 'node')} had an id used before, and became one.")
    torn = [f"edge {n}" for n, edge in enumerate(edges, 1) if edge[0] is None or edge[1] is None]
    edges = [edge for edge in edges if edge[0] is not None and edge[1] is not None]
    position = {node: number for number, node in enumerate(facts)}
    ends = np.array(
        [position.setdefault(end, len(position)) for edge in edges for end in edge[:2]],  # type: ignore[arg-type]
        np.int32,
    )
    if facts and (unlisted := len(position) - len(facts)):
        report = report.noting(f"Added {count(unlisted, 'node')} that only the edges mention.")

    names = list(dict.fromkeys(name for edge in edges for name in edge[3]))
    weight, weights = _weights(edges, names, weight_column)
    one_way = [directed if edge[2] is None else edge[2] for edge in edges]
    report = replace(
        report,
        columns=tuple(map(str, names)),
        weight_column=weight,
        unused=tuple(str(name) for name in names if name != weight and name != "id"),
        dropped=(Tally("for lack of a second node", len(torn), tuple(torn[:3])),),
        declared_directed=None if set(one_way) <= {None} else any(one_way),
    )
    if weight and (missing := sum(as_text(edge[3].get(weight)) == "" for edge in edges)):
        report = report.noting(f"{count(missing, 'edge')} without a weight got the weight 1.")
    table = attribute_table([facts.get(node, {}) for node in position])
    two_way = np.array([way is False for way in one_way], bool)
    ids = pd.Index(list(position), dtype="str")
    return Listing(ids, ends[::2], ends[1::2], weights, report, two_way, table)


def attribute_table(nodes: list[dict[str, Any]]) -> pd.DataFrame | None:
    names = list(dict.fromkeys(name for node in nodes for name in node))[:200]
    columns = {str(name): [as_text(node.get(name)) for node in nodes] for name in names}
    return pd.DataFrame(columns, dtype="str") if columns else None


def _weights(
    edges: list[Edge], names: list[str], chosen: str | bool | None
) -> tuple[str | None, np.ndarray | None]:
    spelt = list(map(str, names))
    column = position_of(chosen, spelt, "edge attribute") if isinstance(chosen, str) else None
    column = named_weight(spelt) if column is None and chosen is not False else column
    if column is None:
        return None, None
    name = names[column]
    texts = [_weight_text(edge[3].get(name)) for edge in edges]
    if not (isinstance(chosen, str) or surely_weight(name) or any(map(is_number, texts))):
        return None, None

    def describe(row: int) -> tuple[str, str]:
        return f"of edge {row + 1}, from {edges[row][0]!r} to {edges[row][1]!r},", texts[row]

    return name, check_weights(to_numbers(pd.Index([text or "1" for text in texts])), describe)


def _weight_text(value: Any) -> str:
    return "" if value is None else str(int(value) if isinstance(value, bool) else value).strip()


def prefer_names(listing: Listing, column: str) -> Listing:
    """Where ids are only serial numbers, names that tell all nodes apart are the real ids."""
    table = listing.attributes
    if table is None or column not in table or (table[column] == "").any():
        return listing
    if not table[column].is_unique:
        return listing
    numbers = table.drop(columns=column).assign(id=listing.ids)  # labels may still use these
    return replace(listing, ids=pd.Index(table[column]), attributes=numbers)
