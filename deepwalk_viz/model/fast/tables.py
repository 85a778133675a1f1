"""The model's parameters, Φ and Ψ, laid out for the kernel."""

import math

import numpy as np

from deepwalk_viz.model.fast import kernel
from deepwalk_viz.model.fast.kernel import COUNTS, STRIDE, TOP
from deepwalk_viz.model.fast.sampling import draw_noise
from deepwalk_viz.model.tree import Tree
from deepwalk_viz.model.walks import PackedWalks
from deepwalk_viz.params import RANGES, Params

NOISE_NODES = 3  # for negative sampling, shared by a window; with the centre they fill a tile
TOP_FROM = 500  # nodes; a smaller graph trains the top of its tree pair by pair, like the rest
EVERY_POSITION = range(RANGES["walk_length"][1])


def row_width(dimensions: int) -> int:
    """Rows are padded with zeros, which stay zero."""
    return STRIDE * math.ceil(dimensions / STRIDE)


class Tables:
    """One table of rows: Φ, then Ψ, then any spare ones. Φ starts as zeros."""

    def __init__(self, tree: Tree, visits: np.ndarray, params: Params, spare: int = 0) -> None:
        n, d, self.width = len(visits), params.dimensions, row_width(params.dimensions)
        self.tree, self.visits = tree, visits
        self.table = aligned_zeros(2 * n + spare, self.width)
        self.phi, self.psi = self.table[:n, :d], self.table[n : 2 * n, :d]

        negative = params.objective == "negative"
        self._unigrams = n + _unigram_table(visits) if negative else np.empty(0, np.int32)
        has_top = not negative and n >= TOP_FROM
        self.top = 2 * n - 2 - np.arange(TOP * has_top, dtype=np.int32)
        self.links, self._top_paths = _links(tree, self.top)
        self._layout = kernel.Layout(
            offset=self.width * np.arange(2 * n), link=self.links, repeats=np.zeros(n, np.uint32)
        )
        self._scratch = self.make_scratch()

    @property
    def state(self) -> dict[str, np.ndarray]:
        """With Φ, all that is needed to go on training."""
        return {"psi": self.psi, **self.tree._asdict()}

    def make_scratch(self) -> kernel.Scratch:
        top = self.width * self.top.astype(np.int64)
        return kernel.make_scratch(self.width, len(EVERY_POSITION), top, self._top_paths)

    def noise(self, walks: PackedWalks) -> np.ndarray:
        """The classifiers that should say no at each position; none for hierarchical softmax."""
        each = NOISE_NODES if len(self._unigrams) else 0
        return draw_noise(walks.keys, walks.bounds, each, self._unigrams)

    def learn(self, walks: PackedWalks, rates: np.ndarray, places: range = EVERY_POSITION) -> None:
        """Train on these walks, on one thread."""
        self.train(self._layout, walks, self.noise(walks), rates, self._scratch, places)

    def train(
        self,
        layout: kernel.Layout,
        walks: PackedWalks,
        noise: np.ndarray,
        rates: np.ndarray,
        scratch: kernel.Scratch,
        places: range = EVERY_POSITION,
    ) -> None:
        kernel.train_walks(
            self.table.ravel(),
            layout,
            nodes=walks.nodes,
            radii=walks.radii,
            bounds=walks.bounds,
            noise=noise,
            rates=rates,
            first=places.start,
            last=places.stop,
            s=scratch,
        )


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A table that starts on a cache line, so that no vector straddles two."""
    raw = np.zeros(rows * width + 16, np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + rows * width].reshape(rows, width)


def _unigram_table(visits: np.ndarray) -> np.ndarray:
    """Nodes, repeated in proportion to their visits to the power 3/4 (Mikolov et al. 2013)."""
    edges = np.r_[0, np.cumsum(visits**0.75)]
    repeats = np.diff(np.rint(edges / edges[-1] * max(8 * len(visits), 2**16)).astype(np.int64))
    return np.repeat(np.arange(len(visits), dtype=np.int32), repeats)


def _links(tree: Tree, top: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Links that stop below the top of the tree, and the COUNTS of each path through the top."""
    links = np.where(tree.parent >= 0, 2 * tree.parent + tree.turn, ~0).astype(np.int32)
    entries = np.flatnonzero(np.isin(tree.parent, top))
    top_paths = np.zeros((1 + len(entries), COUNTS), np.float32)
    for number, row in enumerate(entries.tolist(), start=1):
        links[row] = ~number
        for classifier, turn in tree.path(row):
            column = top[0] - classifier
            top_paths[number, [column, TOP + column]] = 1, turn
    return links, top_paths
