"""For each node, the others that it might be joined to, and the evidence for each."""

import numpy as np

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.links import unweighted
from deepwalk_viz.explore.neighbours import centred_units
from deepwalk_viz.model.compiled import compiled

# These bound the work for one node: the edges followed from each neighbour, and in a third step.
MAX_FAN, MAX_VOTERS, MAX_THIRD_STEPS = 2_000, 500, 20_000
ADAMIC_ADAR, TWO_STEPS, THREE_STEPS, VOTES = range(4)
FLOORS = np.array([0.1, 1e-3, 1e-3, 1e-3], np.float32)  # added before taking logarithms


class Candidates:
    """A node's candidates are where a walk of two or three steps most often ends, and the hubs.

    They are never its neighbours, and in a two-mode graph they are on the other side.
    """

    def __init__(self, embedding: Embedding, width: int) -> None:
        graph, edges = embedding.graph, unweighted(embedding.graph)
        # Inside, nodes are numbered by falling degree, so every list of neighbours starts at hubs.
        self.order = np.argsort(-np.diff(edges.indptr), kind="stable")
        self.number = np.argsort(self.order)
        edges = edges[self.order][:, self.order].sorted_indices()
        self.indptr, self.indices = edges.indptr.astype(np.int64), edges.indices.astype(np.int32)
        self.degrees = np.maximum(np.diff(self.indptr), 1).astype(np.float32)
        self.sides, self.two_mode = graph.side_codes[self.order], bool(graph.sides)
        self.width = width

        # Each node's direction, and the mean direction of its neighbours.
        self.vectors = np.empty((len(graph), 2, embedding.vectors.shape[1]), np.float32)
        self.vectors[:, 0] = centred_units(embedding)[self.order]
        means = edges @ self.vectors[:, 0]
        means /= np.maximum(np.sqrt(np.vecdot(means, means)), 1e-6)[:, None]
        self.vectors[:, 1] = means

    def of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows x width candidates, with -1 where they run out, and the features of each."""
        nodes = self.number[rows]
        others = np.full((len(rows), self.width), -1, np.int32)
        paths = np.zeros((*others.shape, len(FLOORS)), np.float32)
        _follow_paths(self.indptr, self.indices, self.sides, self.two_mode, nodes, others, paths)

        cosines = np.empty((*others.shape, 4), np.float32)
        for place, node in enumerate(nodes):
            theirs = self.vectors[others[place]].reshape(2 * self.width, -1)
            cosines[place] = (theirs @ self.vectors[node].T).reshape(-1, 4)
        # Only how a cosine stands among the node's others carries over to another embedding.
        real = (others >= 0)[:, :, None]
        size = np.maximum(real.sum(axis=1, keepdims=True, dtype=np.float32), 1)
        cosines = (cosines - (cosines * real).sum(axis=1, keepdims=True) / size) * real
        cosines /= np.sqrt((cosines**2).sum(axis=1, keepdims=True) / size) + 0.01

        facts = np.broadcast_arrays(
            np.log1p(np.arange(self.width, dtype=np.float32)),
            np.log(self.degrees[nodes, None]),
            np.log(self.degrees[others]),
            self.sides[nodes, None],
        )
        features = np.concatenate([np.log(paths + FLOORS), cosines, np.stack(facts, 2)], axis=2)
        return np.where(others >= 0, self.order[others], -1), features


def rule_of_thumb(features: np.ndarray) -> np.ndarray:
    """Log-odds for a graph too small to learn from: short walks, and then the vectors."""
    walks = np.logaddexp(features[..., TWO_STEPS], features[..., THREE_STEPS])
    return walks + 0.5 * features[..., len(FLOORS) : len(FLOORS) + 4].mean(axis=-1) - 2


@compiled
def _follow_paths(
    indptr: np.ndarray,
    indices: np.ndarray,
    sides: np.ndarray,
    two_mode: bool,
    nodes: np.ndarray,
    others: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Fill `others` with each node's best candidates, and `paths` with four sums for each.

    They are Adamic-Adar, the chances of arriving in two steps and in three (times the degree),
    and a vote among the nodes two steps away, in which those most like this one count most.
    """
    size, width = len(sides), others.shape[1]
    sums, common = np.zeros((size, 4), np.float32), np.zeros(size, np.float32)
    met, seen_by = np.empty(size, np.int32), np.full(size, -1, np.int32)
    barred_for, keys = np.full(size, -1, np.int32), np.empty(size, np.float32)
    for place, node in enumerate(nodes):
        count, degree, third_steps = 0, indptr[node + 1] - indptr[node], 0
        barred_for[node] = node
        for middle in indices[indptr[node] : indptr[node + 1]]:
            barred_for[middle], fan = node, indptr[middle + 1] - indptr[middle]
            weight, chance = 1 / np.log(max(fan, 2)), 1 / fan
            for end in indices[indptr[middle] : indptr[middle] + min(fan, MAX_FAN)]:
                if end != node:
                    if seen_by[end] != node:
                        seen_by[end], met[count], count = node, end, count + 1
                    sums[end, ADAMIC_ADAR] += weight
                    sums[end, TWO_STEPS] += chance
                    common[end] += 1

        for i in range(count):
            keys[i] = -sums[met[i], TWO_STEPS] / (indptr[met[i] + 1] - indptr[met[i]])
        voters = 1e-9
        for i in _smallest(keys[:count], MAX_VOTERS):
            middle = met[i]
            fan = indptr[middle + 1] - indptr[middle]
            chance, vote = -keys[i], (common[middle] / np.sqrt(degree * fan)) ** 3
            for end in indices[indptr[middle] : indptr[middle] + min(fan, MAX_FAN)]:
                if seen_by[end] != node:
                    seen_by[end], met[count], count = node, end, count + 1
                sums[end, THREE_STEPS] += chance
                sums[end, VOTES] += vote
            voters, third_steps = voters + vote, third_steps + min(fan, MAX_FAN)
            if third_steps > MAX_THIRD_STEPS:
                break

        for i, end in enumerate(met[:count]):
            barred = barred_for[end] == node or (two_mode and sides[end] == sides[node])
            keys[i] = 0 if barred else -sums[end, TWO_STEPS] - sums[end, THREE_STEPS]
        taken = 0
        for i in _smallest(keys[:count], width - width // 10):
            if keys[i] < 0:
                others[place, taken], barred_for[met[i]], taken = met[i], node, taken + 1
        end = 0  # the hubs fill the last tenth, and any places left over
        while taken < width and end < size and indptr[end + 1] > indptr[end]:
            if barred_for[end] != node and (not two_mode or sides[end] != sides[node]):
                others[place, taken], taken = end, taken + 1
            end += 1

        for column in range(taken):
            for kind in range(4):
                paths[place, column, kind] = sums[others[place, column], kind]
            paths[place, column, VOTES] /= voters
        for end in met[:count]:
            common[end] = sums[end, 0] = sums[end, 1] = sums[end, 2] = sums[end, 3] = 0


@compiled
def _smallest(keys: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` smallest keys, in order, by a heap with the largest on top."""
    heap = np.arange(min(count, len(keys)))
    size = len(heap)
    for top in range(size // 2 - 1, -1, -1):
        _sift(heap, keys, top, size)
    for place in range(size, len(keys)):
        if keys[place] < keys[heap[0]]:
            heap[0] = place
            _sift(heap, keys, 0, size)
    for last in range(size - 1, 0, -1):
        heap[0], heap[last] = heap[last], heap[0]
        _sift(heap, keys, 0, last)
    return heap


@compiled
def _sift(heap: np.ndarray, keys: np.ndarray, top: int, size: int) -> None:
    while 2 * top + 1 < size:
        child = 2 * top + 1
        if child + 1 < size and keys[heap[child + 1]] > keys[heap[child]]:
            child += 1
        if keys[heap[child]] <= keys[heap[top]]:
            break
        heap[top], heap[child], top = heap[child], heap[top], child
