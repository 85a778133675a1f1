"""The two components on a blank page, as any host mounts them, and then inside Streamlit."""

import io
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from benchmarks.server import listening
from deepwalk_viz.model.walks import Walker
from deepwalk_viz.params import Params
from deepwalk_viz.views import browser, theme
from deepwalk_viz.views.scatter import Frame, Scale, scatter_data
from deepwalk_viz.views.walk_player import walk_player_data

KARATE = dw.load_sample("karate")
PARAMS = Params(window=4, walks_per_node=4, walk_length=12)
ROW = np.column_stack([np.arange(34.0), np.zeros(34)])  # the nodes in order, left to right
MOUNT = """async ([name, source, data]) => {
  window.said ??= [];
  const { mount } = await import("data:text/javascript," + encodeURIComponent(source));
  mount(document.getElementById(name), data, (event, value) => said.push([event, value]));
}"""


@pytest.fixture
def host(new_page):
    def open_host(**options):
        page = new_page(**{"reduced_motion": "reduce"} | options)
        box = 'style="width: 700px; height: 400px; float: left"'
        page.set_content(f'<div id="scatter" {box}></div><div id="walk_player" {box}></div>')
        page.add_style_tag(content=browser.STYLE)
        return page

    return open_host


def mount(page, name, data):
    page.evaluate(MOUNT, [name, browser.module_source(name), data])
    settle(page)
    return page.locator(f"#{name} .dw")


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def pixels_of(plot, color):
    """The x and y on the page of every pixel of about this colour."""
    settle(plot.page)
    canvas = plot.locator("canvas")
    image = np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"), int)
    y, x = np.nonzero(np.abs(image - list(bytes.fromhex(color[1:]))).max(axis=2) < 32)
    box = canvas.bounding_box()
    return x + box["x"], y + box["y"]


def first_point(plot):
    """Where node 0 is in ROW: the leftmost blue."""
    x, y = pixels_of(plot, theme.class_color(0))
    return float(x.min() + 5), float(y.mean())


def saved_svg(plot):
    with plot.page.expect_download() as download:
        plot.get_by_role("button", name="Save as SVG").click()
    return ElementTree.parse(download.value.path()).getroot()


def test_the_sentence_and_window_are_the_trainers(host):
    player = mount(host(), "walk_player", walk_player_data(KARATE, PARAMS))
    walks = Walker(KARATE, PARAMS).between(0, 2)
    for nodes, radii in zip(walks.nodes, walks.radii, strict=True):
        names = [KARATE.nodes[row] for row in nodes]
        for place, radius in enumerate(radii):
            assert player.locator(".word:not(.ahead)").all_text_contents() == names[: place + 1]
            window = names[max(0, place - radius) : place + radius + 1]
            assert player.locator(".context").all_text_contents() == window
            player.locator("canvas").press("ArrowRight")


def test_the_player_moves_by_itself_unless_motion_is_reduced(host):
    data = walk_player_data(KARATE, PARAMS, first=130)
    still = mount(host(), "walk_player", data)
    player = mount(host(reduced_motion="no-preference"), "walk_player", data)
    player.get_by_label("Speed").select_option("64")
    player.page.wait_for_function("said.length")
    assert player.page.evaluate("said[0]")[1]["first"] == 0  # past the last walk comes the first
    expect(still).to_have_attribute("data-position", "0")
    mount(player.page, "walk_player", walk_player_data(KARATE, PARAMS))
    player.get_by_role("button", name="Pause").click()
    paused = player.locator(".status").text_content()
    settle(player.page)
    assert player.locator(".status").text_content() == paused


def test_hover_names_a_node_and_lights_it_in_the_player_with_its_visits(host):
    page = host()
    player = mount(page, "walk_player", walk_player_data(KARATE, PARAMS, start=0))
    plot = mount(page, "scatter", scatter_data(KARATE, [Frame(ROW)]))
    for key in ["ArrowRight"] * 11 + ["ArrowLeft", "ArrowRight"]:
        player.locator("canvas").press(key)
    page.mouse.move(*first_point(plot))
    expect(plot.locator(".tip")).to_have_text("0Mr. Hi")
    expect(player).to_have_attribute("data-lit", "0")
    visits = (Walker(KARATE, PARAMS).starting_at(0, 1).nodes == 0).sum()
    expect(player.locator(".tip")).to_contain_text(f"16 edges · {visits} visit")
    assert page.evaluate("said") == []


def test_zoom_selection_and_isolation_survive_new_frames(host):
    page = host()
    before = scatter_data(KARATE, [Frame(ROW)])
    plot = mount(page, "scatter", before)
    page.mouse.click(*first_point(plot))
    page.mouse.wheel(0, -100)
    assert len(pixels_of(plot, theme.class_color(1))[0]) > 500
    plot.get_by_role("button", name="Mr. Hi").click()
    zoom = plot.locator(".stage").get_attribute("data-zoom")
    now = scatter_data(KARATE, [Frame(ROW), Frame(ROW * 2, "later")])
    mount(page, "scatter", browser.without_parts(now, before["parts"]))
    expect(plot.locator(".status")).to_have_text("later")
    expect(plot).to_have_attribute("data-chosen", "0")
    assert plot.locator(".stage").get_attribute("data-zoom") == zoom != "1"
    assert len(pixels_of(plot, theme.class_color(1))[0]) == 0
    assert page.locator("#scatter canvas").count() == 1


def test_frames_are_tweened_and_a_rewound_timeline_stays_put(host):
    page = host(reduced_motion="no-preference")
    page.clock.install()
    page.clock.pause_at(2e9)
    frames = [Frame(ROW, "first"), Frame(-ROW, "second")]
    source = browser.module_source("scatter")
    page.evaluate(MOUNT, ["scatter", source, scatter_data(KARATE, frames)])
    timeline = page.get_by_label("Timeline")
    page.clock.run_for(300)
    assert 0.2 < float(timeline.input_value()) < 0.8
    page.clock.run_for(1000)
    timeline.press("ArrowLeft")
    page.evaluate(MOUNT, ["scatter", source, scatter_data(KARATE, [*frames, Frame(ROW, "third")])])
    page.clock.run_for(2000)
    assert page.locator(".status").text_content() == "first"
    page.get_by_role("button", name="Replay").dispatch_event("click")
    page.clock.run_for(4000)
    assert page.locator(".status").text_content() == "third"


def test_a_browser_that_lacks_a_part_asks_for_it(host):
    page, data = host(), scatter_data(KARATE, [Frame(ROW)])
    mount(page, "scatter", browser.without_parts(data, data["frames"]))
    assert page.evaluate("said[0][0]") == "missing"
    expect(mount(page, "scatter", data)).to_have_attribute("data-frames", "1")


def test_a_node_with_two_labels_shows_both(host):
    graph = dw.from_adjacency(np.ones((2, 2)), labels=np.array([[1, 1], [0, 0]]))
    plot = mount(host(), "scatter", scatter_data(graph, [Frame(np.eye(2))]))
    blue, orange = (len(pixels_of(plot, theme.class_color(index))[0]) for index in (0, 1))
    assert blue > 30
    assert blue == pytest.approx(orange, rel=0.4)
    expect(plot.locator(".legend")).to_contain_text("no label")


def test_a_hundred_thousand_points_by_value_and_their_png(host):
    graph = power_law_graph(100_000, 150_000)
    points = np.random.default_rng(0).random((len(graph), 2))
    plot = mount(
        host(), "scatter", scatter_data(graph, [Frame(points)], color=Scale("x", points[:, 0]))
    )
    low, high = (pixels_of(plot, theme.SEQUENTIAL[end])[0] for end in (0, -1))
    assert np.median(low) + 200 < np.median(high)
    with plot.page.expect_download() as download:
        plot.get_by_role("button", name="Save as PNG").click()
    picture = Image.open(download.value.path())
    assert picture.width == 3 * 698
    assert len(picture.getcolors(10**6)) > 1000


def test_names_stay_text_and_nothing_overflows_a_phone(host):
    markup = "<img src=x onerror=alert(1)>"
    labels = replace(KARATE.labels, classes=(markup, "b\x00" * 150))
    graph = replace(KARATE, names=(markup,) * 34, labels=labels)
    page = host()
    page.add_style_tag(content="body > div { width: 300px !important }")
    player = mount(page, "walk_player", walk_player_data(graph, PARAMS, start=0))
    plot = mount(page, "scatter", scatter_data(graph, [Frame(ROW, markup)] * 2, note=markup))
    plot.locator("canvas").press("ArrowRight")
    assert markup in [text.text for text in saved_svg(plot).iterfind(".//{*}text")]
    plot.locator("canvas").press("ArrowRight")
    for root in (plot, player):
        expect(root.locator(".tip b")).to_have_text(markup)
        assert root.evaluate("root => root.scrollWidth <= root.clientWidth")
    assert page.locator("img").count() == 0


def test_the_svg_holds_every_point_in_its_place_and_colour_with_the_key(host):
    points = np.random.default_rng(0).random((34, 2))
    figure = saved_svg(mount(host(), "scatter", scatter_data(KARATE, [Frame(points, "PCA")])))
    dots = pd.DataFrame(dot.attrib for dot in figure.find(".//*[@class='points']"))
    dots = dots.astype({"cx": float, "cy": float}).sort_values("cx")
    order = points[:, 0].argsort()
    assert np.corrcoef(dots.cy, points[order, 1])[0, 1] < -0.9999
    assert dots.fill.tolist() == list(map(theme.class_color, KARATE.labels.matrix.indices[order]))
    key = [text.text for text in figure.iterfind("*[@class='key']/{*}text")]
    assert key == ["PCA", "Mr. Hi", "Officer"]


def test_a_step_over_the_date_line_leaves_by_the_edges_of_the_map(host):
    graph = dw.load_sample("flights")
    params = Params(walks_per_node=100, walk_length=2)
    ends = Walker(graph, params).starting_at(graph.row("HNL")).nodes[:, 1]
    data = walk_player_data(graph, params, start=graph.row("HNL"))
    page = host()
    page.add_style_tag(content="body { --st-text-color: #ff00ff }")  # the colour of the way
    player = mount(page, "walk_player", data)
    skips = ends.tolist().index(graph.row("SYD"))
    skip = player.get_by_role("button", name="Next walk")
    skip.evaluate("(button, count) => { while (count--) button.click() }", skips)
    player.locator("canvas").press("ArrowRight")
    expect(player.locator(".centre")).to_have_text("Sydney (SYD)")
    box = player.locator("canvas").bounding_box()
    across = (pixels_of(player, "#ff00ff")[0] - box["x"]) / box["width"]
    assert across.min() < 0.15 and across.max() > 0.8
    assert not ((across > 0.2) & (across < 0.55)).any()


def test_a_class_is_isolated_in_both_pictures_until_the_colours_change(host):
    graph, page = KARATE, host()
    player = mount(page, "walk_player", walk_player_data(graph, PARAMS, start=0))
    plot = mount(page, "scatter", scatter_data(graph, [Frame(ROW)]))

    def blue():
        return len(pixels_of(player, theme.class_color(0))[0]) > 20

    assert blue()
    plot.get_by_role("button", name="Officer").click()
    assert not blue()
    mount(page, "scatter", scatter_data(graph, [Frame(ROW)], color=Scale("x", ROW[:, 0])))
    assert blue()


def test_a_biased_walk_shows_the_chances_of_its_next_step(host):
    # From the tail x to the corner a: back has weight 1/p, and both other corners have 1/q.
    graph = dw.read_graph("a,b\nb,c\nc,a\na,x\nb,y\nc,z\n")
    data = walk_player_data(graph, Params(p=0.25, q=0.5), start=graph.row("x"))
    player = mount(host(), "walk_player", data)
    player.locator("canvas").press("ArrowRight")
    expect(player.locator(".chances span")).to_have_text(["back 50%", "nearby 0%", "away 50%"])
    back, away = (len(pixels_of(player, color)[0]) for color in ("#E0457B", "#24ADAD"))
    assert min(back, away) > 50
    mount(player.page, "walk_player", walk_player_data(graph, Params()))
    assert len(pixels_of(player, "#E0457B")[0]) == 0
    expect(player.locator(".chances")).to_be_hidden()


def test_the_sides_of_a_two_mode_graph_differ_in_shape(host):
    seen = pd.DataFrame({"user": ["Ann", "Bob", "Cy"], "movie": ["Up", "Up", "Jaws"]})
    labels = pd.DataFrame({"movie": ["Up", "Jaws"], "genre": ["family", "horror"]})
    graph = dw.read_graph(seen, labels, two_mode=True)
    page = host()
    plot = mount(page, "scatter", scatter_data(graph, [Frame(ROW[:5])]))
    expect(plot.locator(".legend > *")).to_have_text(["movie", "user", "family", "horror"])
    marks = saved_svg(plot).find(".//*[@class='points']")
    assert [mark.tag.endswith("circle") for mark in marks].count(True) == 2
    player = mount(page, "walk_player", walk_player_data(graph, PARAMS))
    expect(player.locator(".hint")).to_contain_text("Hollow nodes: user.")
    player.locator("canvas").press("ArrowDown")
    expect(player.locator(".tip")).to_contain_text("Annuser1 edge")


def test_a_swipe_scrolls_the_page_and_no_button_covers_a_picture(host):
    page = host(viewport={"width": 390, "height": 700}, has_touch=True)
    page.add_style_tag(content="body { height: 3000px } body > div { width: 370px !important }")
    touch = page.context.new_cdp_session(page)
    for root in (
        mount(page, "scatter", scatter_data(KARATE, [Frame(ROW)], lasso=True)),
        mount(page, "walk_player", walk_player_data(KARATE, PARAMS)),
    ):
        for _ in ("fitted", "zoomed"):
            root.evaluate("root => root.scrollIntoView()")
            top = page.evaluate("scrollY")
            box, tools = (root.locator(part).bounding_box() for part in ("canvas", ".tools"))
            assert tools["y"] + tools["height"] <= box["y"]
            for kind, y in zip(["Start"] + ["Move"] * 5, range(200, 80, -20), strict=True):
                points = [{"x": 180, "y": box["y"] + y}]
                touch.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
                )
            page.wait_for_function("top => scrollY > top + 40", arg=top)
            touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
            root.get_by_role("button", name="Zoom in").dispatch_event("click")


def test_clicks_and_lassos_reach_python_through_streamlit(page):
    script = str(Path(__file__).with_name("components_app.py"))
    command = [sys.executable, "-m", "streamlit", "run", script, "--server.address=127.0.0.1"]
    with listening([*command, "--server.port={port}", "--server.headless=true"]) as server:
        page.goto(server.url)
        plot, player = page.locator(".dw-scatter"), page.locator(".dw-player")
        expect(plot).to_have_attribute("data-frame", "0")
        expect(player.locator(".centre")).to_be_visible()
        x, y = first_point(plot)
        page.mouse.click(x, y)
        expect(page.get_by_text("Clicked 0, lassoed []")).to_be_visible()
        expect(player.locator(".pill")).to_contain_text("Walks from 0")
        expect(player.locator(".word").first).to_have_text("0")

        plot.get_by_role("button", name="Lasso").click()
        right = x + 2.5 * float(pixels_of(plot, theme.class_color(1))[0].max() - 5 - x) / 33
        page.mouse.move(x - 15, y - 30)
        page.mouse.down()
        for corner in [(right, y - 30), (right, y + 30), (x - 15, y + 30)]:
            page.mouse.move(*corner, steps=4)
        page.mouse.up()
        expect(page.get_by_text("Clicked 0, lassoed [0, 1, 2]")).to_be_visible()

        # A notice above moves both components, so they start afresh with none of their parts.
        page.get_by_text("Show a notice").click()
        expect(page.get_by_text("A notice", exact=True)).to_be_visible()
        expect(plot).to_have_attribute("data-points", "34")
        expect(player.locator(".word").first).to_have_text("0")
        player.locator(".pill").click()
        expect(player.locator(".status")).to_contain_text("of 2,720")
