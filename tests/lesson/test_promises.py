"""Each contrast that the lesson's text promises must show, whatever the seed."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csgraph
from sklearn.metrics import f1_score

import deepwalk_viz as dw
from deepwalk_viz.evaluation.reproduction import published
from deepwalk_viz.evaluation.scoring import make_split, score_vectors
from deepwalk_viz.lesson import limits, marks, material, sentences, softmax
from deepwalk_viz.lesson.recording import moment, record, window_chances
from deepwalk_viz.params import Params

KARATE = dw.load_sample("karate")


@pytest.fixture(params=range(5), ids="seed {}".format)
def params(request):
    return material.lesson_params(KARATE, Params(seed=request.param))


def test_fewer_labels_leave_more_nodes_with_no_known_neighbour(params):
    few, many = (make_split(KARATE.labels, share, seed=params.seed) for share in (0.1, 0.7))
    stranded = material.without_known_neighbour(KARATE, few)
    assert set(stranded) == {
        row for row in few.test if not KARATE.adjacency.toarray()[row, few.train].any()
    }
    assert len(stranded) > len(material.without_known_neighbour(KARATE, many)) + 3


def test_training_never_sees_the_colours(params):
    blind = replace(KARATE, labels=None)
    assert np.array_equal(*(record(graph, params, 2).models[-1].phi for graph in (KARATE, blind)))


def test_the_heavy_tail_goes_with_random_edges(params):
    def tails(graph):
        both = (graph, sentences.rewired(graph, params.seed))
        assert both[1].edge_count == graph.edge_count
        assert not both[1].adjacency.diagonal().any()
        return [sentences.node_frequencies(each, params).top_to_median for each in both]

    hubs, flat = tails(dw.load_sample("power_law"))
    assert sentences.word_frequencies().top_to_median > hubs > 30 > 4 > flat
    club, random_club = tails(KARATE)
    assert club > 1.5 * random_club


def test_a_wider_window_gives_more_pairs_and_the_narrowest_only_edges(params):
    walks = [sentences.first_walk(KARATE, replace(params, window=w)) for w in (1, 3, 10)]
    pairs = [nodes[sentences.window_pairs(radii)] for nodes, radii in walks]
    assert len(pairs[0]) < len(pairs[1]) < len(pairs[2])
    assert KARATE.adjacency[*pairs[0].T].all()
    assert not KARATE.adjacency[*pairs[2].T].all()


def test_far_nodes_are_less_likely_on_average_and_untrained_turns_are_coin_tosses(params):
    untrained, trained = record(KARATE, params, 2).models
    hops = csgraph.shortest_path(KARATE.adjacency, unweighted=True)
    for given in range(len(KARATE)):
        chances = softmax.leaf_chances(trained, given)
        means = softmax.mean_by_hops(chances, softmax.hops_from(KARATE, given))
        assert means[1] == pytest.approx(chances[hops[given] == 1].mean())
        assert means[1] > 1.5 * means[hops[given].max()]
        beyond_the_mean = [
            chances[row] / means[hops[given, row]] for row in range(34) if row != given
        ]
        assert np.corrcoef(beyond_the_mean, np.delete(KARATE.degrees, given))[0, 1] > 0
        assert {turn.chance for turn in softmax.turns(untrained, 0, given)} == {0.5}


def test_at_two_dimensions_the_loss_falls_and_the_classes_come_apart(params):
    run = record(KARATE, replace(params, dimensions=2))
    assert run.losses[-1] < run.losses[0] - 0.15
    splits = [make_split(KARATE.labels, 0.5, repeat) for repeat in range(5)]
    before, after = (
        np.mean([score_vectors(model.phi, KARATE.labels, split).micro for split in splits])
        for model in (run.models[0], run.models[-1])
    )
    assert before < 0.7 < 0.85 < after
    for position in (0, 1, 50, 3_000):
        unstepped, stepped = window_chances(moment(run, position))
        assert np.log(stepped).sum() > np.log(unstepped).sum()


def test_the_loss_jumps_about_while_the_rate_is_large(params):
    run = record(KARATE, replace(params, dimensions=2))
    early, late = (
        np.std(
            [moment(run, int(share * run.total)).loss for share in np.linspace(low, low + 0.05, 8)]
        )
        for low in (0.1, 0.95)
    )
    assert early > 2 * late


def test_the_made_up_patients_part_the_two_scores():
    actual, guessed = [0] * 90 + [1] * 10, [0] * 89 + [1] + [0] * 8 + [1] * 2
    micro, macro = (f1_score(actual, guessed, average=kind) for kind in ("micro", "macro"))
    assert marks.PATIENTS.f1 == pytest.approx((micro, macro))
    assert micro > macro + 0.25


def test_guessing_the_commonest_class_costs_macro_f1_most(params):
    split = make_split(KARATE.labels, 0.3, seed=params.seed)
    ours = marks.marks(KARATE, split, record(KARATE, params, 2).models[-1].phi).f1
    lazy = marks.marks(KARATE, split, None).f1
    assert min(ours) > 0.8 > lazy.micro > lazy.macro + 0.1


def test_on_youtube_macro_f1_is_below_micro_f1():
    table = published("youtube").pivot(
        index=["method", "fraction"], columns="metric", values="published"
    )
    assert (table.macro_f1 < table.micro_f1).all()


@pytest.mark.parametrize("window", [1, 10])
def test_deepwalk_finds_teams_but_not_roles(params, window):
    scores = limits.role_scores(replace(params, window=window))
    assert scores["Team"]["DeepWalk"] > 0.85  # chance is one in six
    assert scores["Role"]["DeepWalk"] < 0.75
    assert scores["Role"]["Counting edges"] == 1


def test_two_seeds_share_a_geometry_but_no_coordinates(params):
    coordinates, similarities = limits.agreement(*limits.two_seeds(KARATE, params))
    assert abs(np.corrcoef(coordinates)[0, 1]) < 0.25
    assert np.corrcoef(similarities)[0, 1] > 0.9


def test_umap_evens_out_widths_and_bends_gaps(params):
    truth = limits.clouds(params.seed)
    wide, far = limits.proportions(truth)
    drawn_wide, drawn_far = limits.proportions(limits.through_umap(truth, params.seed))
    assert wide > 8
    assert 0.4 < drawn_wide < 2.5
    assert drawn_far < 0.8 * far
