"""The files of an archive and the sheets of a workbook, and which of them holds what."""

import re
import zipfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.io.limits import check_limit
from deepwalk_viz.io.options import position_of
from deepwalk_viz.io.table.headers import named_ends
from deepwalk_viz.io.table.rows import BLANK, Rows, rows_from_frame, rows_from_lists
from deepwalk_viz.io.unpack import is_workbook, name_of, open_file, parsing, unpack, zip_names

_OF_CLASSES = re.compile(r"(?i)label|group|class|categor|communit|cmty|target|\.clu$|\.content$")
_OF_NODES = re.compile(r"(?i)node|vert(ex|ices)|attribute|people")
_OF_EDGES = re.compile(r"(?i)edge|link|\bties\b|relation|\.cites$|_A\.txt$")
_GRAPH_SUFFIX = re.compile(r"(?i)^out\.|\.(gml|graphml|gexf|net|paj|mtx|mat|npz|sif|adjlist)$")


@dataclass(frozen=True)
class Part:
    name: str
    content: bytes | Rows

    @property
    def base(self) -> str:
        return PurePosixPath(self.name).name


def open_parts(source: Any) -> list[Part]:
    if isinstance(source, pd.DataFrame):
        return [Part(name_of(source), rows_from_frame(source))]
    parts = []
    for file in unpack(open_file(source)):
        if is_workbook(file.data):
            parts += _sheets(file.data)
        elif file.data.startswith(b"PAR1") and b"\0" in file.data[:1000]:
            parts.append(Part(file.name, _parquet(file.data)))
        elif file.data:
            parts.append(Part(file.name, file.data))
    if not parts:
        raise InputError("It is empty.")
    return parts


def _sheets(data: bytes) -> list[Part]:
    from python_calamine import CalamineWorkbook

    with parsing("a workbook"):
        for name in zip_names(data):
            if name.startswith("xl/worksheets/"):
                with zipfile.ZipFile(BytesIO(data)) as archive, archive.open(name) as xml:
                    _check_extent(xml.read(4096))
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [
            Part(name, rows_from_lists(sheet.to_python(skip_empty_area=False)))
            for name in book.sheet_names
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height
        ]
    return [sheet for sheet in sheets if len(sheet.content)]


def _check_extent(start: bytes) -> None:
    """One stray cell in a far corner makes a sheet billions of cells large."""
    if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start):
        columns = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(corner[1])))
        check_limit(4 * columns * int(corner[2]), "cells")  # each takes four times the usual room


def _parquet(data: bytes) -> Rows:
    from pyarrow import parquet

    with parsing("Parquet"):
        file = parquet.ParquetFile(BytesIO(data))
        facts = file.metadata
        check_limit(facts.num_rows, "lines")
        check_limit(facts.num_rows * facts.num_columns, "cells")
        groups = map(facts.row_group, range(facts.num_row_groups))
        check_limit(sum(group.total_byte_size for group in groups), "bytes when unpacked")
        return rows_from_frame(file.read().to_pandas(integer_object_nulls=True))


def named_part(parts: list[Part], member: str) -> Part:
    names = [part.name if "/" in str(member) else part.base for part in parts]
    return parts[position_of(member, names, "file or sheet")]


def graph_part(parts: list[Part], member: str | None) -> Part:
    if len(parts) == 1:
        return parts[0]
    if member is not None:
        return named_part(parts, member)
    others = [part for part in parts if not _OF_CLASSES.search(part.base)] or parts
    for choice in (
        [part for part in parts if _GRAPH_SUFFIX.search(part.base)],
        [part for part in others if _OF_EDGES.search(part.base)],
        [part for part in parts if _names_ends(part)],
        [part for part in parts if _has_two_ends(part)],
        [part for part in others if not _OF_NODES.search(part.base) and _is_table(part)],
    ):
        if len(choice) == 1:
            return choice[0]
    names = tuple(part.name for part in parts)
    listed = ", ".join(map(repr, names[:20]))
    raise InputError(f"It holds {listed}. Choose the one with the edges.", Hint("member", names))


def label_parts(parts: list[Part]) -> list[Part]:
    """The parts whose names speak of classes or nodes, the likeliest first."""
    named = [part for part in parts if _OF_CLASSES.search(part.base)]
    return named + [part for part in parts if _OF_NODES.search(part.base) and part not in named]


def other_sheets(parts: list[Part]) -> list[Part]:
    """Tables that list no edges, under names such as "Staff" that say nothing to us."""
    sheets = [part for part in parts if isinstance(part.content, Rows) and not label_parts([part])]
    return [sheet for sheet in sheets if _is_table(sheet) and not _has_two_ends(sheet)]


def _names_ends(part: Part) -> bool:
    if isinstance(part.content, Rows):
        return any(map(named_ends, [part.content.header or (), *part.content.sample[:10]]))
    first = part.content[:500].decode(errors="ignore").partition("\n")[0]
    return bool(named_ends(re.split("[,;\t]", first), sure=True))


def _has_two_ends(part: Part) -> bool:
    """Whether a sheet's first two columns draw on the same names."""
    if not isinstance(part.content, Rows):
        return False
    one, other = (np.setdiff1d(part.content.codes(column), BLANK) for column in (0, 1))
    return len(np.intersect1d(one, other)) > 0.3 * max(len(one), len(other))


def _is_table(part: Part) -> bool:
    """A sheet of notes has one column."""
    return not isinstance(part.content, Rows) or part.content.usual_width > 1
