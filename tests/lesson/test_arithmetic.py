"""The lesson's numbers against the library's own, and against plain recomputation."""

from math import prod

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score

import deepwalk_viz as dw
from deepwalk_viz.evaluation.scoring import classify, guess, make_split
from deepwalk_viz.lesson import limits, marks, material, softmax
from deepwalk_viz.lesson.recording import moment, record
from deepwalk_viz.model.training import Stepper
from deepwalk_viz.params import Params
from deepwalk_viz.views.lesson.training import running_lines

KARATE = dw.load_sample("karate")
SMALL = {"window": 3, "dimensions": 2, "walks_per_node": 4, "walk_length": 10}


@pytest.fixture(scope="module")
def run():
    return record(KARATE, Params(**SMALL), checkpoints=8)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [SMALL, {"dimensions": 2}])
def test_stepping_to_the_end_gives_the_vectors_of_embed(settings, seed):
    recording = record(KARATE, material.lesson_params(KARATE, Params(**settings, seed=seed)))
    expected = dw.embed(KARATE, **settings, seed=seed).vectors
    assert np.array_equal(moment(recording, recording.total).model.phi, expected)
    assert np.array_equal(moment(recording, recording.total - 1).after.phi, expected)
    assert not np.array_equal(moment(recording, recording.total - 1).model.phi, expected)


def test_every_single_position_in_turn_gives_the_vectors_of_embed(run):
    stepper = Stepper(KARATE, run.params)
    for position in range(1, run.total + 1):
        stepper.advance_to(position)
        if position % 97 == 0:
            assert np.array_equal(moment(run, position).model.phi, stepper.vectors)
    assert np.array_equal(stepper.vectors, dw.embed(KARATE, **SMALL).vectors)


@pytest.mark.parametrize("position", [0, 5, 333, 900])
def test_a_step_is_the_update_that_the_page_writes_out(run, position):
    now = moment(run, position)
    phi, psi = now.model.phi.astype(float), now.model.psi.astype(float)
    for u in now.walk[now.window]:
        start = phi[u].copy()
        for row, turn in now.model.tree.path(now.walk[now.place]):
            fork = psi[row - len(KARATE)]
            error = turn - expit(start @ fork)
            phi[u] += now.rate * error * fork
            fork += now.rate * error * start
    for written, before, after in [
        (phi, now.model.phi, now.after.phi),
        (psi, now.model.psi, now.after.psi),
    ]:
        assert np.abs(written - after).max() <= 0.1 * np.abs(after - before).max() + 1e-7


def test_the_leaves_sum_to_one_and_each_is_the_product_of_its_turns(run):
    model = run.models[-1]
    chances = softmax.leaf_chances(model, 5)
    assert chances.sum() == pytest.approx(1)
    products = [prod(turn.chance for turn in softmax.turns(model, 5, u)) for u in range(34)]
    assert chances == pytest.approx(products, rel=1e-5)


def test_the_tree_is_drawn_without_crossings(run):
    tree = run.models[0].tree
    across, depth = softmax.tree_positions(tree)
    by_turns = sorted(range(34), key=lambda leaf: [turn for _, turn in tree.path(leaf)])
    assert across[by_turns].tolist() == list(range(34))
    assert depth[:34].tolist() == [len(tree.path(leaf)) for leaf in range(34)]


def test_the_running_line_follows_the_loops(run):
    lines = [running_lines(run, position)[0] for position in (0, 1, 10, 340, 341, run.total)]
    assert lines == ["start", "loss", "walk", "shuffle", "loss", "end"]


def test_the_bars_average_to_scikit_learns_scores():
    graph = material.lesson_graph(dw.load_sample("power_law"))
    labels, split = graph.labels, make_split(graph.labels, 0.3)
    vectors = dw.embed(graph, dimensions=16, walks_per_node=2).vectors
    counts = marks.marks(graph, split, vectors)
    answers = (
        labels.matrix[split.test],
        guess(classify(vectors, labels, split), labels, split.test).top_k,
    )
    assert counts.per_class @ marks.micro_weights(counts) == pytest.approx(
        f1_score(*answers, average="micro")
    )
    assert counts.per_class.mean() == pytest.approx(f1_score(*answers, average="macro"))


def test_the_parameter_count_is_that_of_the_trained_tables(run):
    model = run.models[-1]
    assert limits.parameter_count(34, 2) == np.count_nonzero(model.phi) + np.count_nonzero(
        model.psi
    )


def test_a_stopped_recording_is_not_passed_off_as_finished():
    assert record(KARATE, Params(**SMALL), should_stop=lambda: True) is None
