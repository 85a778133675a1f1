"""The classes that nodes belong to."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Labels:
    """A node may have one class, several or none."""

    classes: tuple[str, ...]
    matrix: sparse.csr_array  # nodes x classes, boolean

    @classmethod
    def one_each(cls, classes: tuple[str, ...], columns: np.ndarray) -> "Labels":
        """From the place in `classes` of each node's class, or -1 for none."""
        rows = np.flatnonzero(columns >= 0)
        entries = (np.ones(len(rows), bool), (rows, columns[rows]))
        return cls(classes, sparse.csr_array(entries, shape=(len(columns), len(classes))))

    @classmethod
    def from_pairs(
        cls, size: int, rows: np.ndarray, classes: pd.Series, known: tuple[str, ...] = ()
    ) -> "Labels | None":
        """From pairs of a node's row and a class.

        Classes are in natural order, 2 before 10, unless all are among those `known`.
        """
        if not len(rows):
            return None
        codes, found = pd.factorize(classes)
        padded = {name: re.sub(r"\d+", lambda n: n[0].zfill(30), name) for name in found}
        names = known if {*found} <= {*known} else sorted(found, key=lambda n: (padded[n], n))
        columns = pd.Index(names).get_indexer(found)[codes]
        entries = (np.ones(len(rows), bool), (rows, columns))
        return cls(tuple(names), sparse.csr_array(entries, (size, len(names))))

    @classmethod
    def from_matrix(cls, matrix: Any) -> "Labels":
        """From a nodes x classes matrix, dense or sparse. The classes are numbered from 0."""
        members = sparse.csr_array(sparse.csr_array(matrix, dtype=np.float64) > 0)
        return cls(tuple(map(str, range(members.shape[1]))), members)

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

    def largest(self, most: int) -> np.ndarray:
        """The columns of so many classes, by falling size."""
        return np.argsort(-self.sizes, kind="stable")[:most]

    def joined(self) -> pd.Series:
        """Each node's classes as one text, "a; b", which is missing if it has none."""
        names = pa.array(self.classes, pa.string()).take(self.matrix.indices)
        lists = pa.LargeListArray.from_arrays(
            self.matrix.indptr, names, mask=pa.array(self.per_node == 0)
        )
        return pd.Series(pc.binary_join(lists, "; "), dtype="str")

    def pairs(self) -> pd.Series:
        """Each class of each node, under the node's row."""
        rows, columns = self.matrix.nonzero()
        return pd.Series(pd.Index(self.classes, dtype="str")[columns], rows)

    def of(self, row: int) -> list[str]:
        """The classes of one node."""
        start, stop = self.matrix.indptr[row : row + 2]
        return [self.classes[column] for column in self.matrix.indices[start:stop]]
