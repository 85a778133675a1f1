"""What Python sends to the two browser components."""

import base64
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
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


@pytest.mark.parametrize("sample", ["karate", "les_miserables", "digits", "flights"])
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


def placed(network, **columns):
    graph = dw.from_networkx(network)
    return replace(graph, attributes=pd.DataFrame(columns, index=graph.index))


def test_flights_are_drawn_whole_where_the_airports_are():
    graph = dw.load_sample("flights")
    drawing = layout.whole_drawing(graph)
    assert (drawing.space, len(drawing.rows), len(drawing.edges)) == ("globe", 3_257, 18_930)
    assert graph.adjacency[*drawing.edges.T].all()
    x, y = drawing.positions[graph.rows(["HNL", "JFK", "LHR", "SYD", "NAN", "APW"])].T
    assert (np.diff(x) > 0).all()  # Samoa is past the date line, and stays beside Fiji
    assert (x[2] - x[1], y[2]) == pytest.approx((73.3, 51.5), abs=0.1)


def test_a_map_opens_on_a_walk_that_travels():
    graph = dw.load_sample("flights")
    data = walk_player_data(graph, Params())
    walks = [nodes[:16] for nodes, _ in walks_in(data)]
    regions = [len(set(graph.labels.matrix[nodes].indices)) for nodes in walks]
    assert regions[data["opening"]] >= 3 > np.median(regions)
    assert walk_player_data(dw.load_sample("karate"), Params())["opening"] == 0


@pytest.mark.parametrize("east", [[178, -179, -172], [178, 181, 188], ["178", "-179", "-172"]])
def test_a_region_across_the_date_line_stays_in_one_piece(east):
    drawing = layout.whole_drawing(placed(nx.path_graph(3), Lon=east, LAT=[-18, -16, -14]))
    assert drawing.positions.tolist() == [[-5, -18], [-2, -16], [5, -14]]


def test_a_node_without_coordinates_takes_its_neighbours():
    graph = placed(nx.path_graph(6), x=[0, 1, 2, 3, 4, np.nan], y=[0, 1, 0, 1, 7, 0])
    drawing = layout.whole_drawing(graph)
    assert (drawing.space, drawing.unplaced) == ("plane", 1)
    assert drawing.positions[3:].tolist() == [[3, 1], [4, 7], [4, 7]]


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [0, 0, 0], "y": [0, 0, 0]},
        {"x": [0, 1, 2]},
        {"x": ["a", "b", "c"], "y": [0, 1, 2]},
        {"x": [0, np.inf, np.nan], "y": [0, 1, 2]},
        {"lat": [4e6, 5e6, 6e6], "lon": [0, 1, 2]},
    ],
)
def test_columns_that_place_nothing_leave_the_layout(columns):
    assert layout.whole_drawing(placed(nx.path_graph(3), **columns)).space == "layout"


def test_a_walk_on_a_fine_grid_is_drawn_close_up_on_its_coordinates():
    x, y = np.divmod(np.arange(3 * 400), 3)
    graph = placed(nx.convert_node_labels_to_integers(nx.grid_2d_graph(400, 3)), x=x, y=y)
    assert layout.whole_drawing(graph) is None
    drawing = layout.walk_drawing(graph, dw.sample_walks(graph, 1, 20)[0])
    assert np.array_equal(drawing.positions, np.column_stack([x, y])[drawing.rows])


@pytest.mark.parametrize("sample", ["les_miserables", "digits"])
def test_the_chances_on_the_edges_are_node2vecs(sample):
    graph, p, q = dw.load_sample(sample), 0.25, 4
    network = nx.from_scipy_sparse_array(graph.adjacency)
    data = walk_player_data(graph, Params(walk_length=8, p=p, q=q))
    for walk, (nodes, _) in zip(data["parts"][data["walks"]]["list"], walks_in(data), strict=True):
        rows = unpack(data["parts"][walk["scene"]]["rows"])
        for step, shown in enumerate(walk["chances"][1:], 1):
            before, here, after = nodes[step - 1 : step + 2]
            hops = {n: nx.shortest_path_length(network, before, n) for n in network[here]}
            weights = {n: network[here][n]["weight"] / (p, 1, q)[hops[n]] for n in hops}
            chances = pd.Series(weights) / sum(weights.values())
            ends = rows[unpack(shown["nodes"])]
            assert after in ends
            assert unpack(shown["chances"]) == pytest.approx(chances[ends].to_numpy())
            assert unpack(shown["kinds"]).tolist() == [hops[n] for n in ends]
            totals = chances.groupby(hops).sum().reindex(range(3), fill_value=0)
            assert shown["totals"] == pytest.approx(totals.tolist())
    plain = walk_player_data(graph, Params(walk_length=8))
    assert "chances" not in plain["parts"][plain["walks"]]["list"][0]


def test_the_notebook_player_gets_chances_too():
    view = dw.playground(dw.load_sample("karate"), dimensions=2, walks_per_node=1, q=0.5)
    data = view._player.data
    view.close()
    assert data["parts"][data["walks"]]["list"][0]["chances"]
