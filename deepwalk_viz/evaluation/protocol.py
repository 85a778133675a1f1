"""DeepWalk and its baselines on the same splits, by the paper's protocol."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd

from deepwalk_viz.cores import ShouldStop, Stopped
from deepwalk_viz.display import progress_bar
from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.features import make_features
from deepwalk_viz.evaluation.methods import (
    BASELINES,
    DEFAULT_BASELINES,
    JOINED,
    METHODS,
    check_method_fits,
    make_scorer,
    title_of,
)
from deepwalk_viz.evaluation.scoring import (
    F1,
    Row,
    Split,
    check_fraction,
    make_split,
    require_labels,
    score_splits,
    score_vectors,
    usual_fraction,
)
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.params import Params, one_of, whole_number

PAPER_FRACTIONS = tuple(percent / 100 for percent in range(10, 100, 10))
MAX_REPEATS, MAX_VALUES = 1_000, 10_000
MAX_AUDIT_CELLS = 50_000_000  # labelled nodes x classes, which scikit-learn holds all at once


def evaluate(
    embedding: Embedding,
    fractions: Iterable[float] | float | None = None,
    repeats: int = 10,
    baselines: Iterable[str] | str | None = DEFAULT_BASELINES,
    seed: int = 0,
    *,
    features: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Learn from a share of the labelled nodes, and score on the rest.

    Parameters
    ----------
    embedding : Embedding
        Of a graph with labels.
    fractions : float or list of float, optional
        The shares of the labelled nodes to learn from, between 0 and 1. By default the share that
        the app uses: 0.1, or 0.5 where a tenth is under 100 nodes and under five a class.
    repeats : int
        How many random splits to make at each share. Every method gets the same ones.
    baselines : list of str
        Any of majority, wvrn, degree, spectral, modularity, edge_cluster and netmf.
    seed : int
        Of the splits.
    features : dict, optional
        Other vectors or node attributes, by name: each a DataFrame indexed by id, an embedding,
        gensim's KeyedVectors, or the path of word2vec text or of a table. "mine" is scored alone
        as the method "mine", and joined to this embedding as "deepwalk+mine".
    progress : bool, optional
        Whether to show a bar. By default a long call does, in a terminal or a notebook.

    Returns
    -------
    DataFrame
        method, fraction, repeat, micro_f1 and macro_f1 (0 to 1). These follow the paper: each
        test node gets as many classes as it truly has. Multi-label data also gets
        micro_f1_thresholded and macro_f1_thresholded, for which that number is not given away.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> scores = dw.evaluate(dw.embed(dw.load_sample("karate")), fractions=[0.5], repeats=3)
    >>> scores.method.unique().tolist(), scores.shape
    (['deepwalk', 'majority', 'wvrn', 'degree'], (12, 5))
    """
    check_embedding(embedding)
    fractions, baselines = check_fractions(fractions, embedding.graph), as_list(baselines)
    repeats = whole_number("repeats", repeats, 1, MAX_REPEATS)
    seed = check_seed(seed)
    splits = len(fractions) * repeats
    for name in baselines:
        one_of("A baseline", name, BASELINES)
        check_method_fits(name, embedding.graph, embedding.params, splits)

    methods = {"deepwalk": embedding.vectors} | dict.fromkeys(baselines)
    methods |= _given_vectors(embedding, {} if features is None else features)
    rows = (
        row
        for name, vectors in methods.items()
        for row in method_scores(
            name, embedding.graph, embedding.params, fractions, repeats, seed, vectors=vectors
        )
    )
    return pd.DataFrame(list(progress_bar(rows, "Scoring", len(methods) * splits, progress)))


def _given_vectors(embedding: Embedding, features: Mapping[str, Any]) -> dict[str, np.ndarray]:
    if not isinstance(features, Mapping):
        raise InputError('Give the features under a name, as in features={"mine": table}.')
    vectors: dict[str, np.ndarray] = {}
    for name, source in features.items():
        if not isinstance(name, str) or name in METHODS or name.startswith(JOINED):
            raise InputError(f"Features need a name that no method has, such as 'my {name}'.")
        made = make_features(source, embedding.graph)
        for note in made.notes:
            warnings.warn(f"{name}: {note}", stacklevel=3)
        vectors |= made.methods(name, embedding.vectors)
    return vectors


def method_scores(
    name: str,
    graph: Graph,
    params: Params,
    fractions: Sequence[float],
    repeats: int,
    seed: int = 0,
    *,
    vectors: np.ndarray | None = None,
    should_stop: ShouldStop = None,
) -> Iterator[Row]:
    """One method's rows of `evaluate`, as they arrive. It makes its own `vectors` if need be."""
    labels, splits = require_labels(graph.labels), product(fractions, range(repeats))
    with suppress(Stopped):
        scorer = make_scorer(name, graph, params, vectors, should_stop)
        for row in score_splits(scorer, labels, splits, seed, should_stop=should_stop):
            yield {"method": name, **row}


def audit(embedding: Embedding, fraction: float | None = None, seed: int = 0) -> pd.DataFrame:
    """Micro- and Macro-F1 on the first split of `evaluate`, by scikit-learn and by this package.

    Parameters
    ----------
    embedding : Embedding
        Of a graph with labels.
    fraction : float, optional
        The share of the labelled nodes to learn from; by default, as in `evaluate`.
    seed : int
        Of the split.

    Returns
    -------
    DataFrame
        micro_f1 and macro_f1, in the rows "scikit-learn" and "deepwalk-viz".

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> both = dw.audit(dw.embed(dw.load_sample("karate")), 0.5)
    >>> both.micro_f1.nunique()
    1
    """
    check_embedding(embedding)
    labels = require_labels(embedding.graph.labels)
    if not can_audit(labels):
        raise InputError(f"An audit takes at most {MAX_AUDIT_CELLS:,} labelled nodes x classes.")
    split = make_split(labels, choose_fraction(fraction, embedding.graph), 0, check_seed(seed))
    scorers = {"scikit-learn": plain_f1, "deepwalk-viz": score_vectors}
    rows = [score(embedding.vectors, labels, split) for score in scorers.values()]
    return pd.DataFrame(rows, list(scorers), ["micro_f1", "macro_f1"])


def can_audit(labels: Labels, max_cells: int = MAX_AUDIT_CELLS) -> bool:
    return len(labels.labelled) * len(labels.classes) <= max_cells


def plain_f1(vectors: np.ndarray, labels: Labels, split: Split) -> F1:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier

    known, truth = (labels.matrix[rows].toarray() for rows in split)
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
    with warnings.catch_warnings(action="ignore"):  # about classes that no training node has
        model.fit(vectors[split.train], known)
    order = np.argsort(-model.predict_proba(vectors[split.test]), kind="stable")
    top_k = np.argsort(order) < truth.sum(axis=1, keepdims=True)
    return F1(*(f1_score(truth, top_k, average=kind, zero_division=np.nan) for kind in F1._fields))


def paper_table(scores: pd.DataFrame, metric: str, repeats: int = 0) -> pd.DataFrame:
    """Mean ± standard deviation in percent, laid out as in the paper: methods by shares.

    A cell with fewer than `repeats` splits says so.
    """

    def cell(f1: pd.Series) -> str:
        spread = f" ± {100 * f1.std():.1f}" * (len(f1) > 1)
        return f"{100 * f1.mean():.1f}{spread}" + f" ({len(f1)} of {repeats})" * (len(f1) < repeats)

    table = scores.pivot_table(metric, "method", "fraction", cell, "", sort=False)
    return table.sort_index(axis=1).rename(index=title_of, columns=percent)


def percent(fraction: float) -> str:
    return f"{100 * fraction:g}%"


def as_list(values: Any) -> list:
    """One value or several, without repeats."""
    if values is None:
        return []
    values = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    if len(values := list(islice(values, MAX_VALUES + 1))) > MAX_VALUES:
        raise InputError(f"A list of values may be up to {MAX_VALUES:,} long. Give fewer.")
    return list({str(value): value for value in values}.values())


def choose_fraction(fraction: object, graph: Graph) -> float:
    usual = usual_fraction(graph.labels)
    return usual if fraction is None else check_fraction(fraction)


def check_fractions(fractions: Any, graph: Graph) -> tuple[float, ...]:
    usual = usual_fraction(graph.labels)
    fractions = usual if fractions is None else fractions
    if not (checked := tuple(map(check_fraction, as_list(fractions)))):
        raise InputError("Give at least one labelled share, such as fractions=[0.1].")
    return checked


def check_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**32 - 1)
