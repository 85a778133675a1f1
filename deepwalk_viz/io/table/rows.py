"""Rows of text cells: the one form that delimited text, sheets and DataFrames are read in."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepwalk_viz.report import Tally

BLANK = 0  # the code of the empty cell
SAMPLE = 200  # how many rows a guess looks at
_UNSEEN = str.maketrans("\xa0\u2009\u202f", "   ", "\u200b\ufeff")


@dataclass(frozen=True, eq=False)
class Rows:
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
        head = self.take(slice(min(SAMPLE, int(enough))))
        codes = [
            self.cells[start : start + n] for start, n in zip(head.starts, head.widths, strict=True)
        ]
        texts = iter(self.texts[np.concatenate([self.cells[:0], *codes])].tolist())
        return [list(islice(texts, width)) for width in head.widths.tolist()]

    def row(self, index: int | np.integer) -> list[str]:
        start = self.starts[index]
        return self.texts[self.cells[start : start + self.widths[index]]].tolist()

    def codes(self, column: int) -> np.ndarray:
        return np.where(
            self.widths > column, self.cells.take(self.starts + column, mode="clip"), BLANK
        )

    def column(self, column: int) -> pd.Index:
        return self.texts[self.codes(column)]

    def flat(self, first: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row, column and code of every filled cell from column `first` on."""
        counts = np.maximum(self.widths - first, 0)
        rows = np.repeat(np.arange(len(self), dtype=np.int32), counts)
        before = (np.cumsum(counts) - counts).astype(np.int32)
        columns = np.arange(first, first + len(rows), dtype=np.int32) - before[rows]
        codes = self.cells[self.starts[rows] + columns]
        filled = codes != BLANK
        return rows[filled], columns[filled], codes[filled]

    def take(self, which: np.ndarray | slice) -> "Rows":
        return replace(
            self, starts=self.starts[which], widths=self.widths[which], lines=self.lines[which]
        )

    def skip(self, which: np.ndarray | slice, fate: str) -> "Rows":
        """Leave out rows that hold no record, and remember why."""
        keep = np.ones(len(self), bool)
        keep[which] = False
        if keep.all():
            return self
        return replace(self.take(keep), skipped=(*self.skipped, tally(fate, self.lines[~keep])))

    def with_header(self, index: int = 0) -> "Rows":
        """Take this row as the header, and those above it as titles."""
        header = self.row(index)
        body = self.skip(slice(index), "title").skip(slice(1), "header")
        if self.quoted and header[0] and len(body) and body.widths.min() == len(header) + 1:
            header = ["", *header]  # R leaves the column of row names without a heading
        repeats = (body.codes(0) == self.codes(0)[index]) & (body.codes(1) == self.codes(1)[index])
        same = [row for row in np.flatnonzero(repeats)[:10_000] if body.row(row) == header]
        return replace(body.skip(np.array(same, int), "repeated header"), header=tuple(header))


def tally(fate: str, lines: np.ndarray) -> Tally:
    return Tally(fate, len(lines), tuple(f"line {line}" for line in lines[:3]))


def make_rows(cells: Any, widths: np.ndarray, lines: np.ndarray, **facts: Any) -> Rows:
    """Index a flat Arrow array of cells, trimming each and leaving out the empty rows."""
    release = pa.default_memory_pool().release_unused  # or Arrow keeps what NumPy needs next
    release()
    encoded = pa.chunked_array([pa.array([""], cells.type), cells]).dictionary_encode()
    release()
    texts = encoded.chunks[-1].dictionary
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])[1:]
    trimmed = tidy(texts)
    if not trimmed.equals(texts):
        again = trimmed.dictionary_encode()
        texts, codes = again.dictionary, again.indices.to_numpy()[codes]
    widths = widths.astype(np.int32)
    starts = np.cumsum(widths, dtype=np.int32) - widths
    if (codes == BLANK).any():
        reach = np.maximum.accumulate(np.where(codes, np.arange(1, len(codes) + 1), 0))
        widths = np.clip(np.append(0, reach)[starts + widths] - starts, 0, None).astype(np.int32)
    rows = Rows(pd.Index(texts.to_pandas()), np.append(codes, np.int32(BLANK)), starts, widths,
                lines, **facts)  # fmt: skip
    return rows.skip(widths == 0, "blank")


def tidy(texts: Any) -> Any:
    """Remove the differences that nobody can see: padding, odd spaces, how an accent is stored."""
    foreign = pc.invert(pc.string_is_ascii(texts))
    if pc.any(foreign).as_py():
        composed = [
            unicodedata.normalize("NFC", text).translate(_UNSEEN)
            for text in texts.filter(foreign).to_pylist()
        ]
        texts = pc.replace_with_mask(texts, foreign, pa.array(composed, texts.type))
    return pc.utf8_trim(texts, " \t\r\n\0\x1a\u3000")


def rows_from_lists(lists: Iterable[Iterable[Any]]) -> Rows:
    array = pa.array(([as_text(cell) for cell in row] for row in lists), pa.list_(pa.string()))
    return make_rows(array.flatten(), np.diff(array.offsets), np.arange(1, len(array) + 1))


def rows_from_frame(frame: pd.DataFrame) -> Rows:
    """The index becomes the first column, unless it only counts the rows."""
    if any(frame.index.names) or frame.index.nlevels > 1:
        frame = frame.reset_index(allow_duplicates=True)
    elif not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names="", allow_duplicates=True)
    height, width = frame.shape
    columns = [_column_texts(frame.iloc[:, column]) for column in range(width)]
    by_row = np.arange(height * width).reshape(width, height).T.ravel()
    cells = pa.chunked_array(columns, pa.string()).combine_chunks().take(by_row)
    header = tuple(as_text(name).strip() for name in frame.columns)
    return make_rows(cells, np.full(height, width), np.arange(1, height + 1), header=header)


def _column_texts(column: pd.Series) -> Any:
    if pd.api.types.is_integer_dtype(column) or isinstance(column.dtype, pd.StringDtype):
        texts = pa.table({"texts": column})["texts"]
        return texts.cast(pa.string()).fill_null("").combine_chunks()
    return pa.array(map(as_text, column.tolist()), pa.string())


def as_text(value: Any) -> str:
    """A typed value as a text file would hold it: a spreadsheet's 7.0 is "7"."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return json.dumps([as_text(item) for item in value], ensure_ascii=False)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)
