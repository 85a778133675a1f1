"""A graph with more edges, with only its largest component, or with another class."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import InputError, warn_of
from deepwalk_viz.graph import Graph, check_graph, places_of
from deepwalk_viz.io.labels.classes import is_amount, with_attribute_classes
from deepwalk_viz.io.members import with_labels_from
from deepwalk_viz.io.options import Options, check_limit
from deepwalk_viz.io.read import read_more
from deepwalk_viz.io.unpack import name_of, naming
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count, folded, lookalikes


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
    with naming(name_of(source)):
        extra, weighted = read_more(graph, source, options)
        peopled, places = _with_newcomers(graph, extra, options)
        grown = _with_edges(peopled, extra, places, weighted)
        if grown is peopled and labels is None:
            raise InputError("All its edges are in the graph already. Give new ones.")
    labelled = grown if labels is None else with_labels_from(grown, labels, options)
    grown = _with_old_labels(graph, labelled)
    warn_of(grown.report.doubts[len(graph.report.doubts) :])
    return grown.counted()


def _like(graph: Graph, options: Options) -> Options:
    """The options, filled in with those that the graph was read with."""
    told: dict[str, Any] = dict(graph.report.options)
    fixed = {"directed": graph.directed, "two_mode": bool(graph.sides)}
    for keyword in (key for key in fixed if getattr(options, key) not in (None, fixed[key])):
        raise InputError(f"The new edges need {keyword}={fixed[keyword]}, as the graph has.")
    return options.otherwise(
        **fixed,
        **{key: told.get(key) for key in ("spelling", "split_labels", "label_side")},
        format=None if graph.sequences is None else "sequences",
        weight_column=False if told.get("weight_column") is False else None,
    )


def _with_newcomers(graph: Graph, extra: Graph, options: Options) -> tuple[Graph, np.ndarray]:
    """The graph with the nodes that are new to it, and the row there of each of `extra`'s nodes."""
    ids = own = pd.Index(extra.own_ids, dtype="str")
    if graph.sides:
        turned = extra.side_names == graph.side_names[::-1]
        sides = pd.Index(graph.side_names)[extra.side_codes ^ turned]
        for side in graph.side_names if graph.unprefixed else ():
            own = own.str.removeprefix(f"{side}:")
        ids, prefixes = sides + ":" + own, pd.Index(graph.sides) + ":"
        by_id, by_name = (prefixes + pd.Index(k) for k in (graph.own_ids, graph.display_names))
        places = np.where(ids.isin(by_id), places_of(ids, by_id), places_of(ids, by_name))
        ids = ids.where(bool(graph.unprefixed) | own.isin(graph.index) | own.duplicated(), own)
    else:
        places = graph.rows(own, strict=False)
    report, new = graph.report.noting(*extra.report.doubts), np.flatnonzero(places < 0)
    if options.spelling in (None, "ids") and not own[new].str.isdigit().all():
        twins = places_of(folded(ids[new]), folded(graph.index.astype("str")))
        if options.spelling:
            places[new], new = twins, new[twins < 0]
        elif twins.max() >= 0:
            alike = ids[new[twins >= 0]].append(graph.index[twins[twins >= 0]]).astype("str")
            report = report.noting(*lookalikes(alike, "new and old ids"))
    check_limit(len(graph) + len(new), "nodes")
    places[new] = np.arange(len(new)) + len(graph)
    nodes, own_ids = (*graph.nodes, *ids[new]), (*graph.own_ids, *own[new])
    facts = graph.attributes
    return replace(
        graph,
        nodes=nodes,
        title=graph.title.removesuffix(", grown") + ", grown",
        labels=None,
        names=graph.names and graph.names + nodes[len(graph) :],
        attributes=None if facts is None else facts.reindex(pd.Index(nodes, object, name="id")),
        sides=graph.sides and (*graph.sides, *sides[new]),
        unprefixed=None if own_ids == nodes else own_ids,
        report=report,
    ), places


def _with_edges(grown: Graph, extra: Graph, places: np.ndarray, weighted: bool) -> Graph:
    """`grown` has all the nodes, and as yet only the old edges."""
    size, edges, old = len(grown), extra.adjacency.tocoo(), grown.adjacency.copy()
    sources, targets = (places[end].astype(np.int32) for end in edges.coords)
    apart = sources != targets  # a node's name and its id make a self loop
    new = sparse.csr_array((edges.data[apart], (sources[apart], targets[apart])), (size, size))
    newcomers = size - old.shape[0]
    old.resize(size, size)
    is_whole = old.multiply(new != 0).nnz == old.nnz and grown.sequences is None
    weighs = weighted or grown.report.weighted or grown.weighted
    if is_whole and weighted:
        adjacency = new
    else:
        adjacency = old + (new if weighs and not is_whole else (new != 0) > (old != 0))
    adjacency = sparse.csr_array(adjacency, dtype=np.float64)
    if (sequences := grown.sequences) is not None and extra.sequences is not None:
        sequences = np.append(sequences, np.append(places, -1)[extra.sequences]).astype(np.int32)
    elif not newcomers and not (adjacency != old).nnz:
        return grown

    entries = 1 if grown.directed else 2  # of the matrix, for one edge
    added = count((adjacency.nnz - old.nnz) // entries, "edge")
    changed = count((adjacency.multiply(old != 0) != old).nnz // entries, "weight")
    repeated = count((old.nnz + new.nnz - adjacency.nnz) // entries, "old edge")
    dropped = "".join(f", dropping {tally}" for tally in extra.report.dropped)
    report = grown.report.noting(
        f"{count(newcomers, 'node')} and {added} were added from {extra.report.source}{dropped}.",
        f"It repeats {repeated}{', so it is the whole graph' * is_whole}; {changed} changed.",
        *(note for note in extra.report.notes if "weight" in note),
    )
    # No longer a sample, nor what its first file would give if it were read again
    options = tuple((key, value) for key, value in report.options if key != "source")
    report = replace(report, sample=None, options=options, weighted=weighs)
    return replace(grown, adjacency=adjacency, sequences=sequences, report=report)


def _with_old_labels(graph: Graph, grown: Graph) -> Graph:
    """Give the nodes without a new label their old one, or that from the first label sheet."""
    before, after = graph.report.labels, grown.report.labels
    on_side = grown.side_codes == graph.side_codes[graph.on_labelled_side.argmax()]
    waiting = pd.Series(before.absent_classes, before.absent_ids, dtype="str")
    rows = places_of(waiting.index, pd.Index(grown.own_ids).where(on_side, ""))
    old, new = (
        g.labels.pairs() if g.labels else waiting.set_axis(rows)[:0] for g in (graph, grown)
    )
    old = pd.concat([old, waiting.set_axis(rows)[(rows >= 0) & (waiting.to_numpy() != "")]])
    pairs = pd.concat([old[~old.index.isin(new.index)], new])
    known = graph.labels.classes if graph.labels else ()
    labels = Labels.from_pairs(len(grown), pairs.index.to_numpy(), pairs, known)
    absent, notes = [*waiting[rows < 0].items()], []
    if after is not before:
        absent += zip(after.absent_ids, after.absent_classes, strict=True)
        both = new.index.intersection(old.index)
        changed = len({row for row, _ in {*old[both].items()} ^ {*new[both].items()}})
        labelled = count(new.index.nunique(), "node")
        notes = [f"{after.source} labels {labelled}, of which {changed:,} had other classes."]
    ids, classes = zip(*dict.fromkeys(absent), strict=True) if absent else ((), ())
    report = replace(before if graph.labels else after, absent_ids=ids, absent_classes=classes)
    return grown.with_labels(labels, report, *notes)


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
    report = graph.report.noting(
        f"Only the largest component was kept, leaving out {count(nodes, 'node')} and "
        f"{count(edges, 'edge')}. The rows are counted as they were read."
    )
    report = replace(report, options=(*report.options, ("largest_component", True)))
    part = replace(part, report=report).counted()
    if not part.labels:
        return part
    present = np.flatnonzero(part.labels.sizes)
    classes = tuple(part.labels.classes[column] for column in present)
    labels = Labels(classes, part.labels.matrix[:, present]) if classes else None
    return part.with_labels(labels, replace(report.labels, classes=0))


def label_by(graph: Graph, attribute: str) -> Graph:
    """The same graph, with one of its nodes' attributes as the class.

    Parameters
    ----------
    graph : Graph
    attribute : str
        A column of `graph.attributes`.

    Returns
    -------
    Graph
        With the same nodes and edges, so an embedding of `graph` needs no new training.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.read_graph("a,b\\nb,c\\n", "id,class,site\\na,x,Oslo\\nb,x,Rome\\nc,y,Rome\\n")
    >>> dw.label_by(graph, "site").labels.classes
    ('Oslo', 'Rome')
    """
    told = {key: value for key, value in check_graph(graph).report.options if key != "label_column"}
    options = told | {"label_column": attribute}
    labelled = with_attribute_classes(graph, Options.among(options))
    ids = tuple(dict.fromkeys(graph.report.labels.absent_ids))  # whose other columns were not kept
    labels = replace(labelled.report.labels, absent_ids=ids, absent_classes=("",) * len(ids))
    report = replace(labelled.report, labels=labels, options=tuple(options.items()))
    return replace(labelled, report=report)


def class_attributes(graph: Graph) -> list[str]:
    """The attributes that sort the nodes into groups, and so could be the class."""
    columns = () if graph.attributes is None else graph.attributes.iloc[:, -200:].items()
    return [
        str(name)
        for name, cells in columns
        if 2 <= cells.nunique() <= max(2, cells.count() / 2) and not is_amount(str(name), cells)
    ]
