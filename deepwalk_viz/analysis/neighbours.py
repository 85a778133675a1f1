"""Which nodes lie near each other in the space of the vectors. Nearness is cosine similarity."""

from weakref import WeakKeyDictionary

import numpy as np

from deepwalk_viz.errors import InputError
from deepwalk_viz.params import whole_number
from deepwalk_viz.run import Run

_lengths: WeakKeyDictionary[Run, np.ndarray] = WeakKeyDictionary()


def most_similar(run: Run, node: object, count: int = 10) -> list[tuple[str, float]]:
    """The ids of the trained nodes nearest to `node`, best first, each with its cosine."""
    count = whole_number("count", count, 1, 2**31)
    cosines = cosines_to(run, run.graph.row(node))
    return [(run.nodes[row], float(cosines[row])) for row in highest(cosines, count)]


def cosines_to(run: Run, row: int) -> np.ndarray:
    """One node's similarity to every node; NaN for itself and for untrained nodes."""
    if not run.trained[row]:
        raise InputError(
            f"Node {run.nodes[row]!r} has no edges, so its vector was never trained and means "
            "nothing. Choose a node with an edge."
        )
    cosines = np.clip(run.vectors @ unit_vectors(run, row) / lengths(run), -1, 1)
    cosines[row] = cosines[~run.trained] = np.nan
    return cosines


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the largest values other than NaN, largest first; ties go to the earlier."""
    places = np.flatnonzero(~np.isnan(values))
    if len(places) > count:
        places = places[values[places] >= np.partition(values[places], -count)[-count]]
    return places[np.argsort(-values[places], kind="stable")[:count]]


def lengths(run: Run) -> np.ndarray:
    """The length of each vector, kept above zero so that it can divide."""
    if run not in _lengths:
        squares = np.einsum("nd,nd->n", run.vectors, run.vectors)
        _lengths[run] = np.maximum(np.sqrt(squares), np.float32(1e-30))
    return _lengths[run]


def unit_vectors(run: Run, rows: np.ndarray | int) -> np.ndarray:
    return run.vectors[rows] / lengths(run)[rows, None]
