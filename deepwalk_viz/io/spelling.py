"""One thing typed in several ways, and what people type for "I don't know"."""

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Doubt, Hint
from deepwalk_viz.report import count

PLACEHOLDERS = ["?", "??", "???", "-", "--", "–", "—", "n/a", "#n/a", "tbd", "tbc", "unknown"]
PLACEHOLDERS += ["not known", "missing", "unlabelled", "unlabeled", "(blank)"]


def folded(texts: pd.Index) -> pd.Index:
    """Without what typing varies: letter case, and spaces to spare."""
    return texts.str.lower().str.replace(r"\s\s+", " ", regex=True).str.strip()


def usual_spellings(keys: pd.Index, uses: np.ndarray) -> np.ndarray:
    """For each text, the place of the most used among those with its key."""
    return pd.Series(uses).groupby(keys.factorize()[0]).transform("idxmax").to_numpy()


def tidy_classes(classes: pd.Series) -> tuple[pd.Series, list[str]]:
    """Drop placeholders and merge spellings. Returns what is left, and notes on what was done."""
    codes, found = classes.factorize()
    uses, notes = np.bincount(codes, minlength=len(found)), []
    keys = folded(found.str.normalize("NFKC")).str.removesuffix(".")
    keys = keys.where(found.str.len() > 1, found)  # "a" and "A" are seldom one class
    blank = keys.isin(PLACEHOLDERS)
    blank &= (keys[~blank].nunique() > 1) & ~((keys == "-") & ("+" in keys))
    if blank.any():
        cells = count(int(uses[blank].sum()), "cell")
        notes.append(f"Taken as no label: {', '.join(map(repr, found[blank]))}, in {cells}.")
    usual = usual_spellings(keys, uses)
    if len(odd := np.flatnonzero((usual != np.arange(len(found))) & ~blank)):
        notes.append(
            f"{count(len(odd), 'spelling')} of a class became the usual one, such as "
            f"{found[odd[0]]!r} for {found[usual[odd[0]]]!r}."
        )
    return pd.Series(found[usual[codes]], classes.index)[~blank[codes]], notes


def lookalikes(texts: pd.Index, what: str) -> list[Doubt]:
    """A note on texts that may be one thing typed in two ways. Only their author can know."""
    if texts.str.isdigit().all():
        return []
    typed = folded(texts)
    plain = typed.str.replace(r"\.0?$", "", regex=True)
    repeats = np.flatnonzero(plain.duplicated())
    if not len(repeats):
        return []
    one, other = texts[plain == plain[repeats[0]]][:2]
    hint = Hint("spelling", ("classes", "ids"), ("Keep them apart", "Merge them"))
    return [
        Doubt(
            f"Some {what} are nearly the same ({len(repeats):,} in all), such as {one!r} and "
            f"{other!r}. They stay apart.",
            hint if what == "ids" and typed.has_duplicates else None,
        )
    ]


def spreadsheet_safe(texts: pd.Series) -> pd.Series:
    """Put an apostrophe before what a spreadsheet would take for a formula.

    Text that begins with an apostrophe gets one too, so `str.removeprefix("'")` undoes it exactly.
    """
    risky = texts.str.match(r"\s*[=+@＝＋－＠-]|['\t\r\n]") & ~texts.str.fullmatch(r"-[0-9]+")
    return texts.mask(risky, "'" + texts)
