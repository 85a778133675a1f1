"""A graph with more edges, or with only its largest component."""

import re
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.io.build import Records, build_graph, check_total, counted
from deepwalk_viz.io.labels.classes import folded, warn_of, with_labels
from deepwalk_viz.io.members import with_labels_from
from deepwalk_viz.io.options import GRAPH_FORMATS, Options, check_limit
from deepwalk_viz.io.read import read_records
from deepwalk_viz.io.unpack import name_of, naming
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count


def add_edges(
    graph: Graph,
    source: Any,
    labels: Any = None,
    *,
    label_column: str | bool | None = None,
    directed: bool | None = None,
    two_mode: bool | None = None,
    format: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | bool | None = None,
    member: str | None = None,
    label_format: str | None = None,
    label_member: str | None = None,
    label_side: str | None = None,
    split_labels: bool | None = None,
    spelling: str | None = None,
) -> Graph:
    """Add edges to a graph, with the result of reading both files together.

    The weights of a repeated edge add up, and a missing weight is 1. If `source` repeats every
    old edge, it is the whole graph, and its weights replace the old ones.

    Parameters
    ----------
    graph : Graph
    source : path, file, str, DataFrame, list or array
        The new edges, or more sequences for a graph of sequences. Old nodes may be given by id
        or by name.
    labels : path, file, str, DataFrame, Series or dict, optional
        Classes for new or old nodes. Those that it does not label keep theirs.
    label_column, directed, two_mode, format, header, delimiter, encoding, source_column, \
target_column, weight_column, member, label_format, label_member, label_side, split_labels, spelling
        As in `read_graph`. By default, `source` is read the way that the graph was.

    Returns
    -------
    Graph
        Old nodes keep their rows, and new ones follow. The report counts what changed.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> grown = dw.add_edges(dw.read_graph("Ann,Bob,2\\nBob,Cy,1\\n"), "Ann,Bob,3\\nCy,Dee,1\\n")
    >>> grown.nodes, float(grown.adjacency[0, 1])
    (('Ann', 'Bob', 'Cy', 'Dee'), 5.0)
    """
    options = _like(check_graph(graph), Options.among(locals()))
    with naming(name := name_of(source)):
        extra, weighted = _read_extra(graph, source, options)
        grown, places = _with_newcomers(graph, extra, options)
        grown = _with_edges(graph, grown, extra, places, weighted, name)
        if grown.digest == graph.digest and labels is None:
            raise InputError("All its edges are in the graph already. Give new ones.")
    grown = _with_old_labels(
        graph, grown if labels is None else with_labels_from(grown, labels, options)
    )
    warn_of(grown.report.doubts[len(graph.report.doubts) :])
    return counted(grown)


def _like(graph: Graph, options: Options) -> Options:
    """The options, filled in with those that the graph was read with."""
    told = dict(graph.report.options)
    for keyword, has in {"directed": graph.directed, "two_mode": bool(graph.sides)}.items():
        if getattr(options, keyword) not in (None, has):
            raise InputError(f"The graph was read with {keyword}={has}, so its new edges must be.")
    usual: dict[str, Any] = {
        key: told.get(key) for key in ("spelling", "split_labels", "label_side")
    }
    usual |= {"directed": graph.directed, "two_mode": bool(graph.sides)}
    usual["format"] = None if graph.sequences is None else "sequences"
    usual["weight_column"] = False if told.get("weight_column") is False else None
    return replace(options, **{k: v for k, v in usual.items() if getattr(options, k) is None})


def _read_extra(graph: Graph, source: Any, options: Options) -> tuple[Graph, bool]:
    """The new edges as a graph of their own, and whether they came with weights."""
    if hasattr(source, "read") and not hasattr(source, "getvalue"):
        source = BytesIO(data.encode() if isinstance(data := source.read(), str) else data)
    source = list(source) if hasattr(source, "__next__") and not hasattr(source, "read") else source
    old, as_edges = graph.report, graph.report.format == GRAPH_FORMATS["edges"]

    def read(**usual: Any) -> Records | Graph:
        unset = {key: value for key, value in usual.items() if getattr(options, key) is None}
        return read_records(source, replace(options, **unset))[0]

    # A few lines say little of their layout, so the graph's own file settles what it can.
    found, fault = None, None
    try:
        found = read()
    except InputError as error:
        if not as_edges or not error.preview:
            raise
        fault = error
    names, *rows = fault.preview if fault else (found.report.columns, *found.report.preview)  # type: ignore[union-attr]
    headed = (bool(names) and names[0] != "column 1") or names[1:2] not in ((), ("column 2",))
    first = names if headed else rows[0] if rows else ()
    is_edge = not isinstance(source, pd.DataFrame) and (
        not headed or (graph.index.get_indexer(first) >= 0).any()
    )
    roles = {
        "source_column": old.source_column,
        "target_column": old.target_column,
        "weight_column": old.weight_column,
    }
    same_header = bool(old.header) and first == old.columns
    if (
        as_edges
        and {old.source_column, old.target_column} <= {*old.columns}
        and (same_header or (is_edge and len(names) == len(old.columns)))
    ):
        if not same_header:
            roles = {
                key: name and f"column {old.columns.index(name) + 1}" for key, name in roles.items()
            }
        usual: dict[str, Any] = roles | {"weight_column": roles["weight_column"] or False}
        found = read(header=same_header, **usual)
    elif fault or (as_edges and is_edge and rows and (headed or found.report.doubts)):  # type: ignore[union-attr]
        found = read(format="edges", header=False if is_edge else None)
    assert found is not None
    if isinstance(found, Graph):
        return found, found.weighted
    weighted = found.weights is not None
    if old.weighted and not weighted:
        found = replace(found, weights=np.ones(len(found.sources)))  # so that repeats add up
    return build_graph(found, options), weighted


def _with_newcomers(graph: Graph, extra: Graph, options: Options) -> tuple[Graph, np.ndarray]:
    """The graph with the nodes that are new to it, and the row there of each of `extra`'s nodes."""
    own, sides = pd.Index(extra.own_ids, dtype="str"), None
    if graph.sides:
        turned = extra.side_names == graph.side_names[::-1]
        sides = pd.Index(graph.side_names)[extra.side_codes ^ turned]
        own = (
            own.str.replace(f"^({'|'.join(map(re.escape, graph.side_names))}):", "", regex=True)
            if graph.unprefixed
            else own
        )
        asked, places = sides + ":" + own, np.full(len(own), -1)
        for names in filter(None, (graph.own_ids, graph.names)):
            known = pd.Series(range(len(graph)), pd.Index(graph.sides) + ":" + pd.Index(names))
            known = known[~known.index.duplicated(keep=False)]
            places = np.where(places < 0, known.reindex(asked, fill_value=-1), places)
        ids = asked.where(bool(graph.unprefixed) | own.isin(graph.index) | own.duplicated(), own)
    else:
        ids, places = own, graph.rows(own, strict=False)

    doubts, new = [], np.flatnonzero(places < 0)
    if not own[new].str.isdigit().all() and options.spelling in (None, "ids"):
        plain = pd.Series(range(len(graph)), folded(pd.Index(graph.nodes, dtype="str")))
        twins = plain[~plain.index.duplicated()].reindex(folded(ids[new]), fill_value=-1).to_numpy()
        if options.spelling == "ids":
            places[new], new = twins, new[twins < 0]
        elif len(alike := np.flatnonzero(twins >= 0)):
            message = (
                f"New ids differ from old ones only in case or spaces ({len(alike):,} in all), "
                f"such as {ids[new[alike[0]]]!r} and {graph.nodes[twins[alike[0]]]!r}. "
                "They stay apart."
            )
            doubts.append(
                Doubt(
                    message, Hint("spelling", ("classes", "ids"), ("Keep them apart", "Merge them"))
                )
            )
    check_limit(len(graph) + len(new), "nodes")
    places[new] = np.arange(len(new)) + len(graph)
    nodes, own_ids = (
        graph.nodes + tuple(ids[new].tolist()),
        graph.own_ids + tuple(own[new].tolist()),
    )
    facts = graph.attributes
    return replace(
        graph,
        nodes=nodes,
        title=graph.title.removesuffix(", grown") + ", grown",
        labels=None,
        names=graph.names and graph.names + nodes[len(graph) :],
        attributes=None if facts is None else facts.reindex(pd.Index(nodes, object, name="id")),
        sides=None if sides is None else (*(graph.sides or ()), *sides[new].tolist()),
        unprefixed=None if own_ids == nodes else own_ids,
        report=graph.report.noting(*extra.report.doubts, *doubts),
    ), places


def _with_edges(
    graph: Graph, grown: Graph, extra: Graph, places: np.ndarray, weighted: bool, name: str
) -> Graph:
    size, edges = len(grown), extra.adjacency.tocoo()
    sources, targets = (places[end].astype(np.int32) for end in edges.coords)
    apart = sources != targets  # a node's name and its id make a self loop
    new = sparse.csr_array((edges.data[apart], (sources[apart], targets[apart])), (size, size))
    old = _padded(graph.adjacency, size, size)
    repeated = old.multiply(new != 0)
    is_whole = repeated.nnz == old.nnz and graph.sequences is None
    if is_whole and weighted:
        adjacency = new
    elif weighted or ((graph.report.weighted or graph.weighted) and not is_whole):
        adjacency = old + new
    else:
        adjacency = old + ((new != 0) > (old != 0))
    check_total(adjacency := sparse.csr_array(adjacency, dtype=np.float64))
    sequences = graph.sequences
    if sequences is not None and extra.sequences is not None:
        sequences = np.concatenate(
            [sequences, np.append(places, -1)[extra.sequences]], dtype=np.int32
        )

    entries = 1 if graph.directed else 2  # of the matrix, for one edge
    added, changed = (
        (adjacency.nnz - old.nnz) // entries,
        (adjacency.multiply(old != 0) != old).nnz // entries,
    )
    dropped = "".join(f", dropping {tally}" for tally in extra.report.dropped)
    notes = [
        f"{count(size - len(graph), 'node')} and {count(added, 'edge')} were added from "
        f"{name}{dropped}."
    ]
    if is_whole:
        notes.append(
            f"It repeats every old edge, so it is the whole graph; "
            f"{count(changed, 'weight')} changed."
        )
    elif repeated.nnz:
        notes.append(
            f"It repeats {count(repeated.nnz // entries, 'old edge')}; "
            f"{count(changed, 'weight')} grew."
        )
    report = grown.report.noting(*notes, *(note for note in extra.report.notes if "weight" in note))
    report = replace(
        report,
        sample=None,  # nor is it what its first file would give if that were read again
        options=tuple((key, value) for key, value in report.options if key != "source"),
        weighted=report.weighted or weighted,
    )
    return replace(grown, adjacency=adjacency, sequences=sequences, report=report)


def _with_old_labels(graph: Graph, grown: Graph) -> Graph:
    """Give the nodes without a new label their old one, or that from the first label sheet."""
    before, report = graph.report.labels, grown.report.labels
    waiting = pd.Series(before.absent_classes, before.absent_ids, dtype="str")
    can_be = (
        grown.side_codes[len(graph) :, None] == graph.side_codes[graph.on_labelled_side.argmax()]
    )
    newcomers = pd.Series(range(len(graph), len(grown)), grown.own_ids[len(graph) :])[can_be[:, 0]]
    rows = newcomers.reindex(waiting.index, fill_value=-1).to_numpy()
    old = pd.concat([_pairs(graph.labels), waiting.set_axis(rows)[rows >= 0]])
    new = _pairs(grown.labels)
    pairs = pd.concat([old[~old.index.isin(new.index) & (old != "")], new])
    labels = Labels.from_pairs(len(grown), pairs.index.to_numpy(), pairs)
    if graph.labels and labels and {*labels.classes} <= {*graph.labels.classes}:  # keep their order
        columns = pd.Index(graph.labels.classes).get_indexer(pairs)
        entries = (np.ones(len(pairs), bool), (pairs.index, columns))
        labels = Labels(
            graph.labels.classes, sparse.csr_array(entries, (len(grown), len(graph.labels.classes)))
        )
    absent = [*zip(waiting.index[rows < 0], waiting[rows < 0], strict=True)]
    notes = []
    if report is not before:
        absent += zip(report.absent_ids, report.absent_classes, strict=True)
        relabelled = new.index.intersection(old.index).unique()
        changed = {row for row, _ in {*old[relabelled].items()} ^ {*new[relabelled].items()}}
        notes.append(
            f"{report.source} labels {count(new.index.nunique(), 'node')}, "
            f"of which {len(changed):,} had other classes."
        )
    ids, classes = zip(*dict.fromkeys(absent), strict=True) if absent else ((), ())
    report = replace(before if graph.labels else report, absent_ids=ids, absent_classes=classes)
    return with_labels(grown, labels, report, *notes)


def _pairs(labels: Labels | None) -> pd.Series:
    """Each class under the row of its node."""
    rows, columns = labels.matrix.nonzero() if labels else (np.array([], int),) * 2
    return pd.Series(pd.Index(labels.classes if labels else [], dtype="str")[columns], rows)


def _padded(matrix: sparse.csr_array, rows: int, columns: int) -> sparse.csr_array:
    indptr = np.pad(matrix.indptr, (0, rows - matrix.shape[0]), "edge")
    return sparse.csr_array((matrix.data, matrix.indices, indptr), shape=(rows, columns))


def largest_component(graph: Graph) -> Graph:
    """Keep only the largest set of nodes that are connected, whichever way the edges point.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    Graph
        With a note in its report on what was left out.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> dw.largest_component(dw.read_graph("a,b\\nb,c\\nx,y\\n")).nodes
    ('a', 'b', 'c')
    """
    component = check_graph(graph).components
    rows = np.flatnonzero(component == np.bincount(component).argmax())
    if len(rows) == len(graph):
        return graph
    part = graph.subgraph(rows)
    if graph.sequences is not None:  # a sequence lies wholly inside one component
        position = np.full(len(graph) + 1, -1, np.int32)
        position[rows] = np.arange(len(rows))
        steps = position[graph.sequences]
        part = replace(part, sequences=steps[(steps >= 0) | (np.roll(steps, 1) >= 0)])
    nodes, edges = len(graph) - len(part), graph.edge_count - part.edge_count
    report = replace(
        graph.report.noting(
            f"Only the largest component was kept, leaving out {count(nodes, 'node')} and "
            f"{count(edges, 'edge')}. The rows are counted as they were read."
        ),
        options=(*graph.report.options, ("largest_component", True)),
    )
    part = counted(replace(part, report=report))
    if not part.labels:
        return part
    present = np.flatnonzero(part.labels.sizes)
    classes = tuple(part.labels.classes[column] for column in present)
    labels = Labels(classes, part.labels.matrix[:, present]) if classes else None
    return with_labels(part, labels, replace(report.labels, classes=0))
