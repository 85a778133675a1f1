"""The paper's Algorithm 1 in rounds of walks, as a generator of immutable snapshots."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.graph import Graph
from deepwalk_viz.model import cost
from deepwalk_viz.model.compiled import clock
from deepwalk_viz.model.fast.parallel import Workers
from deepwalk_viz.model.fast.tables import Tables
from deepwalk_viz.model.gensim_trainer import GensimTrainer
from deepwalk_viz.model.smoothing import Smoother
from deepwalk_viz.model.tree import arrange_leaves, huffman_tree, stumps
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import LAST_RATE, Params, whole_number

# Φ starts within ±SPREAD/d. gensim has 1, but its many small steps compound a little faster than
# the kernel's blocks; with this, runs reach the same length of vector and the same F1.
SPREAD = 1.6
SHORT_SPREAD = 0.8  # in a short run, Φ starts within ± this over √d
SHORT_RUN = 4_000  # pairs for each node; the paper's settings give 35,200


def train(
    graph: Graph,
    params: Params,
    *,
    snapshots: int = 30,
    should_stop: ShouldStop = None,
    on_progress: Callable[[float], object] | None = None,
) -> Iterator[Embedding]:
    """Yield up to `snapshots` embeddings, from untrained to finished, most of them early on.

    Neither snapshots nor callbacks change the result. A stopped run ends on what it has learnt.
    """
    snapshots = whole_number("snapshots", snapshots, 1, 10_000)
    snapshots = cost.affordable_snapshots(params, snapshots)
    cost.check_fits(graph, params)
    started = clock()
    native = params.engine == "native"
    trainer = Trainer(graph, params, should_stop) if native else GensimTrainer(graph, params)
    params, total = replace(params, workers=trainer.workers), trainer.walker.total
    trained, smooth = graph.degrees > 0, Smoother(graph, params)
    seconds = clock() - started
    due = total * np.linspace(0, 1, snapshots)[:-1] ** 3

    while trainer.done < total and not (should_stop and should_stop()):
        if len(due) and trainer.done >= due[0]:
            due = due[due > trainer.done]
            # The first is the random start itself. Smoothing alone would already give it a shape.
            vectors = smooth(trainer.phi, trainer.psi) if trainer.done else trainer.phi.copy()
            yield Embedding(graph, params, vectors, trained, trainer.done, total, seconds)
        started = clock()
        trainer.advance()
        seconds += clock() - started
        if on_progress:
            on_progress(trainer.done / total)

    started, state = clock(), dict(trainer.state)
    if params.smoothing:
        vectors = smooth(trainer.phi, trainer.psi)
        state |= {"phi": trainer.phi, **smooth.state} if native else {}
    else:
        vectors = np.ascontiguousarray(trainer.phi)  # no copy, unless its rows are padded
    seconds += clock() - started
    yield Embedding(graph, params, vectors, trained, trainer.done, total, seconds, state)


def fit(graph: Graph, params: Params, should_stop: ShouldStop = None) -> Embedding:
    """Train to the end, with no snapshots on the way."""
    return next(train(graph, params, snapshots=1, should_stop=should_stop))


def falling_rates(first: float, start: int, stop: int, total: int) -> np.ndarray:
    """α for walks `start` to `stop`; it falls in a straight line."""
    return np.interp(np.arange(start, stop), [0, total], [first, LAST_RATE]).astype(np.float32)


class Trainer:
    """Call `advance` until `done` reaches `walker.total`."""

    def __init__(self, graph: Graph, params: Params, should_stop: ShouldStop = None) -> None:
        self.walker, self.done = Walker(graph, params), 0
        self.workers = cost.choose_workers(graph, params)
        self.visits = self.walker.visits(should_stop)
        negative, short = params.objective == "negative", _is_short(self.walker)
        self.tree = stumps(len(graph)) if negative else huffman_tree(self.visits)
        if short:
            self.tree = arrange_leaves(self.tree, self.walker.first_visits(should_stop))
        spare = self.workers * cost.rows_per_worker(len(graph), self.workers)
        self.tables = Tables(self.tree, self.visits, params, spare)
        self.phi, self.psi, self.state = self.tables.phi, self.tables.psi, self.tables.state
        spread = SHORT_SPREAD * params.dimensions**0.5 if short else SPREAD
        draw_uniform(self.phi, params.seed, spread)

        self._longest_round = cost.walks_per_round(self.walker, self.workers)
        self._parallel = (
            Workers(self.tables, self.walker, self.workers) if self.workers > 1 else None
        )

    def rates(self, start: int, stop: int) -> np.ndarray:
        return falling_rates(self.walker.params.learning_rate, start, stop, self.walker.total)

    def advance(self) -> None:
        """Train one round. Rounds start short, while the vectors still change quickly."""
        start = self.done
        size = min(1 + start // 8, self._longest_round, self.walker.total - start)
        if self._parallel:
            # Workers' copies diverge in a round, so rounds are shorter while α is high.
            first = self.walker.params.learning_rate
            leeway = first / max(self.rates(start, start + 1)[0], first / 4)
            size = min(size, 1 + int(leeway * self.walker.per_pass / (2 * self.workers)))
        while not self.learn(start, self.rates(start, start + size)):
            size = self._longest_round = size // 2  # one walk always fits
        self.done += size
        if self.done == self.walker.total:
            self._parallel = None  # frees its lists before smoothing needs the memory

    def learn(self, start: int, rates: np.ndarray) -> bool:
        """Train on a walk for each of `rates`. False, with nothing done, if they are too many."""
        if self._parallel:
            return self._parallel.learn(start, rates)
        self.tables.learn(self.walker.packed(start, start + len(rates)), rates)
        return True


def _is_short(walker: Walker) -> bool:
    """Whether a run with a tree has too few pairs to learn well from the usual start.

    Nodes that lie near in the graph are then put near in the tree, where they share classifiers,
    and Φ starts wider. A long run does better without, and a small graph has no need.
    """
    params, nodes = walker.params, len(walker.graph)
    pairs = walker.total * walker.mean_length * min(params.window + 1, walker.length)
    return params.objective == "hierarchical" and nodes >= 500 and pairs < SHORT_RUN * nodes


def draw_uniform(phi: np.ndarray, seed: int, spread: float = SPREAD) -> None:
    """Fill Φ in pieces, so that no second table is needed."""
    random, d = np.random.default_rng(seed), phi.shape[1]
    for start in range(0, len(phi), 4096):
        part = phi[start : start + 4096]
        part[:] = (random.random(part.shape, np.float32) - 0.5) * (2 * spread / d)


class Stepper:
    """The trainer, one position at a time. In any strides it gives the bits of one worker.

    Positions are numbered through the whole run: position p is place p % t of walk p // t.
    """

    def __init__(self, graph: Graph, params: Params) -> None:
        self.trainer = Trainer(graph, replace(params, workers=1))
        self.walker = self.trainer.walker
        self.position, self.total = 0, self.walker.total * self.walker.length

    @property
    def vectors(self) -> np.ndarray:
        return self.trainer.phi.copy()

    def advance_to(self, position: int) -> None:
        """Train on every position before this one."""
        t, position = self.walker.length, min(position, self.total)
        while self.position < position:
            walk, place = divmod(self.position, t)
            count = max(1, min(1024, position // t - walk)) if place == 0 else 1
            reached = min(position, (walk + count) * t)
            places = range(place, reached - (walk + count - 1) * t)
            walks = self.walker.packed(walk, walk + count)
            self.trainer.tables.learn(walks, self.trainer.rates(walk, walk + count), places)
            self.position = reached
