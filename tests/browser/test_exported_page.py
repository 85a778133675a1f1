"""The exported page, opened from a file as a colleague would."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

import deepwalk_viz as dw

HOSTILE = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(2)>", "<!--<script>"]
HOSTILE += ["$data ${x} `y`", "Zoë \u2028 O'Neil"]


@pytest.fixture(scope="module")
def embedding():
    club = dw.load_sample("karate")
    people = pd.DataFrame({"id": club.nodes, "name": [*HOSTILE, *club.nodes[5:]]})
    people["team"] = club.labels.joined().replace(club.labels.classes[0], HOSTILE[0])
    people[HOSTILE[1]] = ["<b>odd", "even"] * 17
    edges = pd.DataFrame(club.to_networkx().edges, columns=["from", "to"])
    graph = dw.read_graph(edges, people, label_column="team")
    return dw.embed(replace(graph, title=HOSTILE[0]), dimensions=8)


@pytest.fixture
def opened(browser, embedding, tmp_path):
    """Opens the page. It may ask for nothing but itself, and run no script of the data's."""
    embedding.save(path := tmp_path / "page.html", positions="pca")
    pages, events = [], []

    def open_page(**options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", events.append)
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert set(events) == {path.as_uri()}


def test_search_colour_and_walks_work_with_no_server(opened, embedding):
    page, graph = opened(), embedding.graph
    expect(page.locator("h1 bdi")).to_have_text(HOSTILE[0])
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "34")
    expect(page.locator(".dw-scatter .legend")).to_contain_text(HOSTILE[0])

    page.get_by_label("Find a node").fill("zoe neil")
    page.keyboard.press("Enter")
    row = graph.row(HOSTILE[4])
    nearest = [graph.names[graph.row(node)] for node, _ in embedding.most_similar(HOSTILE[4])]
    expect(page.locator("#answer li bdi")).to_have_text(nearest)
    expect(page.locator(".dw-scatter")).to_have_attribute("data-chosen", str(row))
    expect(page.locator(".dw-player .word").first).to_have_text(HOSTILE[4])

    page.locator("#answer button").first.click()
    expect(page.locator("#answer h3")).to_have_text(nearest[0])
    expect(page.locator(".dw-player .word").first).to_have_text(nearest[0])
    page.locator(".dw-player .pill").click()
    expect(page.locator("#answer h3")).to_have_text("The best connected")

    page.get_by_label("Colour by").select_option(label=HOSTILE[1])
    expect(page.locator(".dw-scatter .legend")).to_contain_text("<b>odd")
    assert not page.locator("img").count()


def test_it_fits_a_phone_and_follows_the_theme(opened):
    page = opened(viewport={"width": 390, "height": 800}, color_scheme="dark")
    expect(page.locator(".dw-scatter")).to_have_css("background-color", "rgb(17, 21, 28)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_menu_exports_the_picture_on_screen_and_names_its_run(page, app_url, settle):
    def exported():
        page.get_by_role("button", name="Export").click()
        expect(page.get_by_text("holds the nodes' names and edges")).to_be_visible()
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Page to explore").click()
        html = download.value.path().read_text(encoding="utf-8")
        data = json.loads(re.search(r'id="data">(.*?)</script>', html)[1])
        return download.value.suggested_filename, data["scatter"]["captions"]

    page.goto(f"{app_url}/?sample=karate&d=8")
    expect(page.locator(".dw-scatter")).to_contain_text("UMAP · 100% trained")
    expect(page.get_by_role("slider", name="Timeline")).to_be_visible()
    name, captions = exported()
    assert re.fullmatch(r"karate-club-w10-d8-g80-t40-\w{6}\.html", name)
    assert len(captions) > 1 and captions[-1] == "UMAP · 100% trained"

    page.keyboard.press("Escape")
    page.get_by_role("link", name="Explore").click()
    page.get_by_role("radio", name="PCA").click()
    settle(page)
    assert exported() == (name, ["PCA"])

    page.goto(page.url.replace("/explore", "/").replace("g=80", "g=100000"))  # too long to start
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("hold the earlier run: w=10, d=8, γ=80, t=40")).to_be_visible()
