"""Other people's vectors, and node attributes, made ready for the same classifier as ours."""

import csv
import os
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError, expect
from deepwalk_viz.evaluation.methods import JOINED
from deepwalk_viz.evaluation.scoring import require_labels
from deepwalk_viz.graph import Graph
from deepwalk_viz.report import count

MAX_CATEGORIES = 256  # of one text column; the most frequent get an indicator each
MAX_VALUE = 10  # a column that goes beyond this is a measurement in units of its own
MAX_CELLS = 500_000_000


@dataclass(frozen=True, eq=False)
class Features:
    matrix: np.ndarray  # a row for each node of the graph
    notes: tuple[str, ...]  # what was left out or filled in

    def methods(self, name: str, ours: np.ndarray) -> dict[str, np.ndarray]:
        """The vectors to score: these alone, and joined to ours with the same weight.

        Alone they are left as they are, but no shorter than ours: the classifier's penalty would
        flatten their scores.
        """
        least = _length(ours)
        alone = self._scaled(np.clip(_length(self.matrix), least, max(least, MAX_VALUE)))
        return {name: alone, JOINED + name: np.hstack([ours, self._scaled(least)])}

    def _scaled(self, length: float) -> np.ndarray:
        return self.matrix * np.float32(length / (_length(self.matrix) or 1))


def make_features(source: Any, graph: Graph) -> Features:
    """Join a table to the graph's nodes by id, and turn its columns into numbers."""
    table, labels = _as_table(source, graph), require_labels(graph.labels)
    rows = _rows_of(table.index, graph)
    table = table[rows >= 0].set_axis(rows[rows >= 0])
    if not labels.per_node[table.index].any():
        raise InputError(
            f"No id in these features is that of a labelled node. The graph's ids look like "
            f"{graph.nodes[labels.labelled[0]]!r}: put them in the table's index, or in a file's "
            "first column."
        )
    if table.index.has_duplicates:
        node = graph.nodes[table.index[table.index.duplicated()][0]]
        raise InputError(f"The features have several rows for {node!r}. Keep one for each node.")
    if len(graph) * table.shape[1] > MAX_CELLS:
        raise InputError(f"Features may have up to {MAX_CELLS:,} nodes x columns. Give fewer.")

    numeric = table.select_dtypes(["number", "bool"])
    parts, notes = [_numbers(numeric)], []
    classes = labels.joined()
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        texts = column.astype("str")
        sizes = texts.value_counts()[:MAX_CATEGORIES]
        if is_the_class(texts, classes):
            notes.append(f"The column {name!r} is left out, as it gives the class away.")
        else:
            parts.append(pd.get_dummies(texts.where(texts.isin(sizes.index[sizes > 1]))).to_numpy())
    known = np.hstack(parts, dtype=np.float32)
    if not np.ptp(known, axis=0).any():
        raise InputError(" ".join([*notes, "No column of these features tells nodes apart."]))
    matrix = np.tile(known.mean(axis=0), (len(graph), 1))
    matrix[table.index] = known
    if missing := len(np.setdiff1d(labels.labelled, table.index)):
        notes.append(f"No row for {count(missing, 'labelled node')}; the mean stands in.")
    return Features(matrix, tuple(notes))


def is_the_class(column: pd.Series, classes: pd.Series) -> bool:
    """Whether a column, indexed by row, is the labels themselves, perhaps under other names."""
    pairs = pd.DataFrame({"value": column, "class": classes}).dropna().drop_duplicates()
    return len(pairs) > 1 and pairs.value.is_unique and pairs["class"].is_unique


def without_class(graph: Graph) -> pd.DataFrame:
    """The graph's attributes, less any that is its class."""
    assert graph.attributes is not None
    classes, columns = require_labels(graph.labels).joined(), graph.attributes.items()
    kept = [
        name for name, cells in columns if not is_the_class(cells.set_axis(classes.index), classes)
    ]
    return graph.attributes[kept]


def read_features(data: bytes) -> pd.DataFrame:
    """word2vec text, Parquet, or a delimited table whose first column has the ids."""
    try:
        table = pd.read_parquet(BytesIO(data)) if data[:4] == b"PAR1" else _read_text(data)
    except (ValueError, csv.Error, OSError) as error:
        raise InputError(
            "Features must be word2vec text, or a table in UTF-8 or Parquet with the ids in its "
            f"first column. This file is neither: {str(error).strip().rstrip('.')}."
        ) from error
    if isinstance(table.index, pd.RangeIndex):
        table = table.set_index(table.columns[0])
    # Our own export has labels, predictions and positions beside its vectors.
    return table.filter(regex=r"^v\d+$") if {"trained", "v0"} <= set(table) else table


def _read_text(data: bytes) -> pd.DataFrame:
    first, second, *_ = (line.decode("utf-8-sig").strip() for line in data.split(b"\n", 2)[:2])
    options: dict[str, Any] = {"converters": {0: str}, "index_col": False}
    sizes = first.split(" ")
    if all(map(str.isdigit, sizes)) and [str(second.count(" "))] == sizes[1:]:  # word2vec's header
        options |= {"sep": " ", "skiprows": 1, "quoting": csv.QUOTE_NONE}
        return pd.read_csv(BytesIO(data), header=None, **options).dropna(axis=1, how="all")
    delimiter = csv.Sniffer().sniff(f"{first}\n{second}", "\t,; ").delimiter
    _, *names = next(csv.reader([first], delimiter=delimiter))
    numbered = len(names) > 2 and names == [str(place) for place in range(len(names))]
    header = numbered or pd.to_numeric(pd.Series(names), errors="coerce").isna().all()
    return pd.read_csv(BytesIO(data), sep=delimiter, header=0 if header else None, **options)


def _as_table(source: Any, graph: Graph) -> pd.DataFrame:
    if isinstance(source, str | os.PathLike):
        try:
            return read_features(Path(source).expanduser().read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from error
    if isinstance(source, Embedding):
        return pd.DataFrame(source.vectors, source.graph.index)
    if hasattr(source, "index_to_key"):  # gensim's KeyedVectors
        return pd.DataFrame(source.vectors, source.index_to_key)
    if isinstance(source, np.ndarray) and source.ndim == 2 and len(source) == len(graph):
        return pd.DataFrame(source, graph.index)
    source = source.to_frame() if isinstance(source, pd.Series) else source
    expect(source, pd.DataFrame, "features: a DataFrame indexed by id, a path or an embedding")
    if isinstance(source.index, pd.RangeIndex) and "id" in source:
        return source.set_index("id")
    return source


def _rows_of(ids: pd.Index, graph: Graph) -> np.ndarray:
    """Each id's row, or -1. word2vec text has "New%20York" for an id with a space."""
    texts = [str(node) for node in ids]
    rows = graph.index.get_indexer(texts)
    rows = np.where(rows < 0, graph.index.get_indexer([unquote(text) for text in texts]), rows)
    if graph.unprefixed and (rows < 0).all():  # a two-mode graph's own ids, of the labelled side
        side = np.flatnonzero(graph.on_labelled_side)
        if (own := pd.Index(graph.own_ids)[side]).is_unique:
            rows = np.append(side, -1)[own.get_indexer(texts)]
    return rows


def _numbers(table: pd.DataFrame) -> np.ndarray:
    """Gaps get their column's mean, and measurements such as a year or a price are standardised."""
    table = table.astype(float).replace([np.inf, -np.inf], np.nan)
    values = table.fillna(table.mean().fillna(0)).to_numpy(copy=True)
    large = np.abs(values).max(axis=0) > MAX_VALUE
    spread = values[:, large].std(axis=0)
    values[:, large] = (values[:, large] - values[:, large].mean(axis=0)) / (spread + (spread == 0))
    return values


def _length(vectors: np.ndarray) -> float:
    """The typical distance of a row from their mean."""
    return float(np.sqrt(vectors.var(axis=0, dtype=np.float64).sum()))
