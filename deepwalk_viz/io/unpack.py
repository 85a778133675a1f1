"""The first stage of reading: from a path, an upload or pasted text to its files and sheets."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from types import SimpleNamespace
from typing import Any

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.options import MAX_INPUT, check_limit
from deepwalk_viz.io.table.cells import Table, table_from_frame, table_from_lists

PASTED = "pasted text"

_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"\xfd7zXZ": lzma}
_STREAMS |= {b"BZh%d1AY" % level: bz2 for level in range(1, 10)}
_CLUTTER = re.compile(
    r"/$|__MACOSX|(^|/)(\.[^/.]|~\$|read_?me|licen[cs]e|copying|citation\.|meta\.|thumbs\.db)"
    r"|\.(md|rst|pdf|docx?|html?|png|jpe?g|svg|bib|py|r|ini)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Member:
    """A file, alone or from an archive, or a sheet of a workbook."""

    name: str
    content: bytes | Table

    @property
    def base(self) -> str:
        return PurePosixPath(self.name).name


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Libraries raise errors of every type on damaged input; users get one."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        fault = f"It could not be read as {kind}: {str(error)[:200] or type(error).__name__}."
        cure = "It may be damaged or cut short; save or download it again."
        raise InputError(f"{fault} {cure}") from error


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file a fault is in."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error.message}", error.hint, error.preview) from error


def name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return PASTED if "\n" in str(source) else Path(source).name or str(source)
    if hasattr(source, "read"):
        return Path(str(getattr(source, "name", PASTED))).name
    return f"the {type(source).__name__}"


def open_members(source: Any) -> list[Member]:
    """Take off compression, and open archives and workbooks. READMEs and the like are left out."""
    if isinstance(source, pd.DataFrame):
        return [Member(name_of(source), table_from_frame(source))]
    files = [(name_of(source), bytes_of(source))]
    for _ in range(3):  # enough for a .csv.gz in a .tar in a .zip
        outer, files, size = files, [], 0
        for name, data in (inner for file in outer for inner in _open_layer(*file)):
            files.append((name, data))
            check_limit(size := size + len(data), "bytes when unpacked")
            check_limit(len(files), "files")
    members = []
    for name, data in files:
        if _is_workbook(data):
            members += _sheets(data)
        elif data:
            is_parquet = data.startswith(b"PAR1") and b"\0" in data[:1000]
            members.append(Member(name, _parquet(data) if is_parquet else data))
    if not members:
        raise InputError("It is empty." if files else "The archive holds no data file.")
    return members


def bytes_of(source: Any) -> bytes:
    """Take a path, a file object, or the text itself if it has more than one line."""
    most, content = MAX_INPUT["bytes"] + 1, source
    if hasattr(source, "read"):
        with parsing("a file"):
            content = source.getvalue() if hasattr(source, "getvalue") else source.read(most)
    elif not isinstance(source, str | os.PathLike):
        raise InputError("Give a path, an open file, a DataFrame or a list of edges.")
    elif not isinstance(source, str) or "\n" not in source:
        try:
            with Path(source).expanduser().open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                content = file.read(most) if size < most else b""
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"Cannot open {source}: {reason}. Check the path.") from None
        check_limit(size, "bytes")
    check_limit(len(content), "bytes")
    return content.encode(errors="replace") if isinstance(content, str) else content


def _is_workbook(data: bytes) -> bool:
    marks = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
    return data.startswith(b"\xd0\xcf\x11\xe0") or not marks.isdisjoint(_zip_names(data))


def is_numpy(data: bytes) -> bool:
    names = _zip_names(data)
    return data.startswith(b"\x93NUMPY") or (bool(names) and all(n[-4:] == ".npy" for n in names))


def _zip_names(data: bytes) -> list[str]:
    """The members of a zip, once its size is known to be within limits; none for other data."""
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return []
    with parsing("a zip"), zipfile.ZipFile(BytesIO(data)) as archive:
        check_limit(len(archive.filelist), "files")
        check_limit(sum(entry.file_size for entry in archive.filelist), "bytes when unpacked")
        return archive.namelist()


def _open_layer(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    codec = next((codec for magic, codec in _STREAMS.items() if data.startswith(magic)), None)
    with parsing("a compressed file"):
        stream = codec.open(BytesIO(data)) if codec else BytesIO(data)
        start = stream.read(512)
        stream.seek(0)
        if start[257:262] == b"ustar" and b"\0" in start[:257]:
            yield from _tar_files(stream)
            return
        if codec:
            start = stream.read(2**26)  # seeking measures the rest without holding it
            check_limit(size := stream.seek(MAX_INPUT["bytes"] + 1), "bytes when unpacked")
            stream.seek(0)
            data = start if size == len(start) else stream.read()
            yield re.sub(r"(?i)\.(gz|bz2|xz)$", "", name), data
            return
    names = _zip_names(data)
    if "word/document.xml" in names or "ppt/presentation.xml" in names:
        raise InputError("It is a Word document or slides. Copy its table into a CSV file.")
    if not names or _is_workbook(data) or is_numpy(data):
        yield name, data
        return
    with parsing("a zip"), zipfile.ZipFile(BytesIO(data)) as archive:
        for entry in map(archive.getinfo, filterfalse(_CLUTTER.search, names)):
            yield entry.filename, archive.open(entry).read(entry.file_size)


def _tar_files(stream: Any) -> Iterator[tuple[str, bytes]]:
    """A tar has no list of its members, so the limits are checked as it goes by."""

    def read(size: int) -> bytes:
        check_limit(stream.tell(), "bytes when unpacked")
        return stream.read(size)

    limited: Any = SimpleNamespace(read=read)
    with tarfile.open(fileobj=limited, mode="r|") as tar:
        for number, entry in enumerate(tar, 1):
            check_limit(number, "files")
            check_limit(entry.size, "bytes when unpacked")
            if entry.isfile() and not _CLUTTER.search(entry.name):
                yield entry.name, tar.extractfile(entry).read()  # type: ignore[union-attr]


def _sheets(data: bytes) -> list[Member]:
    from python_calamine import CalamineWorkbook

    sheets = []
    with parsing("a workbook"):
        if data.startswith(b"PK"):
            _check_sheets(zipfile.ZipFile(BytesIO(data)))
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            check_limit(4 * sheet.height * sheet.width, "cells")  # each takes four times the room
            if sheet.start and len(table := table_from_lists(sheet.to_python(), sheet.start)):
                sheets.append(Member(name, table))
    return sheets


def _check_sheets(book: zipfile.ZipFile) -> None:
    """A sheet is held as a full rectangle, and a shared string is copied twice for each cell."""
    shared = b"".join(book.read(n) for n in book.namelist() if n.lower() == "xl/sharedstrings.xml")
    lengths, size = [len(text) for text in re.split(rb"<(?:\w+:)?si\b", shared)[1:]], 0
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, book.namelist()):
        filled = re.findall(rb'c r="([A-Z]+)(\d+)"[^>/]*>(?!</)', xml := book.read(name))
        columns, rows = {cell[0] for cell in filled}, {int(cell[1]) for cell in filled}
        last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
        width = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(last)))
        extent = width * max(rows, default=0)
        if extent > 2_000_000 + min(4 * len(columns) * len(rows), 8_000_000 + 4 * len(filled)):
            place = f"column {last.decode()} and row {max(rows):,}"
            raise InputError(f"A sheet has stray values as far out as {place}. Delete them.")
        check_limit(4 * extent, "cells")
        used = re.findall(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)""", xml)
        check_limit(size := size + 2 * sum(lengths[int(n)] for n in used), "bytes when unpacked")


def _parquet(data: bytes) -> Table:
    from pyarrow import parquet

    with parsing("Parquet"):
        facts = parquet.read_metadata(BytesIO(data))
        check_limit(facts.num_rows, "lines")
        groups = [facts.row_group(n) for n in range(facts.num_row_groups)]
        chunks = [group.column(n) for group in groups for n in range(facts.num_columns)]
        check_limit(sum(chunk.num_values for chunk in chunks), "cells")
        leaves = [facts.schema.column(n) for n in range(facts.num_columns)]
        fixed = facts.num_rows * sum(max(leaf.length, 0) for leaf in leaves)
        check_limit(fixed + sum(group.total_byte_size for group in groups), "bytes when unpacked")
        # Text stays in its dictionary, as a long value may stand for a million cells.
        table = parquet.ParquetFile(BytesIO(data), read_dictionary=[x.path for x in leaves]).read()
        lists = (part for c in table.columns if pa.types.is_nested(c.type) for part in c.chunks)
        check_limit(sum(map(_spelt_size, lists)), "bytes when unpacked")  # they are spelt out
        return table_from_frame(table.to_pandas(integer_object_nulls=True))


def _spelt_size(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_spelt_size, array.flatten()))
    return _spelt_size(array.values) if pa.types.is_nested(array.type) else array.nbytes


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text with its lines ended alike, and the encoding that it was in."""
    declared = re.match(rb"\s*<\?xml[^>]*encoding=.(?!(?i:utf-16))([\w.-]+)", data)
    if not (encoding := encoding or (declared[1].decode() if declared else None)):
        # A few names say little of their language, so the commonest code page gets a head start.
        guesses = chardet.detect_all(data, ignore_threshold=True, max_bytes=len(data) + 1)
        odds = {g["encoding"]: g["confidence"] for g in guesses}
        encoding = max(odds, key=lambda name: odds[name] * (3 if name == "Windows-1252" else 1))
    with parsing(f"{encoding} text"):
        text = data.decode(encoding) if encoding else "\0"
    if "\0" in text:
        message = "It holds NUL bytes or other binary data: it is damaged, cut short, a PDF or of "
        raise InputError(message + "an unknown kind. Save it again as CSV, Excel or GraphML.")
    for ending in ("\r\r\n", "\r\n", "\r") if "\r" in text else ():
        text = text.replace(ending, "\n")
    return text, str(encoding)
