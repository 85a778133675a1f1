"""How several workers train at once and still give the same bits every time.

In a round, each worker takes some walks. A row that only one worker touches is trained where it
lies. A row that several touch is copied for each, and afterwards their changes are combined in
a fixed order. So no two threads write to one place, and memory follows the size of a round.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from deepwalk_viz.cores import cores
from deepwalk_viz.model import cost
from deepwalk_viz.model.compiled import inlined, kernel
from deepwalk_viz.model.fast.kernel import LINE, Layout, train_walks
from deepwalk_viz.model.fast.simd import LANES, fma, load, prefetch, registers, store, total
from deepwalk_viz.model.fast.tables import EVERY_POSITION, Tables
from deepwalk_viz.model.walks import Walker, Walks

CURVATURE = 0.015  # of one pair's loss, per unit of |Φ|²; chosen by F1 on real graphs


class Workers:
    """The result depends on the number of workers, but not on how many threads carry them."""

    def __init__(self, tables: Tables, walker: Walker, workers: int) -> None:
        self._tables, self._walker, self._workers = tables, walker, workers
        rows = len(tables.links)
        uses = 1 + min(rows * workers, 4 * cost.MAX_SPARE_ROWS)
        self._plan = make_plan(rows, uses, workers)
        pairs = tables.tree.traffic(tables.visits) * min(walker.params.window + 1, walker.length)
        self._curvature = CURVATURE * pairs / walker.per_pass  # for each walk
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
            return tables.top.copy(), walks, tables.noise(walks)

        def train(worker: int) -> None:
            (top, walks, noise), scratch = shares[worker], self._scratch[worker % self._threads]
            scratch.top[:] = plan.layout.offset[top]
            copy_shared(plan, table, tables.width, worker)
            own_rates, last = rates[bounds[worker] :], len(EVERY_POSITION)
            train_walks(
                table, plan.layout, walks.nodes, walks.radii, noise, own_rates, 0, last, scratch
            )

        def merge(part: int) -> None:
            combine(plan, table, tables.width, self._curvature, step_size, part, self._threads)

        shares = self._on_threads(sample, self._workers)
        for worker, (top, walks, noise) in enumerate(shares):
            needs = top, walks.nodes.ravel(), noise.ravel()
            if not claim(plan, tables.links, worker, needs):
                return False
        if not place(plan, tables.width, len(tables.links), len(tables.table)):
            return False
        square_length = float(np.square(tables.phi[self._typical]).sum()) / len(self._typical)
        step_size = square_length * float(rates.sum()) / self._workers
        self._on_threads(train, self._workers)
        self._on_threads(merge, self._threads)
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


class Plan(NamedTuple):
    """A numbered list of (worker, row) uses, each worker's in one stretch."""

    layout: Layout  # what the kernel sees; it knows a row by the number of its use
    origin: np.ndarray  # the row in the model
    earlier: np.ndarray  # the previous worker's use of the same row, or -1
    reused: np.ndarray  # does a later worker use the row too?
    bounds: np.ndarray  # where each worker's stretch starts, and the last one ends
    latest: np.ndarray  # for each row in the model, its latest use; stale entries are harmless


def make_plan(model_rows: int, uses: int, workers: int) -> Plan:
    layout = Layout(*(np.zeros(uses, kind) for kind in (np.int64, np.int32, np.uint32)))
    origin, earlier = np.zeros((2, uses), np.int32)
    bounds, latest = np.zeros(workers + 1, np.int64), np.zeros(model_rows, np.int32)
    return Plan(layout, origin, earlier, np.zeros(uses, np.bool_), bounds, latest)


@kernel
def claim(plan: Plan, links: np.ndarray, worker: int, needs: tuple[np.ndarray, ...]) -> bool:
    """List a worker's uses of the rows it needs and all above them. False if the plan is full.

    Each row in `needs` is replaced by the number of its use.
    """
    first = plan.bounds[worker + 1] = plan.bounds[worker]
    for needed in needs:
        for i in range(len(needed)):
            prefetch(plan.latest, max(0, needed[min(i + 16, len(needed) - 1)]))
            if needed[i] >= 0:
                needed[i] = _use_of(plan, links, worker, needed[i])
    use = first
    while use < plan.bounds[worker + 1]:  # breadth first, so that parents can be prefetched
        ahead = max(0, plan.layout.link[min(use + 16, plan.bounds[worker + 1] - 1)] >> 1)
        prefetch(plan.latest, ahead)
        prefetch(links, ahead)
        link = plan.layout.link[use]
        if link >= 0:
            plan.layout.link[use] = 2 * _use_of(plan, links, worker, link >> 1) + (link & 1)
        use += 1
    return use < len(plan.origin)


@inlined
def _use_of(plan: Plan, links: np.ndarray, worker: int, row: int) -> int:
    """The number of this worker's use of a row, which is added to the list if it is new."""
    use, count = plan.latest[row], plan.bounds[worker + 1]
    known = use < count and plan.origin[use] == row
    if (known and use >= plan.bounds[worker]) or count == len(plan.origin):
        return use
    if known:
        plan.reused[use] = True
    plan.origin[count], plan.earlier[count] = row, use if known else -1
    plan.reused[count], plan.layout.link[count] = False, links[row]
    plan.latest[row], plan.bounds[worker + 1] = count, count + 1
    return count


@kernel
def place(plan: Plan, width: int, spare: int, end: int) -> bool:
    """Give each shared use a spare row, from `spare` to `end`. False if they run out."""
    for use in range(plan.bounds[-1]):
        shared = plan.reused[use] or plan.earlier[use] >= 0
        plan.layout.offset[use] = width * (spare if shared else plan.origin[use])
        spare += shared
    return spare <= end


@kernel
def copy_shared(plan: Plan, table: np.ndarray, width: int, worker: int) -> None:
    """Fill one worker's copies."""
    for use in range(plan.bounds[worker], plan.bounds[worker + 1]):
        if plan.reused[use] or plan.earlier[use] >= 0:
            row, copy = width * plan.origin[use], plan.layout.offset[use]
            for k in range(0, width, LANES):
                store(table, copy + k, load(table, row + k))


@kernel
def combine(
    plan: Plan,
    table: np.ndarray,
    width: int,
    curvature: np.ndarray,
    step_size: float,
    part: int,
    parts: int,
) -> None:
    """Add the changes to one part of the shared rows back into the model.

    The plain sum is right unless the workers all made the same correction, as they do at the
    root; then the mean is. Two tests each say how much of the sum is safe, and the higher wins:

    - Alone, a worker moves a row 1 - exp(-h) of the way to its optimum, with
      h = `curvature` * `step_size`. Taking turns, k workers would move it 1 - exp(-kh).
    - Changes at right angles do not repeat each other (as in Adasum, Maleki et al. 2021).
    """
    for last in range(plan.bounds[1], plan.bounds[-1]):
        if plan.earlier[last] < 0 or plan.reused[last] or (last >> 8) % parts != part:
            continue
        ahead = min(last + 4, plan.bounds[-1] - 1)
        if plan.earlier[ahead] >= 0:
            for k in range(0, width, LINE):
                prefetch(table, width * plan.origin[ahead] + k)
                prefetch(table, plan.layout.offset[plan.earlier[ahead]] + k)
        row, change = width * plan.origin[last], plan.layout.offset[last]  # summed in the last copy
        squares, use, users = registers(), last, 0
        while use >= 0:
            for k in range(0, width, LANES):
                step = load(table, plan.layout.offset[use] + k) - load(table, row + k)
                so_far = step if use == last else step + load(table, change + k)
                store(table, change + k, so_far)
                squares[0] = fma(step, step, squares[0])
                if plan.earlier[use] < 0:
                    squares[1] = fma(so_far, so_far, squares[1])
            use, users = plan.earlier[use], users + 1
        apart, together = total(squares[0]), total(squares[1])
        h = curvature[plan.origin[last]] * step_size + 1e-9
        in_turns = np.expm1(-users * h) / np.expm1(-h) / users
        scale = max(in_turns, min(1.0, apart / (together + 1e-30)) ** 2)
        for k in range(0, width, LANES):
            store(table, row + k, fma(load(table, change + k), scale, load(table, row + k)))
