"""Nodes and edges that carry named attributes, and the JSON dialects that list them."""

import ast
import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.io.build import Records, once_each, split_sides
from deepwalk_viz.io.labels.classes import worth_keeping
from deepwalk_viz.io.options import GRAPH_FORMATS, MODES, Options, position_of
from deepwalk_viz.io.table.cells import as_text
from deepwalk_viz.io.table.header import named_ends, named_sides, named_weight, surely_weight
from deepwalk_viz.io.table.numbers import check_weights, is_number, to_numbers
from deepwalk_viz.report import Report, Tally, count

Facts = dict[str, Any]

# networkx.write_edgelist: 0 1 {'weight': 4}
EDGE_WITH_DICT = re.compile(r"([^\s,]+)[ \t,]+([^\s,]+)[ \t,]+(\{.*\})\s*")


@dataclass
class Network:
    """A few long lists. A tuple or list for each edge would keep the garbage collector busy."""

    nodes: list[str] = field(default_factory=list)
    node_facts: list[Facts] = field(default_factory=list)
    sources: list[Any] = field(default_factory=list)  # ids, or None where the file has none
    targets: list[Any] = field(default_factory=list)
    edge_facts: list[Facts] = field(default_factory=list)

    def add_node(self, node: str, facts: Facts) -> None:
        self.nodes.append(node)
        self.node_facts.append(facts)

    def add_edge(self, source: Any, target: Any, facts: Facts) -> None:
        self.sources.append(source)
        self.targets.append(target)
        self.edge_facts.append(facts)

    def records(self, format: str, directed: Any, weight_column: str | bool | None) -> Records:
        """`directed` is True, False or None (not declared), for all edges or in a list for each."""
        notes: list[str] = []
        facts: dict[str, Facts] = {}
        for node, attributes in zip(self.nodes, self.node_facts, strict=True):
            facts[node] = facts[node] | attributes if node in facts else attributes
        if repeats := len(self.nodes) - len(facts):
            notes.append(f"{count(repeats, 'node')} had an id used before, and became one.")

        ends = np.array([self.sources, self.targets], object).T
        torn = pd.isna(ends).any(axis=1)
        ends, edge_facts = ends[~torn], list(compress(self.edge_facts, ~torn))
        codes, ids = pd.Index([*facts, *ends.ravel()], dtype="str").factorize()
        sources, targets = codes[len(facts) :].reshape(-1, 2).T
        unlisted = len(ids) - len(facts)
        if facts and unlisted:
            notes.append(f"Added {count(unlisted, 'node')} that only the edges mention.")

        names = names_in(edge_facts)
        weight, weights = _weights(ends, edge_facts, names, weight_column, notes)
        one_way = np.broadcast_to(np.array(directed, float), len(torn))[~torn]  # None is NaN
        examples = tuple(f"edge {number + 1}" for number in np.flatnonzero(torn)[:3])
        table = attribute_table([*facts.values(), *[{}] * unlisted], notes)
        report = Report(
            format=GRAPH_FORMATS.get(format, format),
            notes=tuple(notes),
            columns=tuple(map(str, names)),
            weight_column=weight,
            unused=tuple(str(name) for name in names if name != weight and name != "id"),
            dropped=(Tally("for lack of a second node", int(torn.sum()), examples),),
            declared_directed=None if np.isnan(one_way).all() else bool((one_way == 1).any()),
        )
        records = Records(ids, sources, targets, weights, report, one_way == 0, table)
        if table is not None and "bipartite" in table:  # networkx's mark of a two-mode graph
            codes, kinds = table["bipartite"].factorize(sort=True)
            if len(kinds) == 2 and "" not in kinds and (codes[sources] != codes[targets]).all():
                sides = pd.Index(["left", "right"]) if "0" in kinds else kinds
                records = replace(records, sides=sides[codes])
        return records


def names_in(items: list[Facts]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(items)))


def attribute_table(items: list[Facts], remarks: list[str]) -> pd.DataFrame | None:
    """A column of text for each name."""
    names = worth_keeping(Counter(chain.from_iterable(items)), len(items), remarks)
    columns = {str(name): [as_text(item.get(name)) for item in items] for name in names}
    return pd.DataFrame(columns, dtype="str") if columns else None


def _weights(
    ends: np.ndarray, facts: list[Facts], names: list[str], chosen: Any, notes: list[str]
) -> tuple[str | None, np.ndarray | None]:
    """The attribute with the weights, and their values."""
    spelt, is_told = list(map(str, names)), isinstance(chosen, str)
    column = position_of(chosen, spelt, "key", "weight_column") if is_told else named_weight(spelt)
    if column is None or chosen is False:
        return None, None
    name, values = names[column], [edge.get(names[column]) for edge in facts]
    kinds, edges = set(map(type, values)), np.arange(len(values))
    if list in kinds:  # GEXF has one for each period
        parts = pd.Series(values, dtype=object).explode().fillna("")
        values, edges = parts.tolist(), parts.index.to_numpy()
        notes.append("Where an edge has several weights, they were added up.")

    def describe(entry: int) -> tuple[str, str]:
        place = "of edge {}, from {!r} to {!r},".format(edges[entry] + 1, *ends[edges[entry]])
        return place, str(values[entry])

    if kinds <= {float, np.float64}:
        return name, check_weights(np.array(values), describe)
    written = ("" if v is None else str(int(v) if isinstance(v, bool) else v) for v in values)
    texts = pd.Index(values if kinds == {str} else written, "str").str.strip()
    if not (is_told or surely_weight(name) or any(map(is_number, texts.unique()))):
        return None, None
    weights = check_weights(to_numbers(texts.where(texts != "", "1")), describe)
    if missing := int((texts == "").sum()):
        notes.append(f"{count(missing, 'edge')} without a weight got the weight 1.")
    return name, np.bincount(edges, weights)


def prefer_names(records: Records, column: str) -> Records:
    """Where ids are only serial numbers, names that tell all nodes apart are the real ids."""
    table = records.attributes
    names = None if table is None else table.get(column)
    if table is None or names is None or (names == "").any() or not names.is_unique:
        return records
    numbers = table.drop(columns=column).assign(number=records.ids)  # labels may still use these
    return replace(records, ids=pd.Index(table[column]), attributes=numbers)


def parse_json(text: str) -> Any:
    """One document or one a line. Numbers stay as they were written, since they may be ids."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return [decoder.decode(line) for line in text.split("\n") if line.strip()]


def _json_lists(document: Any) -> tuple[list[Facts], list[Facts], bool | None, bool]:
    """The nodes, the edges, whether directed, and whether each node lists its own edges."""
    document = {"elements": document} if isinstance(document, list) else document
    for wrapper in ("graph", "elements", "data"):
        inner = document.get(wrapper)
        if isinstance(inner, dict) and inner.keys() & {"nodes", "edges"}:
            document = document | inner
    listed = document.get("nodes", document.get("vertices", []))
    links = document.get("links", document.get("edges"))
    if isinstance(listed, dict):
        listed = [facts | {"id": node} for node, facts in listed.items()]
    listed = [item if isinstance(item, dict) else {"id": item} for item in listed]
    from_both_ends = links is None and not isinstance(document.get("elements"), list)
    if from_both_ends and "adjacency" in document:  # networkx.adjacency_data
        lists = zip(listed, document["adjacency"], strict=True)
        links = [[node["id"], to.pop("id"), to] for node, row in lists for to in row]
    elif from_both_ends:  # {"a": ["b", "c"]} or {"a": {"b": 2}}
        # Any settings file is a dict of dicts, but only in a graph are the inner keys outer ones.
        rows = [row for row in document.values() if isinstance(row, list | dict)]
        inner = [to for row in rows for to in row if isinstance(row, list) or to in document]
        if listed or len(rows) < len(document) or {*map(type, inner)} != {str}:
            raise InputError('It has no "links" or "edges". Save it as node-link JSON.')
        listed, links = [{"id": node} for node in document], []
        for node, row in document.items():
            links += ([node, to, row[to]] if isinstance(row, dict) else [node, to] for to in row)
    links = document["elements"] if links is None else links
    for number, link in enumerate(links):
        if isinstance(link, list):  # [source, target], and perhaps a weight or attributes
            third = "data" if isinstance(link[-1], dict) else "weight"
            if len(links) == 2 and len(link) > 3 and third == "weight":
                raise InputError("Its two lists look like an edge_index. List one pair an edge.")
            links[number] = dict(zip(("source", "target", third), link, strict=False))
    kind = None if from_both_ends else document.get("options", {}).get("type")
    directed = document.get("directed", {"directed": True, "undirected": False}.get(kind or ""))
    directed = directed if isinstance(directed, bool) else None
    return listed, _flattened(links), directed, from_both_ends


def read_json(text: str, options: Options) -> Records:
    listed, links, directed, from_both_ends = _json_lists(parse_json(text))
    names = names_in(links)
    found = named_ends(names)
    told: list[Any] = [options.source_column, options.target_column]
    ends = [names[column] for column in found] if found and not all(told) else told
    if not {*ends} <= {*names}:
        hint = Hint("target_column" if told[0] else "source_column", tuple(names[:30]))
        raise InputError("Its edges have no source and target. Choose those keys.", hint)
    if not listed:  # Cytoscape.js puts the nodes among the edges
        is_node = [link.keys().isdisjoint(ends) and "id" in link for link in links]
        listed += compress(links, is_node)
        links = [link for link, node in zip(links, is_node, strict=True) if not node]

    # A key on top outranks an "id" among the attributes.
    on_top, facts = names_in(listed), _flattened(listed)
    keys = (key for found in (on_top, names_in(facts)) for key in ("id", "key") if key in found)
    key = next(keys, None)
    for number, item in enumerate(facts, 1):
        if key and item.get(key) in (None, ""):
            raise InputError(f"Node {number} has no {key}. Give it one.")
    nodes = [as_text(item.pop(key) if key else number) for number, item in enumerate(facts)]
    sources, targets = ([_end(link.pop(name, None)) for link in links] for name in ends)
    used = {*sources, *targets} - {None}
    if nodes and not used <= {*nodes}:  # edges may point at names, or at places in the list
        for aliases in ([as_text(item.get("name")) for item in facts], map(str, range(len(nodes)))):
            if used <= (lookup := dict(zip(aliases, nodes, strict=True))).keys():
                sources, targets = (list(map(lookup.get, end)) for end in (sources, targets))
                break
    one_way = [False if link.pop("undirected", None) else directed for link in links]
    network = Network(nodes, facts, sources, targets, links)
    records = network.records("json", one_way, options.weight_column)
    records = once_each(records) if from_both_ends and not directed else records
    records = records if key else prefer_names(records, "name")
    sides, sure = named_sides(*ends) if options.two_mode is not False else (None, True)
    if sides and not (sure or options.two_mode) and {*sources} & {*targets}:
        raise InputError("An id is at both ends. Is it two nodes?", Hint.of("two_mode", MODES))
    return split_sides(records, sides) if sides and records.sides is None else records


def _end(value: Any) -> Any:
    value = value.get("id", value.get("index")) if isinstance(value, dict) else value  # D3
    return None if value is None else as_text(value)


def _flattened(items: list[Facts]) -> list[Facts]:
    for wrapper in ("attributes", "data", "metadata", "properties"):
        for number, item in enumerate(items):
            if wrapper in item and isinstance(item[wrapper], dict):
                items[number] = item.pop(wrapper) | item
    return items


def read_edges_with_dicts(text: str, options: Options) -> Records:
    @lru_cache(maxsize=10_000)
    def facts(literal: str) -> dict[str, Any]:
        return ast.literal_eval(re.sub(r"np\.\w+\((.*?)\)", r"\1", literal))

    network = Network()
    for number, line in enumerate(text.splitlines(), 1):
        if match := EDGE_WITH_DICT.fullmatch(line):
            network.add_edge(match[1], match[2], facts(match[3]))
        elif line.strip() and not line.startswith("#"):
            raise InputError(f"Line {number} is not two nodes and their attributes. Correct it.")
    return network.records("edges", None, options.weight_column)
