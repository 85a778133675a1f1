"""The model's parameters, Φ and Ψ, laid out for the kernel."""

import math

import numpy as np

from deepwalk_viz.model.fast import kernel
from deepwalk_viz.model.fast.kernel import CROWN, STRIDE, TALLY
from deepwalk_viz.model.tree import Tree
from deepwalk_viz.model.walks import Walks, draw_noise
from deepwalk_viz.params import RANGES, Params

NOISE_NODES = 3  # for negative sampling, shared by a window; with the centre they fill a tile
CROWNED_FROM = 500  # nodes; a smaller graph is quick anyway, and is clearer to step through without
EVERY_POSITION = range(RANGES["walk_length"][1])


def row_width(dimensions: int) -> int:
    """Rows are padded with zeros, which stay zero."""
    return STRIDE * math.ceil(dimensions / STRIDE)


class Tables:
    """One table of rows: Φ, then Ψ, then any spare ones. Φ starts as zeros."""

    def __init__(self, tree: Tree, visits: np.ndarray, params: Params, spare: int = 0) -> None:
        n, d, self.width = len(visits), params.dimensions, row_width(params.dimensions)
        self.tree, self.visits = tree, visits
        self.table = _aligned_zeros(2 * n + spare, self.width)
        self.phi, self.psi = self.table[:n, :d], self.table[n : 2 * n, :d]

        negative = params.objective == "negative"
        self._urn = n + _noise_urn(visits) if negative else np.empty(0, np.int32)
        crowned = not negative and n >= CROWNED_FROM
        self.crown = 2 * n - 2 - np.arange(CROWN * crowned, dtype=np.int32)
        self.links, self._ways_in = _links(tree, self.crown)
        self._rows = kernel.Rows(self.width * np.arange(2 * n), self.links, np.zeros(n, np.uint32))
        self._scratch = self.make_scratch()

    @property
    def state(self) -> dict[str, np.ndarray]:
        """With Φ, all that is needed to go on training."""
        return {"psi": self.psi, **self.tree._asdict()}

    def make_scratch(self) -> kernel.Scratch:
        crown = self.width * self.crown.astype(np.int64)
        return kernel.make_scratch(self.width, len(EVERY_POSITION), crown, self._ways_in)

    def noise(self, walks: Walks) -> np.ndarray:
        """The classifiers that should say no at each position; none for hierarchical softmax."""
        each = NOISE_NODES if len(self._urn) else 0
        noise = draw_noise(walks.keys, walks.nodes.shape[1] * each, self._urn)
        return noise.reshape(*walks.nodes.shape, each)

    def learn(self, walks: Walks, rates: np.ndarray, places: range = EVERY_POSITION) -> None:
        """Train on these walks, on one thread."""
        task = walks.nodes, walks.radii, self.noise(walks), rates, places.start, places.stop
        kernel.train_walks(self.table.ravel(), self._rows, *task, self._scratch)


def _aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A table that starts on a cache line, so that no vector straddles two."""
    raw = np.zeros(rows * width + 16, np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + rows * width].reshape(rows, width)


def _noise_urn(visits: np.ndarray) -> np.ndarray:
    """Nodes, repeated in proportion to their visits to the power 3/4 (Mikolov et al. 2013)."""
    edges = np.r_[0, np.cumsum(visits**0.75)]
    repeats = np.diff(np.rint(edges / edges[-1] * max(8 * len(visits), 2**16)).astype(np.int64))
    return np.repeat(np.arange(len(visits), dtype=np.int32), repeats)


def _links(tree: Tree, crown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tree cut off below its crown, and a tally of each way through the part cut off."""
    links = np.where(tree.parent >= 0, 2 * tree.parent + tree.turn, ~0).astype(np.int32)
    entries = np.flatnonzero(np.isin(tree.parent, crown))
    ways_in = np.zeros((1 + len(entries), TALLY), np.float32)
    for way, row in enumerate(entries.tolist(), start=1):
        links[row] = ~way
        for classifier, turn in tree.path(row):
            seat = crown[0] - classifier
            ways_in[way, [seat, CROWN + seat]] = 1, turn
    return links, ways_in
