"""The paper's Algorithm 1, in rounds of walks."""

import numpy as np

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.graph import Graph
from deepwalk_viz.model import cost
from deepwalk_viz.model.fast.parallel import Crew
from deepwalk_viz.model.fast.tables import Tables
from deepwalk_viz.model.tree import huffman_tree, stumps
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import Params

FIRST_RATE, LAST_RATE = 0.025, 0.0001
# Φ starts within ±SPREAD/d. gensim has 1, but its many small steps compound a little faster than
# the kernel's blocks; with this, short runs reach the same length of vector and the same F1.
SPREAD = 1.6


def falling_rates(start: int, stop: int, total: int) -> np.ndarray:
    """α for walks `start` to `stop`; it falls in a straight line."""
    return np.interp(np.arange(start, stop), [0, total], [FIRST_RATE, LAST_RATE]).astype(np.float32)


class Trainer:
    """Call `advance` until `done` reaches `walker.total`."""

    def __init__(self, graph: Graph, params: Params, should_stop: ShouldStop = None) -> None:
        self.walker, self.done = Walker(graph, params), 0
        self.workers = cost.choose_workers(graph, params)
        self.visits = self.walker.visits(should_stop)
        self.tree = (
            stumps(len(graph)) if params.objective == "negative" else huffman_tree(self.visits)
        )
        self.tables = Tables(
            self.tree, self.visits, params, cost.spare_rows(len(graph), self.workers)
        )
        self.phi, self.psi, self.state = self.tables.phi, self.tables.psi, self.tables.state
        draw_uniform(self.phi, params.seed)

        self._longest_round = cost.walks_per_round(self.walker) * min(self.workers, 4)
        self._crew = Crew(self.tables, self.walker, self.workers) if self.workers > 1 else None

    def rates(self, start: int, stop: int) -> np.ndarray:
        return falling_rates(start, stop, self.walker.total)

    def advance(self) -> None:
        """Train one round. Rounds start short, while the vectors still change quickly."""
        start = self.done
        size = min(1 + start // 8, self._longest_round, self.walker.total - start)
        if self._crew is None:
            walks = self.walker.between(start, start + size)
            self.tables.learn(walks, self.rates(start, start + size))
        else:
            # Workers drift apart by α times the length of a round, and drift costs F1.
            leeway = FIRST_RATE / max(self.rates(start, start + 1)[0], FIRST_RATE / 4)
            size = min(size, 1 + int(leeway * self.walker.per_pass / (2 * self.workers)))
            while not self._crew.learn(start, self.rates(start, start + size)):
                size = self._longest_round = size // 2  # one walk always fits
        self.done += size


def draw_uniform(phi: np.ndarray, seed: int) -> None:
    """Fill Φ in pieces, so that no second table is needed."""
    random, d = np.random.default_rng(seed), phi.shape[1]
    for start in range(0, len(phi), 4096):
        part = phi[start : start + 4096]
        part[:] = (random.random(part.shape, np.float32) - 0.5) * (2 * SPREAD / d)
