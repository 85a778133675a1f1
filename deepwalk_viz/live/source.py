"""Where a graph comes from: a sample or the user's files, and the choices made in reading them."""

import hashlib
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from io import BytesIO
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import cached

from deepwalk_viz.edit import label_by, largest_component
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.read import read_graph
from deepwalk_viz.io.samples import load_sample
from deepwalk_viz.io.saved_run import holds_run, load_run, save_run
from deepwalk_viz.report import Report

# A change to one of these options makes the choices beside it meaningless.
_COLUMNS = ("source_column", "target_column", "weight_column", "label_column")
_RESETS = dict.fromkeys(("format", "delimiter", "header"), _COLUMNS) | {
    "member": (*_COLUMNS, "label_member"),
    "label_format": ("label_column",),
    "label_member": ("label_column",),
}

_graphs: WeakValueDictionary[tuple, Graph] = WeakValueDictionary()
_graphs_lock, _sample_lock = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False, compare=False)
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", hashlib.sha256(self.data).hexdigest())

    @classmethod
    def of_run(cls, embedding: Embedding) -> "File":
        save_run(embedding, content := BytesIO())
        return cls(f"{embedding.graph.title}.npz", content.getvalue())

    def open(self) -> BytesIO:
        file = BytesIO(self.data)
        file.name = self.name
        return file


@dataclass(frozen=True)
class Source:
    """All that is needed to make a graph again."""

    sample: str | None = None
    edges: File | None = None  # a graph file or a saved run
    labels: File | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # for read_graph
    largest_component: bool = False
    class_attribute: str | None = None

    @property
    def files(self) -> tuple[File | None, File | None]:
        return self.edges, self.labels

    @property
    def is_run(self) -> bool:
        return self.edges is not None and holds_run(self.edges.data)

    def saved_run(self) -> Embedding | None:
        return load_run(self.edges.open()) if self.edges and self.is_run else None

    def with_options(self, changes: Mapping[str, Any]) -> "Source":
        """None leaves a choice to the reader again."""
        changed = [name for name, value in changes.items() if self.options.get(name) != value]
        lapsed = {other for name in changed for other in _RESETS.get(name, ())}
        options = {name: value for name, value in self.options.items() if name not in lapsed}
        options = {
            name: value for name, value in {**options, **changes}.items() if value is not None
        }
        attribute = None if any("label" in name for name in changes) else self.class_attribute
        return replace(self, options=options, class_attribute=attribute)

    def with_labels(self, labels: File | None) -> "Source":
        if labels == self.labels:
            return self
        options = {name: value for name, value in self.options.items() if "label" not in name}
        return replace(self, labels=labels, options=options, class_attribute=None)

    def reads_like(self, other: "Source") -> bool:
        return (self.sample, self.files, self.options) == (other.sample, other.files, other.options)

    def read(self) -> Graph:
        """The graph as its files have it."""
        if self.edges is None:
            with _sample_lock:  # a class that opens one link loads it once
                return _sample(self.sample)
        if self.is_run and self.labels is None:
            return shared(load_run(self.edges.open()).graph)
        labels = self.labels and self.labels.open()
        return shared(read_graph(self.edges.open(), labels, **self.options))

    def refine(self, graph: Graph) -> Graph:
        """Apply the choices that come after reading."""
        if self.class_attribute is not None:
            graph = label_by(graph, self.class_attribute)
        return shared(largest_component(graph) if self.largest_component else graph)


@dataclass(frozen=True)
class Pending:
    """Files that are not in force: refused with this error, or labels that wait for a graph."""

    source: Source
    error: InputError | None = None
    report: Report | None = None  # as much as could be read, to offer choices that may mend it

    @classmethod
    def refused(cls, source: Source, error: InputError) -> "Pending":
        report = None if source.is_run else Report()
        if report and not error.preview:
            with suppress(InputError):
                lenient = {"weight_column": False, "label_column": False}
                report = source.with_labels(None).with_options(lenient).read().report
        return cls(source, error.with_traceback(None), report)


def labels_carry_over(old: Graph, new: Graph) -> bool:
    """Whether the label file that both graphs were read with is meant for the new one.

    It is if the nodes are nearly the same, as in a corrected file, or if it fits the new graph
    better. Matching ids alone prove nothing, since most graphs have nodes 0, 1, 2 and so on.
    """
    before, after = (len(graph.labels.labelled) if graph.labels else 0 for graph in (old, new))
    common = int(new.index.isin(old.index).sum())
    same_nodes = common >= 0.8 * max(len(old), len(new))
    listed = max(before, after)  # about the number of ids in the file
    fits_better = after / (len(new) + listed - after) > before / (len(old) + listed - before)
    return same_nodes or fits_better


@cached(WeakKeyDictionary(), key=lambda graph: graph)
def structure(graph: Graph) -> str:
    """Equal for graphs that train alike, whatever their labels."""
    return replace(graph, labels=None).digest


def shared(graph: Graph) -> Graph:
    """One object for graphs alike in all that a page shows, so that their jobs are shared too."""
    with _graphs_lock:
        twin = _graphs.setdefault((graph.digest, graph.title, graph.names, graph.report), graph)
    if twin.attributes is None or graph.attributes is None:
        return twin if twin.attributes is graph.attributes else graph
    return twin if twin is graph or twin.attributes.equals(graph.attributes) else graph


@cache
def _sample(name: str | None) -> Graph:
    if name is None:
        raise InputError("There is no graph file yet.")
    return shared(load_sample(name))
