import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import numpy as np
import psutil
import pytest
from scipy.linalg import subspace_angles

import deepwalk_viz as dw
from deepwalk_viz.evaluation import eigen, methods
from deepwalk_viz.evaluation.methods import BASELINES, neighbour_vote, score_baseline
from deepwalk_viz.evaluation.protocol import method_scores
from deepwalk_viz.evaluation.scoring import Split, make_split
from deepwalk_viz.explore.communities import detect_communities
from deepwalk_viz.params import Params


def test_majority_goes_by_the_training_nodes_alone(make_graph):
    graph = make_graph(nx.path_graph(8), [1, 1, 0, 0, 0, 0, 0, 1])
    assert score_baseline("majority", graph, Split(np.arange(3), np.arange(3, 8))).micro == 0.2


def test_wvrn_converges_to_the_harmonic_solution(make_graph):
    network = nx.karate_club_graph()  # weighted
    graph = make_graph(network, [int(c == "Officer") for _, c in network.nodes(data="club")])
    train, test = split = make_split(graph.labels, 0.3)
    laplacian, known = nx.laplacian_matrix(network).toarray(), graph.labels.matrix.toarray()[train]
    exact = np.linalg.solve(laplacian[test][:, test], -laplacian[test][:, train] @ known)
    assert next(neighbour_vote(graph, split))[1] == pytest.approx(exact, abs=1e-3)


def test_wvrn_ignores_directions_and_falls_back_on_the_majority(make_graph):
    network = nx.empty_graph(7, nx.DiGraph)
    network.add_edges_from([(0, 3), (4, 5)])
    graph = make_graph(network, [0, 1, 1, 0, 1, 1, 1])
    assert score_baseline("wvrn", graph, Split(np.arange(3), np.arange(3, 7))) == (1, 1)


@pytest.mark.parametrize("name", ["spectral", "modularity"])
def test_eigenvectors_are_those_of_networkxs_matrices(blocks, name):
    network = nx.from_scipy_sparse_array(blocks.adjacency)
    laplacian = nx.normalized_laplacian_matrix(network).toarray()
    matrix = -laplacian if name == "spectral" else nx.modularity_matrix(network)
    exact = np.linalg.eigh(matrix)[1][:, -12:]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    ours = getattr(methods, name)(blocks, Params())
    assert ours.shape == exact.shape
    assert subspace_angles(ours, exact).max() < 0.05


@pytest.mark.parametrize(
    "network",
    [
        nx.barabasi_albert_graph(1_600, 3, seed=1),
        nx.cycle_graph(1_600),  # eigenvalues crowd together
        nx.star_graph(1_600),  # only three are distinct
        nx.disjoint_union(nx.caveman_graph(50, 3), nx.barabasi_albert_graph(1_500, 2, seed=1)),
    ],
)
def test_the_sparse_eigensolver_agrees_with_a_dense_one(make_graph, network):
    matrix, _ = methods.normalised_adjacency(make_graph(network))
    assert len(network) > eigen.DENSE_NODES
    values, vectors = eigen.top_eigenpairs(matrix.dot, len(network), 80, None)
    assert values == pytest.approx(np.linalg.eigvalsh(matrix.toarray())[-80:], abs=1e-4)
    assert vectors.T @ vectors == pytest.approx(np.eye(80), abs=1e-4)
    assert np.linalg.norm(matrix @ vectors - vectors * values, axis=0).max() < 2e-3


def test_edge_clusters_stay_inside_their_components(make_graph):
    graph = make_graph(nx.disjoint_union_all([nx.complete_graph(40)] * 2))
    clusters = methods.edge_cluster(graph, Params()) > 0
    assert clusters.any(axis=1).all()
    assert not (clusters[:40].any(axis=0) & clusters[40:].any(axis=0)).any()


@pytest.mark.parametrize("window", [1, 5])
def test_netmf_factorises_the_closed_form(make_graph, monkeypatch, window):
    monkeypatch.setattr(methods, "BLOCK_ROWS", 10)
    graph = make_graph(nx.karate_club_graph())
    a = graph.adjacency.toarray().astype(float)
    steps = [np.linalg.matrix_power(a / a.sum(1)[:, None], r + 1) for r in range(window)]
    u, s, _ = np.linalg.svd(np.log(np.maximum(a.sum() * np.mean(steps, axis=0) / a.sum(1), 1)))
    vectors = methods.netmf(graph, Params(window, 6))
    assert vectors @ vectors.T == pytest.approx(u[:, :6] * s[:6] @ u[:, :6].T, abs=1e-2)


def test_netmf_never_holds_a_square_matrix(make_graph, monkeypatch):
    monkeypatch.setattr(methods, "EIGENPAIRS", 16)
    graph = make_graph(nx.barabasi_albert_graph(5000, 3, seed=0))
    tracemalloc.start()
    methods.netmf(graph, Params(10, 8))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000 * 4 / 4


def test_netmf_on_blogcatalog(datasets):
    rows = method_scores("netmf", dw.load_sample("blogcatalog"), Params(), [0.1], 10)
    assert np.mean([row["micro_f1"] for row in rows]) >= 0.38


@pytest.mark.parametrize("name", sorted({*BASELINES} - {"majority", "degree"}))
def test_a_baseline_finds_communities_but_not_shuffled_labels(blocks, relabel, name):
    def micro(graph):
        return np.mean([row["micro_f1"] for row in method_scores(name, graph, Params(), [0.5], 3)])

    shuffled = blocks.labels.matrix[np.random.default_rng(0).permutation(240)]
    assert micro(blocks) > 0.7
    assert micro(relabel(blocks, shuffled)) < 0.35


@pytest.mark.parametrize("edges", [[(0, 1)], [(0, 1), (1, 2)]])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("isolated", [[], [9]])
def test_every_method_copes_with_tiny_graphs(make_graph, edges, kind, isolated):
    network = kind(edges)
    network.add_nodes_from(isolated)
    graph = make_graph(network, np.arange(len(network)) % 2)
    scores = dw.evaluate(dw.embed(graph, walks_per_node=2), [0.1, 0.9], 2, BASELINES)
    assert len(scores) == 32
    assert scores.micro_f1.between(0, 1).all() and scores.macro_f1.between(0, 1).all()


def test_a_method_that_cannot_fit_says_so(run, monkeypatch):
    monkeypatch.setitem(methods.METHODS, "netmf", replace(methods.METHODS["netmf"], max_nodes=100))
    with pytest.raises(dw.InputError, match="NetMF is offered up to 100 nodes"):
        dw.evaluate(run, baselines="netmf")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(dw.InputError, match="SpectralClustering needs about"):
        dw.evaluate(run, baselines="spectral")


def test_communities_are_as_good_as_networkxs(make_graph):
    network = nx.powerlaw_cluster_graph(500, 3, 0.5, seed=0)
    network.add_node(500)
    found = detect_communities(make_graph(network))
    assert found.of(500) == [] and (np.diff(found.sizes) <= 0).all()
    groups = [set(np.flatnonzero(column)) for column in found.matrix.toarray().T] + [{500}]
    theirs = nx.community.modularity(network, nx.community.louvain_communities(network, seed=0))
    assert nx.community.modularity(network, groups) > theirs - 0.015
