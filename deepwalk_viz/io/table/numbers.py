"""Numbers as people write them: 1234.5, 1,234.5 or 1.234,5."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.io.table.cells import BLANK, Table, table_from_frame

NO_WEIGHTS = Hint("weight_column", (False,), ("Use no weights",))
MISSING = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", r"\N"]

_GAPS = " '’\xa0\u202f"


def _pattern(point: str, group: str) -> str:
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{group}{_GAPS}][0-9]{{3}})+)"
    return f"[-+]?({whole}([{point}][0-9]*)?|[{point}][0-9]+)([eE][-+]?[0-9]+)?"


_POINT, _COMMA = _pattern(".", ","), _pattern(",", ".")
_NUMBER = re.compile(f"{_POINT}|{_COMMA}")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_date(text: str) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\d|\d\d?([./]\d\d?[./]\d{4}|/\d\d?/\d\d$|:\d\d\b)", text))


def to_numbers(texts: pd.Index, delimiter: str | None = None) -> np.ndarray:
    """NaN where a text is no number. The whole column decides what a comma means."""
    codes, texts = texts.astype("str").factorize()
    point = np.asarray(texts.str.fullmatch(_POINT))
    has_comma = np.asarray(texts.str.contains(",", regex=False))
    padded = delimiter == "\t" and texts.str.fullmatch(r"\d+\.\d\d0").any()
    if has_comma.any() or delimiter == ";" or padded:
        comma = np.asarray(texts.str.fullmatch(_COMMA))
        if (comma & ~point).any():
            plain = texts.str.replace(".", "", regex=False).str.replace(",", ".", regex=False)
            return _floats(plain, comma)[codes]
        # From a European spreadsheet, 1.200 among whole numbers may well be 1200.
        has_dot = np.asarray(texts.str.contains(".", regex=False)) & point
        doubtful = (has_comma & point) | (has_dot & (point & ~has_dot).any())
        for text in () if (point & ~comma).any() else texts[doubtful][:1]:
            fault = f"The number {text} could mean {re.sub('[.,]', '', text)} or a fraction."
            cure = "Save the numbers without thousands separators and with a decimal point"
            raise InputError(f"{fault} {cure}, or use no weights.", NO_WEIGHTS)
    return _floats(texts, point)[codes]


def _floats(texts: pd.Index, valid: np.ndarray) -> np.ndarray:
    values = np.full(len(texts), np.nan)
    digits = texts[valid].str.replace(f"^[+]|[,{_GAPS}]", "", regex=True)
    values[valid] = digits.astype("float64[pyarrow]").to_numpy(np.float64)
    return values


def check_weights(weights: np.ndarray, describe: Callable[[int], tuple[str, str]]) -> np.ndarray:
    """Stop at the first weight that no walk can use. `describe` gives its place and its text."""
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        place, text = describe(int(bad[0]))
        fault = "negative" if weights[bad[0]] < 0 else "not a number"
        fault = f"{fault} ({text[:40]})" if text else "missing"
        more = f", and {len(bad) - 1:,} more cannot be used" if len(bad) > 1 else ""
        cure = "Correct it, choose another weight column, or use no weights."
        raise InputError(f"The weight {place} is {fault}{more}. {cure}", NO_WEIGHTS)
    return weights


def whole_numbers(texts: pd.Index) -> np.ndarray:
    """-1 where a text is not just digits."""
    digits = texts.where(texts.str.fullmatch("[0-9]{1,18}"), "-1")
    return digits.astype("int64[pyarrow]").to_numpy(np.int64)


def are_times(values: np.ndarray) -> bool:
    """Whether all are years, dates such as 20240131, or moments counted from 1970."""
    low, high = values.min(), values.max()
    whole = bool((values % 1 == 0).all())
    dates = 1800 <= low <= high <= 2100 or 18000101 <= low <= high <= 21001231
    return bool(low >= 1e8 or (whole and dates))


def with_whole_numbers(table: Table, *columns: int) -> Table:
    """NumPy, pandas and R save the id 100000 as 1.0e+05, 100000.0 or 1e+05. Undo that."""
    numbers = np.asarray(table.texts.str.fullmatch(r"\d{1,15}\.0+|\d(\.\d+)?[eE]\+(0\d|1[0-4])"))
    if not numbers.any():
        return table
    used = sum(map(table.uses, columns)) > 0
    numbers = numbers & used
    values = _floats(table.texts, numbers)[numbers]
    others = table.texts[used & ~numbers]  # one of which may be a heading
    if (values % 1).any() or np.sum(~others.str.isdigit() & ~others.isin(MISSING)) > 1:
        return table
    texts = table.texts.to_series(index=range(len(numbers)))
    texts[numbers] = values.astype(np.int64).astype(str)
    codes, found = texts.factorize()
    return replace(table, texts=found, cells=codes.astype(np.int32)[table.cells])


def typed_columns(table: Table, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Columns of codes as numbers, truth values or text. A code such as 007 stays text."""
    texts = table.texts.str.replace(",", ".") if table.delimiter == ";" else table.texts
    pattern = r"[-+]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"
    numeric, whole = (np.asarray(texts.str.fullmatch(p)) for p in (pattern, r"[-+]?[0-9]+"))
    values, missing = _floats(texts, numeric), texts.isin(["", *MISSING])
    true, false = (texts.isin([word, word.lower(), word.upper()]) for word in ("True", "False"))
    typed: dict[str, object] = {}
    for name, codes in columns.items():
        is_number = numeric[codes]
        if is_number.any() and (is_number | missing[codes]).all():
            typed[name] = values[codes].astype(np.int64 if whole[codes].all() else np.float64)
        elif (true[codes] | false[codes]).all():
            typed[name] = true[codes]
        else:
            typed[name] = table.spelt(codes).where(codes != BLANK)
    return pd.DataFrame(typed)


def typed_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The same for a frame of text."""
    table = table_from_frame(frame.set_axis(pd.RangeIndex(len(frame), name="row")))
    return typed_columns(table, {name: table.codes(n) for n, name in enumerate(frame, 1)})
