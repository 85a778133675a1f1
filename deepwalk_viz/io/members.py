"""Which of an archive's files or a workbook's sheets holds the edges, and which the labels."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io import unpack
from deepwalk_viz.io.build import Records, counting_ids
from deepwalk_viz.io.formats import declared_format, node_link
from deepwalk_viz.io.labels.classes import with_attribute_classes
from deepwalk_viz.io.labels.join import find_join, join_labels
from deepwalk_viz.io.options import DELIMITERS, Options, position_of
from deepwalk_viz.io.table import cells
from deepwalk_viz.io.table.cells import Table
from deepwalk_viz.io.table.header import named_ends
from deepwalk_viz.io.unpack import Member

MAX_TRIED = 5
_OF_CLASSES = re.compile(r"(?i)label|group|class|categor|communit|cmty|target|\.clu$|\.content$")
_OF_NODES = re.compile(r"(?i)node|vert(ex|ices)|attribute|people")
_OF_EDGES = re.compile(r"(?i)edge|link|\bties\b|relation|rating|\.cites$|_A\.txt$")
_OF_OTHER_FACTS = re.compile(r"(?i)^num|(graph|edge).(label|attr|year)|idx2|feat")  # in benchmarks
_GRAPH_FILE = re.compile(r"(?i)^out\.|\.(gml|graphml|gexf|net|paj|mtx|mat|npz|sif|adjlist)$")


def edge_member(members: list[Member], name: str | None) -> Member:
    if name is not None or len(members) == 1:
        return _named(members, str(name), "member") if members[1:] else members[0]
    others = [m for m in members if not _OF_CLASSES.search(m.base)] or members
    for choice in (
        [m for m in members if _GRAPH_FILE.search(m.base)],
        [m for m in others if _OF_EDGES.search(m.base) and not _OF_OTHER_FACTS.search(m.base)],
        [m for m in members if _names_ends(m)],
        [m for m in members if _has_two_ends(m)],
        [m for m in others if not _OF_NODES.search(m.base) and _is_table(m)],
    ):
        if len(choice) == 1:
            return choice[0]
    names = tuple(member.name for member in members)
    message = f"It holds {', '.join(map(repr, names[:20]))}. Choose the one with the edges."
    raise InputError(message, Hint("member", names))


def with_declared_nodes(records: Records, others: list[Member]) -> Records:
    """The Open Graph Benchmark numbers the nodes, and gives their count in a file of its own."""
    for content in (m.content for m in others if m.base == "num-node-list.csv"):
        if not isinstance(content, bytes) or not content.strip().isdigit():
            raise InputError("It holds many small graphs, which all number their nodes from 0.")
        ids = counting_ids(int(content[:20]))
        if records.sides is None and ((places := ids.get_indexer(records.ids)) >= 0).all():
            sources, targets = places[records.sources], places[records.targets]
            return replace(records, ids=ids, sources=sources, targets=targets)
    return records


def with_own_labels(graph: Graph, others: list[Member], options: Options) -> Graph:
    """Classes from a table packed with the graph, or else from the graph's own attributes."""
    if options.label_member is not None:
        return _join(graph, _named(others, options.label_member, "label_member"), others, options)
    faults, (named, sheets) = [], _label_members(others)
    for member in named + sheets:
        try:
            joined = _join(graph, member, others, options)
        except InputError as error:  # nobody asked for this member, and it may be anything
            if error.hint and error.hint.keyword == "label_side":
                raise
            faults.append(f"No classes were taken from {member.name!r}. {error.message}")
            continue
        if member in named or isinstance(options.label_column, str) or _is_convincing(joined):
            graph = joined
            if joined.labels:
                return joined
    graph = with_attribute_classes(graph, options)
    if graph.labels or options.label_column is False or not faults:
        return graph
    doubt = Doubt(faults[0], Hint.of("label_column", {False: "Use no classes"}))
    return replace(graph, report=graph.report.noting(doubt))


def with_labels_from(graph: Graph, source: Any, options: Options) -> Graph:
    with unpack.naming(name := unpack.name_of(source)):
        if isinstance(source, Mapping | pd.Series):
            source = pd.DataFrame(list(source.items()), columns=["id", "class"], dtype=object)
        elif isinstance(source, pd.DataFrame) and source.index.nlevels == 1:
            source = source.rename_axis("id") if source.shape[1] == 1 else source
            if not source.index.equals(pd.RangeIndex(len(source))):  # it may hold the ids
                source = source.set_axis(source.index.map(str))
        members = unpack.open_members(source)
        if len(members) == 1:
            return join_labels(graph, _label_table(graph, members[0], options), name, options)
        likely = [m for some in _label_members(members) for m in some] or members[:MAX_TRIED]
        if options.label_member is not None:
            likely = [_named(members, options.label_member, "label_member")]
        for member in likely:
            with suppress(InputError):
                if (joined := _join(graph, member, members, options)).labels:
                    return joined
        return _join(graph, likely[0], members, options)  # which says why it gives no classes


def _named(members: list[Member], name: str, keyword: str) -> Member:
    names = [member.name if "/" in str(name) else member.base for member in members]
    return members[position_of(name, names, "file or sheet", keyword)]


def _label_members(members: list[Member]) -> tuple[list[Member], list[Member]]:
    """Those named for classes or nodes, and then other sheets, such as "Staff", without edges."""
    members = [m for m in members if not _OF_OTHER_FACTS.search(m.base)]
    named = [m for m in members if _OF_CLASSES.search(m.base)]
    named += [m for m in members if _OF_NODES.search(m.base) and not _OF_CLASSES.search(m.base)]
    sheets = [m for m in members if isinstance(m.content, Table) and m not in named]
    sheets = [sheet for sheet in sheets if _is_table(sheet) and not _has_two_ends(sheet)]
    return named[:MAX_TRIED], sheets[:MAX_TRIED]


def _names_ends(member: Member) -> bool:
    if isinstance(member.content, Table):
        return any(map(named_ends, [member.content.header or (), *member.content.sample[:10]]))
    first = member.content[:500].decode(errors="ignore").partition("\n")[0]
    return bool(named_ends(re.split("[,;\t]", first), sure=True))


def _has_two_ends(member: Member) -> bool:
    """Whether a sheet's first two columns draw on the same names."""
    table = member.content
    return isinstance(table, Table) and cells.overlap(table.uses(0) > 0, table.uses(1) > 0) > 0.3


def _is_table(member: Member) -> bool:
    """A sheet of notes has one column."""
    return not isinstance(member.content, Table) or member.content.usual_width > 1


def _is_convincing(graph: Graph) -> bool:
    """A sheet of months or years also matches some numbered nodes, by chance."""
    report = graph.report.labels
    covers = report.matched + report.blank > max(report.unmatched, graph.on_labelled_side.sum() / 5)
    return bool(covers) and 0 < 2 * report.classes <= report.matched and not report.multi_label


def _join(graph: Graph, member: Member, members: list[Member], options: Options) -> Graph:
    graph = join_labels(graph, _label_table(graph, member, options), member.name, options)
    names = (member.name, *(other.name for other in members if other is not member))
    labels = replace(graph.report.labels, members=names)
    return replace(graph, report=replace(graph.report, labels=labels))


def _label_table(graph: Graph, member: Member, options: Options) -> Table:
    if isinstance(member.content, Table):
        return member.content
    text, _ = unpack.decode(member.content, options.encoding)
    format = declared_format(text)
    if format == "json":  # {"id": "class"}, or a list of nodes
        with unpack.parsing("JSON"):
            found = node_link.parse_json(text)
            found = found.get("nodes", found) if isinstance(found, dict) else found
            if isinstance(found, dict):
                return replace(cells.table_from_lists(found.items()), header=("id", "class"))
            return cells.table_from_frame(node_link.attribute_table(found, []))
    if format == "pajek":  # a partition: the class of each vertex in turn
        return cells.table_from_text(re.sub(r"(?m)^[ \t]*\*.*", "% heading", text), "\t")
    table = cells.table_from_text(text)
    side = graph.side_names[0] if graph.unprefixed else None
    for delimiter in (None, *DELIMITERS):  # "7 a,b" has its id before the space
        with suppress(InputError):
            again = cells.table_from_text(text, delimiter) if delimiter else table
            if again.width > bool(delimiter) and find_join(graph, again, side).found:
                return again
    return table
