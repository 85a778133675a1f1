"""What a user can tell the reader, and how much input it accepts."""

from dataclasses import dataclass, fields, replace
from typing import Any

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.params import one_of

# The name that `format=` takes, and the words that the report uses.
GRAPH_FORMATS = {
    "edges": "an edge list",
    "adjacency_list": "an adjacency list",
    "matrix": "an adjacency matrix",
    "two_mode_matrix": "a two-mode matrix",
    "sif": "Cytoscape SIF",
    "sequences": "sequences, one a line",
    "matrix_market": "Matrix Market",
    "pajek": "Pajek",
    "gml": "GML",
    "graphml": "GraphML",
    "gexf": "GEXF",
    "json": "node-link JSON",
    "mat": "a MATLAB file",
    "npz": "a NumPy file",
}
LABEL_FORMATS = {
    "table": "a table",
    "node_per_line": "a node and its classes on each line",
    "class_per_line": "the members of one class on each line",
}
SPELLINGS = {"classes": "tidy the classes", "ids": "tidy ids and classes", "exact": "as written"}
MODES = {True: "Two kinds of node", False: "One kind"}
DELIMITERS = {",": "Commas", ";": "Semicolons", "\t": "Tabs", " ": "Spaces", "|": "Bars"}

# The paper's graphs have up to 1.1M nodes and 5.9M edges.
MAX_INPUT = {"bytes": 500_000_000, "bytes when unpacked": 500_000_000, "files": 10_000}
MAX_INPUT |= {"nodes": 10_000_000, "lines": 50_000_000, "cells": 150_000_000}


@dataclass(frozen=True)
class Options:
    """The keywords of `read_graph`. None leaves the choice to the reader."""

    format: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    encoding: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | bool | None = None
    member: str | None = None
    spelling: str | None = None
    two_mode: bool | None = None
    label_column: str | bool | None = None
    label_format: str | None = None
    label_member: str | None = None
    label_side: str | None = None
    split_labels: bool | None = None
    directed: bool | None = None

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> "Options":
        """The options among a function's arguments, checked."""
        given = {field.name: arguments.get(field.name) for field in fields(cls)}
        tables = {"format": GRAPH_FORMATS, "label_format": LABEL_FORMATS, "spelling": SPELLINGS}
        for keyword in (keyword for keyword in tables if given[keyword] is not None):
            one_of(keyword, given[keyword], tables[keyword])
        mark = given["delimiter"] = "\t" if given["delimiter"] == r"\t" else given["delimiter"]
        if mark not in (None, "::") and (len(mark) != 1 or mark in '"\r\n'):
            raise InputError(f"delimiter must be one character, such as ';', not {mark!r}.")
        return cls(**given)

    def otherwise(self, **usual: Any) -> "Options":
        """With these values where none was given."""
        return replace(self, **{k: v for k, v in usual.items() if getattr(self, k) is None})


def format_hint(*formats: str) -> Hint:
    return Hint("format", formats, tuple(f"Read as {GRAPH_FORMATS[name]}" for name in formats))


def position_of(name: object, names: list[str], what: str, keyword: str) -> int:
    """Find a name that the user gave for `keyword`, forgiving its case."""
    for spell in (str, lambda text: str(text).strip().casefold()):
        if spell(name) in (spellings := [spell(other) for other in names]):
            return spellings.index(spell(name))
    if not names:
        raise InputError(f"There is no {what} {name!r}, nor any other.")
    raise InputError(f"There is no {what} {name!r}. Choose one.", Hint(keyword, tuple(names[:200])))


def check_limit(amount: int, unit: str) -> None:
    if amount > MAX_INPUT[unit]:
        raise InputError(f"It is past the limit of {MAX_INPUT[unit]:,} {unit}. Use a part of it.")
