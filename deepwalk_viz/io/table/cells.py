"""A table of text cells: the one form that delimited text, sheets and DataFrames are read in."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.io.options import check_limit
from deepwalk_viz.report import Tally

BLANK = 0  # the code of the empty cell
SAMPLE = 200  # how many rows a guess looks at
_INVISIBLE = str.maketrans("\xa0\u2009\u202f", "   ", "\u200b\ufeff")
# "#python" may be a node, so a mark alone is no comment. The last case is a ruled line.
_COMMENT = r"^\s*((#|%|//)( |$|[#%=*-]{2})|##|%%|```|sep=.$|[-=+|: ]*[-=]{3}[-=+|: ]*$)"


@dataclass(frozen=True, eq=False)
class Table:
    """Rows may differ in length. A cell is a code into `texts`, so the work is on integers."""

    texts: pd.Index  # each distinct text once
    cells: np.ndarray
    starts: np.ndarray  # where each row begins in `cells`
    widths: np.ndarray  # without blanks at the end
    lines: np.ndarray  # each row's number in the file
    header: tuple[str, ...] | None = None
    skipped: tuple[Tally, ...] = ()
    comments: tuple[str, ...] = ()  # those above the first row
    delimiter: str | None = None
    quoted: bool = False  # the first row quotes its text, as R's files do
    bare_na: bool = False  # and no NA is quoted, so NA is a missing value

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def width(self) -> int:
        return max(int(self.widths.max(initial=0)), len(self.header or ()))

    @cached_property
    def usual_width(self) -> int:
        counts = np.bincount(self.widths, minlength=1)
        return len(counts) - 1 - int(counts[::-1].argmax())

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for every column."""
        names: dict[str, None] = {}
        for number in range(1, self.width + 1):
            name = "".join((self.header or ())[number - 1 : number]) or f"column {number}"
            names[f"{name} (column {number})" if name in names else name] = None
        return list(names)

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows; fewer if they are very long."""
        enough = np.searchsorted(np.cumsum(self.widths[:SAMPLE]), 50_000) + 3
        spans = list(zip(self.starts[: min(SAMPLE, enough)], self.widths, strict=False))
        codes = np.concatenate([self.cells[:0], *(self.cells[at : at + n] for at, n in spans)])
        used, places = np.unique(codes, return_inverse=True)
        texts = iter(np.array(self.texts[used].str[:1000], object)[places].tolist())
        return [list(islice(texts, width)) for _, width in spans]

    @property
    def preview(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(cell[:200] for cell in row[:200]) for row in self.sample[:5])

    def question(self, message: str, hint: Hint | None = None) -> InputError:
        """An error that shows the table."""
        return InputError(message, hint, (tuple(self.names[:200]), *self.preview))

    def row(self, index: int | np.integer) -> list[str]:
        start = self.starts[index]
        return self.spelt(self.cells[start : start + self.widths[index]]).tolist()

    def codes(self, column: int) -> np.ndarray:
        cells = self.cells.take(self.starts + column, mode="clip")
        return np.where(self.widths > column, cells, BLANK)

    def spelt(self, codes: np.ndarray) -> pd.Index:
        """The texts of these codes. A small file can repeat one long text a million times."""
        if len(codes) > 100:
            lengths = pc.binary_length(pa.array(self.texts)).to_numpy()
            check_limit(int(lengths[codes].sum()), "bytes when unpacked")
        return self.texts[codes]

    def column(self, column: int) -> pd.Index:
        return self.spelt(self.codes(column))

    def top(self, column: int) -> list[str]:
        """The filled cells of a column, among the first rows."""
        return [row[column] for row in self.sample if column < len(row) and row[column]]

    def uses(self, column: int) -> np.ndarray:
        """How often the column holds each text, the empty one aside."""
        return np.append(0, np.bincount(self.codes(column), minlength=len(self.texts))[1:])

    def flat(self, first: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row, column and code of every filled cell from column `first` on."""
        counts = np.maximum(self.widths - first, 0)
        rows = np.repeat(np.arange(len(self), dtype=np.int32), counts)
        before = (np.cumsum(counts) - counts).astype(np.int32)
        columns = np.arange(first, first + len(rows), dtype=np.int32) - before[rows]
        codes = self.cells[self.starts[rows] + columns]
        filled = codes != BLANK
        return rows[filled], columns[filled], codes[filled]

    def take(self, which: np.ndarray | slice) -> "Table":
        return replace(self, **{n: getattr(self, n)[which] for n in ("starts", "widths", "lines")})

    def skip(self, which: np.ndarray | slice, fate: str) -> "Table":
        """Leave out rows that hold no record, and remember why."""
        keep = np.ones(len(self), bool)
        keep[which] = False
        if keep.all():
            return self
        return replace(self.take(keep), skipped=(*self.skipped, tally(fate, self.lines[~keep])))

    def with_header(self, index: int = 0) -> "Table":
        """Take this row as the header, and those above it as titles."""
        header = self.row(index)
        body = self.skip(slice(index), "title").skip(slice(1), "header")
        if self.quoted and header[0] and len(body) and body.widths.min() == len(header) + 1:
            header = ["", *header]  # R leaves the column of row names without a heading
        repeats = np.flatnonzero(body.widths == len(header))
        for column, code in enumerate(self.cells[self.starts[index] :][: min(len(header), 20)]):
            repeats = repeats[body.cells[body.starts[repeats] + column] == code]
        return replace(body.skip(repeats, "repeated header"), header=tuple(header))


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """From the `uses` of two columns, the lesser share of cells that the other column has too."""
    return float(min(a[b > 0].sum() / max(a.sum(), 1) for a, b in ((one, other), (other, one))))


def tally(fate: str, lines: np.ndarray) -> Tally:
    return Tally(fate, len(lines), tuple(f"line {line}" for line in lines[:3]))


def _make_table(
    texts: Any, widths: np.ndarray, lines: np.ndarray, cells: Any = slice(None), **facts: Any
) -> Table:
    """From an Arrow array and the places in it of all cells. Empty rows are left out."""
    release = pa.default_memory_pool().release_unused  # or Arrow keeps what NumPy needs next
    release()
    encoded = pa.chunked_array([pa.array([""], texts.type), texts]).dictionary_encode()
    release()
    texts = encoded.chunks[-1].dictionary
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])[1:][cells]
    trimmed = tidy(texts)
    if not trimmed.equals(texts):
        again = trimmed.dictionary_encode()
        texts, codes = again.dictionary, again.indices.to_numpy()[codes]
    widths = widths.astype(np.int32)
    starts = np.cumsum(widths, dtype=np.int32) - widths
    if not codes.all():
        filled = np.append(-1, np.flatnonzero(codes))
        last = filled[np.searchsorted(filled, starts + widths) - 1]
        widths = np.maximum(last + 1 - starts, 0).astype(np.int32)
    codes = np.append(codes, np.int32(BLANK))
    table = Table(pd.Index(texts.to_pandas()), codes, starts, widths, lines, **facts)
    return table.skip(widths == 0, "blank")


def tidy(texts: Any) -> Any:
    """Remove the differences that nobody can see: padding, odd spaces, how an accent is stored."""
    foreign = pc.invert(pc.string_is_ascii(texts))
    if pc.any(foreign).as_py():
        odd = texts.filter(foreign).to_pylist()
        composed = [unicodedata.normalize("NFC", text).translate(_INVISIBLE) for text in odd]
        texts = pc.replace_with_mask(texts, foreign, pa.array(composed, texts.type))
    return pc.utf8_trim(texts, " \t\r\n\0\x1a\u3000")


def as_text(value: Any) -> str:
    """A typed value as a text file would hold it: a spreadsheet's 7.0 is "7"."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return json.dumps([as_text(item) for item in value], ensure_ascii=False)
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def _coded(values: pd.Series) -> tuple[np.ndarray, Any]:
    """A code for each value, and the codes' texts as an Arrow array."""
    try:
        codes, found = values.factorize()
    except TypeError:  # lists cannot be hashed
        codes, found = values.map(as_text).factorize()
    if pd.api.types.is_integer_dtype(found) or isinstance(found.dtype, pd.StringDtype):
        texts = pa.table({"texts": found})["texts"].cast(pa.string()).combine_chunks()
    else:
        texts = pa.array(map(as_text, found.tolist()), pa.string())
    return codes + 1, pa.concat_arrays([pa.array([""]), texts])


def texts_of(values: pd.Series) -> pd.Series:
    """Typed values as text, by position, with "" for a missing one."""
    codes, texts = _coded(values)
    return texts.take(codes).to_pandas().astype("str")


def table_from_lists(lists: Iterable[Any], corner: tuple[int, int] = (0, 0)) -> Table:
    """`corner` is the row and column of the first cell."""
    margin = [""] * min(corner[1], 10)  # so that "column 3" is the sheet's third
    rows = [[*margin, *row] for row in lists] if margin else list(lists)
    codes, texts = _coded(pd.Series(list(chain.from_iterable(rows)), dtype=object))
    lines = np.arange(len(rows)) + corner[0] + 1
    return _make_table(texts, np.array(list(map(len, rows))), lines, codes)


def table_from_frame(frame: pd.DataFrame) -> Table:
    """The index becomes the first column, unless it only counts the rows."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names=[n or "" for n in frame.index.names], allow_duplicates=True)
    height, width = frame.shape
    cells, parts, before = np.zeros(frame.shape, np.int32), [pa.array([""])], 1
    for column, (_, values) in enumerate(frame.items()):
        codes, texts = _coded(values)
        cells[:, column], before = codes + before, before + len(texts)
        parts.append(texts)
    widths, lines = np.full(height, width), np.arange(1, height + 1)
    header = tuple(as_text(name).strip() for name in frame.columns)
    return _make_table(pa.concat_arrays(parts), widths, lines, cells.ravel(), header=header)


def table_from_text(text: str, delimiter: str | None = None) -> Table:
    """A `delimiter` of " " stands for any run of spaces and tabs."""
    check_limit(text.count("\n"), "lines")
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    pa.default_memory_pool().release_unused()
    lines = lines[:-1] if text.endswith("\n") else lines
    numbers = np.arange(1, len(lines) + 1, dtype=np.int32)
    facts: dict[str, Any] = {}
    if any(mark in text for mark in ("#", "%", "/", "=", "---", "`")):
        is_comment = pc.match_substring_regex(lines, _COMMENT).to_numpy(zero_copy_only=False)
        if is_comment.any():
            facts["comments"] = tuple(lines[:SAMPLE].filter(is_comment[:SAMPLE]).to_pylist())
            facts["skipped"] = (tally("comment", numbers[is_comment]),)
            lines, numbers = lines.filter(~is_comment), numbers[~is_comment]
    head = [line[:5_000] for line in lines[:SAMPLE].to_pylist() if line.strip()]
    delimiter = delimiter or _find_delimiter(head[:60])
    check_limit(text.count(delimiter), "cells")
    if delimiter == " ":
        if odd := "\t" if '"' in text else "\xa0" * ("\xa0" in text):
            lines = pc.replace_substring(lines, odd, " ")
        if " #" in text or "\t#" in text:
            lines = pc.replace_substring_regex(lines, r'\s#(\s[^"]*)?$', "")
        lines = pc.ascii_trim_whitespace(lines)
    if '"' in text and delimiter != "::":
        cells, numbers = _split_quoted(lines, numbers, delimiter)
    elif delimiter == " ":
        cells = pc.ascii_split_whitespace(lines)
    else:
        cells = pc.split_pattern(lines, delimiter)
    del lines
    quoted = bool(head) and head[0].startswith('"')
    facts |= {"delimiter": delimiter, "quoted": quoted, "bare_na": quoted and '"NA"' not in text}
    table = _make_table(cells.flatten(), np.diff(cells.offsets), numbers, **facts)
    return _without_marked_lines(table) if "#" in text or "%" in text else table


def _find_delimiter(lines: list[str]) -> str:
    """The sniffer wants a regular table, so it is shown the marks of the most typical lines."""
    bare = [re.sub('"[^"]*"', "q", line).strip(" ") for line in lines if line[0] not in "#%"]
    bare = [line for line in bare or lines if re.search(r"[\s,;|:]", line)]
    if bare and all(re.match(r"\d+::|[^\s,;]+::[^\s,;]+$", line) for line in bare[1:] or bare):
        return "::"  # MovieLens
    spaced = [bool(re.match(r"\d+\s+\d+( +\d|,\d+$)", line)) for line in bare]  # 1 2 0,5
    shapes = [tuple(map(line.count, "\t;,|")) for line in bare]
    marked = [*filter(any, shapes)] if 3 * sum(map(any, shapes)) > len(shapes) else []
    usual = mode(marked or [()])
    typical = [s for s in marked if all(n in (0, m) for n, m in zip(s, usual, strict=True))]
    sample = "\n".join("x" + "".join(map(str.__mul__, "\t;,|", shape)) for shape in typical[:10])
    sniffer = csv.Sniffer()
    sniffer.preferred = list("\t;,|")
    try:
        found = sniffer.sniff(sample, "\t;,|").delimiter
    except csv.Error:
        return " "
    # Typed by hand, with tabs here and spaces there, or with several tabs to line things up
    aligned = len({line.rstrip().count("\t") for line in bare}) > 1
    aligned = aligned and found == "\t" and len({len(line.split()) for line in bare}) == 1
    return " " if aligned or 2 * sum(spaced) > len(bare) else found


def _split_quoted(lines: Any, numbers: np.ndarray, delimiter: str) -> tuple[Any, np.ndarray]:
    blocks = (lines[start : start + 50_000].to_pylist() for start in range(0, len(lines), 50_000))
    # Only a quotation that never closes takes in the extra, empty line.
    feed = (line + "\n" for line in chain(chain.from_iterable(blocks), [""]))
    reader, ends = csv.reader(feed, delimiter=delimiter, skipinitialspace=True), [0]
    unclosed = "A quotation mark on line {} is never closed. Close it, or remove it."
    parts = []
    try:
        while part := [(row, reader.line_num) for row in islice(reader, 500)]:
            parts.append(pa.array([row for row, _ in part], pa.list_(pa.string())))
            ends += (line for _, line in part)
    except csv.Error:  # a cell has grown past the module's limit
        raise InputError(unclosed.format(f"{numbers[ends[-1]]} or soon after")) from None
    if ends[-1] - ends[-2] > 1:
        raise InputError(unclosed.format(numbers[ends[-2]]))
    return pa.concat_arrays(parts)[:-1], numbers[ends[:-2]]


def _without_marked_lines(table: Table) -> Table:
    """A line such as "#made by hand" is a comment unless it has the shape of the other rows."""
    has_mark = np.asarray(table.texts.str.startswith(("#", "%")) & (table.texts != "#N/A"))
    others = table.take(~(marked := has_mark[table.codes(0)]))
    if len(others) in (0, len(table)) or has_mark[others.codes(1)].any():
        return table  # hashtags
    if not all(row[0].isdigit() for row in others.sample[1:] or others.sample):
        is_in_use = np.isin(table.codes(1), others.flat()[2]) | has_mark[table.codes(1)]
        fits = table.widths == others.usual_width
        marked &= ~(fits & is_in_use) if table.delimiter == " " else table.widths < 2
    top = np.flatnonzero(marked[:SAMPLE] & (table.lines[:SAMPLE] < others.lines[0]))
    comments = ((table.delimiter or " ").join(table.row(index)) for index in top)
    return replace(table.skip(marked, "comment"), comments=(*table.comments, *comments))
