"""How several workers train at once and still give the same bits on any number of threads.

Each worker takes a share of a round's walks. A round has three stages, and no thread starts one
before all have finished the last:

1. Each worker samples its walks, and lists the rows of the table that they will touch.
2. Each copies the rows that another worker also listed, and trains: on its copies of those, and
   on all its other rows where they lie. So no two threads write to one row.
3. The changes to each copied row are combined, in the order of the workers.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deepwalk_viz.cores import cores
from deepwalk_viz.model import cost
from deepwalk_viz.model.compiled import inlined, kernel
from deepwalk_viz.model.fast.kernel import LINE, Layout
from deepwalk_viz.model.fast.simd import LANES, fma, load, prefetch, registers, store, total
from deepwalk_viz.model.fast.tables import Tables
from deepwalk_viz.model.walks import PackedWalks, Walker

CURVATURE = 0.015  # of one pair's loss, per unit of |Φ|²; chosen by F1 on real graphs


class Lists(NamedTuple):
    """Each worker's list of rows in this round. The kernel knows a row by its place in the list."""

    row: np.ndarray  # workers x places: the row of the table
    link: np.ndarray  # workers x places, as in `Layout`
    offset: np.ndarray  # workers x places: of the row itself, or of the worker's copy
    to_combine: np.ndarray  # workers x places: the copied rows that fall to this worker
    # rows x workers: `base` + the place. `base` grows with each round, so nothing need be cleared.
    place: np.ndarray


class Share(NamedTuple):
    """One worker's part of a round, with each row replaced by its place in the worker's list."""

    rows: int  # how many it listed
    top: np.ndarray
    walks: PackedWalks
    noise: np.ndarray


class Workers:
    """The result depends on the number of workers, but not on how many threads carry them."""

    def __init__(self, tables: Tables, walker: Walker, workers: int) -> None:
        self._tables, self._walker, self._workers = tables, walker, workers
        shape = workers, cost.rows_per_worker(len(tables.phi), workers)
        self._base, self._lists = (
            0,
            Lists(
                row=np.zeros(shape, np.int32),
                link=np.zeros(shape, np.int32),
                offset=np.zeros(shape, np.int64),
                to_combine=np.zeros(shape, np.int32),
                place=np.zeros((len(tables.links), workers), np.int32),
            ),
        )
        pairs = tables.tree.traffic(tables.visits) * min(walker.params.window + 1, walker.length)
        self._curvature = CURVATURE * pairs / walker.per_pass  # for each walk
        visited = np.cumsum(tables.visits)
        self._typical = np.searchsorted(visited, np.linspace(0, visited[-1], 64, endpoint=False))
        threads = min(workers, cores())
        cuts = [workers * thread // threads for thread in range(threads + 1)]
        self._scratch = {  # for each thread, under the workers that it carries
            range(*ends): (tables.make_scratch(), np.zeros(shape[1], np.uint32))
            for ends in pairwise(cuts)
        }
        self._pool = ThreadPoolExecutor(threads)

    def learn(self, start: int, rates: np.ndarray) -> bool:
        """Train on a walk for each of `rates`. False, with nothing done, if they are too many."""
        tables, lists, table = self._tables, self._lists, self._tables.table.ravel()
        places, base = lists.row.shape[1], self._next_base()
        bounds = [len(rates) * worker // self._workers for worker in range(self._workers + 1)]

        def sample(workers: range) -> list[Share]:
            first = bounds[workers.start]  # one call for all of a thread's workers is quicker
            walks = self._walker.packed(start + first, start + bounds[workers.stop])
            noise, shares = tables.noise(walks), []
            for worker in workers:
                own = walks.bounds[bounds[worker] - first : bounds[worker + 1] - first + 1]
                top, positions = tables.top.copy(), slice(own[0], own[-1])
                needs = top, walks.nodes[positions], noise[positions].ravel()
                count = list_rows(lists, base, worker, tables.links, needs)
                shares.append(Share(count, top, walks._replace(bounds=own), noise))
            return shares

        def train(workers: range) -> list[np.ndarray]:
            (scratch, repeats), to_combine = self._scratch[workers], []
            for worker in workers:
                count, top, walks, noise = shares[worker]
                spare = len(tables.links) + worker * places
                mine = copy_shared(lists, base, worker, count, table, tables.width, spare)
                to_combine.append(lists.to_combine[worker, :mine])
                layout = Layout(lists.offset[worker], lists.link[worker], repeats)
                scratch.top[:] = layout.offset[top]
                tables.train(layout, walks, noise, rates[bounds[worker] :], scratch)
            return to_combine

        def merge(workers: range) -> list:
            rows = np.concatenate(copied[workers.start : workers.stop])
            combine(lists, base, rows, table, tables.width, self._curvature, step_size)
            return []

        shares = self._on_threads(sample)
        if any(share.rows == places for share in shares):
            return False
        square_length = float(np.square(tables.phi[self._typical]).sum()) / len(self._typical)
        step_size = square_length * float(rates.sum()) / self._workers
        copied = self._on_threads(train)
        self._on_threads(merge)
        return True

    def _next_base(self) -> int:
        places = self._lists.row.shape[1]
        if self._base + 2 * places > np.iinfo(np.int32).max:
            self._base = self._lists.place[:] = 0
        self._base += places
        return self._base

    def _on_threads(self, stage: Callable[[range], list]) -> list:
        """Run a stage, and join its results. This thread takes a part, which saves a wake-up."""
        own, *others = self._scratch
        futures = [self._pool.submit(stage, workers) for workers in others]
        return stage(own) + [result for future in futures for result in future.result()]


@kernel
def list_rows(
    lists: Lists, base: int, worker: int, links: np.ndarray, needs: tuple[np.ndarray, ...]
) -> int:
    """List the rows in `needs` and all above them in the tree, and return how many they are.

    Each row in `needs` is replaced by its place. A full list may have left rows out.
    """
    count, workers, link = 0, lists.place.shape[1], lists.link[worker]
    for needed in needs:
        for i in range(len(needed)):
            ahead = max(0, needed[min(i + 16, len(needed) - 1)])
            prefetch(lists.place, ahead * workers + worker)
            prefetch(links, ahead)
            if needed[i] >= 0:
                needed[i], count = _place_of(lists, base, worker, links, needed[i], count)
    place = 0
    while place < count:  # breadth first, so that parents can be prefetched
        ahead = max(0, link[min(place + 16, count - 1)] >> 1)
        prefetch(lists.place, ahead * workers + worker)
        prefetch(links, ahead)
        if link[place] >= 0:
            parent, count = _place_of(lists, base, worker, links, link[place] >> 1, count)
            link[place] = 2 * parent + (link[place] & 1)
        place += 1
    return count


@inlined
def _place_of(
    lists: Lists, base: int, worker: int, links: np.ndarray, row: int, count: int
) -> tuple[int, int]:
    """A row's place in a list of `count`, to which it is added if new; and the new count."""
    place = lists.place[row, worker] - base
    if place >= 0 or count == lists.row.shape[1]:
        return max(0, place), count
    lists.place[row, worker] = base + count
    lists.row[worker, count], lists.link[worker, count] = row, links[row]
    return count, count + 1


@kernel
def copy_shared(
    lists: Lists, base: int, worker: int, count: int, table: np.ndarray, width: int, spare: int
) -> int:
    """Copy a worker's shared rows to row `spare` onwards. Returns how many it is to combine."""
    rows, offsets, workers = lists.row[worker], lists.offset[worker], lists.place.shape[1]
    mine = 0
    for place in range(count):
        prefetch(lists.place, rows[min(place + 16, count - 1)] * workers)
        row, users, before = rows[place], 0, 0
        for other in range(workers):
            uses = lists.place[row, other] >= base
            users, before = users + uses, before + (uses & (other < worker))
        offsets[place] = width * (spare if users > 1 else row)
        if users > 1:
            spare += 1
            if row % users == before:  # one of the users, and each as often as another
                lists.to_combine[worker, mine], mine = row, mine + 1
    for place in range(count):
        ahead = min(place + 8, count - 1)
        if offsets[ahead] != width * rows[ahead]:
            _prefetch_row(table, width * rows[ahead], width)
        original, copy = width * rows[place], offsets[place]
        if copy != original:
            for k in range(0, width, LANES):
                store(table, copy + k, load(table, original + k))
    return mine


@kernel
def combine(
    lists: Lists,
    base: int,
    rows: np.ndarray,
    table: np.ndarray,
    width: int,
    curvature: np.ndarray,
    step_size: float,
) -> None:
    """Add the workers' changes to these rows back into the table.

    The plain sum is right unless the workers all made the same correction, as they do at the
    root; then the mean is. Two tests each say how much of the sum is safe, and the higher wins:

    - Alone, a worker moves a row 1 - exp(-h) of the way to its optimum, with
      h = `curvature` * `step_size`. Taking turns, k workers would move it 1 - exp(-kh).
    - Changes at right angles do not repeat each other (as in Adasum, Maleki et al. 2021).
    """
    workers = lists.place.shape[1]
    for i in range(len(rows)):
        prefetch(lists.place, rows[min(i + 8, len(rows) - 1)] * workers)
        ahead = rows[min(i + 2, len(rows) - 1)]
        prefetch(curvature, ahead)
        _prefetch_row(table, width * ahead, width)
        for worker in range(workers):
            if lists.place[ahead, worker] >= base:
                _prefetch_row(table, lists.offset[worker, lists.place[ahead, worker] - base], width)

        original, change, users, squares = width * rows[i], 0, 0, registers()
        for worker in range(workers):
            if lists.place[rows[i], worker] < base:
                continue
            copy = lists.offset[worker, lists.place[rows[i], worker] - base]
            change = change if users else copy  # the changes are summed in the first copy
            squares[1] = squares[2]  # which stays zero
            for k in range(0, width, LANES):
                step = load(table, copy + k) - load(table, original + k)
                so_far = step + load(table, change + k) if users else step
                store(table, change + k, so_far)
                squares[0], squares[1] = (
                    fma(step, step, squares[0]),
                    fma(so_far, so_far, squares[1]),
                )
            users += 1
        apart, together = total(squares[0]), total(squares[1])
        alone, in_turns = np.exp(-curvature[rows[i]] * step_size), 0.0
        for _ in range(users):  # (1 - exp(-kh)) / (1 - exp(-h)), as a geometric series
            in_turns = 1 + alone * in_turns
        scale = max(in_turns / users, min(1.0, apart / (together + 1e-30)) ** 2)
        for k in range(0, width, LANES):
            moved = fma(load(table, change + k), scale, load(table, original + k))
            store(table, original + k, moved)


@inlined
def _prefetch_row(table: np.ndarray, offset: int, width: int) -> None:
    for k in range(0, width, LINE):
        prefetch(table, offset + k)
