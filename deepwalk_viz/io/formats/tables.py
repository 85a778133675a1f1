"""Which kind of table some rows are: an edge list, lists of neighbours or a matrix."""

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.formats.edge_lists import is_konect, read_edge_list
from deepwalk_viz.io.formats.lists import is_adjacency_list, read_neighbours, read_sequences
from deepwalk_viz.io.formats.matrices import is_matrix, read_matrix
from deepwalk_viz.io.listing import Listing
from deepwalk_viz.io.options import FORMATS, Options
from deepwalk_viz.io.table.headers import find_header, named_ends, without_titles
from deepwalk_viz.io.table.numbers import is_number
from deepwalk_viz.io.table.rows import Rows


def read_table(rows: Rows, options: Options) -> Listing:
    if not len(rows):
        raise InputError("It is empty: no row holds an edge.")
    format = options.format
    if format in ("adjacency_list", "sif", "sequences"):
        rows = rows.with_header() if options.header and not rows.header else rows
        return read_sequences(rows) if format == "sequences" else read_neighbours(rows, format)
    body = rows if rows.header else without_titles(rows)
    if options.source_column or options.target_column or isinstance(options.weight_column, str):
        format = format or "edges"
    format = format or _guess_format(body, options.header)
    if format == "adjacency_list":
        # A lone word above the list is a node without neighbours, unless the ids are numbers.
        titled = is_number(body.sample[-1][0]) or " " in rows.sample[0][0]
        rows = body if titled else rows
        headed = options.header or (titled and options.header is None and find_header(rows).header)
        return read_neighbours(rows.with_header() if headed else rows, format)
    if format == "sif":
        return read_neighbours(rows, format)
    if format in ("matrix", "two_mode_matrix"):
        return read_matrix(body, options)
    if format != "edges":
        raise InputError(f"It is a table, which cannot be read as {FORMATS[format]}.")
    return read_edge_list(body, options)


def _guess_format(rows: Rows, header: bool | None) -> str:
    if is_konect(rows) or rows.width < 3:
        return "edges"
    if is_matrix(rows, header):
        return "matrix"
    headed = find_header(rows, header)
    if headed.header and (named_ends(headed.header) or headed.width <= len(headed.header)):
        return "edges"
    if not headed.header and all(row[1] in ("pp", "pd") for row in rows.sample if len(row) > 1):
        return "sif"
    return "adjacency_list" if is_adjacency_list(headed) else "edges"
