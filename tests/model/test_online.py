from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import deepwalk_viz as dw
from deepwalk_viz.evaluation.scoring import Split, score_vectors
from deepwalk_viz.model.update import grow

QUICK = {"walks_per_node": 5, "dimensions": 32}


def hold_out(graph, seed=0):
    rows = np.random.default_rng(seed).permutation(len(graph))
    return rows[len(graph) // 20 :], rows[: len(graph) // 20]  # the old ones in another order, too


def newcomers_f1(embedding, old, new):
    return (
        100 * score_vectors(embedding.vectors, embedding.graph.labels, Split(old[::2], new)).micro
    )


@pytest.mark.parametrize(
    "settings", [{}, {"objective": "negative"}, {"smoothing": 1}, {"preset": "fast", "q": 2}]
)
def test_a_reloaded_run_places_newcomers_and_leaves_the_rest(settings, tmp_path):
    digits = dw.load_sample("digits")
    old, new = hold_out(digits)
    before = dw.embed(digits.subgraph(old), **settings, **QUICK)
    before.save(tmp_path / "run.npz")
    after = dw.load_embedding(tmp_path / "run.npz").update(digits)
    assert after.nodes == digits.nodes
    assert np.array_equal(after.vectors[old], before.vectors)
    assert np.array_equal(after.vectors, before.update(digits).vectors)
    assert sorted(after.newcomers) == sorted(new)
    assert newcomers_f1(after, old, new) > 92


def test_newcomers_to_cora_score_like_a_full_retrain(datasets):
    cora, gaps = dw.load_sample("cora"), []
    full = dw.embed(cora, walks_per_node=10)
    for seed in range(4):
        old, new = hold_out(cora, seed)
        updated = dw.embed(cora.subgraph(old), walks_per_node=10).update(cora)
        gaps.append(newcomers_f1(full, old, new) - newcomers_f1(updated, old, new))
    assert np.mean(gaps) < 2


@pytest.fixture
def barbell():
    return nx.barbell_graph(8, 0)


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_updates_can_follow_one_another(barbell, preset):
    embedding = dw.embed(barbell, preset=preset, dimensions=8)
    for name, friends in (("a", [0, 1]), ("b", ["a", 2]), ("c", [14, 15])):
        barbell.add_edges_from((name, friend) for friend in friends)
        embedding = embedding.update(dw.from_networkx(barbell))
    left = {"a", "b", *map(str, range(8))}
    assert {node for node, _ in embedding.most_similar("b", 4)} <= left
    assert not {node for node, _ in embedding.most_similar("c", 4)} & left


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_a_new_group_with_no_known_neighbours_is_trained_together(barbell, preset):
    embedding = dw.embed(barbell, preset=preset, dimensions=8)
    grown = dw.from_networkx(nx.compose(barbell, nx.complete_graph("wxyz")))
    assert {node for node, _ in embedding.update(grown).most_similar("w", 3)} == set("xyz")


def test_a_node_that_gains_its_first_edge_is_placed(barbell):
    barbell.add_node("late")
    embedding = dw.embed(dw.from_networkx(barbell), dimensions=8)
    barbell.add_edge("late", 0)
    after = embedding.update(dw.from_networkx(barbell))
    assert after.trained.all()
    assert int(after.most_similar("late", 1)[0][0]) < 8


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_only_refining_moves_a_node_whose_edges_changed(barbell, preset):
    embedding = dw.embed(barbell, preset=preset, dimensions=8)
    barbell.remove_edges_from(list(barbell.edges(0)))
    barbell.add_edges_from((0, node) for node in range(9, 16))
    grown = dw.from_networkx(barbell)
    assert np.array_equal(embedding.update(grown).vectors, embedding.vectors)
    assert int(embedding.update(grown, refine=True).most_similar(0, 1)[0][0]) >= 8


def test_a_run_without_edges_can_be_updated(barbell):
    graph = dw.from_networkx(barbell)
    after = dw.embed(graph.subgraph(np.array([0, 15])), preset="fast").update(graph)
    assert int(after.most_similar(0, 1)[0][0]) < 8 <= int(after.most_similar(15, 1)[0][0])


def test_watching_an_update_does_not_change_it(barbell):
    embedding = dw.embed(dw.from_networkx(barbell), dimensions=8)
    grown = dw.from_networkx(nx.compose(barbell, nx.path_graph([0, "a", "b"])))
    *early, last = grow(embedding, grown)
    assert len(early) > 5
    assert np.array_equal(last.vectors, embedding.update(grown).vectors)


def test_what_cannot_be_updated_says_why(barbell):
    graph = dw.from_networkx(barbell)
    first, last = dw.train(graph, snapshots=2, dimensions=8)
    with pytest.raises(dw.InputError, match="last snapshot"):
        first.update(graph)
    with pytest.raises(dw.InputError, match="lacks 1 old nodes, such as '15'"):
        last.update(graph.subgraph(np.arange(15)))
    looped = last.trainer_state | {"parent": np.full(32, 20, np.int32)}
    with pytest.raises(dw.InputError, match="damaged"):
        replace(last, trainer_state=looped).update(graph)


@pytest.mark.parametrize("name", ["psi", "parent", "turn", "phi", "centre", "whitening"])
def test_a_run_with_a_damaged_trainer_array_is_refused_at_load(barbell, name, tmp_path):
    dw.embed(barbell, dimensions=8, smoothing=1).save(tmp_path / "run.npz")
    with np.load(tmp_path / "run.npz") as file:
        arrays = dict(file)
    array = arrays.pop(f"trainer_{name}")
    for damaged in ([], [array[1:]], [array * np.float32("nan")], [array + np.float32(1e30)]):
        np.savez(tmp_path / "bad.npz", **arrays, **{f"trainer_{name}": a for a in damaged})
        with pytest.raises(dw.InputError, match=f"'{name}' is (missing|damaged)"):
            dw.load_embedding(tmp_path / "bad.npz")
