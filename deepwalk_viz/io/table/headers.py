"""Which row of a table is its header, and what the names in it mean."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from deepwalk_viz.io.table.numbers import is_date, is_number
from deepwalk_viz.io.table.rows import Rows

# Words for an edge's two ends, the surest first.
_SURE_ENDS = [("source", "target"), ("from", "to"), ("src", "dst")]
_ENDS = _SURE_ENDS + [
    tuple(pair.split("/"))
    for pair in """src/dest src/tgt src/trg src/target source/destination source/dest origin/dest
    origin/destination sender/receiver sender/recipient citing/cited caller/callee ego/alter
    follower/followee follower/followed parent/child subject/object head/tail bait/prey von/nach
    quelle/ziel source/cible origen/destino 1/2 a/b start/end u/v i/j""".split()  # noqa: SIM905
]
NODE_WORDS = set(
    """id ids node nodes nodeid vertex name key user person actor author character member employee
    manager friend neighbor neighbour student gene protein interactor symbol official item product
    customer paper page word account station airport city country team""".split()  # noqa: SIM905
)
_WEIGHT_WORDS = {"weight", "weights", "gewicht", "poids", "peso", "edgeweight"}
_WEIGHT_NAMES = ["combined score", "value", "strength", "wt", "w"]


def words(name: str) -> list[str]:
    """The words of "sourceNodeId", "#node1" or "Edge weight", in lower case."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_ends(names: Sequence[str], sure: bool = False) -> tuple[int, int] | None:
    """Two columns named alike but for a pair of words such as from and to, or 1 and 2."""
    spelt = [words(name) for name in names[:100]]
    leading = 1 if spelt and not spelt[0] else 0
    for one, other in _SURE_ENDS if sure else _ENDS:
        for column, name in enumerate(spelt):
            partner = [other if word == one else word for word in name]
            if one not in name or partner not in spelt or name == ["1"]:
                continue
            rest = [word for word in name if word != one]
            of_nodes = rest[-1] in NODE_WORDS if rest else len(one) > 1 and one != "start"
            if of_nodes or {column, spelt.index(partner)} == {leading, leading + 1}:
                return column, spelt.index(partner)
    return None


def named_weight(names: Sequence[str]) -> int | None:
    spelt = [words(name) for name in names]
    of_an_edge = _WEIGHT_WORDS | {"edge", "link", "tie", "total"}
    for column, name in enumerate(spelt):
        if name and set(name) <= of_an_edge and _WEIGHT_WORDS & set(name):
            return column
    for column, name in enumerate(spelt):
        if name and name[0] in _WEIGHT_WORDS:  # "Weight (calls)"
            return column
    plain = [" ".join(name) for name in spelt]
    return next((plain.index(name) for name in _WEIGHT_NAMES if name in plain), None)


def surely_weight(name: str) -> bool:
    """A column called "value" may turn out to hold text; one called "weight" may not."""
    return bool(_WEIGHT_WORDS & set(words(name)))


def without_titles(rows: Rows) -> Rows:
    """Drop the lines that reports and spreadsheets put above a table."""
    head, usual = rows.sample[:30], rows.usual_width
    for index, row in enumerate(head[:-1]):
        if not index and named_ends(row, sure=True):
            return rows
        if (
            index
            and named_ends(row)
            and not any(map(is_number, row))
            and _names_ends(rows.take(slice(index, None)))
        ):
            above = rows.take(slice(index)).flat()[2]
            body = rows.take(slice(index + 1, None))
            if not np.isin(above, [body.codes(0), body.codes(1)]).any():
                return rows.skip(slice(index), "title")
    titles = 0
    numeric = [any(map(is_number, row[:2])) and is_number(row[0] or "0") for row in rows.sample]
    first_numeric = numeric.index(True) if True in numeric else 0
    for index, row in enumerate(head[:-1]):
        lone = sum(map(bool, row)) == 1 and usual > 1 and not is_number(row[-1])
        prose = rows.delimiter == " " and index < first_numeric and all(numeric[first_numeric:])
        prose = prose and (index < first_numeric - 1 or len(row) not in (usual, usual - 1))
        gap = any(np.diff(rows.lines[index : index + 6]) > 1) and sum(map(bool, row)) < usual - 1
        if not (lone or prose or (gap and not is_number(row[0]))):
            break
        titles = index + 1
    return rows.skip(slice(titles), "title")


def find_header(rows: Rows, header: bool | None = None) -> Rows:
    """Take the header off an edge list, if it has one."""
    if rows.header is not None or header is False or not len(rows):
        return rows
    if header or _is_header(rows):
        return rows.with_header()
    return header_from_comment(rows, lambda names: bool(named_ends(names)))


def header_from_comment(rows: Rows, is_header: Callable[[list[str]], bool]) -> Rows:
    """SNAP and others name the columns in the last comment above them."""
    last = "".join(rows.comments[-1:]).lstrip("#%/ \t")
    names = [name.strip() for name in last.split(None if rows.delimiter == " " else rows.delimiter)]
    fits = len(names) == rows.usual_width and is_header(names)
    return replace(rows, header=tuple(names)) if fits else rows


def _names_ends(rows: Rows) -> bool:
    first = rows.sample[0]
    if named_ends(first, sure=True):
        return True
    ends = named_ends(first)
    if not ends or _recurs(rows, ends):
        return False
    # In "n1,n2" above "n3,n4" the names are nodes; so they are in "a,b" above "c,d".
    stem = words(first[ends[0]])[:-1]
    below = [words(row[ends[0]]) for row in rows.sample[1:20] if len(row) > ends[0]]
    if len(first[ends[0]]) == 1:
        return first[ends[0]] in "ui" and all(len("".join(name)) != 1 for name in below)
    return not stem or all(name[:-1] != stem for name in below)


def _recurs(rows: Rows, columns: tuple[int, int]) -> bool:
    """Whether either of the first row's cells is also an end of another edge."""
    one, other = (rows.codes(column) for column in columns)
    differs = (one != one[0]) | (other != other[0])
    cells = [code for code in (one[0], other[0]) if code]
    return any(((one == code) | (other == code))[differs].any() for code in cells)


def _is_header(rows: Rows) -> bool:
    first, below = rows.sample[0], rows.sample[1:]
    if _names_ends(rows) or (len(first) > 2 and not first[0] and all(row[0] for row in below)):
        return True
    if any(map(is_number, first[:2])) or len(first) < 2 or not below:
        return False
    if any(map(surely_weight, first[2:])):
        return True
    if _recurs(rows, (0, 1)):
        return False
    for column, name in enumerate(first):
        cells = [row[column] for row in below if column < len(row)]
        for is_kind in (is_number, is_date):
            if cells and not is_kind(name) and sum(map(is_kind, cells)) >= 0.9 * len(cells):
                return True
    if any(map(is_number, first)) or not all(re.fullmatch(r"\D{3,}", cell) for cell in first[:2]):
        return False
    if all(NODE_WORDS & set(words(cell)) for cell in first[:2]):
        return True
    # Two words that occur nowhere else, in a list whose other edges nearly all touch another.
    one, other = rows.codes(0), rows.codes(1)
    uses = np.bincount(np.concatenate([one, other]))
    apart = (uses[one] == 1) & (uses[other] == 1)
    return len(rows) > 10 and bool(apart[0]) and apart[1:].mean() < 0.05
