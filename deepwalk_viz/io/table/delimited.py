"""From delimited text to rows."""

import csv
import re
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.limits import check_limit
from deepwalk_viz.io.table.numbers import is_number
from deepwalk_viz.io.table.rows import SAMPLE, Rows, make_rows, tally

DELIMITERS = {",": "Commas", ";": "Semicolons", "\t": "Tabs", " ": "Spaces", "|": "Bars"}

# "#python" may be a node, so a mark alone is no comment. The last case is a ruled line.
_COMMENT = r"^\s*((#|%|//)( |$|[#%=*-]{2})|##|%%|```|sep=.$|[-=+|: ]*[-=]{3}[-=+|: ]*$)"
_QUOTED = re.compile(r'"[^"]*"')


def split_text(text: str, delimiter: str | None = None) -> Rows:
    """A `delimiter` of " " stands for any run of spaces and tabs."""
    if "\r" in text:
        text = re.sub(r"\r\r?\n|\r", "\n", text) if "\r\r" in text else text.replace("\r\n", "\n")
        text = text.replace("\r", "\n")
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
    delimiter = delimiter or guess_delimiter(head)
    check_limit(text.count(delimiter), "cells")
    if delimiter == " ":
        if "\xa0" in text and '"' not in text:
            lines = pc.replace_substring(lines, "\xa0", " ")
        if " #" in text or "\t#" in text:
            lines = pc.replace_substring_regex(lines, r'\s#(\s[^"]*)?$', "")
        lines = pc.ascii_trim_whitespace(lines)
    if '"' in text:
        cells, numbers = _split_quoted(lines, numbers, delimiter)
    elif delimiter == " ":
        cells = pc.ascii_split_whitespace(lines)
    else:
        cells = pc.split_pattern(lines, delimiter)
    del lines
    quoted = bool(head) and head[0].startswith('"')
    facts |= {"delimiter": delimiter, "quoted": quoted, "bare_na": quoted and '"NA"' not in text}
    return _without_marked_lines(
        make_rows(cells.flatten(), np.diff(cells.offsets), numbers, **facts)
    )


def guess_delimiter(lines: list[str]) -> str:
    bare = [_QUOTED.sub("q", line).strip(" ") for line in lines]
    bare = [line for line in bare if line[0] not in "#%"] or bare
    bare = [line for line in bare if re.search(r"[\s,;|]", line)]
    common = [mark for mark in "\t;,|" if 3 * sum(mark in line for line in bare) > len(bare)]
    if not common or 2 * sum(bool(re.match(r"\d+\s+\d+( +\d|,\d+$)", x)) for x in bare) > len(bare):
        return " "
    if "\t" in common:
        # Typed by hand, with tabs here and spaces there, or with several tabs to line things up.
        uneven = len({line.rstrip().count("\t") for line in bare}) > 1
        return " " if uneven and len({len(line.split()) for line in bare}) == 1 else "\t"
    if {",", ";"} <= set(common):
        import clevercsv

        dialect = clevercsv.Sniffer().sniff("\n".join(bare[-50:]), delimiters=[",", ";"])
        return (dialect and dialect.delimiter) or ";"
    return common[0]


def _split_quoted(lines: Any, numbers: np.ndarray, delimiter: str) -> tuple[Any, np.ndarray]:
    if delimiter == " ":
        lines = pc.replace_substring(lines, "\t", " ")
    blocks = (lines[start : start + 50_000].to_pylist() for start in range(0, len(lines), 50_000))
    # Only a quotation that never closes takes in the extra, empty line.
    feed = (line + "\n" for line in chain(chain.from_iterable(blocks), [""]))
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=True)
    ends = [0]

    def records() -> Any:
        for record in reader:
            ends.append(reader.line_num)
            yield record

    unclosed = "A quotation mark on line {} is never closed. Close it, or remove it."
    stream, parts = records(), []
    try:
        while part := list(islice(stream, 500)):
            parts.append(pa.array(part, pa.list_(pa.string())))
    except csv.Error:
        raise InputError(unclosed.format(numbers[ends[-1]])) from None
    if ends[-1] - ends[-2] > 1:
        raise InputError(unclosed.format(numbers[ends[-2]]))
    return pa.concat_arrays(parts)[:-1], numbers[ends[:-2]]


def _without_marked_lines(rows: Rows) -> Rows:
    """A line such as "#made by hand" is a comment unless it has the shape of the other rows."""
    has_mark = np.asarray(rows.texts.str.startswith(("#", "%")))
    if not has_mark.any():
        return rows
    marked = has_mark[rows.codes(0)]
    others = rows.take(~marked)
    if not len(others) or has_mark[others.codes(1)].any():
        return rows  # hashtags
    if not all(is_number(row[0]) for row in others.sample[1:] or others.sample):
        is_in_use = np.isin(rows.codes(1), others.flat()[2]) | has_mark[rows.codes(1)]
        fits = rows.widths == others.usual_width
        marked &= ~(fits & is_in_use) if rows.delimiter == " " else rows.widths < 2
    top = np.flatnonzero(marked[:SAMPLE] & (rows.lines[:SAMPLE] < others.lines[0]))
    comments = ((rows.delimiter or " ").join(rows.row(index)) for index in top)
    return replace(rows.skip(marked, "comment"), comments=(*rows.comments, *comments))
