import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import deepwalk_viz as dw
from deepwalk_viz.evaluation.predictions import confident_mistakes, predict
from deepwalk_viz.explore.comparison import compare
from deepwalk_viz.explore.surroundings import shared_windows


@pytest.fixture(scope="module")
def karate():
    return dw.embed(dw.load_sample("karate"))


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def button(page, name):
    return page.get_by_role("button", name=name)


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def column(page, table, number):
    return page.get_by_role("table", name=table).locator(f"td:nth-child({number})")


def marked(names):
    return [re.compile(f"^.{re.escape(name)}$") for name in names]


def find(page, text):
    page.get_by_label("Find a node").fill(text)
    page.get_by_label("Find a node").press("Enter")


def open_saved(page, app_url, run, path):
    run.save(path)
    page.goto(f"{app_url}/graph")
    page.locator("input[type=file]").first.set_input_files(path)
    expect(page).not_to_have_url(re.compile("sample=|graph$"))
    page.get_by_role("link", name="Explore", exact=True).click()


def test_a_mistake_leads_to_the_librarys_account_of_the_node(page, app_url, karate):
    row = confident_mistakes(karate, predict(karate))[0]
    page.goto(f"{app_url}/explore")
    page.get_by_role("table", name="Mistakes").get_by_role("button").first.click()
    expect(page.get_by_role("heading", name=f"Node {row}")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-chosen", str(row))
    nearest = [node for node, _ in karate.most_similar(str(row))]
    expect(column(page, "Nearest vectors", 1)).to_have_text(marked(nearest))
    expect(column(page, "Graph neighbours", 1)).to_have_count(int(karate.graph.degrees[row]))
    most = np.sort(shared_windows(karate, row).counts)[:-11:-1]
    expect(column(page, "Shared its windows", 2)).to_have_text([f"{times:,}" for times in most])

    column(page, "Nearest vectors", 1).first.click()
    expect(page.get_by_role("heading", name=f"Node {nearest[0]}", exact=True)).to_be_visible()
    find(page, "nobody")
    expect(page.get_by_text("No node has that")).to_be_visible()
    find(page, "33")
    expect(page.get_by_text("17 edges")).to_be_visible()


def test_a_lasso_is_exported_and_outlasts_a_change_of_picture(page, app_url, karate):
    page.goto(f"{app_url}/explore")
    choose(page, "PCA")
    expect(button(page, "UMAP settings")).to_be_disabled()
    plot = page.locator(".dw-scatter")
    expect(plot).to_contain_text("PCA")
    expect(plot).to_have_attribute("data-moving", "false")
    find(page, "0")
    expect(plot).to_have_attribute("data-chosen", "0")
    button(plot, "Lasso").click()
    x, y, width, height = plot.locator("canvas").bounding_box().values()
    page.mouse.move(x + 4, y + 4)
    page.mouse.down()
    for right, down in [(width / 2, 4), (width / 2, height - 4), (4, height - 4)]:
        page.mouse.move(x + right, y + down, steps=4)
    page.mouse.up()
    with page.expect_download() as download:
        button(page, "Export region").click()
    region, across = pd.read_csv(download.value.path()), dw.project(karate, "pca")[:, 0]
    assert 0 < len(region) < 34 and set(region.id) == set(np.argsort(across)[: len(region)])
    assert np.allclose(region.filter(regex=r"^v\d"), karate.vectors[region.id], atol=1e-5)

    choose(page, "3D")
    choose(page, "UMAP")
    page.get_by_role("combobox", name="Colour by").click()
    page.get_by_role("option", name="Right or wrong").click()
    expect(page.locator(".st-key-stage .legendtext")).to_have_text(["Right", "Wrong"])
    expect(page.get_by_text(f"{len(region)} nodes in the lasso")).to_be_visible()


def test_compare_with_another_seed_and_with_a_saved_part(page, app_url, karate, tmp_path):
    page.goto(f"{app_url}/explore?tab=Compare+runs")
    overlap = compare(karate, dw.embed(karate.graph, seed=1)).overlap
    expect(page.get_by_text(f"{overlap:.0%} of a node's 8 nearest")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-frames", "2")

    choose(page, "A saved run")
    (tmp_path / "edges.npz").write_text("a,b\n")
    page.locator("input[type=file]").set_input_files(tmp_path / "edges.npz")
    expect(page.get_by_role("alert")).to_contain_text("a saved run")
    dw.embed(karate.graph.subgraph(np.arange(14)), dimensions=4).save(tmp_path / "part.npz")
    page.locator("input[type=file]").set_input_files(tmp_path / "part.npz")
    expect(page.get_by_text("14 nodes in common. 20 only in this run")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "14")


def test_newcomers_settle_and_can_be_kept(page, app_url, tmp_path):
    page.goto(f"{app_url}/explore?tab=Grow+the+graph")
    page.get_by_label("New edges, one a line").fill("0,1")
    button(page, "Add them").click()
    expect(page.get_by_text("in the graph already")).to_be_visible()
    (tmp_path / "more.csv").write_text("from,to\n<img src=x>,33\n<img src=x>,32\nfar,off\n")
    page.locator("input[type=file]").set_input_files(tmp_path / "more.csv")
    expect(column(page, "Newcomers", 1)).to_have_text(marked(["<img src=x>", "far", "off"]))
    expect(column(page, "Newcomers", 3)).to_have_text(["Officer", "", ""])
    expect(page.get_by_text("No path ties 2 newcomers")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "37")

    button(page, "Keep").click()
    expect(page.get_by_role("combobox", name="Graph")).to_have_value("Yours: Karate club, grown")
    open_tab(page, "Map")
    find(page, "img")
    expect(page.get_by_role("heading", name="<img src=x>")).to_be_visible()
    expect(page.get_by_text("its walks cannot be replayed")).to_be_visible()
    open_tab(page, "Compare runs")
    choose(page, "An earlier run")
    expect(page.get_by_text("100% of a node's 8 nearest")).to_be_visible()
    expect(page.get_by_text("34 nodes in common. 3 only in this run")).to_be_visible()


def several_labels():
    labels = {node: "low;even" if node % 2 else "low" for node in range(6)} | {8: "high"}
    return dw.read_graph(
        "".join(f"{node},{(node + 1) % 12}\n" for node in range(12)), labels=labels
    )


@pytest.mark.parametrize(
    ("graph", "dimensions"),
    [
        (lambda: dw.read_graph("1,2\n"), 8),
        (lambda: dw.read_graph("1,2\n2,3\n3,1\n3,4\n5,4\n6,5\n", directed=True), 2),
        (lambda: dw.read_graph("1 2 3 4 1\n5 6\n2 4 6 7 7\n8\n", format="sequences"), 8),
        (several_labels, 3),
    ],
    ids=["two nodes", "directed at d=2", "sequences and a lone node", "several labels or none"],
)
def test_every_section_works_on_an_unusual_graph(page, app_url, tmp_path, graph, dimensions):
    run = dw.embed(graph(), dimensions=dimensions, walks_per_node=10)
    open_saved(page, app_url, run, tmp_path / "run.npz")
    plot = page.locator(".dw-scatter")
    expect(plot).to_have_attribute("data-points", str(run.trained.sum()))
    find(page, "1")
    nearest = [node for node, _ in run.most_similar("1")]
    expect(column(page, "Nearest vectors", 1)).to_have_text(marked(nearest))
    expect(page.get_by_text("Windows were counted in all")).to_be_visible()
    choose(page, "3D")
    expect(page.get_by_text("Drag to turn")).to_be_visible()
    open_tab(page, "What it encodes")
    expect(page.get_by_text("Cosine similarity ignores length")).to_be_visible()
    expect(page.get_by_text("From every node to all others")).to_be_visible()
    open_tab(page, "Compare runs")
    expect(page.get_by_text(f"{run.trained.sum()} nodes in common")).to_be_visible()
    open_tab(page, "Grow the graph")
    button(page, "Try an example").click()
    expect(column(page, "Newcomers", 1).first).to_contain_text("new-1")
    expect(plot).to_contain_text("100% settled")
