"""Link prediction: what is hidden, the rivals, the two measures and the verdict."""

import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import deepwalk_viz as dw
from benchmarks.suggesting import shop
from deepwalk_viz.evaluation import links

QUICK = {"window": 5, "dimensions": 16, "walks_per_node": 10, "walk_length": 20}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_hidden_edges_are_gone_and_nothing_falls_apart(kind):
    graph = dw.from_networkx(kind(nx.les_miserables_graph()))
    held = links.hold_out(graph, np.random.default_rng(0))
    whole, left = graph.adjacency.toarray(), held.graph.adjacency.toarray()
    assert held.edges.shape == held.non_edges.shape == (2, 25)
    assert whole[*held.edges].all() and not whole[*held.non_edges].any()
    whole[*held.edges] = whole[*held.edges[::-1]] = 0
    assert (left == whole).all() and held.graph.adjacency.data.all()
    assert nx.is_connected(nx.from_numpy_array(left))


def by_hand(network, method, u, v, two_mode):
    if method == "popularity":
        return network.degree[u] * network.degree[v]
    if two_mode:
        paths = [(a, b) for a in network[u] for b in network[v] if network.has_edge(a, b)]
        return sum(1 / math.log(network.degree[a]) / math.log(network.degree[b]) for a, b in paths)
    if method == "adamic_adar":
        return next(nx.adamic_adar_index(network, [(u, v)]))[2]
    return len(nx.common_neighbors(network, u, v))


@pytest.mark.parametrize("graph", [dw.load_sample("les_miserables"), shop(40, 40, 3)], ids=repr)
def test_the_rivals_agree_with_networkx(graph):
    held = links.hold_out(graph, np.random.default_rng([0, 0]))
    network, sides = nx.Graph(zip(*held.visible.nonzero(), strict=True)), graph.side_codes
    hidden, two_mode = nx.Graph(held.edges.T.tolist()), bool(graph.sides)
    assert (sides[held.non_edges[0]] != sides[held.non_edges[1]]).all() == two_mode

    table = dw.evaluate_links(graph, 1, **QUICK).set_index("method")
    assert ("common_neighbours" in table.index) != two_mode
    for method, row in table.drop("deepwalk").iterrows():
        pairs = np.hstack([held.edges, held.non_edges]).T
        scores = [by_hand(network, method, u, v, two_mode) for u, v in pairs]
        auc = roc_auc_score(np.arange(len(pairs)) < row.hidden, np.round(scores, 5))
        assert row.auc == pytest.approx(auc, abs=0.003)
        shares = []
        for u in hidden:
            others = [
                v for v in nx.non_neighbors(network, u) if sides[u] != sides[v] or not two_mode
            ]
            scores = pd.Series({v: by_hand(network, method, u, v, two_mode) for v in others})
            ranks = [scores.round(5).rank(method=tie, ascending=False) for tie in ("min", "max")]
            chances = ((11 - ranks[0]) / (ranks[1] - ranks[0] + 1)).clip(0, 1)
            shares.append(chances[list(hidden[u])].mean())
        assert row.recall_at_10 == pytest.approx(np.mean(shares), abs=0.01)


def test_links_are_found_in_a_geometric_graph_but_not_in_a_random_one():
    networks = nx.random_geometric_graph(200, 0.15, seed=0), nx.gnm_random_graph(200, 1500, seed=0)
    near, random = (dw.evaluate_links(dw.from_networkx(one), **QUICK) for one in networks)
    ours = near[near.method == "deepwalk"]
    assert ours.auc.min() > 0.9 and ours.recall_at_10.min() > 0.7
    assert random.auc.between(0.4, 0.6).all() and random.recall_at_10.max() < 0.12
    assert links.link_verdict(random).outcome == "no signal" != links.link_verdict(near).outcome


def test_a_shop_is_judged_against_a_rival_that_knows_popularity():
    verdict = links.link_verdict(dw.evaluate_links(shop(400, 200), 1, **QUICK))
    assert verdict.outcome == "worse" and "common neighbours" not in verdict.sentence


@pytest.mark.parametrize(
    ("auc", "recall", "outcome"),
    [(0.95, 0.6, "better"), (0.95, 0.1, "level"), (0.7, 0.3, "worse"), (0.85, 0.3, "level")],
)
def test_the_verdict_names_the_strongest_rival_by_each_measure(auc, recall, outcome):
    scores = pd.DataFrame({"method": list(links.LINK_METHODS), "repeat": 0, "hidden": 5_000})
    scores = scores.assign(auc=[auc, 0.6, 0.65, 0.85], recall_at_10=[recall, 0.2, 0.3, 0.1])
    verdict = links.link_verdict(scores)
    first, second = verdict.sentence.split("At putting")
    assert verdict.outcome == outcome and "popularity" in first and "Adamic-Adar" in second


@pytest.mark.parametrize(
    ("network", "cause"), [(nx.path_graph(9), "no cycle"), (nx.complete_graph(5), "all pairs")]
)
def test_graphs_with_no_link_to_predict(network, cause):
    with pytest.raises(dw.InputError, match=cause):
        dw.evaluate_links(dw.from_networkx(network))
