"""GraphML, GEXF and GML. networkx's readers refuse much of what other programs write."""

import html
import re
from collections.abc import Iterator
from io import StringIO
from typing import Any
from xml.etree import ElementTree

import defusedxml.ElementTree

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.formats.records import Edges, Node, list_records, prefer_names
from deepwalk_viz.io.listing import Listing
from deepwalk_viz.io.options import FORMATS, Options

_DIRECTED = {"directed": True, "true": True, "1": True}
_DIRECTED |= {"undirected": False, "mutual": False, "false": False, "0": False}
_GML_TOKEN = re.compile(r'"[^"]*"|\[|\]|#[^\n]*|[^\s\[\]]+')


def _elements(text: str) -> Iterator[tuple[str, ElementTree.Element]]:
    """Each element as it closes, with its tag stripped of the namespace, which varies."""
    text = text.lstrip()
    try:  # Entities are declared above the root, so the rest can go to the faster parser.
        next(defusedxml.ElementTree.iterparse(StringIO(text), ["start"]))
    except defusedxml.DefusedXmlException:
        raise InputError("It declares XML entities, which are refused. Remove them.") from None
    for _, element in ElementTree.iterparse(StringIO(text)):
        element.tag = element.tag.rpartition("}")[2]
        yield element.tag, element


def read_graphml(text: str, options: Options) -> Listing:
    names: dict[str | None, str] = {}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    nodes: list[Node] = []
    edges = Edges()
    directed = None
    for tag, element in _elements(text):
        get = element.get
        if tag == "key" and not get("yfiles.type"):
            name = names[get("id")] = get("attr.name") or get("id", "")
            for kind, values in defaults.items():
                if get("for", "all") in (kind, "all") and element.findtext("default"):
                    values[name] = element.findtext("default")
        elif tag in ("node", "edge"):
            facts = dict(defaults[tag])
            for data in element.findall("data"):
                if not len(data):
                    key = data.get("key", "")
                    facts[names.get(key, key)] = (data.text or "").strip()
                elif label := data.findtext(".//NodeLabel", "").strip():  # yEd
                    facts["label"] = label
            if tag == "node":
                nodes.append((element.attrib["id"], facts))
            else:
                edges.add(get("source"), get("target"), facts, _DIRECTED.get(get("directed", "")))
            element.clear()
        elif tag == "hyperedge":
            raise InputError("It has hyperedges, which a walk cannot follow. Save them as edges.")
        elif tag == "graph":
            directed = _DIRECTED.get(get("edgedefault", ""))
    return list_records(nodes, edges, FORMATS["graphml"], directed, options.weight_column)


def read_gexf(text: str, options: Options) -> Listing:
    names: dict[tuple[str, str | None], str] = {}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    nodes: list[Node] = []
    edges = Edges()
    directed = None
    for tag, element in _elements(text):
        if tag == "attributes":
            kind = element.get("class", "node")
            for attribute in element:
                name = attribute.get("title") or attribute.get("id", "")
                names[kind, attribute.get("id")] = name
                if kind in defaults and attribute.findtext("default"):
                    defaults[kind][name] = attribute.findtext("default")
        elif tag in ("node", "edge"):
            facts = defaults[tag] | element.attrib
            own = [facts.pop(name, None) for name in ("id", "source", "target")]
            way = facts.pop("type", "") if "type" in element.attrib else ""
            for value in element.iterfind("attvalues/attvalue") if len(element) else ():
                key = value.get("for") or value.get("id", "")
                facts[names.get((tag, key), key)] = value.get("value")
            if tag == "node":
                nodes.append((element.attrib["id"], facts))
            else:
                edges.add(own[1], own[2], facts, _DIRECTED.get(way.lower()))
            element.clear()
        elif tag == "graph":
            directed = _DIRECTED.get(element.get("defaultedgetype", "undirected"))
    return list_records(nodes, edges, FORMATS["gexf"], directed, options.weight_column)


def read_gml(text: str, options: Options) -> Listing:
    graph = dict(_gml_pairs(text))["graph"]
    nodes: list[Node] = []
    edges = Edges()
    for key, pairs in graph:
        if key in ("node", "edge"):
            facts: dict[str, Any] = {}
            for name, value in pairs:
                if isinstance(value, str) and value != "_networkx_list_start":
                    # A key that comes again makes a list.
                    facts.setdefault(name, []).append(value)
            facts = {name: each if len(each) > 1 else each[0] for name, each in facts.items()}
            if key == "node":
                nodes.append((facts.pop("id"), facts))
            else:
                edges.add(facts.pop("source", None), facts.pop("target", None), facts)
    directed = dict(graph).get("directed") == "1"
    listing = list_records(nodes, edges, FORMATS["gml"], directed, options.weight_column)
    return prefer_names(listing, "label")


def _gml_pairs(text: str) -> list[tuple[str, Any]]:
    """GML is keys and values, where a value in brackets is more keys and values."""
    stack: list[list[tuple[str, Any]]] = [[]]
    key = None
    for match in _GML_TOKEN.finditer(text):
        token = match[0]
        if token[0] == "#":
            continue
        if token == "]":
            stack.pop()
        elif key is None:
            key = token
        elif token == "[":
            stack[-1].append((key, inner := []))  # type: ignore[var-annotated]
            stack.append(inner)
            key = None
        else:
            stack[-1].append((key, _unquote(token) if token[0] == '"' else token))
            key = None
    if len(stack) != 1:
        raise ValueError("its brackets do not all close")
    return stack[0]


def _unquote(token: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), token[1:-1])
