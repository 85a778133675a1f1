"""The classes that nodes belong to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Labels:
    """A node may have one class, several or none."""

    classes: tuple[str, ...]
    matrix: sparse.csr_array  # nodes x classes, boolean

    @cached_property
    def per_node(self) -> np.ndarray:
        """How many classes each node has."""
        return np.diff(self.matrix.indptr)

    @cached_property
    def labelled(self) -> np.ndarray:
        """The rows of the nodes that have a class."""
        return np.flatnonzero(self.per_node)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many nodes each class has."""
        return np.bincount(self.matrix.indices, minlength=len(self.classes))

    @property
    def multi_label(self) -> bool:
        return bool((self.per_node > 1).any())

    def of(self, row: int) -> list[str]:
        """The classes of one node."""
        start, stop = self.matrix.indptr[row : row + 2]
        return [self.classes[column] for column in self.matrix.indices[start:stop]]
