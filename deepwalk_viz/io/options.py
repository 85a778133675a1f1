"""The choices that a user can make in place of the readers' own."""

from dataclasses import dataclass

from deepwalk_viz.errors import InputError

# The name that `format=` takes, and the words that the report uses.
FORMATS = {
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
GRAPH_FORMATS = FORMATS
DELIMITERS = {",": "Commas", ";": "Semicolons", "\t": "Tabs", " ": "Spaces", "|": "Bars"}
LABEL_FORMATS = {
    "table": "a table",
    "node_per_line": "a node and its classes on each line",
    "class_per_line": "the members of one class on each line",
}

SPELLINGS = {
    "classes": "tidy the classes",
    "ids": "tidy ids and classes",
    "exact": "exactly as written",
}


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the reader."""

    format: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    encoding: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | bool | None = None  # False: use no weights
    member: str | None = None  # a file in an archive, a sheet or a variable
    spelling: str | None = None
    two_mode: bool | None = None


@dataclass(frozen=True)
class LabelOptions:
    column: str | bool | None = None  # False: use no labels
    layout: str | None = None
    member: str | None = None
    encoding: str | None = None
    exact: bool = False  # take every spelling as it is


def position_of(name: object, names: list[str], what: str = "column") -> int:
    """Find a name that the user gave, forgiving its case."""
    for spell in (str, lambda text: str(text).strip().casefold()):
        if spell(name) in (spellings := [spell(other) for other in names]):
            return spellings.index(spell(name))
    choices = f"Choose from {', '.join(map(repr, names[:30]))}." if names else "There are none."
    raise InputError(f"There is no {what} {name!r}. {choices}")
