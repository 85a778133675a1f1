"""The model's tables, and the rounds of walks that change them."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from deepwalk_viz.graph import Graph
from deepwalk_viz.model import cost, kernel, sharing
from deepwalk_viz.model.simd import TILE
from deepwalk_viz.model.tree import Tree, huffman_tree, stumps
from deepwalk_viz.model.walks import Walker, Walks, draw_noise
from deepwalk_viz.params import Params

FIRST_RATE, LAST_RATE = 0.025, 0.0001  # α falls in a straight line
NOISE_PER_NODE = 1  # negative sampling: noise nodes set against each node of a walk
CURVATURE = 0.02  # how hard one pair pulls on a row, for each unit of α; see sharing.combine
ROUND_SHARE = 0.25
E=lambda k,v: float(os.environ.get(k,v))


class Trainer:
    """Algorithm 1. Call `advance` until `done` reaches `walker.total`."""

    def __init__(self, graph: Graph, params: Params) -> None:
        self.params, self.done = params, 0
        self.walker = Walker(graph, params)
        self.workers = cost.choose_workers(graph, params)
        n, d = len(graph), params.dimensions
        self.visits = self.walker.visits()
        negative = params.objective == "negative"
        self.tree = stumps(n) if negative else huffman_tree(self.visits)
        self._urn = n + _noise_urn(self.visits) if negative else np.empty(0, np.int32)

        # Rows: Φ, then Ψ, then each worker's padding, then spare rows for copies.
        self._first_spare = 2 * n + 2 * TILE * self.workers
        spare = cost.spare_rows(n, self.workers)
        self.table = _aligned_zeros(self._first_spare + spare, cost.row_width(d))
        self.phi, self.psi = self.table[:n, :d], self.table[n : 2 * n, :d]
        _draw_uniform(self.phi, params.seed)

        width = self.table.shape[1]
        padding = width * np.arange(2 * n, self._first_spare).reshape(self.workers, -1)
        self._scratch = [kernel.make_scratch(self.walker.length, width, own) for own in padding]
        self._rows = kernel.Rows(width * np.arange(2 * n), *self.tree, np.zeros(2 * n, np.uint32))
        self._plan = sharing.make_plan(2 * n, min(2 * n * self.workers, 4 * spare), self.workers)
        self._pull = self.tree.traffic(self.visits) * (E('CURV',CURVATURE) * (params.window + 1))
        self._longest_round = cost.walks_per_round(self.walker) * self.workers
        self._threads = min(self.workers, cost.cores())
        self._pool = ThreadPoolExecutor(max(1, self._threads - 1))

    @property
    def state(self) -> Mapping[str, np.ndarray]:
        return {"psi": self.psi, "visits": self.visits, **self.tree._asdict()}

    def rates(self, start: int, stop: int) -> np.ndarray:
        progress = np.arange(start, stop) / self.walker.total
        return (E('LR',FIRST_RATE) + (LAST_RATE - E('LR',FIRST_RATE)) * progress).astype(np.float32)

    def advance(self) -> None:
        """Train one round. Rounds start short, while the vectors still change quickly."""
        size = min(1 + self.done // int(E('GROW',8)), self._longest_round, self.walker.total - self.done)
        if self.workers == 1:
            walks = self.walker.between(self.done, self.done + size)
            self.learn(walks, self.rates(self.done, self.done + size))
        else:
            size = min(size, max(1, int(self.walker.per_pass * E('SHARE',ROUND_SHARE))))
            while not self._learn_together(size):
                size = self._longest_round = size // 2  # too many rows to copy; one walk needs none
        self.done += size

    def learn(self, walks: Walks, rates: np.ndarray) -> None:
        """Train on these walks, on one thread."""
        flat, noise = self.table.ravel(), self.noise(walks)
        kernel.train_walks(flat, self._rows, walks.nodes, walks.radii, noise, rates, self._scratch[0])

    def noise(self, walks: Walks) -> np.ndarray:
        each = int(E('NOISE',NOISE_PER_NODE)) if len(self._urn) else 0
        noise = draw_noise(walks.keys, walks.nodes.shape[1] * each, self._urn)
        return noise.reshape(*walks.nodes.shape, each)

    def _learn_together(self, size: int) -> bool:
        plan, table = self._plan, self.table
        bounds = self.done + size * np.arange(self.workers + 1) // self.workers

        def sample(worker: int) -> tuple[Walks, np.ndarray]:
            walks = self.walker.between(*bounds[worker : worker + 2])
            return walks, self.noise(walks)

        def learn(worker: int) -> None:
            (walks, noise), rates = shares[worker], self.rates(*bounds[worker : worker + 2])
            sharing.hand_out(plan, table, worker)
            kernel.train_walks(
                table.ravel(), plan.rows, walks.nodes, walks.radii, noise, rates, self._scratch[worker]
            )

        shares = self._on_threads(sample, self.workers)
        for worker, (walks, noise) in enumerate(shares):
            if not sharing.claim(plan, self.tree, worker, walks.nodes.ravel(), noise.ravel()):
                return False
        if not sharing.place(plan, table.shape[1], self._first_spare, len(table)):
            return False
        self._on_threads(learn, self.workers)
        passes = size / self.workers / self.walker.per_pass
        effort = float(self.rates(self.done, self.done + 1)[0]) * passes
        parts = self._threads
        self._on_threads(lambda i: sharing.combine(plan, table, self._pull, effort, i, parts), parts)
        return True

    def _on_threads(self, task: Callable[[int], Any], count: int) -> list[Any]:
        """Run task(0) to task(count - 1). This thread takes a part too, which saves a wake-up."""
        results = [None] * count

        def run(thread: int) -> None:
            for i in range(thread, count, self._threads):
                results[i] = task(i)

        others = [self._pool.submit(run, thread) for thread in range(1, self._threads)]
        run(0)
        for other in others:
            other.result()
        return results


def _aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A table that starts on a cache line, so that no vector straddles two."""
    raw = np.zeros(rows * width + 16, np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + rows * width].reshape(rows, width)


def _draw_uniform(phi: np.ndarray, seed: int) -> None:
    """Fill Φ from ±1/d, as gensim does, in pieces so that no second table is needed."""
    random, d = np.random.default_rng(seed), phi.shape[1]
    for start in range(0, len(phi), 4096):
        part = phi[start : start + 4096]
        part[:] = (random.random(part.shape, np.float32) - 0.5) * (2 / d)


def _noise_urn(visits: np.ndarray) -> np.ndarray:
    """Nodes, repeated in proportion to their visits to the power 3/4 (Mikolov et al. 2013)."""
    edges = np.r_[0, np.cumsum(visits**0.75)]
    repeats = np.diff(np.rint(edges / edges[-1] * max(8 * len(visits), 2**16)).astype(np.int64))
    return np.repeat(np.arange(len(visits), dtype=np.int32), repeats)
