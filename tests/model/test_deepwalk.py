"""The plain version, which the kernel is held to, against the paper's own definitions."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from deepwalk_viz.model import deepwalk

TREE = deepwalk.huffman_tree([5, 1, 1, 2, 9])


def chance(vector, psi, path):
    return np.prod([deepwalk.σ((2 * answer - 1) * vector @ psi[b]) for b, answer in path])


def test_the_tree_gives_a_distribution_and_common_nodes_lie_high():
    vector, *psi = np.random.default_rng(0).normal(size=(5, 3))
    assert sum(chance(vector, psi, path) for path in TREE) == pytest.approx(1)
    assert [len(path) for path in TREE] == [2, 4, 4, 3, 1]


def test_a_step_goes_down_the_gradient():
    def loss(flat):
        return -np.log(chance(flat[:3], flat[3:].reshape(4, 3), TREE[1]))

    before = np.random.default_rng(0).normal(size=(5, 3))
    after = before.copy()
    deepwalk.gradient_step(after[:1], after[1:], 0, TREE[1], 0.1)
    assert np.allclose(
        (before - after).ravel(), 0.1 * approx_fprime(before.ravel(), loss), atol=1e-6
    )


def test_it_is_short_and_splits_the_karate_club_by_itself(capsys):
    source = Path(deepwalk.__file__)
    runpy.run_path(str(source), run_name="__main__")
    assert int(capsys.readouterr().out.split()[0]) >= 31
    assert len(source.read_text().splitlines()) <= 120
