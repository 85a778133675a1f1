"""The real trainer, one position at a time."""

from dataclasses import replace

import numpy as np

from deepwalk_viz.graph import Graph
from deepwalk_viz.model.trainer import Trainer
from deepwalk_viz.params import Params


class Stepper:
    """Stepping to the end, in any strides, gives the vectors of `embed` with one worker.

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
            walks = self.walker.between(walk, walk + count)
            self.trainer.tables.learn(walks, self.trainer.rates(walk, walk + count), places)
            self.position = reached
