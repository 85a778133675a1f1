"""From lists to records: one edge a row, a node and its neighbours a row, or a sequence a row."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Doubt, Hint, InputError
from deepwalk_viz.io.build import Records, split_sides
from deepwalk_viz.io.options import DELIMITERS, GRAPH_FORMATS, MODES, Options, format_hint
from deepwalk_viz.io.table import numbers, roles
from deepwalk_viz.io.table.cells import BLANK, Table, overlap, tally
from deepwalk_viz.io.table.header import named_ends, stem
from deepwalk_viz.io.table.numbers import MISSING, is_number, whole_numbers
from deepwalk_viz.io.table.roles import Ends, konect_banner
from deepwalk_viz.report import Report

_NO_ID = [*MISSING, "?", "-", "none", "unknown", "Unknown"]


def table_report(table: Table, format: str) -> Report:
    return Report(
        format=GRAPH_FORMATS[format],
        delimiter=table.delimiter,
        header=table.header is not None,
        columns=tuple(table.names[:200]),
        preview=table.preview,
        skipped=table.skipped,
    )


def read_edges(table: Table, options: Options) -> Records:
    table = _with_row_names(table)
    _check_shape(table)
    remarks: list[str] = []
    ends = roles.find_ends(table, options, remarks)
    report, names = table_report(table, "edges"), table.names
    table = numbers.with_whole_numbers(table, *ends)
    # Neo4j's APOC export lists the nodes too, in rows of their own.
    listed = [table.codes(names.index("_id"))] if {"_id", "_start"} <= {*names} else []
    missing = _missing_ids(table, ends, options, remarks)
    torn = missing[table.codes(ends[0])] | missing[table.codes(ends[1])]
    if torn.all():
        raise table.question("No row has two nodes. Choose other columns for the ends.")
    if torn.any():
        dropped = tally("for lack of a second node", table.lines[torn])
        if 3 * (table.widths < 2).sum() > len(table) and not (table.header or options.format):
            question = f"Many rows were dropped: {dropped}. Is it a list of edges?"
            remarks.append(Doubt(question, format_hint("edges", "adjacency_list")))
        report, table = replace(report, dropped=(dropped,)), table.take(~torn)
    weight = roles.find_weight(table, options, ends, remarks)
    weights = None if weight is None else roles.weights_in(table, weight, remarks)
    sides = roles.find_sides(table, options, ends, remarks)
    if options.format is None and options.two_mode is None and not sides:
        _check_typed_ids(table, ends)
    declared, two_way = _declared_direction(table)
    report = replace(
        report.noting(*remarks, *[] if options.format else _doubt_of_edges(table, ends)),
        source_column=names[ends[0]],
        target_column=names[ends[1]],
        weight_column=None if weight is None else names[weight],
        unused=tuple(name for n, name in enumerate(names) if n not in (*ends, weight)),
        declared_directed=declared,
    )
    sources, targets = (table.codes(end) for end in ends)
    ids, positions = _number_nodes(table, sources, targets, *listed)
    for node in ids[ids.str.contains("\n", regex=False)][:100] if table.delimiter else ():
        if all(table.delimiter in line for line in node.split("\n")[:-1]):
            raise InputError(f"A stray quotation mark runs rows together at {node[:40]!r}.")
    records = Records(ids, positions[sources], positions[targets], weights, report, two_way)
    return split_sides(records, sides) if sides else records


def read_lines(table: Table, format: str) -> Records:
    """Each line is a sequence, or a node and its neighbours; SIF has a relation between them."""
    note = f"Each step or neighbour on its {len(table):,} lines counts as a row."
    report = table_report(table, format).noting(note)
    if format == "sequences":
        row, _, codes = table.flat()
        ids, positions = _number_nodes(table, codes)
        nodes, steps = positions[codes], np.flatnonzero(row[1:] == row[:-1])
        sequences = np.full(len(nodes) + len(table), -1, np.int32)
        sequences[np.arange(len(nodes)) + row] = nodes
        report = report.noting("The sequences take the place of random walks.")
        return Records(ids, nodes[steps], nodes[steps + 1], None, report, sequences=sequences)
    torn = (table.codes(0) == BLANK) | ((table.widths == 2) & (format == "sif"))
    report = replace(report, dropped=(tally("for lack of a second node", table.lines[torn]),))
    table = table.take(~torn)
    heads, (row, _, neighbours) = table.codes(0), table.flat(2 if format == "sif" else 1)
    ids, positions = _number_nodes(table, heads, neighbours)
    return Records(ids, positions[heads[row]], positions[neighbours], None, report)


def _number_nodes(table: Table, *columns: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    """The ids that these codes use, in order if all are numbers; and each code's position."""
    used = np.zeros(len(table.texts), bool)
    for codes in columns:
        used[codes] = codes != BLANK
    order = np.flatnonzero(used)
    if (values := whole_numbers(table.texts[order])).min(initial=0) >= 0:
        order = order[np.argsort(values, kind="stable")]
    positions = np.full(len(table.texts), -1, np.int32)
    positions[order] = np.arange(len(order))
    return table.texts[order], positions


def _with_row_names(table: Table) -> Table:
    """R gives the column of row names no heading, so the header is one cell short."""
    if not table.header or 2 * (table.widths == len(table.header) + 1).sum() <= len(table):
        return table
    first, one, other = map(table.uses, range(3))
    counts = (np.diff(whole_numbers(pd.Index(table.top(0))), prepend=-1) > 0).all()
    shared, ends_in_weight = overlap(one, other), all(map(is_number, table.top(2)))
    fits = first.max() == 1 and (counts or shared) and 2 * shared >= overlap(first, one)
    fits = fits and not (ends_in_weight and not all(map(is_number, table.top(1))))
    return replace(table, header=("", *table.header)) if fits else table


def _check_shape(table: Table) -> None:
    if not len(table):
        raise InputError("It holds no edges, only a header. Add one edge a row below it.")
    if table.width < 2:
        message = "It holds no edges. Each row needs two nodes. If it has, name the delimiter."
        raise table.question(message, Hint.of("delimiter", DELIMITERS))
    # SNAP and KONECT say how many edges follow, which gives away a file that was cut short.
    pattern = r"(?m)^%\s*(\d+) \d+ \d+ *$" if konect_banner(table) else r"\d,? Edges: (\d+)"
    promised = re.search(pattern, "\n".join(table.comments))
    if promised and len(table) < int(promised[1]):
        fault = f"It seems cut short, with {len(table):,} of the {promised[1]} edges it promises."
        raise InputError(f"{fault} Download it again, or delete that line to read what is there.")
    joined = any(re.fullmatch(r".+ \(.+\) .+", cell) for cell in table.sample[0])
    if joined and "interaction" in " ".join(table.names[:100]) and not named_ends(table.names):
        raise table.question("It is a Cytoscape edge table. Export the network as SIF instead.")
    # A row with cells to spare has usually been cut in the middle of a name.
    expected = len(table.header) if table.header else max(table.usual_width, 2)
    long = table.take(table.widths > expected)
    for line, row in zip(long.lines, long.sample, strict=False):
        is_cut = table.header or not all(map(is_number, row[2:]))
        if is_cut and table.delimiter and len(long) < len(table):
            fault = f"Line {line} has {len(row)} cells where {expected} are expected."
            cure = "Put names that hold the delimiter in double quotes, or choose another format."
            raise table.question(f"{fault} {cure}", format_hint("adjacency_list", "sequences"))


def _missing_ids(table: Table, ends: Ends, options: Options, remarks: list[str]) -> np.ndarray:
    """Which texts stand for no node. NA may be Namibia, or it may join strangers through a hub."""
    missing, suspect = np.arange(len(table.texts)) == BLANK, table.texts.isin(_NO_ID)
    if not suspect.any() or options.spelling == "exact":
        return missing
    uses = np.sort([table.uses(end) for end in ends], axis=0)
    ids = table.texts[(uses[1] > 0) & ~suspect]
    for code in np.flatnonzero((uses[1] > 0) & suspect):
        text = table.texts[code]
        sure = text[0] in "#<\\" or (text == "NA" and table.bare_na) or ids.str.isdigit().all()
        if sure or options.spelling == "ids":
            missing[code] = True
        elif not (text == "NA" and ids.str.fullmatch("[A-Z]{2,4}").all()):
            missing[code] = likely = uses[0, code] == 0 and uses[1, code] > 1
            answers = {"exact": "It is a node", "ids": "It is missing"}
            hint = Hint.of("spelling", answers, "ids" if likely else "exact")
            taken = "Its rows were dropped" if likely else "It was read as a node"
            if options.spelling is None:
                remarks.append(Doubt(f"Is {text!r} a node, or a missing value? {taken}.", hint))
    return missing


def _check_typed_ids(table: Table, ends: Ends) -> None:
    """Beside "x_id", a column "x_type" may say that gene 7 is not drug 7."""
    names = [stem(name) for name in table.names[:100]]
    wanted = [f"{stem(table.names[end])} type" for end in ends]
    if wanted[0] != wanted[1] and {*wanted} <= {*names}:
        kinds = pd.Series(np.concatenate([table.codes(names.index(name)) for name in wanted]))
        counts = kinds.groupby(np.concatenate([table.codes(end) for end in ends])).nunique()
        if counts.max() > 1:
            message = f"The id {table.texts[counts.idxmax()]!r} has several types. Is it two nodes?"
            raise table.question(message, Hint.of("two_mode", MODES))


def _doubt_of_edges(table: Table, ends: Ends) -> list[str]:
    """Any two columns read as edges, also those of a label sheet or a list of things to do."""
    if len(table) < 3 or named_ends(table.header or (), sure=True):
        return []
    sources, targets = map(table.uses, ends)
    listed = [re.split("[;,|] ?", cell)[-1] for cell in table.top(ends[1]) if {*";,|"} & {*cell}]
    is_open = len(table) > 3 and not named_ends(table.header or ())
    is_sheet = np.count_nonzero(sources) >= max(20, 0.95 * len(table), 5 * (targets > 0).sum())
    if listed and pd.Index(listed).isin(table.texts[sources > 0]).mean() > 0.5:
        fault = "Some cells seem to list several nodes, but each was read as one."
    elif any(map(roles.are_amounts, map(table.top, ends))) and overlap(sources, targets) < 0.5:
        fault = "One of its columns holds dates or amounts, which were read as nodes."
    elif is_open and (sources + targets).max() == 1:
        fault = "No two edges share a node, so walks have nowhere to go."
    elif is_open and is_sheet and not sources @ targets:
        fault = "This looks like a table of labels: each node comes once, with one of a few values."
    else:
        return []
    return [Doubt(f"{fault} Is it the right file or sheet?", format_hint("edges"))]


def _declared_direction(table: Table) -> tuple[bool | None, np.ndarray | bool]:
    """What the file says of itself, and which of its edges go both ways."""
    if banner := konect_banner(table):
        return "asym" in banner, "asym" not in banner
    if said := re.search(r"(?i)\b(un)?directed\b", " ".join(table.comments)):
        return not said[1], bool(said[1])
    for column in (n for n, name in enumerate(table.header or ()) if name.lower() == "type"):
        kinds, codes = table.texts.str.lower(), table.codes(column)  # as Gephi writes it
        if kinds.isin(["directed", "undirected"])[codes].all():
            return not (two_way := np.asarray(kinds == "undirected")[codes]).all(), two_way
    return None, False
