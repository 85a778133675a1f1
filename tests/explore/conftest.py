import numpy as np
import pytest

import deepwalk_viz as dw
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.params import Params


@pytest.fixture(scope="session")
def karate():
    return dw.embed(dw.load_sample("karate"), dimensions=16, window=4, walks_per_node=20)


@pytest.fixture(scope="session")
def digits():
    return dw.embed(dw.load_sample("digits"), dimensions=32, window=5, walks_per_node=10)


@pytest.fixture(scope="session")
def run_with():
    """Makes a run whose vectors are given, or random."""

    def make(graph, vectors=None, seed=0):
        if vectors is None:
            vectors = np.random.default_rng(seed).normal(size=(len(graph), 8))
        params = Params(dimensions=vectors.shape[1])
        return Embedding(graph, params, vectors.astype(np.float32), graph.degrees > 0, 1, 1, 0.0)

    return make
