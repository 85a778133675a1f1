"""The same walks trained by gensim: the reference that anyone can check the trainer against."""

import importlib.util
from collections.abc import Mapping

import numpy as np

from deepwalk_viz.cores import cores
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.model import cost
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import LAST_RATE, Params


def require_gensim() -> None:
    if importlib.util.find_spec("gensim") is None:
        raise InputError("This needs gensim, which is not installed and needs Python 3.11 to 3.13.")


class GensimTrainer:
    """Has the shape of `Trainer`, so that one loop drives both."""

    def __init__(self, graph: Graph, params: Params) -> None:
        require_gensim()
        from gensim.models import Word2Vec

        self.walker, self.done = Walker(graph, params), 0
        self.workers = cost.choose_workers(graph, params)
        self.state: Mapping[str, np.ndarray] = {}
        self._longest_round = cost.walks_per_round(self.walker) * min(self.workers, cores()) * 4
        self._words = np.array([str(row) for row in range(len(graph))], dtype=object)
        hierarchical = params.objective == "hierarchical"
        # Every argument matters: gensim's defaults are CBOW, subsampling and five epochs.
        self._model = Word2Vec(
            sg=1,
            hs=int(hierarchical),
            negative=0 if hierarchical else 1,  # the native trainer's noise also weighs one a pair
            sample=0,
            min_count=0,
            epochs=1,
            window=params.window,
            vector_size=params.dimensions,
            workers=min(self.workers, cores()),
            seed=params.seed,
            sorted_vocab=0,  # keeps the rows in the graph's order
        )
        counts = np.ceil(self.walker.visits() * params.walks_per_node).astype(int)
        self._model.build_vocab_from_freq(dict(zip(self._words, counts.tolist(), strict=True)))
        self.phi = self._model.wv.vectors
        self.psi = self._model.syn1 if hierarchical else self._model.syn1neg

    def advance(self) -> None:
        total, rate = self.walker.total, self.walker.params.learning_rate
        stop = min(self.done + min(1 + self.done // 8, self._longest_round), total)
        walks = self.walker.between(self.done, stop).nodes
        first, last = np.interp([self.done, stop], [0, total], [rate, LAST_RATE])
        self._model.min_alpha_yet_reached = rate  # or it warns at each new round
        self._model.train(
            [self._words[walk[walk >= 0]].tolist() for walk in walks],
            total_examples=len(walks),
            epochs=1,
            start_alpha=first,
            end_alpha=last,
        )
        self.done = stop
