"""Lines that list several nodes: a node and its neighbours, or a sequence."""

from dataclasses import replace

import numpy as np

from deepwalk_viz.io.formats.edge_lists import table_report
from deepwalk_viz.io.listing import Listing, number_nodes
from deepwalk_viz.io.table.rows import BLANK, Rows, tally


def is_adjacency_list(rows: Rows) -> bool:
    """Whether the cells after the second are nodes too, and not weights or other facts."""
    heads = rows.codes(0)
    one_line_a_node = len(np.unique(heads)) == len(heads)
    lengths = len(np.unique(rows.widths))
    if not one_line_a_node and (lengths < 4 or (rows.widths == rows.usual_width).mean() > 0.8):
        return False
    if rows.width == 3 and (rows.widths == 2).mean() > 0.9:
        return False
    row, column, codes = rows.flat(1)
    further = column > 1
    if lengths == 1:  # only a regular graph, listed from both ends, has lines of one length
        forth = heads[row].astype(np.int64) << 32 | codes
        back = codes.astype(np.int64) << 32 | heads[row]
        return len(rows) > 3 and bool(np.isin(forth, back).all()) and (heads[row] != codes).all()
    known = np.isin(codes[further], [heads, rows.codes(1)]).mean() if further.any() else 0
    cells = rows.texts[np.unique(codes[further])]
    if rows.texts[heads].str.isdigit().all() and not cells.str.isdigit().all():
        return False
    return known >= 0.5 or (one_line_a_node and rows.width > 3 and lengths > 2)


def read_neighbours(rows: Rows, format: str) -> Listing:
    """Each line is a node and then its neighbours; SIF has the kind of relation between them."""
    report = table_report(rows, format)
    headless = (rows.codes(0) == BLANK) | ((rows.widths == 2) & (format == "sif"))
    dropped = (tally("for lack of a second node", rows.lines[headless]),)
    rows = rows.take(~headless)
    heads = rows.codes(0)
    row, _, neighbours = rows.flat(2 if format == "sif" else 1)
    ids, positions = number_nodes(rows.texts, heads, neighbours)
    report = replace(report, dropped=dropped).noting(
        f"Its {len(rows):,} lines each list a node's neighbours; every neighbour counts as a row."
    )
    return Listing(ids, positions[heads[row]], positions[neighbours], None, report)


def read_sequences(rows: Rows) -> Listing:
    row, _, codes = rows.flat()
    ids, positions = number_nodes(rows.texts, codes)
    nodes, steps = positions[codes], np.flatnonzero(row[1:] == row[:-1])
    sequences = np.full(len(nodes) + len(rows), -1, np.int32)
    sequences[np.arange(len(nodes)) + row] = nodes
    report = table_report(rows, "sequences").noting(
        f"Its {len(rows):,} sequences take the place of random walks; every step counts as a row."
    )
    return Listing(ids, nodes[steps], nodes[steps + 1], None, report, sequences=sequences)
