"""How several workers train at once and still give the same bits every time.

In a round, each worker takes some walks. A row that only one worker touches is trained where it
lies. A row that several touch is copied for each, and afterwards their changes are combined in
a fixed order. So no two threads write to one place, and memory follows the size of a round.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from deepwalk_viz.model.kernel import Rows, kernel


class Plan(NamedTuple):
    """A numbered list of (worker, row) uses, each worker's in one stretch."""

    rows: Rows  # what the kernel sees; it knows a row by the number of its use
    origin: np.ndarray  # the row in the model
    earlier: np.ndarray  # the previous worker's use of the same row, or -1
    reused: np.ndarray  # does a later worker use the row too?
    bounds: np.ndarray  # where each worker's stretch starts, and the last one ends
    latest: np.ndarray  # for each row in the model, its latest use; stale entries are harmless


def make_plan(model_rows: int, uses: int, workers: int) -> Plan:
    rows = Rows(*(np.zeros(uses, kind) for kind in (np.int64, np.int32, np.uint32)))
    origin, earlier = np.zeros((2, uses), np.int32)
    bounds, latest = np.zeros(workers + 1, np.int64), np.zeros(model_rows, np.int32)
    return Plan(rows, origin, earlier, np.zeros(uses, np.bool_), bounds, latest)


@kernel
def claim(plan: Plan, links: np.ndarray, worker: int, needs: tuple[np.ndarray, ...]) -> bool:
    """List a worker's uses of the rows it needs and all above them. False if the plan is full.

    Each row in `needs` is replaced by the number of its use.
    """
    first = count = plan.bounds[worker]
    for needed in needs:
        for i in range(len(needed)):
            row, child = needed[i], -1
            while row >= 0:
                use = plan.latest[row]
                known = use < count and plan.origin[use] == row
                mine = known and use >= first
                if not mine:
                    if count == len(plan.origin):
                        return False
                    if known:
                        plan.reused[use] = True
                    plan.origin[count], plan.earlier[count] = row, use if known else -1
                    plan.reused[count], plan.rows.link[count] = False, links[row]
                    plan.latest[row] = use = count
                    count += 1
                if child < 0:
                    needed[i] = use
                else:
                    plan.rows.link[child] = 2 * use + (plan.rows.link[child] & 1)
                row, child = -1 if mine else links[row] >> 1, use
    plan.bounds[worker + 1] = count
    return True


@kernel
def place(plan: Plan, width: int, spare: int, end: int) -> bool:
    """Give each shared use a spare row, from `spare` to `end`. False if they run out."""
    for use in range(plan.bounds[-1]):
        shared = plan.reused[use] or plan.earlier[use] >= 0
        plan.rows.offset[use] = width * (spare if shared else plan.origin[use])
        spare += shared
    return spare <= end


@kernel
def hand_out(plan: Plan, table: np.ndarray, worker: int) -> None:
    """Fill one worker's copies."""
    for use in range(plan.bounds[worker], plan.bounds[worker + 1]):
        if plan.reused[use] or plan.earlier[use] >= 0:
            row, copy = table[plan.origin[use]], table[plan.rows.offset[use] // table.shape[1]]
            for k in range(len(row)):
                copy[k] = row[k]


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})
def combine(
    plan: Plan, table: np.ndarray, pull: np.ndarray, effort: float, part: int, parts: int
) -> None:
    """Add the changes to one part of the shared rows back into the model.

    The plain sum is right unless the workers all made the same correction, as they do at the
    root; then the mean is. Two tests each say how much of the sum is safe, and the higher wins:

    - Alone, a worker moves a row 1 - exp(-h) of the way to where it would settle, with
      h = `pull` * `effort`. Taking turns, k workers would move it 1 - exp(-kh).
    - Changes at right angles do not repeat each other (as in Adasum, Maleki et al. 2021).
    """
    change = np.empty(table.shape[1], np.float32)
    for last in range(plan.bounds[1], plan.bounds[-1]):
        if plan.earlier[last] < 0 or plan.reused[last] or (last >> 5) % parts != part:
            continue
        row, use, users = table[plan.origin[last]], last, 0
        apart = together = np.float32(0)
        change[:] = 0
        while use >= 0:
            copy = table[plan.rows.offset[use] // len(row)]
            for k in range(len(row)):
                step = copy[k] - row[k]
                change[k] += step
                apart += step * step
            use, users = plan.earlier[use], users + 1
        for k in range(len(row)):
            together += change[k] * change[k]
        h = pull[plan.origin[last]] * effort + 1e-9
        unsettled = np.expm1(-users * h) / np.expm1(-h) / users
        independent = min(1.0, apart / (together + 1e-30)) ** 2
        scale = np.float32(max(unsettled, independent))
        for k in range(len(row)):
            row[k] += scale * change[k]
