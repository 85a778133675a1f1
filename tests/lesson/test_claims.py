"""What a slide says of its figure is true of that figure, on every sample."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import deepwalk_viz as dw
from deepwalk_viz.lesson import claims, limits, material, sentences, softmax
from deepwalk_viz.lesson.recording import record
from deepwalk_viz.params import Params

SHIPPED = ["karate", "les_miserables", "digits", "flights", "power_law"]
PUBLIC = ["football", "polbooks", "airports", "cora", "ppi", "lastfm", "blogcatalog"]


@pytest.fixture(scope="module", params=SHIPPED + PUBLIC)
def lesson(request):
    if request.param in PUBLIC:
        request.getfixturevalue("datasets")
    graph = material.lesson_graph(dw.load_sample(request.param))
    params = material.lesson_params(graph, Params(dimensions=16, walks_per_node=10, window=5))
    return request.param, graph, params


def test_the_slope_does_what_is_said(lesson):
    name, graph, params = lesson
    both = graph, sentences.rewired(graph, 0)
    said = claims.slope_change(*(sentences.node_frequencies(each, params) for each in both))
    before, after = (each.degrees.max() / np.median(each.degrees) for each in both)
    assert {
        "flattens": after < before,
        "steepens": after > before,
        "hardly changes": 0.5 < after / before < 2,
    }[said]
    assert said == {"football": "steepens", "power_law": "flattens"}.get(name, said)


def test_the_classes_and_the_loss_do_what_is_said(lesson):
    name, graph, params = lesson
    recording = record(graph, replace(params, dimensions=2))
    labels, (start, *_, end) = graph.labels, recording.models
    said = claims.classes_sentence(end.phi, labels)
    assert "stay mixed" in claims.classes_sentence(start.phi, labels)
    assert name != "airports" or "stay mixed" in said
    if not labels.multi_label:
        data = end.phi[labels.labelled], labels.matrix.indices
        ours, guessing = (
            cross_val_score(model, *data, cv=KFold(10, shuffle=True, random_state=0)).mean()
            for model in (KNeighborsClassifier(1), DummyClassifier())
        )
        assert "come apart" not in said or ours > 0.7
        assert ours < guessing + 0.4 if "stay mixed" in said else ours > guessing
    loss, rises = claims.loss_sentence(recording.losses), np.diff(recording.losses)
    assert "jumps" not in loss or rises.max() > 0
    assert "steadily" not in loss or rises.clip(0).sum() < -0.2 * rises.sum()


def test_hubs_and_seeds_do_what_is_said(lesson):
    _, graph, params = lesson
    given = int(graph.degrees.argmax())
    hops = softmax.hops_from(graph, given)
    chances = softmax.leaf_chances(record(graph, params, 2).models[-1], given)
    if claims.hubs_get_more(graph, chances, hops):
        assert not claims.hubs_get_more(graph, -chances, hops)
        means = softmax.mean_by_hops(chances, hops)
        beyond = chances[hops > 0] / [means[far] for far in hops[hops > 0]]
        assert np.corrcoef(beyond, graph.degrees[hops > 0])[0, 1] > 0
    coordinates, similarities = limits.agreement(*limits.two_seeds(graph, params))
    said = claims.seeds_sentence(coordinates, similarities)
    assert ("yet agree" in said) == (np.corrcoef(similarities)[0, 1] >= 0.8)
    assert "even differ" in claims.seeds_sentence(coordinates, coordinates)


def test_vectors_that_learnt_nothing_are_not_said_to_know_the_teams():
    least = Params(window=1, dimensions=2, walks_per_node=1, walk_length=2)
    assert "have not learnt" in claims.roles_sentence(limits.role_scores(least))
    assert "seldom share" in claims.roles_sentence(limits.role_scores(Params()))


def test_small_chances_have_no_exponent():
    assert [claims.decimal(x, 2) for x in (4.51e-5, 0.5, 1.0)] == ["0.000045", "0.5", "1"]
