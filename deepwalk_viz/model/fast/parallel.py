"""Threads that train one round together, by the plan in sharing.py."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from deepwalk_viz.cores import cores
from deepwalk_viz.model import cost
from deepwalk_viz.model.fast import kernel, sharing
from deepwalk_viz.model.fast.tables import EVERY_POSITION, Tables
from deepwalk_viz.model.walks import Walker, Walks

CURVATURE = 0.015  # a pair's pull on a row, per unit of α |Φ|²; chosen by F1 on real graphs


class Crew:
    """The result depends on the number of workers, but not on how many threads carry them."""

    def __init__(self, tables: Tables, walker: Walker, workers: int) -> None:
        self._tables, self._walker, self._workers = tables, walker, workers
        rows = len(tables.links)
        uses = 1 + min(rows * workers, 4 * cost.MAX_SPARE_ROWS)
        self._plan = sharing.make_plan(rows, uses, workers)
        pairs = tables.tree.traffic(tables.visits) * min(walker.params.window + 1, walker.length)
        self._pull = CURVATURE * pairs / walker.per_pass  # for each walk
        visited = np.cumsum(tables.visits)
        self._typical = np.searchsorted(visited, np.linspace(0, visited[-1], 64, endpoint=False))
        self._threads = min(workers, cores())
        self._scratch = [tables.make_scratch() for _ in range(self._threads)]
        self._pool = ThreadPoolExecutor(self._threads)

    def learn(self, start: int, rates: np.ndarray) -> bool:
        """Train on a walk for each of `rates`. False, with nothing done, if they are too many."""
        tables, plan, table = self._tables, self._plan, self._tables.table.ravel()
        bounds = len(rates) * np.arange(self._workers + 1) // self._workers

        def sample(worker: int) -> tuple[np.ndarray, Walks, np.ndarray]:
            walks = self._walker.between(*start + bounds[worker : worker + 2])
            return tables.crown.copy(), walks, tables.noise(walks)

        def train(worker: int) -> None:
            (crown, walks, noise), scratch = shares[worker], self._scratch[worker % self._threads]
            scratch.crown[:] = plan.rows.offset[crown]
            sharing.hand_out(plan, table, tables.width, worker)
            task = walks.nodes, walks.radii, noise, rates[bounds[worker] :], 0, len(EVERY_POSITION)
            kernel.train_walks(table, plan.rows, *task, scratch)

        def combine(part: int) -> None:
            sharing.combine(plan, table, tables.width, self._pull, effort, part, self._threads)

        shares = self._on_threads(sample, self._workers)
        for worker, (crown, walks, noise) in enumerate(shares):
            needs = crown, walks.nodes.ravel(), noise.ravel()
            if not sharing.claim(plan, tables.links, worker, needs):
                return False
        if not sharing.place(plan, tables.width, len(tables.links), len(tables.table)):
            return False
        square_length = float(np.square(tables.phi[self._typical]).sum()) / len(self._typical)
        effort = square_length * float(rates.sum()) / self._workers
        self._on_threads(train, self._workers)
        self._on_threads(combine, self._threads)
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
