"""JSON as networkx, D3, graphology and Cytoscape write it, and networkx's own edge lists."""

import ast
import json
import re
from functools import lru_cache
from typing import Any

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.cells.headers import named_ends
from deepwalk_viz.io.cells.rows import as_text
from deepwalk_viz.io.listing import Listing
from deepwalk_viz.io.options import FORMATS, Options
from deepwalk_viz.io.readers.records import Edge, Node, list_records, prefer_names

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
    items = [_flatten(item) if isinstance(item, dict) else {"id": item} for item in listed]
    key = next((key for key in ("id", "key") if any(key in item for item in items)), None)
    for number, item in enumerate(items, 1):
        if key and item.get(key) in (None, ""):
            raise InputError(f"Node {number} has no {key}. Give it one.")
    nodes: list[Node] = [
        (as_text(item.pop(key) if key else number), item) for number, item in enumerate(items)
    ]
    edges = _edges(document, nodes)

    ends = {end for edge in edges for end in edge[:2]} - {None}
    if nodes and not ends <= {node for node, _ in nodes}:
        # The edges may point at places in the list of nodes, or at their names.
        places = {str(number): node for number, (node, _) in enumerate(nodes)}
        names = {as_text(facts.get("name")): node for node, facts in nodes}
        for alias in (names, places):
            if ends <= alias.keys():
                edges = [(alias.get(s or ""), alias.get(t or ""), *rest) for s, t, *rest in edges]  # type: ignore[misc]
                break
    kind = document.get("options", {}).get("type")
    directed = document.get("directed", {"directed": True, "undirected": False}.get(kind))
    listing = list_records(nodes, edges, FORMATS["json"], directed, options.weight_column)
    return listing if key else prefer_names(listing, "name")


def _edges(document: dict[str, Any], nodes: list[Node]) -> list[Edge]:
    if "adjacency" in document:  # networkx.adjacency_data
        lists = zip(nodes, document["adjacency"], strict=True)
        return [(node, as_text(to.pop("id")), None, to) for (node, _), row in lists for to in row]
    links = document.get("links", document.get("edges"))
    if links is None:
        if nodes or not all(isinstance(row, list) for row in document.values()):
            raise InputError('It has no "links" or "edges". Save it as node-link JSON.')
        nodes += [(node, {}) for node in document]  # {"a": ["b", "c"]}
        return [(node, _end(to), None, {}) for node, row in document.items() for to in row]
    edges: list[Edge] = []
    for link in links:
        if isinstance(link, list):
            link = dict(zip(("source", "target", "weight"), link, strict=False))
            link |= link.pop("weight") if isinstance(link.get("weight"), dict) else {}
        facts = _flatten(link)
        source, target = (_end(facts.pop(name, None)) for name in _end_names(tuple(facts)))
        edges.append((source, target, False if facts.pop("undirected", None) else None, facts))
    return edges


@lru_cache(maxsize=64)
def _end_names(names: tuple[str, ...]) -> tuple[str, str]:
    ends = named_ends(names)
    return (names[ends[0]], names[ends[1]]) if ends else ("source", "target")


def _end(value: Any) -> str | None:
    if isinstance(value, dict):  # D3 puts the node itself in place of its id
        value = value.get("id", value.get("index"))
    return None if value is None else as_text(value)


def _flatten(item: dict[str, Any]) -> dict[str, Any]:
    for wrapper in ("attributes", "data", "metadata", "properties"):
        if isinstance(item.get(wrapper), dict):
            item = item.pop(wrapper) | item
    return item


def read_edges_with_dicts(text: str, options: Options) -> Listing:
    @lru_cache(maxsize=10_000)
    def facts(literal: str) -> dict[str, Any]:
        return ast.literal_eval(re.sub(r"np\.\w+\((.*?)\)", r"\1", literal))

    edges: list[Edge] = []
    for number, line in enumerate(text.splitlines(), 1):
        if match := EDGE_WITH_DICT.fullmatch(line):
            edges.append((match[1], match[2], None, facts(match[3])))
        elif line.strip() and not line.startswith("#"):
            raise InputError(f"Line {number} is not two nodes and their attributes. Correct it.")
    return list_records([], edges, FORMATS["edges"], None, options.weight_column)
