"""Nodes and edges that carry named attributes, as in GraphML, GEXF, GML, JSON and networkx."""

from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.io.listing import Listing
from deepwalk_viz.io.options import position_of
from deepwalk_viz.io.table.headers import named_weight, surely_weight
from deepwalk_viz.io.table.numbers import check_weights, is_number, to_numbers
from deepwalk_viz.io.table.rows import as_text
from deepwalk_viz.report import Report, Tally, count

Node = tuple[str, dict[str, Any]]


@dataclass
class Edges:
    """In columns, so that a million edges are a few lists and not a million objects."""

    sources: list[Any] = field(default_factory=list)  # ids, or None where the file has none
    targets: list[Any] = field(default_factory=list)
    facts: list[dict[str, Any]] = field(default_factory=list)
    directed: dict[int, bool] = field(default_factory=dict)  # of those that speak for themselves

    def add(self, source: Any, target: Any, facts: dict, directed: bool | None = None) -> None:
        if directed is not None:
            self.directed[len(self.sources)] = directed
        self.sources.append(source)
        self.targets.append(target)
        self.facts.append(facts)


def list_records(
    nodes: list[Node],
    edges: Edges,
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

    ends = np.array([edges.sources, edges.targets], object).T
    torn = pd.isna(ends).any(axis=1)
    ends, edge_facts = ends[~torn], list(compress(edges.facts, ~torn))
    codes, ids = pd.Index([*facts, *ends.ravel()], dtype="str").factorize()
    sources, targets = codes[len(facts) :].reshape(-1, 2).T
    unlisted = len(ids) - len(facts)
    if facts and unlisted:
        report = report.noting(f"Added {count(unlisted, 'node')} that only the edges mention.")

    names = names_in(edge_facts)
    weight, weights, missing = _weights(ends, edge_facts, names, weight_column)
    if missing:
        report = report.noting(f"{count(missing, 'edge')} without a weight got the weight 1.")
    one_way = np.full(len(torn), directed, float)  # NaN where nothing is declared
    one_way[list(edges.directed)] = list(edges.directed.values())
    one_way = one_way[~torn]
    examples = tuple(f"edge {number + 1}" for number in np.flatnonzero(torn)[:3])
    report = replace(
        report,
        columns=tuple(map(str, names)),
        weight_column=weight,
        unused=tuple(str(name) for name in names if name != weight and name != "id"),
        dropped=(Tally("for lack of a second node", int(torn.sum()), examples),),
        declared_directed=None if np.isnan(one_way).all() else bool((one_way == 1).any()),
    )
    table = attribute_table([*facts.values(), *[{}] * unlisted])
    return Listing(ids, sources, targets, weights, report, one_way == 0, table)


def names_in(records: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def attribute_table(nodes: list[dict[str, Any]]) -> pd.DataFrame | None:
    names = names_in(nodes)[:200]
    columns = {str(name): [as_text(node.get(name)) for node in nodes] for name in names}
    return pd.DataFrame(columns, dtype="str") if columns else None


def _weights(
    ends: np.ndarray, facts: list[dict[str, Any]], names: list[str], chosen: str | bool | None
) -> tuple[str | None, np.ndarray | None, int]:
    """The attribute with the weights, their values, and how many edges lack one."""
    spelt = list(map(str, names))
    column = position_of(chosen, spelt, "edge attribute") if isinstance(chosen, str) else None
    column = named_weight(spelt) if column is None and chosen is not False else column
    if column is None:
        return None, None, 0
    name = names[column]
    values = [edge.get(name) for edge in facts]

    def describe(row: int) -> tuple[str, str]:
        return "of edge {}, from {!r} to {!r},".format(row + 1, *ends[row]), str(values[row])

    kinds = set(map(type, values))
    if kinds <= {float, np.float64}:
        return name, check_weights(np.array(values), describe), 0
    texts = pd.Index(values if kinds == {str} else map(_weight_text, values), "str").str.strip()
    if not (isinstance(chosen, str) or surely_weight(name) or any(map(is_number, texts.unique()))):
        return None, None, 0
    weights = to_numbers(texts.where(texts != "", "1"))
    return name, check_weights(weights, describe), int((texts == "").sum())


def _weight_text(value: Any) -> str:
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def prefer_names(listing: Listing, column: str) -> Listing:
    """Where ids are only serial numbers, names that tell all nodes apart are the real ids."""
    table = listing.attributes
    if table is None or column not in table or (table[column] == "").any():
        return listing
    if not table[column].is_unique:
        return listing
    numbers = table.drop(columns=column).assign(id=listing.ids)  # labels may still use these
    return replace(listing, ids=pd.Index(table[column]), attributes=numbers)
