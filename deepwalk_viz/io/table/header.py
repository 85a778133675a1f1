"""Which row of a table is its header, and what the names in it mean."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from deepwalk_viz.errors import Doubt, Hint
from deepwalk_viz.io.table.cells import Table
from deepwalk_viz.io.table.numbers import MISSING, is_date, is_number

# Words for an edge's two ends, the surest first.
_SURE_ENDS = [("source", "target"), ("from", "to"), ("src", "dst")]
_PAIRS = """src/dest src/tgt src/trg src/target source/destination source/dest origin/dest
    origin/destination sender/receiver sender/recipient citing/cited caller/callee ego/alter
    follower/followee follower/followed parent/child subject/object head/tail bait/prey von/nach
    predator/prey winner/loser who/whom quelle/ziel source/cible origen/destino 1/2 0/1 a/b
    home/away white/black left/right regulator/target start/end u/v i/j x/y"""
_ENDS = _SURE_ENDS + re.findall(r"(\w+)/(\w+)", _PAIRS)
# The words for each kind of node, people first
_KINDS = """user person people actor author character member employee manager friend student staff
    customer client buyer seller patient player owner reader viewer visitor account boss uid
    ;gene protein interactor tf;item product sku asin stock iid;movie film;book isbn;song track
    ;artist band;paper publication;page url site;word term;document doc;tag hashtag keyword;disease
    ;drug compound;pathway;order basket invoice transaction;session;event meeting;course;project
    ;company firm employer organisation organization;team club group;store shop business restaurant
    ;venue;city place location;country;station airport;plant;pollinator;recipe;ingredient;skill;game
    ;video;post;repo repository;playlist;department dept;job;topic"""
_KIND_OF = {word: kind for kind, line in enumerate(_KINDS.split(";")) for word in line.split()}
_ID_WORDS = set("id ids idx index key code no nr number name node nodes nodeid vertex".split())  # noqa: SIM905
# These name a node by its place in the edge, so it is of the other end's kind.
_ROLES = """parent child related similar next previous prev other neighbor neighbour reference by to
    citation cited citing reply follows following followed opponent partner contact link with
    friend follower followee manager mgr boss supervisor referrer sponsor coauthor counterparty
    source target depends prerequisite"""
NODE_WORDS = {*_KIND_OF, *_ID_WORDS, "symbol", "official", "neighbor", "neighbour", "participant"}
TIME_WORDS = {"date", "time", "timestamp", "ts", "t", "year", "month", "day", "step", "since"}
FACT_WORDS = TIME_WORDS | {"type", "kind", "relation", "relationship", "rel", "predicate", "role"}
FACT_WORDS |= {"interaction", "label", "category", "rating", "score", "amount", "price", "quantity"}
_WEIGHT_WORDS = {"weight", "weights", "gewicht", "poids", "peso", "edgeweight"}
_WEIGHT_NAMES = ["combined score", "value", "strength", "wt", "w", "freq", "count", "n"]
_NEO4J_END = re.compile(r"(?i)[^:]*:(START|END)_ID(?:\((.*)\))?|_(start|end)()")


def words(name: str) -> list[str]:
    """The words of "sourceNodeId", "#node1", "userid" or "Edge weight", in lower case."""
    found = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    is_joined = found and found[-1].endswith("id") and found[-1][:-2] in _KIND_OF
    return [*found[:-1], found[-1][:-2], "id"] if is_joined else found


def stem(name: str) -> str:
    """What a column is about: "movie" for "movieId" and for "Movies"."""
    singular = (w[:-1] if w[-1] == "s" and w[:-1] in _KIND_OF else w for w in words(name))
    return " ".join(word for word in singular if word not in _ID_WORDS)


def kind_of(name: str) -> int | None:
    """A number for the kind of node that a column names, if the word is a known one."""
    return _KIND_OF.get(stem(name).rpartition(" ")[2])


def names_nodes(name: str) -> bool:
    return words(name)[-1:] == ["id"] or kind_of(name) is not None


def named_ends(names: Sequence[str], sure: bool = False) -> tuple[int, int] | None:
    """Two columns named alike but for a pair of words such as from and to, or 1 and 2."""
    matches = enumerate(map(_NEO4J_END.fullmatch, names[:100]))
    if len(neo4j := {(m[1] or m[3]).lower(): column for column, m in matches if m}) == 2:
        return neo4j["start"], neo4j["end"]
    spelt = [words(name) for name in names[:100]]
    leading, present = int(spelt[:1] == [[]]), {word for name in spelt for word in name}
    for one, other in (ends for ends in (_SURE_ENDS if sure else _ENDS) if present >= {*ends}):
        for column, name in enumerate(spelt):
            partner = [other if word == one else word for word in name]
            if one not in name or partner not in spelt or "".join(name).isdigit():
                continue
            rest = [word for word in name if word != one]
            of_nodes = rest[-1] in NODE_WORDS if rest else len(one) > 1 and one != "start"
            if of_nodes or {column, spelt.index(partner)} == {leading, leading + 1}:
                return column, spelt.index(partner)
    return None


def named_sides(one: str, other: str) -> tuple[tuple[str, str] | None, bool]:
    """The two kinds of node that the ends' names suggest, or None for one kind; and if surely."""
    if (start := _NEO4J_END.fullmatch(one)) and (end := _NEO4J_END.fullmatch(other)):
        return ((start[2], end[2]) if start[2] and end[2] and start[2] != end[2] else None), True
    sides, kinds = (stem(one), stem(other)), (kind_of(one), kind_of(other))
    if None not in kinds and kinds != (0, 0):
        return (sides if kinds[0] != kinds[1] else None), True
    first, second = (set(side.split()) for side in sides)
    if first & second or (first | second) & {*_ROLES.split()}:
        return None, True
    if sides[0][:4] == sides[1][:4] or named_ends([one, other]):  # mentor and mentee
        return None, False
    are_ids = all(words(name)[-1:] in (["id"], ["no"]) for name in (one, other))
    are_people = all(side.endswith(("er", "or", "ee")) for side in sides)  # driver, doctor, trainee
    are_kinds = are_ids or are_people or kinds != (None, None)
    return (sides if all(sides) and are_kinds else None), False


def named_weight(names: Sequence[str]) -> int | None:
    spelt = [words(name) for name in names]
    of_edge = _WEIGHT_WORDS | {"edge", "link", "tie", "total"}
    plain = [" ".join(name) for name in spelt]
    columns = [n for n, name in enumerate(spelt) if surely_weight(names[n]) and of_edge >= {*name}]
    columns += [n for n, name in enumerate(spelt) if _WEIGHT_WORDS & {*name[:1]}]  # Weight (calls)
    columns += [plain.index(name) for name in _WEIGHT_NAMES if name in plain]
    return columns[0] if columns else None


def surely_weight(name: str) -> bool:
    """A column called "value" may turn out to hold text; one called "weight" may not."""
    return bool(_WEIGHT_WORDS & set(words(name)))


def is_named(table: Table) -> bool:
    """Whether the header says more than pandas' 0, 1, 2 or R's V1, V2, V3."""
    return not all(re.fullmatch(r"(V|Unnamed: )?\d*", name) for name in table.header or ())


def without_titles(table: Table) -> Table:
    """Drop the lines that reports and spreadsheets put above a table."""
    head, usual = table.sample[:30], table.usual_width
    if table.header or len(head) < 2 or named_ends(head[0], sure=True):
        return table
    for index, row in enumerate(head[1:-1], 1):
        of_ids = sum(map(names_nodes, row[:20])) > 1 and is_number(head[index + 1][0])
        if not any(map(is_number, row)) and (of_ids or named_ends(row)):
            rest = table.take(slice(index, None))
            is_used = np.isin(table.take(slice(index)).flat()[2], [rest.codes(0), rest.codes(1)])
            if (of_ids or _names_ends(rest)) and not is_used.any():
                return table.skip(slice(index), "title")
            break
    titles = 0
    numeric = [any(map(is_number, row[:2])) and is_number(row[0] or "0") for row in table.sample]
    first_numeric = numeric.index(True) if True in numeric else 0
    for index, row in enumerate(head[:-1]):
        filled = sum(map(bool, row))
        lone = filled == 1 and usual > 1 and not is_number(row[-1])
        above_numbers = index < first_numeric and all(numeric[first_numeric:])
        prose = above_numbers and (table.delimiter == " " or filled < usual - 1)
        prose = prose and (index < first_numeric - 1 or len(row) not in (usual, usual - 1))
        gap = any(np.diff(table.lines[index : index + 6]) > 1) and filled < usual - 1
        if not (lone or prose or (gap and not is_number(row[0]))):
            break
        titles = index + 1
    return table.skip(slice(titles), "title")


def find_header(table: Table, header: bool | None) -> tuple[Table, list[str]]:
    """Take the header off a list, if it has one. A close call comes with a doubt."""
    if table.header is not None or header is False or not len(table):
        return table, []
    likely, sure = (True, True) if header else _is_header(table)
    question = (
        f"Is the first row, {' '.join(table.sample[0])[:60]!r}, a header or an edge? "
        f"It was read as {'a header' if likely else 'an edge'}."
    )
    hint = Hint.of("header", {True: "It names the columns", False: "It is an edge"}, likely)
    table = table.with_header() if likely else header_from_comment(table, named_ends)
    return table, [] if sure else [Doubt(question, hint)]


def header_from_comment(table: Table, is_header: Callable[[list[str]], object]) -> Table:
    """SNAP and others name the columns in the last comment above them."""
    last = "".join(table.comments[-1:]).lstrip("#%/ \t")
    names = [n.strip() for n in last.split(None if table.delimiter == " " else table.delimiter)]
    fits = len(names) == table.usual_width and is_header(names)
    return replace(table, header=tuple(names)) if fits else table


def _names_ends(table: Table) -> bool:
    first = table.sample[0]
    ends, sure = named_ends(first), named_ends(first, sure=True)
    if sure or not ends or _recurs(table, ends):
        return bool(sure)
    # In "n1,n2" above "n3,n4" the names are nodes; so they are in "a,b" above "c,d".
    start = words(first[ends[0]])[:-1]
    below = [words(cell) for cell in table.top(ends[0])[1:20]]
    if len(first[ends[0]]) == 1:
        return first[ends[0]] in "ui" and all(len("".join(name)) != 1 for name in below)
    is_apart = start not in [name[:-1] for name in below]
    return not start or (is_apart and (bool(below) or len(start[0]) > 2))


def _recurs(table: Table, columns: tuple[int, int]) -> bool:
    """Whether either of the first row's cells is also an end of another edge."""
    one, other = (table.codes(column) for column in columns)
    differs = (one != one[0]) | (other != other[0])
    cells = [code for code in (one[0], other[0]) if code]
    return any(((one == code) | (other == code))[differs].any() for code in cells)


def _is_header(table: Table) -> tuple[bool, bool]:
    """Whether the first row is likelier a header than an edge, and whether that is sure."""
    first, below = table.sample[0], table.sample[1:]
    if _names_ends(table) or (len(first) > 2 and not first[0] and all(row[0] for row in below)):
        return True, True
    if len(table) > 5 and first[-1] == str(len(table) - 1) and len(first) in (2, 3):
        nodes = np.count_nonzero((rest := table.take(slice(1, None))).uses(0) + rest.uses(1))
        if first[0] == first[1] or (first[0] == str(nodes) and len(table) > 10):  # a size line
            return True, False
    if any(map(is_number, first[:2])) or len(first) < 2:
        return False, True
    if (weighs := any(map(surely_weight, first[2:]))) or _recurs(table, (0, 1)):
        return weighs, True
    for column, name in enumerate(first[:100]):
        cells = [cell for cell in table.top(column)[1:] if cell not in MISSING]
        for is_kind in (is_number, is_date) if cells and name and name not in MISSING else ():
            if not is_kind(name) and sum(map(is_kind, cells)) >= 0.9 * len(cells):
                return True, True
    are_words = all(re.fullmatch(r"\D{2,}", cell) for cell in first[:2])
    if not are_words or any(is_number(cell) or cell in MISSING for cell in first):
        return False, True
    known = [bool({*words(c), *stem(c).split()} & (NODE_WORDS | FACT_WORDS)) for c in first[:100]]
    ends = [cell for row in below for cell in row[:2]]
    codes = ends and all(re.search(r"[\d@]", cell) or cell.isupper() for cell in ends)
    are_names = sum(known) >= 2 or re.fullmatch(r"(?i)(\w+)[eo]r \1ee", " ".join(first[:2]))
    if are_names or (codes and not any("@" in cell or cell.isupper() for cell in first[:2])):
        return True, True
    if not below:
        return any(known), any(known) or min(map(len, first[:2])) < 4
    # Two words that occur nowhere else, in a list whose other edges nearly all touch another
    uses = table.uses(0) + table.uses(1)
    apart = ((uses[table.codes(0)] == 1) & (uses[table.codes(1)] == 1))[1:].mean()
    if apart > 0.3 or any(known):
        return bool(apart <= 0.3), not (apart > 0.3 and any(known))
    return bool(len(table) > 10 and apart < 0.05 and min(map(len, first[:2])) > 2), False
