"""Uploading, mending and exporting, as a user does them."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from deepwalk_viz.files import project_folder
from deepwalk_viz.io.saved_run import load_run
from tests.browser.actions import pick

EDGES = "from;to;weight;calls\nAnn;=1+1;1;2\n=1+1;<b>x</b>;{};3\n<b>x</b>;Ann;0,5;4\nY;Z;1;1\n"
LABELS = "id,team,floor\nAnn,red,1\n=1+1,red,2\n<b>x</b>,blue,3\nY,blue,1\n![a](//b.test/c),red,1\n"


@pytest.fixture
def graph_page(page, app_url):
    page.goto(f"{app_url}/graph?sample=karate")
    expect(page.get_by_text("34 nodes and 78 edges")).to_be_visible()
    return page


def drop(page, zone, name, content):
    data = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").nth(zone).set_input_files(file)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return started.value.path()


def test_two_files_are_read_and_the_reading_can_be_changed(graph_page):
    page = graph_page
    drop(page, 0, "calls", EDGES.format(2))
    expect(page.get_by_text("5 nodes and 4 edges")).to_be_visible()
    drop(page, 1, "teams.csv", LABELS)
    expect(page.get_by_text("2 classes, from 'team'")).to_be_visible()
    expect(page.get_by_text("not in the graph ('![a](//b.test/c)')")).to_be_visible()
    pick(page, "Class", "floor")
    expect(page.get_by_text("3 classes, from 'floor'")).to_be_visible()
    pick(page, "Direction", "Directed")
    expect(page.get_by_text("directed, as you asked")).to_be_visible()
    page.get_by_role("button", name="Keep the largest component").click()
    expect(page.get_by_text("3 nodes and 3 edges")).to_be_visible()
    page.get_by_role("button", name="Bring the rest back").click()
    expect(page.get_by_text("5 nodes and 4 edges")).to_be_visible()


def test_a_failed_upload_changes_nothing_and_can_be_mended(graph_page):
    page = graph_page
    drop(page, 0, "calls.csv", EDGES.format(-2))
    expect(page.get_by_text("row 3, column 'weight', is negative")).to_be_visible()
    expect(page.get_by_text("34 nodes and 78 edges")).to_be_visible()
    pick(page, "Weight", "calls")
    expect(page.get_by_text("Weights are used, from 'calls'")).to_be_visible()
    expect(page.get_by_text("is negative")).to_have_count(0)


def test_pasted_edges_are_exported_and_the_run_reopens(graph_page, new_page, app_url):
    page = graph_page
    page.get_by_role("button", name="Paste").click()
    page.get_by_label("Edges, one a line").fill(EDGES.format(2))
    page.get_by_role("button", name="Read", exact=True).click()
    expect(page.get_by_text("5 nodes and 4 edges")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Open in the Playground").click()
    expect(page.get_by_text("Trained", exact=True)).to_be_visible()
    page.get_by_role("button", name="Export").click()
    table = pd.read_csv(download(page, "Table (CSV)"))
    saved = download(page, "Whole run")
    assert table.id.tolist() == ["Ann", "'=1+1", "<b>x</b>", "Y", "Z"]
    vectors = load_run(saved).vectors
    assert (table.loc[:, "v0":].to_numpy("float32") == vectors).all()

    other = new_page()
    other.goto(f"{app_url}/graph?sample=karate&d=2")
    drop(other, 0, "run.npz", saved.read_bytes())
    expect(other.get_by_text("A saved run, reopened")).to_be_visible()
    other.get_by_role("button", name="Export").click()
    assert (load_run(download(other, "Whole run")).vectors == vectors).all()


def test_a_half_labelled_graph_survives_a_refresh_and_gets_its_predictions(graph_page):
    page, samples = graph_page, project_folder("sample_graphs")
    edges = (samples / "karate-edges.csv").read_text() + "Guest,0\nGUEST,1\n"
    truth = pd.read_csv(samples / "karate-labels.csv", dtype=str)
    drop(page, 0, "club.csv", edges)
    expect(page.get_by_text("'Guest' and 'GUEST'")).to_be_visible()
    expect(page).not_to_have_url(re.compile("sample="))
    page.reload()
    page.get_by_role("button", name="Merge them").click()
    expect(page.get_by_text("35 nodes and 80 edges")).to_be_visible()
    drop(page, 1, "sides.csv", truth[::2].to_csv(index=False))
    page.get_by_role("button", name="Predict the 18 without a label").click()
    expect(page.get_by_text("That is how the 17 labelled nodes fared")).to_be_visible()
    table = pd.read_excel(download(page, "Excel"), dtype=str, engine="openpyxl").set_index("id")
    ids, sides = truth.T.to_numpy()
    assert (table.label[ids] == sides).mean() > 0.9
    assert table.basis["Guest"] == "guessed"
