"""Writers of plain tables and arrays, in the forms that other programs read."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from io import BytesIO
from pathlib import PurePath
from typing import IO, Any
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.files import PathLike, atomic_write

_BLOCK = 5_000  # rows written at a time
_EXCEL_ROWS = 2**20
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BREAKS_A_WORD = re.compile(r"\s|%(?=[0-9A-Fa-f]{2})")


def spreadsheet_safe(texts: pd.Series) -> pd.Series:
    """Put an apostrophe before what a spreadsheet would take for a formula.

    Text that begins with an apostrophe gets one too, so `str.removeprefix("'")` undoes it exactly.
    """
    risky = texts.str.match(r"\s*[=+@＝＋－＠-]|['\t\r\n]") & ~texts.str.fullmatch(r"-[0-9]+")
    return texts.mask(risky, "'" + texts)


def write_csv(table: pd.DataFrame, file: IO[bytes], delimiter: str = ",") -> None:
    """Safe to open in a spreadsheet: no cell is run as a formula, and accents survive."""
    names = spreadsheet_safe(pd.Series(table.columns.map(str), dtype="str"))
    columns, is_ascii = [], names.str.isascii().all()
    for _, column in table.items():
        if not pd.api.types.is_numeric_dtype(column):
            column = spreadsheet_safe(column.astype("str"))
            is_ascii &= column.dropna().str.isascii().all()
        columns.append(pa.array(column))
    if not is_ascii:
        file.write(BOM_UTF8)  # or Excel garbles the accents
    options = csv.WriteOptions(batch_size=_BLOCK, delimiter=delimiter)
    csv.write_csv(pa.table(columns, names.tolist()), file, options)


def write_parquet(table: pd.DataFrame, file: IO[bytes]) -> None:
    # Looking for repeated values among the vectors' numbers would take most of the time.
    repeating = [name for name, column in table.items() if column.dtype.kind != "f"]
    table.to_parquet(file, index=False, use_dictionary=repeating)


def write_excel(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Text is stored as text, so no cell becomes a formula, a link or a number."""
    from xlsxwriter import Workbook

    check_rows(".xlsx", len(table))
    # Made in memory: when a write fails, XlsxWriter leaves its own temporary files behind.
    book = Workbook(content := BytesIO(), {"in_memory": True, "nan_inf_to_errors": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(table.columns) - 1, 24)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    for place, (name, column) in enumerate(table.items()):
        sheet.write_string(0, place, str(name), book.add_format({"bold": True}))
        if column.dtype.kind == "b":
            write = sheet.write_boolean
        elif pd.api.types.is_numeric_dtype(column):
            write = sheet.write_number
        else:
            write, column = sheet.write_string, column.astype("str")
        for row, value in column.reset_index(drop=True).dropna().items():
            write(row + 1, place, value)
    book.close()
    file.write(content.getbuffer())


TABLE_WRITERS: dict[str, Callable[[pd.DataFrame, IO[bytes]], None]] = {
    ".csv": write_csv,
    ".tsv": partial(write_csv, delimiter="\t"),
    ".xlsx": write_excel,
    ".parquet": write_parquet,
}


def suffix_of(path: PathLike, known: Collection[str]) -> str:
    """The longest of these suffixes that the name ends in."""
    name = PurePath(path).name
    if fitting := [suffix for suffix in known if name.lower().endswith(suffix)]:
        return max(fitting, key=len)
    raise InputError(f"Cannot tell a format from {name!r}. End it in one of {', '.join(known)}.")


def check_rows(suffix: str, rows: int) -> None:
    if suffix == ".xlsx" and rows >= _EXCEL_ROWS:
        raise InputError(
            f"A sheet holds {_EXCEL_ROWS - 1:,} rows at most, and this table has {rows:,}. "
            "Save it as CSV."
        )


def save_table(table: pd.DataFrame, path: PathLike) -> None:
    """Write any table, whole or not at all, in the format that the suffix names."""
    write = TABLE_WRITERS[suffix_of(path, TABLE_WRITERS)]
    with atomic_write(path) as file:
        write(table, file)


def table_bytes(table: pd.DataFrame, suffix: str = ".csv") -> bytes:
    """What `save_table` writes, for a download."""
    TABLE_WRITERS[suffix](table, file := BytesIO())
    return file.getvalue()


def as_words(ids: Iterable[str]) -> list[str]:
    """Ids for formats that split at spaces: "New%20York". `urllib.parse.unquote` undoes it."""
    return [_BREAKS_A_WORD.sub(_percent, node) for node in ids]


def _percent(match: re.Match[str]) -> str:
    return quote(match[0])


def _number_lines(vectors: np.ndarray, delimiter: str) -> list[bytes]:
    """Each row as text, with the fewest digits that give the same numbers back."""
    table = pa.table(list(np.ascontiguousarray(vectors.T)), list(map(str, range(vectors.shape[1]))))
    csv.write_csv(
        table, text := BytesIO(), csv.WriteOptions(include_header=False, delimiter=delimiter)
    )
    return text.getvalue().splitlines(keepends=True)


def write_word2vec(ids: Sequence[str], vectors: np.ndarray, file: IO[bytes]) -> None:
    file.write(b"%d %d\n" % vectors.shape)
    for start in range(0, len(ids), _BLOCK):
        block = slice(start, start + _BLOCK)
        lines = zip(as_words(ids[block]), _number_lines(vectors[block], " "), strict=True)
        file.writelines(b"%b %b" % (word.encode(), line) for word, line in lines)


def write_projector_vectors(vectors: np.ndarray, file: IO[bytes]) -> None:
    for start in range(0, len(vectors), _BLOCK):
        file.writelines(_number_lines(vectors[start : start + _BLOCK], "\t"))


def write_projector_metadata(table: pd.DataFrame, file: IO[bytes]) -> None:
    """The Projector knows no quoting, so tabs and line breaks in a cell become spaces."""
    columns = [
        spreadsheet_safe(column.astype("str").fillna("").str.replace(r"[\t\r\n]", " ", regex=True))
        for _, column in table.items()
    ]
    rows = [table.columns, *zip(*(column.tolist() for column in columns), strict=True)]
    file.writelines(("\t".join(row) + "\n").encode() for row in rows)


def write_walks(ids: Sequence[str], blocks: Iterable[np.ndarray], file: IO[bytes]) -> None:
    """One walk a line. Each block has a walk a row, as positions in `ids`, -1 after its end."""
    words = pa.array(as_words(ids))
    for walks in blocks:
        taken = walks >= 0
        offsets = np.append(0, taken.sum(axis=1).cumsum()).astype(np.int32)
        lines = compute.binary_join(
            pa.ListArray.from_arrays(offsets, words.take(walks[taken])), " "
        )
        file.write("\n".join([*lines.to_pylist(), ""]).encode())


def write_graphml(
    nodes: pd.DataFrame, adjacency: sparse.csr_array, directed: bool, file: IO[bytes]
) -> None:
    """`nodes` has an id column and then attributes. Streamed, as networkx would hold it all."""
    kinds = {"f": "float", "b": "boolean"}
    facts = nodes.drop(columns="id")
    ids = [quoteattr(_xml_text(node)) for node in nodes["id"].tolist()]

    def write(lines: Iterable[str]) -> None:
        file.writelines(f"{line}\n".encode() for line in lines)

    def data(name: str, value: Any) -> str:
        text = str(value).lower() if isinstance(value, bool) else escape(_xml_text(str(value)))
        return "" if pd.isna(value) else f'<data key="{name}">{text}</data>'

    write(['<?xml version="1.0" encoding="UTF-8"?>'])
    write(['<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'])
    for name, column in facts.items():
        kind = kinds.get(column.dtype.kind, "string")
        write([f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>'])
    write(['<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'])
    write([f'<graph edgedefault="{"directed" if directed else "undirected"}">'])
    names, rows = list(facts), zip(*(column.tolist() for _, column in facts.items()), strict=True)
    write(
        f"<node id={node}>{''.join(map(data, names, row))}</node>"
        for node, row in zip(ids, rows, strict=True)
    )
    edges = adjacency.tocoo() if directed else sparse.triu(adjacency, format="coo")
    weight = '<data key="weight">{}</data>' if (edges.data != 1).any() else ""
    write(
        f"<edge source={ids[source]} target={ids[target]}>{weight.format(value)}</edge>"
        for source, target, value in zip(edges.row, edges.col, edges.data, strict=True)
    )
    write(["</graph>", "</graphml>"])


def _xml_text(text: str) -> str:
    return _NOT_IN_XML.sub(_percent, text)
