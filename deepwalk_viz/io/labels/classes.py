"""From columns of facts about nodes to their classes and display names."""

import re
from collections import Counter
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.errors import Doubt, Hint
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.options import Options, position_of
from deepwalk_viz.io.table.cells import texts_of
from deepwalk_viz.io.table.header import words
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport, count, folded

# Words that name a class column, the surest first.
CLASS_WORDS = """class classes label labels category categories community communities group groups
    club cluster partition target gt groundtruth gnd y louvain department dept division unit
    segment topic topics subject tags genre genres party faction type value""".split()  # noqa: SIM905
_NOT_CLASSES = """id x y z r g b size color colour shape width height degree indegree outdegree lat
    centrality pagerank eccentricity triangles weight index bipartite lon latitude longitude start
    end vector"""
_NAME_COLUMNS = ["label", "name", "title", "display name", "full name"]
_AMOUNT_WORDS = {"price", "cost", "amount", "salary", "income", "revenue", "age", "score", "total"}
_AMOUNT = r"[$€£] ?[\d.,]+|[\d.,]+ ?[$€£%]|-?\d*\.\d*[1-9]\d*(e-?\d+)?|[\d.]+,\d\d"
_PLACEHOLDERS = ["?", "??", "???", "-", "--", "–", "—", "n/a", "#n/a", "tbd", "tbc", "unknown"]
_PLACEHOLDERS += ["not known", "missing", "unlabelled", "unlabeled", "(blank)"]


def with_attribute_classes(graph: Graph, options: Options) -> Graph:
    """Classes from a node attribute: the one named, or else the likeliest."""
    table = pd.DataFrame() if graph.attributes is None else graph.attributes
    report = LabelReport(source=graph.report.source, columns=tuple(table)[-200:])
    column, remarks = options.label_column, list[str]()
    if column in (None, True) and graph.labels:
        return graph.with_labels(graph.labels, report)
    if column in (None, True):
        column = class_column(table, remarks)
    elif column is not False:
        column = list(table)[position_of(column, list(table), "node attribute", "label_column")]
    if not isinstance(column, str):
        return graph.with_labels(None, report)
    classes = classes_in(texts_of(table[column]).rename(column), options, remarks)
    labels = Labels.from_pairs(len(graph), classes.index.to_numpy(), classes)
    return graph.with_labels(labels, replace(report, column=column), *remarks)


def worth_keeping(uses: dict[Any, Any], rows: int, remarks: list[str]) -> list[Any]:
    """Past the 200th, a column that hardly any row fills would take room out of all proportion."""
    kept = [name for place, name in enumerate(uses) if place < 200 or 100 * uses[name] >= rows]
    if lost := len(uses) - len(kept):
        remarks.append(f"Left out {count(lost, 'attribute')} that hardly any node has.")
    return kept


def name_column(table: pd.DataFrame) -> str | None:
    """A column that tells nodes apart, as Gephi's Label does, names them and is no class."""
    spelt = {" ".join(words(name)): name for name in table}
    for name in (spelt[wanted] for wanted in _NAME_COLUMNS if wanted in spelt):
        filled = (cells := texts_of(table[name]))[cells != ""]
        is_odd = len(filled) < 4 or filled.str.contains("[;|]").any()
        may_be_class = list(table) == ["label"] and is_odd
        if len(filled) and filled.nunique() > 0.8 * len(filled) and not may_be_class:
            return name
    return None


def display_names(graph: Graph, table: pd.DataFrame) -> tuple[str, ...] | None:
    """From a table with one row a node. A node that it does not name keeps the name it had."""
    if (column := name_column(table)) is None:
        return graph.names
    pairs = zip(texts_of(table[column]).tolist(), graph.display_names, strict=True)
    names = tuple(name or old for name, old in pairs)
    return None if names == graph.nodes else names


def class_column(table: pd.DataFrame, remarks: list[str], take_lone: bool = False) -> str | None:
    """A column named as a class; failing that, the one that sorts nodes into the fewest groups."""
    names = name_column(table)
    columns = [c for n, c in enumerate(table) if c != names and (n < 200 or is_class_name(c))]
    ranks = {name: _rank(name, table) for name in columns}
    best, *others = sorted(filter(ranks.get, ranks), key=ranks.__getitem__) or [""]
    if others and ranks[best][0]:
        listed = " or ".join(map(repr, others[:3]))
        remarks.append(f"{best!r} is a guess: the classes may be in {listed}.")
    if best or not take_lone or len(columns) != 1:
        return best or None
    if not is_amount(name := columns[0], table[name]):
        return None if names else name
    fault = f"{name!r} holds amounts, with {table[name].nunique():,} different values"
    cure = "It is kept as an attribute. Sort the amounts into bands to predict them."
    hint = Hint.of("label_column", {False: "Use no classes", name: "Use them anyway"})
    remarks.append(Doubt(f"{fault}, so it gives no classes. {cure}", hint))
    return None


def is_class_name(name: str) -> bool:
    return not set(words(name)).isdisjoint(CLASS_WORDS)


def _rank(name: str, table: pd.DataFrame) -> tuple[int, ...]:
    """Lower is likelier; empty if the column cannot be a class."""
    filled, spelt = table[name].dropna(), words(name)
    distinct, numeric = filled.nunique(), filled.dtype.kind in "if"
    repeats = distinct <= len(filled) / 2 or distinct < len(filled) < 10
    named = min((CLASS_WORDS.index(word) for word in spelt if word in CLASS_WORDS), default=None)
    if named is not None and (repeats or named < CLASS_WORDS.index("target")):
        rank: tuple[int, ...] = 0, not repeats, named, len(spelt), numeric
    elif repeats and distinct <= 100 and {*spelt}.isdisjoint(_NOT_CLASSES.split()):
        rank = 1, len(filled) < len(table) / 2, numeric, distinct
    else:
        return ()
    is_measure = filled.dtype.kind == "f" and (filled % 1 != 0).mean() > 0.5
    unfit = distinct < 2 or is_measure or is_amount(name, filled) or (name == "y" and "x" in table)
    return () if unfit else rank


def is_amount(name: str, cells: pd.Series) -> bool:
    """Whether a column measures something, as prices do, and so sorts nodes into no groups."""
    distinct = cells.dropna().drop_duplicates()
    if not (scattered := len(distinct) > cells.count() / 2) and len(distinct) <= 10:
        return False
    texts = texts_of(distinct[:1000])
    if texts.str.fullmatch(_AMOUNT).mean() > 0.5 and not texts.str.contains(r",\d\d?,").any():
        return True
    whole = len(distinct) > 20 and texts.str.fullmatch(r"[-\d.]+").mean() > 0.9
    return bool(whole and (scattered or _AMOUNT_WORDS & {*words(name)}) and not is_class_name(name))


def classes_in(cells: pd.Series, options: Options, remarks: list[str]) -> pd.Series:
    """One entry a class, under the index of its cell. A cell may hold several: "a;b", "[1, 2]"."""
    cells, lists = cells[(cells != "") & (cells != "#N/A")], None
    distinct = pd.Series(cells.unique(), dtype="str")
    if options.split_labels is not False and distinct.str.fullmatch(r"\[.*\]").any():
        lists = {cell: _listed(cell) for cell in distinct}
    elif options.split_labels is not False:
        lists = _split(distinct, bool(options.split_labels), remarks)
    if lists:
        cells = cells.map(lists).explode().dropna().astype("str").str.strip()
    elif len(distinct) > max(100, len(cells) / 4):
        remarks.append(f"{cells.name!r} has {len(distinct):,} values, so its classes are tiny.")
    return tidy_classes(cells[cells != ""], options, remarks)


def _listed(cell: str) -> list[str]:
    """The items of a list as Python or JSON writes it."""
    if cell[0] + cell[-1] != "[]":
        return [cell]
    found = re.findall(r'"((?:[^"\\]|\\.)*)"|\'([^\']*)\'|([^,\s][^,]*)', cell[1:-1])
    return [re.sub(r'\\(["\\])', r"\1", "".join(groups)) for groups in found]


def _split(distinct: pd.Series, told: bool, remarks: list[str]) -> dict[str, list[str]] | None:
    """The parts of each cell, if they recur in other combinations."""
    plain = re.sub(r"&#?\w+;", "&", "\n".join(distinct.tolist()))  # R&amp;D
    marks = ";|," + " " * bool(re.fullmatch(r"[\d \n]+", plain))
    if (mark := next((mark for mark in marks if mark in plain), None)) is None:
        return None
    piece = re.compile(rf"(?:&#?\w+;|[^{mark}])+")
    lists = {cell: [part.strip() for part in piece.findall(cell)] for cell in distinct}
    several = [part for parts in lists.values() if len(parts) > 1 for part in parts]
    # In "Sales, North" and "Sales, South" each part keeps to its place, so they are names.
    is_prose = mark == "," and ", " in plain
    settings = {
        (part, (place, len(parts) > 1) if is_prose else cell)
        for cell, parts in lists.items()
        for place, part in enumerate(parts)
    }
    uses = Counter(part for part, _ in settings)
    share = fmean([uses[part] > 1 for part in several] or [False])
    joined = any(part.startswith(("and ", "& ")) for part in several)
    split = told or mark == " " or (share >= 0.5 and not joined if mark == "," else share > 0)
    sure = (share >= 0.75 or share == 0 or joined) if mark == "," else split
    if several and not (told or sure):
        cell = next(cell for cell, parts in lists.items() if len(parts) > 1)
        taken = "several" if split else "one"
        hint = Hint.of("split_labels", {True: "Several classes", False: "One class"}, split)
        remarks.append(Doubt(f"Is {cell!r} one class or several? It was read as {taken}.", hint))
    return lists if split else None


def usual_spellings(keys: pd.Index, uses: np.ndarray) -> np.ndarray:
    """For each text, the place of the most used among those with its key."""
    return pd.Series(uses).groupby(keys.factorize()[0]).transform("idxmax").to_numpy()


def tidy_classes(classes: pd.Series, options: Options, notes: list[str]) -> pd.Series:
    """Drop placeholders such as "n/a", and merge spellings."""
    if options.spelling == "exact":
        return classes
    codes, found = classes.factorize()
    uses = np.bincount(codes, minlength=len(found))
    keys = folded(found.str.normalize("NFKC")).str.removesuffix(".")
    keys = keys.where(found.str.len() > 1, found)  # "a" and "A" are seldom one class
    blank = keys.isin(_PLACEHOLDERS)
    blank &= (keys[~blank].nunique() > 1) & ~((keys == "-") & ("+" in keys))
    if blank.any():
        cells = count(int(uses[blank].sum()), "cell")
        notes.append(f"Taken as no label: {', '.join(map(repr, found[blank]))}, in {cells}.")
    usual = usual_spellings(keys, uses)
    if len(odd := np.flatnonzero((usual != np.arange(len(found))) & ~blank)):
        example = f"such as {found[odd[0]]!r} for {found[usual[odd[0]]]!r}"
        notes.append(f"{count(len(odd), 'spelling')} of a class became the usual one, {example}.")
    return pd.Series(found[usual[codes]], classes.index)[~blank[codes]]
