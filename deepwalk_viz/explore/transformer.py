"""DeepWalk as a scikit-learn transformer, from node ids to their vectors."""

import threading
from dataclasses import replace
from functools import partial
from typing import Any, Self, Unpack

import numpy as np
from cachetools import LRUCache, cached
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params, Settings, params_for, takes_settings

CACHE_BYTES = 2**31


def _size(embedding: Embedding) -> int:
    """With the trainer's own table and the graph. The newest is kept however large it is."""
    return min(2 * embedding.vectors.nbytes + 12 * embedding.graph.adjacency.nnz, CACHE_BYTES)


@cached(
    LRUCache(CACHE_BYTES, _size),
    key=lambda graph, params: (graph.digest, params),
    condition=threading.Condition(),  # a second thread waits for the first one's run
)
def _trained(graph: Graph, params: Params) -> Embedding:
    return fit(graph, params)


class DeepWalk(TransformerMixin, BaseEstimator):
    """Turn node ids into their vectors, inside a scikit-learn pipeline.

    It trains on the whole graph, and never sees `y`. So every fold can share one embedding: a
    process trains once for each setting, and keeps the newest 2 GB of embeddings.

    Parameters
    ----------
    graph : Graph
    **settings
        Those of `embed`, as the signature names them. None stands for the preset's value.

    Attributes
    ----------
    embedding_ : Embedding
        After `fit`.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> model = make_pipeline(dw.DeepWalk(dw.load_sample("karate")), LogisticRegression())
    >>> model.fit([0, 33], ["Mr. Hi", "Officer"]).predict([4, 15]).tolist()
    ['Mr. Hi', 'Officer']
    """

    @partial(takes_settings, defaults=False)
    def __init__(self, graph: Graph, **settings: Unpack[Settings]) -> None:
        self.graph = graph
        params_for(None, **dict.fromkeys(settings))  # refuses a misspelt name
        for name in Settings.__annotations__:
            setattr(self, name, settings.get(name))

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Train on the graph, unless that has been done. `X` and `y` play no part."""
        graph = check_graph(self.graph)
        settings = {name: getattr(self, name) for name in Settings.__annotations__}
        self.embedding_ = replace(_trained(graph, params_for(graph, **settings)), graph=graph)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The vectors of these ids or names, given as a list or as one column.

        A node without edges was never trained, and gets zeros.
        """
        check_is_fitted(self)
        ids = np.asarray(X, dtype=object)
        if not ids.ndim or ids.size != len(ids):
            raise InputError(f"X must be one column of node ids, not of the shape {ids.shape}.")
        rows = self.embedding_.graph.rows(ids.ravel())
        return self.embedding_.vectors[rows] * self.embedding_.trained[rows, None]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"v{n}" for n in range(self.embedding_.vectors.shape[1])], object)

    def __sklearn_clone__(self) -> Self:
        """A graph never changes, so a clone shares it where scikit-learn would copy it."""
        twin = type(self)(**self.get_params(deep=False))
        if output := getattr(self, "_sklearn_output_config", None):
            twin.set_output(**output)
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = True
        return tags
