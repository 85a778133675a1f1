"""What Python sends to the two browser components."""

import base64
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist

import deepwalk_viz as dw
from deepwalk_viz.explore import layout
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import Params
from deepwalk_viz.views.browser import pack_positions, without_parts
from deepwalk_viz.views.scatter import Frame, Scale, scatter_data
from deepwalk_viz.views.walk_player import MAX_STEPS, walk_player_data


def unpack(packed):
    return np.frombuffer(base64.b64decode(packed["base64"]), "<" + packed["dtype"])


def walks_in(data):
    for walk in data["parts"][data["walks"]]["list"]:
        rows = unpack(data["parts"][walk["scene"]]["rows"])
        yield rows[unpack(walk["nodes"])].tolist(), unpack(walk["radii"]).tolist()


@pytest.mark.parametrize("sample", ["karate", "les_miserables", "digits"])
def test_the_player_gets_the_trainers_walks_and_radii(sample):
    graph, params = dw.load_sample(sample), Params(walks_per_node=5, walk_length=12, seed=3)
    nodes, radii = zip(*walks_in(walk_player_data(graph, params, first=30)), strict=True)
    stop = 30 + len(nodes)
    assert list(nodes) == dw.sample_walks(graph, 5, 12, seed=3)[30:stop].tolist()
    assert list(radii) == Walker(graph, params).between(30, stop).radii.tolist()


def test_a_nodes_walks_are_those_of_the_run_that_start_there():
    graph = dw.load_sample("karate")
    everything = dw.sample_walks(graph, 5, 12)
    data = walk_player_data(graph, Params(walks_per_node=5, walk_length=12), start=7)
    assert [nodes for nodes, _ in walks_in(data)] == everything[everything[:, 0] == 7].tolist()


def test_data_stays_small_round_a_huge_hub_and_on_very_long_walks():
    count = 300_000
    spokes = sparse.csr_array(
        (np.ones(count - 1), (np.zeros(count - 1, int), np.arange(1, count))), shape=(count, count)
    )
    star = Graph(tuple(map(str, range(count))), spokes + spokes.T)
    data = walk_player_data(star, Params(walk_length=1_000))
    assert len(json.dumps(data)) < 60_000
    assert {len(nodes) for nodes, _ in walks_in(data)} == {MAX_STEPS}


def test_a_neighbourhood_has_only_real_edges_and_all_of_the_walks():
    graph = dw.load_sample("power_law")
    walk = dw.sample_walks(graph, 1, 40)[0]
    rows, edges = layout.neighbourhood(graph, walk)
    assert graph.adjacency[*rows[edges].T].all()
    steps = np.sort(np.column_stack([walk[:-1], walk[1:]]))
    assert set(map(tuple, steps)) <= set(map(tuple, rows[edges]))


def test_the_layout_puts_the_two_clubs_apart():
    graph = dw.load_sample("karate")
    points, _ = layout.whole_graph(graph)
    same_club = pdist(graph.labels.matrix.toarray()) == 0
    assert pdist(points)[same_club].mean() < 0.7 * pdist(points)[~same_club].mean()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(2, 12), st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=30))
def test_no_two_nodes_share_a_spot_in_any_graph(count, pairs):
    points = layout.positions(count, np.array(pairs, int).reshape(-1, 2) % count)
    assert pdist(points).min() > 0.01 * pdist(points).max()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_packed_positions_are_exact_to_well_under_a_pixel(scale):
    points = np.random.default_rng(0).normal(5, 1, (100, 2)) * scale
    points[3] = np.nan
    packed = pack_positions(points)
    grid = unpack(packed["grid"]).reshape(-1, 2)
    restored = (grid / 32_767 - 1) * packed["unit"] + packed["centre"]
    assert np.nanmax(np.abs(restored - points)) < 1e-4 * scale
    assert (grid[3] == 65_535).all()


def test_a_tick_sends_only_the_new_frame():
    graph = dw.load_sample("digits")
    frames = [Frame(points) for points in np.random.default_rng(0).random((20, len(graph), 2))]
    before, now = scatter_data(graph, frames[:-1]), scatter_data(graph, frames)
    tick = without_parts(now, before["parts"])
    assert [key for key, part in tick["parts"].items() if part] == now["frames"][-1:]
    assert len(json.dumps(tick)) < 7 * len(graph)


def test_a_class_keeps_its_colour_when_others_are_not_plotted():
    graph = dw.load_sample("digits")

    def colors(rows):
        data = scatter_data(graph, [], rows=rows)
        return {one["name"]: one["color"] for one in data["parts"][data["colors"]]["classes"]}

    sevens = graph.labels.matrix[:, [7]].nonzero()[0]
    assert colors(sevens) == {"7": colors(None)["7"]}


def test_missing_values_make_valid_json():
    graph = dw.load_sample("karate")
    nothing = np.full((34, 2), np.nan)
    data = scatter_data(graph, [Frame(nothing)], color=Scale("x", nothing[:, 0], log=True))
    assert json.loads(json.dumps(data, allow_nan=False))["frames"] == data["frames"]


def test_steady_frames_leave_unmoved_points_where_they_were():
    first = np.random.default_rng(0).random((34, 2))
    frames = [Frame(first), Frame(np.vstack([first[:-1], [9, 9]]))]
    for steady in (True, False):
        data = scatter_data(dw.load_sample("karate"), frames, steady=steady)
        before, after = (unpack(data["parts"][part]["grid"])[:-2] for part in data["frames"])
        assert np.array_equal(before, after) == steady
