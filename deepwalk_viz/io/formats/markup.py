"""GraphML, GEXF and GML. networkx's readers refuse much of what other programs write.

Each is read as a stream. A tree of the whole file would be walked again and again by the garbage
collector, which makes the time grow faster than the file.
"""

import html
import re
from collections.abc import Callable
from typing import Any
from xml.parsers import expat

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.build import Records
from deepwalk_viz.io.formats.node_link import Facts, Network, prefer_names
from deepwalk_viz.io.options import Options

_DIRECTED = {"directed": True, "true": True, "1": True}
_DIRECTED |= {"undirected": False, "mutual": False, "false": False, "0": False}
_GML_TOKEN = re.compile(r'"[^"]*"|\[|\]|#[^\n]*|[^\s\[\]]+')


def _parse_xml(text: str, start: Callable, end: Callable, pieces: list[str]) -> None:
    """Call `start` and `end` for each element, and add the text between tags to `pieces`."""

    def refuse(*_: object) -> None:
        raise InputError("It declares XML entities, which are refused. Remove them.")

    parser = expat.ParserCreate()
    parser.buffer_text, parser.EntityDeclHandler = True, refuse
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = pieces.append
    parser.Parse(text.lstrip(), True)


def read_graphml(text: str, options: Options) -> Records:
    network, names, pieces = Network(), dict[str, str](), list[str]()
    defaults: dict[str, Facts] = {"node": {}, "edge": {}}
    opened: list[Facts] = []  # the facts of the nodes and edges that have not closed yet
    graphs: list[bool | None] = [None]  # whether each open graph is directed
    directed: list[bool | None] = []
    last: Facts = {}  # the XML attributes of the last element that opened

    def start(tag: str, given: Facts) -> None:
        nonlocal last
        tag = tag.rpartition(":")[2]
        pieces.clear()
        last = last if tag == "default" else given
        if tag == "edge":
            opened.append(defaults[tag].copy())
            network.add_edge(given.get("source"), given.get("target"), opened[-1])
            directed.append(_DIRECTED.get(given.get("directed", ""), graphs[-1]))
        elif tag == "node":
            opened.append(defaults[tag].copy())
            network.add_node(given["id"], opened[-1])
        elif tag == "graph":
            opened.append({})
            graphs.append(_DIRECTED.get(given.get("edgedefault", ""), graphs[-1]))
        elif tag == "key" and not given.get("yfiles.type"):
            names[given["id"]] = given.get("attr.name") or given["id"]
        elif tag == "hyperedge":
            raise InputError("It has hyperedges, which a walk cannot follow. Save them as edges.")

    def end(tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "data" and "key" in last and opened:
            opened[-1][names.get(last["key"]) or last["key"]] = "".join(pieces).strip()
        elif tag in ("node", "edge", "graph"):
            opened.pop()
            del graphs[len(graphs) - (tag == "graph") :]
        elif tag == "NodeLabel" and (label := "".join(pieces).strip()):  # yEd
            opened[-1].setdefault("label", label)
        elif tag == "default" and last.get("id") in names and pieces:
            for kind in defaults.keys() if last.get("for", "all") == "all" else [last["for"]]:
                defaults.get(kind, {})[names[last["id"]]] = "".join(pieces).strip()

    _parse_xml(text, start, end, pieces)
    return network.records("graphml", directed, options.weight_column)


def read_gexf(text: str, options: Options) -> Records:
    network, names, pieces = Network(), dict[tuple[str, str], str](), list[str]()
    defaults: dict[str, Facts] = {"node": {}, "edge": {}}
    directed: list[bool | None] = []
    kind, name, usual = "node", "", None  # of the element that attributes are being given for
    facts: Facts = {}
    valued: set[str] = set()  # the attributes of this edge that have had a value

    def start(tag: str, given: Facts) -> None:
        nonlocal kind, name, usual, facts
        tag = tag.rpartition(":")[2]
        pieces.clear()
        if tag == "edge":
            directed.append(_DIRECTED.get(given.pop("type", "").lower(), usual))
            kind, facts = tag, defaults[tag] | given
            facts.pop("id", None)
            network.add_edge(facts.pop("source", None), facts.pop("target", None), facts)
            valued.clear()
        elif tag == "node":
            kind, facts = tag, defaults[tag] | given
            network.add_node(facts.pop("id"), facts)
        elif tag == "attvalue":
            key, value = str(given.get("for") or given.get("id", "")), given.get("value", "")
            name = names.get((kind, key), key)
            is_repeat = kind == "edge" and name in valued  # one for each period
            facts[name] = _another(facts[name], value) if is_repeat else value
            valued.add(name)
        elif tag == "attribute":
            name = names[kind, given["id"]] = given.get("title") or given["id"]
        elif tag == "attributes":
            kind = given.get("class", "node")
        elif tag == "graph":
            usual = _DIRECTED.get(given.get("defaultedgetype", "undirected"))

    def end(tag: str) -> None:
        if tag.endswith("default") and pieces:
            defaults.get(kind, {})[name] = "".join(pieces).strip()

    _parse_xml(text, start, end, pieces)
    return network.records("gexf", directed, options.weight_column)


def read_gml(text: str, options: Options) -> Records:
    """GML is keys and values, where a value in brackets is more keys and values."""
    network, directed, key = Network(), False, None
    path: list[str] = []  # the keys of the open brackets
    facts: dict[str, Any] = {}
    for match in _GML_TOKEN.finditer(text):
        token = match[0]
        if token == "]":
            closed = path.pop()
            if path == ["graph"] and closed == "node":
                network.add_node(facts.pop("id"), facts)
            elif path == ["graph"] and closed == "edge":
                network.add_edge(facts.pop("source", None), facts.pop("target", None), facts)
            elif not path and closed == "graph":
                break
        elif token[0] == "#":
            continue
        elif key is None:
            key = token
        else:
            if token == "[":
                path.append(key)
                facts = {} if len(path) == 2 else facts
            elif len(path) == 2 and token != '"_networkx_list_start"':
                value = token if token[0] != '"' else _unquote(token)
                facts[key] = _another(facts[key], value) if key in facts else value
            elif key == "directed" and path == ["graph"]:
                directed = token == "1"
            key = None
    if path:
        raise ValueError("its brackets do not all close")
    return prefer_names(network.records("gml", directed, options.weight_column), "label")


def _another(old: Any, value: object) -> list:
    """A key that comes again makes a list."""
    (values := old if isinstance(old, list) else [old]).append(value)
    return values


def _unquote(token: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), token[1:-1])
