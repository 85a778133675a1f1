"""JSON as networkx, D3, graphology and Cytoscape write it, and networkx's own edge lists."""

import ast
import json
import re
from functools import lru_cache
from typing import Any

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.formats.records import Edges, Node, list_records, names_in, prefer_names
from deepwalk_viz.io.listing import Listing
from deepwalk_viz.io.options import FORMATS, Options
from deepwalk_viz.io.table.headers import named_ends
from deepwalk_viz.io.table.rows import as_text

# networkx.write_edgelist: 0 1 {'weight': 4}
EDGE_WITH_DICT = re.compile(r"(\S+)[ \t,]+(\S+?)[ \t,]+(\{.*\})\s*")


def parse_json(text: str) -> Any:
    """One document or one a line. Numbers stay as they were written, since they may be ids."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return [decoder.decode(line) for line in text.split("\n") if line.strip()]


def read_json(text: str, options: Options) -> Listing:
    document = parse_json(text)
    if isinstance(document, list):
        document = {"edges": document}
    for wrapper in ("graph", "elements", "data"):
        inner = document.get(wrapper)
        if isinstance(inner, dict) and "nodes" in inner:
            document = document | inner
    listed = document.get("nodes", document.get("vertices", []))
    if isinstance(listed, dict):
        listed = [{"id": node} | facts for node, facts in listed.items()]
    items = _flattened([item if isinstance(item, dict) else {"id": item} for item in listed])
    key = next((key for key in ("id", "key") if any(key in item for item in items)), None)
    for number, item in enumerate(items, 1):
        if key and item.get(key) in (None, ""):
            raise InputError(f"Node {number} has no {key}. Give it one.")
    nodes: list[Node] = [
        (as_text(item.pop(key) if key else number), item) for number, item in enumerate(items)
    ]
    edges = _edges(document, nodes)

    ends = {*edges.sources, *edges.targets} - {None}
    if nodes and not ends <= {node for node, _ in nodes}:
        # The edges may point at places in the list of nodes, or at their names.
        places = {str(number): node for number, (node, _) in enumerate(nodes)}
        names = {as_text(facts.get("name")): node for node, facts in nodes}
        for alias in (names, places):
            if ends <= alias.keys():
                edges.sources = list(map(alias.get, edges.sources))
                edges.targets = list(map(alias.get, edges.targets))
                break
    kind = document.get("options", {}).get("type")
    directed = document.get("directed", {"directed": True, "undirected": False}.get(kind))
    listing = list_records(nodes, edges, FORMATS["json"], directed, options.weight_column)
    return listing if key else prefer_names(listing, "name")


def _edges(document: dict[str, Any], nodes: list[Node]) -> Edges:
    links = document.get("links", document.get("edges"))
    if "adjacency" in document:  # networkx.adjacency_data
        lists = zip(nodes, document["adjacency"], strict=True)
        links = [[node, to.pop("id"), to] for (node, _), row in lists for to in row]
    elif links is None:
        if nodes or not all(isinstance(row, list) for row in document.values()):
            raise InputError('It has no "links" or "edges". Save it as node-link JSON.')
        nodes += [(node, {}) for node in document]  # {"a": ["b", "c"]}
        links = [[node, to] for node, row in document.items() for to in row]
    links = _flattened([_named(link) if isinstance(link, list) else link for link in links])
    names = names_in(links)
    columns = named_ends(names)
    sources, targets = (
        _ends([link.pop(name, None) for link in links])
        for name in ([names[column] for column in columns] if columns else ("source", "target"))
    )
    both_ways = (n for n, link in enumerate(links) if link.pop("undirected", None))
    return Edges(sources, targets, links, dict.fromkeys(both_ways, False))


def _named(link: list[Any]) -> dict[str, Any]:
    """From [source, target], which a weight or the edge's attributes may follow."""
    third = "data" if any(isinstance(part, dict) for part in link[2:3]) else "weight"
    return dict(zip(("source", "target", third), link, strict=False))


def _ends(values: list[Any]) -> list[Any]:
    if set(map(type, values)) == {str}:
        return values
    # D3 puts the node itself in place of its id.
    ids = (end.get("id", end.get("index")) if isinstance(end, dict) else end for end in values)
    return [None if end is None else as_text(end) for end in ids]


def _flattened(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    for wrapper in ("attributes", "data", "metadata", "properties"):
        for number, item in enumerate(items):
            if wrapper in item and isinstance(item[wrapper], dict):
                items[number] = item.pop(wrapper) | item
    return items


def read_edges_with_dicts(text: str, options: Options) -> Listing:
    @lru_cache(maxsize=10_000)
    def facts(literal: str) -> dict[str, Any]:
        return ast.literal_eval(re.sub(r"np\.\w+\((.*?)\)", r"\1", literal))

    edges = Edges()
    for number, line in enumerate(text.splitlines(), 1):
        if match := EDGE_WITH_DICT.fullmatch(line):
            edges.add(match[1], match[2], facts(match[3]))
        elif line.strip() and not line.startswith("#"):
            raise InputError(f"Line {number} is not two nodes and their attributes. Correct it.")
    return list_records([], edges, FORMATS["edges"], None, options.weight_column)
