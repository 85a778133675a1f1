"""Every control that changes state, used faster than a slow link can answer.

After each, the controls, the address, the picture, the score and the export must agree with what
the library computes for what the user asked.
"""

import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import deepwalk_viz as dw
from benchmarks.server import running_app
from deepwalk_viz.files import project_folder
from deepwalk_viz.params import PARAMETERS
from tests.browser.actions import pick

pytestmark = pytest.mark.filterwarnings("ignore::deepwalk_viz.errors.ReadingWarning")
QUICK = "sample=karate&d=2&g=5"
SETTINGS = {"dimensions": 2, "walks_per_node": 5}
EDGES = (project_folder("sample_graphs") / "karate-edges.csv").read_text() + "Y,Z\n"
RING = "source,target\n" + "".join(f"{n},{(n + 1) % 90}\n" for n in range(90))


def labels(classes):
    rows = "".join(f"{n},c{n % classes},f{n % 5}\n" for n in range(34))
    return f"id,team,floor\n{rows}"


def button(page, name):
    return page.get_by_role("button", name=re.compile(rf"\b{name}\b")).first


def drop(page, zone, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    page.locator(f".st-key-{zone}-zone input[type=file]").set_input_files(file)


def choose(page, label, option):
    pick(page, re.compile(rf"\b{label}$"), option)


def see(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()


@pytest.fixture
def agrees(settle):
    def check(page, graph, vectors=None, **settings):
        """On the Playground."""
        expected = dw.embed(graph, **settings)
        params = expected.params
        see(page, f"{len(graph):,} nodes")
        see(page, "Trained" if vectors is None else "Grown")
        settle(page)
        address = dict(parse_qsl(urlsplit(page.url).query))
        for name, parameter in PARAMETERS.items():
            slider = page.locator(f".st-key-slider-{name}")
            expect(slider.get_by_test_id("stSliderThumbValue")).to_have_text(str(params[name]))
            assert address[parameter.flag.lstrip("-")] == str(params[name])
        assert (address["seed"], float(address.get("q", 1))) == (str(params.seed), params.q)
        expect(page.locator(".dw-scatter")).to_have_attribute("data-points", str(len(graph)))

        button(page, "Export").click()
        with page.expect_download() as started:
            button(page, "Whole run").click()
        page.keyboard.press("Escape")
        exported = dw.load_embedding(started.value.path())
        assert exported.graph.digest == graph.digest and exported.params == params
        assert np.array_equal(exported.vectors, expected.vectors if vectors is None else vectors)
        if graph.labels:
            f1 = dw.evaluate(exported, repeats=1, baselines=[]).micro_f1[0]
            expect(page.get_by_test_id("stMetricValue").first).to_have_text(f"{f1:.1%}")

    return check


def test_settings_changed_before_the_page_answers(slow_page, app_url, agrees):
    page = slow_page
    page.goto(f"{app_url}/?sample=les_miserables&d=2&g=5")
    see(page, "Trained")
    choose(page, "Graph", "Karate club")
    for name, key in [("Window", "ArrowLeft")] * 3 + [("Walk length", "ArrowRight")]:
        page.get_by_role("slider", name=name).press(key)
    karate = dw.load_sample("karate")
    expect(page).to_have_url(re.compile(r"\bt=41"))
    agrees(page, karate, **SETTINGS, window=7, walk_length=41)

    # The preset replaces every slider, and the old ones are still on screen when one is moved.
    page.get_by_text("Fast settings").click()
    page.get_by_role("slider", name="Window").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"(?=.*\bw=8\b).*objective=negative"))
    button(page, "More").click()
    typed = {"Dimensions": "24", "Walks per node": "200", "In-out": "0.5", "Seed": "3"}
    for name, text in typed.items():
        page.get_by_role("spinbutton", name=name).fill(text)
        page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("seed=3"))
    asked = {"window": 8, "dimensions": 24, "walks_per_node": 200, "q": 0.5, "seed": 3}
    agrees(page, karate, preset="fast", **asked)
    see(page, "not the paper's DeepWalk")


def test_files_and_reading_choices_changed_before_the_page_answers(slow_page, app_url, agrees):
    page = slow_page
    page.goto(f"{app_url}/graph?{QUICK}")
    see(page, "34 nodes and 78 edges")
    drop(page, "edges", "club.csv", EDGES)
    drop(page, "labels", "two.csv", labels(2))
    see(page, "2 classes, from 'team'")
    drop(page, "labels", "three.csv", labels(3))
    see(page, "3 classes, from 'team' in three.csv")
    button(page, "Keep the largest component").dblclick()
    choose(page, "Direction", "Directed")
    see(page, "directed, as you asked")
    see(page, "34 nodes and 78 edges")

    drop(page, "edges", "broken.csv", "a,b,weight\n1,2,-1\n")
    button(page, "Cancel").click()
    choose(page, "Class", "floor")  # the earlier graph has its choices, and its labels
    see(page, "5 classes, from 'floor'")

    drop(page, "edges", "ring.csv", RING)
    see(page, "three.csv held the labels of the last graph")
    see(page, "The nodes have no classes")
    choose(page, "Graph", "Yours: club.csv + three.csv")
    go_to(page, "Playground")
    graph = dw.read_graph(EDGES, labels(3), directed=True, label_column="floor")
    agrees(page, dw.largest_component(graph), **SETTINGS)
    button(page, "Upload").click()
    for name in ("club.csv", "three.csv"):
        expect(page.get_by_text(name, exact=True)).to_be_visible()


def test_paste_class_objective_and_remove_before_the_page_answers(slow_page, app_url, agrees):
    page = slow_page
    page.goto(f"{app_url}/graph?{QUICK}")
    button(page, "Paste").click()
    page.get_by_label("Edges, one a line").fill(EDGES)
    page.get_by_label("Their labels, if any").fill(labels(3))
    page.get_by_role("button", name="Read", exact=True).dblclick()
    see(page, "3 classes, from 'team'")
    page.keyboard.press("Escape")
    go_to(page, "Playground")
    see(page, "Trained")
    choose(page, "Class", "floor")
    button(page, "More").click()
    for option in ("gensim", "Negative sampling", "Built in"):
        page.get_by_text(option, exact=True).click()
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile(r"^(?!.*engine=).*objective=negative"))
    graph = dw.read_graph(EDGES, labels(3), label_column="floor")
    agrees(page, graph, **SETTINGS, objective="negative")

    button(page, "Upload").click()
    button(page, "Remove").dblclick()
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stMetricValue")).to_have_count(0)
    agrees(page, dw.read_graph(EDGES), **SETTINGS, objective="negative")


def test_a_doubt_is_answered_where_the_file_was_dropped(slow_page, app_url, agrees):
    page, edges = slow_page, EDGES + "Guest,0\nGUEST,1\n"
    page.goto(f"{app_url}/?{QUICK}")
    button(page, "Upload").click()
    drop(page, "edges", "club.csv", edges)
    see(page, "'Guest' and 'GUEST'")
    button(page, "Merge them").dblclick()
    expect(page.get_by_text("'Guest' and 'GUEST'")).to_have_count(0)
    page.keyboard.press("Escape")
    agrees(page, dw.read_graph(edges, spelling="ids"), **SETTINGS)


def test_keep_then_another_page_at_once(slow_page, app_url, agrees):
    page = slow_page
    page.goto(f"{app_url}/graph?{QUICK}")
    drop(page, "edges", "club.csv", EDGES)
    see(page, "36 nodes")
    go_to(page, "Explore")
    page.get_by_role("tab", name=re.compile("Grow")).click()
    page.get_by_label("New edges, one a line").fill("new,0\nnew,1\n")
    page.keyboard.press("Tab")
    button(page, "Add them").click()
    button(page, "Keep").click()
    page.get_by_role("tab", name="Map").click()
    go_to(page, "Playground")
    graph = dw.read_graph(EDGES)
    grown = dw.embed(graph, **SETTINGS).update(dw.add_edges(graph, "new,0\nnew,1\n"))
    agrees(page, grown.graph, grown.vectors, **SETTINGS)
    button(page, "Train").dblclick()
    agrees(page, grown.graph, **SETTINGS)


def test_an_address_gives_nothing_away_and_a_link_can_be_withdrawn(slow_page, new_page, app_url):
    mine, yours = slow_page, new_page()
    mine.goto(f"{app_url}/graph?{QUICK}")
    drop(mine, "edges", "secret.csv", RING)
    see(mine, "90 nodes")
    expect(mine).not_to_have_url(re.compile("sample="))
    yours.goto(mine.url)
    see(yours, "only in the browser that uploaded them")
    see(yours, "3,257 nodes")
    assert "secret" not in yours.content()

    second = mine.context.new_page()  # a second tab starts alike, and goes its own way
    second.goto(mine.url)
    see(second, "90 nodes")
    choose(second, "Graph", "Karate club")
    see(second, "34 nodes")

    button(mine, "Share").click()
    see(mine, "will see all that is in secret.csv")
    button(mine, "Make a link").dblclick()
    link = mine.get_by_text("?share=").inner_text()
    yours.goto(link)
    see(yours, "90 nodes")
    expect(yours).not_to_have_url(re.compile("share="))
    mine.keyboard.press("Escape")
    button(mine, "My data").click()
    see(mine, "Shared: secret.csv")
    mine.get_by_role("button", name="Withdraw the link").filter(visible=True).last.click()
    expect(mine.get_by_text("Shared: secret.csv")).to_have_count(0)
    yours.goto(f"{link}&{QUICK}")
    see(yours, "This link has been withdrawn")

    button(mine, "Delete my data").click()
    see(mine, "3,257 nodes")
    mine.reload()
    mine.get_by_role("combobox", name=re.compile("Graph$")).click()
    expect(mine.get_by_role("option", name="Karate club")).to_be_visible()
    assert "secret" not in mine.content()


def test_a_stopped_run_and_its_files_come_back_after_a_kill(slow_page, tmp_path):
    page, stored = slow_page, {"DEEPWALK_VIZ_STORE": str(tmp_path)}
    with running_app(**stored) as server:
        page.goto(f"{server.url}/?sample=karate&d=2&g=100000&t=1000")
        button(page, "Upload").click()
        drop(page, "edges", "club.csv", EDGES)
        drop(page, "labels", "two.csv", labels(2))
        see(page, "Given 17 labelled nodes")
        see(page, "36 nodes")
        page.keyboard.press("Escape")
        button(page, "Train").dblclick()
        see(page, re.compile(r"Training: \d+%"))
        button(page, "Stop").click()
        stopped = page.get_by_text("Stopped at").inner_text()
        score = page.get_by_test_id("stMetricValue").first.inner_text()
        address = urlsplit(page.url).query
        page.goto("about:blank")
    with running_app(**stored) as server:  # the first was ended by SIGKILL
        page.goto(f"{server.url}/?{address}")
        see(page, stopped)
        see(page, "36 nodes")
        expect(page.get_by_test_id("stMetricValue").first).to_have_text(score)
        page.goto("about:blank")


def test_on_a_phone_the_drawer_closes_when_a_page_is_chosen(new_page, app_url):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page.goto(f"{app_url}/?{QUICK}")
    see(page, "Trained")
    drawer = page.get_by_test_id("stSidebar")
    for name in ("Your graph", "Your graph", "Tune"):
        page.get_by_test_id("stExpandSidebarButton").tap()
        drawer.get_by_role("link", name=name).tap()
        expect(drawer).to_have_attribute("data-collapsed", "true")
        expect(page).to_have_title(f"{name} · DeepWalk")
