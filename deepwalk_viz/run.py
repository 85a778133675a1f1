"""A training run at one moment: the value that scoring, plots and exports start from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from deepwalk_viz.errors import expect
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import Params


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    graph: Graph
    params: Params  # with `workers` as used, so that these repeat the run
    vectors: np.ndarray  # Φ: nodes x dimensions, float32
    trained: np.ndarray  # False for nodes without edges, whose vectors mean nothing
    walks_done: int
    walks_total: int
    seconds: float  # spent in the trainer
    # What `update` needs to go on; only a run's last snapshot has it.
    trainer_state: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for array in (self.vectors, self.trained, *self.trainer_state.values()):
            array.flags.writeable = False

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"<{name} of {self.graph.title!r}: {self.params}, {self.progress:.0%} trained>"

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.graph.nodes

    @property
    def progress(self) -> float:
        return self.walks_done / self.walks_total

    @property
    def newcomers(self) -> np.ndarray | None:
        """The rows that `update` placed; None unless this run came from `update`."""
        return self.trainer_state.get("newcomers")


def check_run(run: Run) -> Run:
    expect(run, Run, "an embedding, such as the result of embed(graph)")
    return run
