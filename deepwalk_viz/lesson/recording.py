"""A run of the real trainer that can be looked at, or resumed, at any position."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.sentences import walk_at, window_pairs
from deepwalk_viz.lesson.softmax import Model, log_chances
from deepwalk_viz.model.training import Stepper
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import Params

_LOSS_WALKS, _LOSS_PAIRS = 200, 4_000


@dataclass(frozen=True, eq=False)
class Recording:
    graph: Graph
    params: Params
    positions: np.ndarray  # how many positions had been trained on at each checkpoint
    models: list[Model]
    pairs: np.ndarray  # a fixed sample of the run's (given, predicted) pairs, for the loss
    losses: np.ndarray
    visits: np.ndarray  # the frequencies that the tree was built from

    @property
    def total(self) -> int:
        return int(self.positions[-1])


@dataclass(frozen=True, eq=False)
class Moment:
    """The trainer about to take one step."""

    position: int
    model: Model
    loss: float
    walk: np.ndarray
    place: int  # of the centre in the walk; past its end after a dead end and after the last step
    window: np.ndarray  # the places of the centre's context
    rate: float
    after: Model  # once the step is taken


def record(
    graph: Graph,
    params: Params,
    checkpoints: int = 40,
    should_stop: Callable[[], bool] = lambda: False,
) -> Recording | None:
    """Train to the end, with checkpoints that are densest at the start. None if stopped."""
    stepper = Stepper(graph, params)
    positions = np.unique(np.rint(stepper.total * np.linspace(0, 1, checkpoints) ** 3).astype(int))
    models = []
    for position in positions:
        while stepper.position < position:
            if should_stop():
                return None
            stepper.advance_to(min(position, stepper.position + 50_000))
        models.append(_model(stepper))
    pairs = _sample_pairs(stepper.walker)
    losses = np.array([_loss(model, pairs) for model in models])
    return Recording(graph, params, positions, models, pairs, losses, stepper.trainer.visits)


def moment(recording: Recording, position: int) -> Moment:
    """Resume the trainer from the last checkpoint up to `position`."""
    checkpoint = np.searchsorted(recording.positions, position, side="right") - 1
    stepper, saved = Stepper(recording.graph, recording.params), recording.models[checkpoint]
    stepper.trainer.phi[:], stepper.trainer.psi[:] = saved.phi, saved.psi
    stepper.position = int(recording.positions[checkpoint])
    stepper.advance_to(position)
    model = _model(stepper)
    stepper.advance_to(position + 1)

    number = min(position // stepper.walker.length, stepper.walker.total - 1)
    place = position - number * stepper.walker.length
    walk, radii = walk_at(stepper.walker.between(number, number + 1), 0)
    pairs = window_pairs(radii)
    window = pairs[pairs[:, 0] == place, 1]
    rate = float(stepper.trainer.rates(number, number + 1)[0])
    loss = _loss(model, recording.pairs)
    return Moment(position, model, loss, walk, place, window, rate, _model(stepper))


def window_chances(now: Moment) -> tuple[np.ndarray, np.ndarray]:
    """Pr(centre | Φ(v)) for each node v in the window, before the step and after it."""
    centres, contexts = now.walk[np.full(len(now.window), now.place)], now.walk[now.window]
    before, after = (np.exp(log_chances(m, contexts, centres)) for m in (now.model, now.after))
    return before, after


def _model(stepper: Stepper) -> Model:
    return Model(stepper.vectors, stepper.trainer.psi.copy(), stepper.trainer.tree)


def _loss(model: Model, pairs: np.ndarray) -> float:
    return float(-log_chances(model, *pairs.T).mean())


def _sample_pairs(walker: Walker) -> np.ndarray:
    walks = walker.between(0, max(_LOSS_WALKS, walker.per_pass))
    moving = np.flatnonzero(walks.nodes[:, 1] >= 0)[:_LOSS_WALKS]
    each = (walk_at(walks, number) for number in moving)
    pairs = np.concatenate([nodes[window_pairs(radii)[:, ::-1]] for nodes, radii in each])
    return pairs[np.random.default_rng(0).permutation(len(pairs))[:_LOSS_PAIRS]]
