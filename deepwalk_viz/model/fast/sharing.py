"""How several workers train at once and still give the same bits every time.

In a round, each worker takes some walks. A row that only one worker touches is trained where it
lies. A row that several touch is copied for each, and afterwards their changes are combined in
a fixed order. So no two threads write to one place, and memory follows the size of a round.
"""

from typing import NamedTuple

import numpy as np

from deepwalk_viz.model.fast.kernel import LINE, Rows, inlined, kernel
from deepwalk_viz.model.fast.simd import LANES, fma, load, prefetch, registers, store, total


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
    first = plan.bounds[worker + 1] = plan.bounds[worker]
    for needed in needs:
        for i in range(len(needed)):
            prefetch(plan.latest, max(0, needed[min(i + 16, len(needed) - 1)]))
            if needed[i] >= 0:
                needed[i] = _use_of(plan, links, worker, needed[i])
    use = first
    while use < plan.bounds[worker + 1]:  # the list is its own queue, so misses can overlap
        ahead = max(0, plan.rows.link[min(use + 16, plan.bounds[worker + 1] - 1)] >> 1)
        prefetch(plan.latest, ahead)
        prefetch(links, ahead)
        link = plan.rows.link[use]
        if link >= 0:
            plan.rows.link[use] = 2 * _use_of(plan, links, worker, link >> 1) + (link & 1)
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
    plan.reused[count], plan.rows.link[count] = False, links[row]
    plan.latest[row], plan.bounds[worker + 1] = count, count + 1
    return count


@kernel
def place(plan: Plan, width: int, spare: int, end: int) -> bool:
    """Give each shared use a spare row, from `spare` to `end`. False if they run out."""
    for use in range(plan.bounds[-1]):
        shared = plan.reused[use] or plan.earlier[use] >= 0
        plan.rows.offset[use] = width * (spare if shared else plan.origin[use])
        spare += shared
    return spare <= end


@kernel
def hand_out(plan: Plan, table: np.ndarray, width: int, worker: int) -> None:
    """Fill one worker's copies."""
    for use in range(plan.bounds[worker], plan.bounds[worker + 1]):
        if plan.reused[use] or plan.earlier[use] >= 0:
            row, copy = width * plan.origin[use], plan.rows.offset[use]
            for k in range(0, width, LANES):
                store(table, copy + k, load(table, row + k))


@kernel
def combine(
    plan: Plan,
    table: np.ndarray,
    width: int,
    pull: np.ndarray,
    effort: float,
    part: int,
    parts: int,
) -> None:
    """Add the changes to one part of the shared rows back into the model.

    The plain sum is right unless the workers all made the same correction, as they do at the
    root; then the mean is. Two tests each say how much of the sum is safe, and the higher wins:

    - Alone, a worker moves a row 1 - exp(-h) of the way to where it would settle, with
      h = `pull` * `effort`. Taking turns, k workers would move it 1 - exp(-kh).
    - Changes at right angles do not repeat each other (as in Adasum, Maleki et al. 2021).
    """
    for last in range(plan.bounds[1], plan.bounds[-1]):
        if plan.earlier[last] < 0 or plan.reused[last] or (last >> 8) % parts != part:
            continue
        ahead = min(last + 4, plan.bounds[-1] - 1)
        if plan.earlier[ahead] >= 0:
            for k in range(0, width, LINE):
                prefetch(table, width * plan.origin[ahead] + k)
                prefetch(table, plan.rows.offset[plan.earlier[ahead]] + k)
        row, change = width * plan.origin[last], plan.rows.offset[last]  # summed in the last copy
        squares, use, users = registers(), last, 0
        while use >= 0:
            for k in range(0, width, LANES):
                step = load(table, plan.rows.offset[use] + k) - load(table, row + k)
                so_far = step if use == last else step + load(table, change + k)
                store(table, change + k, so_far)
                squares[0] = fma(step, step, squares[0])
                if plan.earlier[use] < 0:
                    squares[1] = fma(so_far, so_far, squares[1])
            use, users = plan.earlier[use], users + 1
        apart, together = total(squares[0]), total(squares[1])
        h = pull[plan.origin[last]] * effort + 1e-9
        unsettled = np.expm1(-users * h) / np.expm1(-h) / users
        scale = max(unsettled, min(1.0, apart / (together + 1e-30)) ** 2)
        for k in range(0, width, LANES):
            store(table, row + k, fma(load(table, change + k), scale, load(table, row + k)))
