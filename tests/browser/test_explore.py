import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from deepwalk_viz.evaluation.predictions import confident_mistakes, predict
from deepwalk_viz.explore.comparison import compare
from deepwalk_viz.explore.surroundings import shared_windows, surroundings
from tests.browser.actions import pick


@pytest.fixture(scope="module")
def karate():
    return dw.embed(dw.load_sample("karate"))


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def button(page, name):
    return page.get_by_role("button", name=name)


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return pd.read_csv(download.value.path(), dtype={"id": "str", "other": "str"})


def lasso_left_half(page):
    plot = page.locator(".dw-scatter")
    expect(plot).to_have_attribute("data-moving", "false")
    button(plot, "Lasso").click()
    x, y, width, height = plot.locator("canvas").bounding_box().values()
    page.mouse.move(x + 4, y + 4)
    page.mouse.down()
    for right, down in [(width / 2, 4), (width / 2, height - 4), (4, height - 4)]:
        page.mouse.move(x + right, y + down, steps=4)
    page.mouse.up()


def column(page, table, number):
    return page.get_by_role("table", name=table).locator(f"td:nth-child({number})")


def marked(names):
    return [re.compile(f"^.{re.escape(name)}$") for name in names]


def find(page, text):
    page.get_by_label("Find a node").fill(text)
    page.get_by_label("Find a node").press("Enter")


def open_saved(page, app_url, run, path):
    run.save(path)
    page.goto(f"{app_url}/graph?sample=karate")
    page.locator("input[type=file]").first.set_input_files(path)
    expect(page).not_to_have_url(re.compile("sample="))
    page.get_by_role("link", name="Explore", exact=True).click()


def test_a_mistake_leads_to_the_librarys_account_of_the_node(slow_page, app_url, karate):
    page = slow_page
    row = confident_mistakes(karate, predict(karate))[0]
    page.goto(f"{app_url}/explore?sample=karate")
    page.get_by_role("table", name="Mistakes").get_by_role("button").first.click()
    expect(page.get_by_role("heading", name=f"Node {row}")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-chosen", str(row))
    nearest = [node for node, _ in karate.most_similar(str(row))]
    expect(column(page, "Nearest vectors", 1)).to_have_text(marked(nearest))
    expect(column(page, "Graph neighbours", 1)).to_have_count(int(karate.graph.degrees[row]))
    pick(page, "Beside them", "Shared its windows")
    most = np.sort(shared_windows(karate, row).counts)[:-11:-1]
    expect(column(page, "Shared its windows", 2)).to_have_text([f"{times:,}" for times in most])

    column(page, "Nearest vectors", 1).first.click()
    expect(page.get_by_role("heading", name=f"Node {nearest[0]}", exact=True)).to_be_visible()
    around = surroundings(karate, int(nearest[0]))
    dots = page.locator(".st-key-side .scatterlayer .trace:last-child .point")
    expect(dots).to_have_count(len(around.drawn))
    place = np.flatnonzero(around.drawn != around.row)[0]
    dots.nth(place).click(force=True)
    expect(page.locator(".dw-scatter")).to_have_attribute("data-chosen", str(around.drawn[place]))
    find(page, "nobody")
    expect(page.get_by_text("No node has that")).to_be_visible()
    find(page, "33")
    expect(page.get_by_text("17 edges")).to_be_visible()


def test_a_lasso_is_on_the_map_as_long_as_it_is_in_the_panel(slow_page, app_url, karate):
    page, plot = slow_page, slow_page.locator(".dw-scatter")
    page.goto(f"{app_url}/explore?sample=karate")
    choose(page, "PCA")
    expect(button(page, "UMAP settings")).to_be_disabled()
    find(page, "0")
    expect(plot).to_have_attribute("data-chosen", "0")
    lasso_left_half(page)
    region, across = downloaded(page, "Export region"), dw.project(karate, "pca")[:, 0]
    rows = karate.graph.rows(region.id)
    assert 0 < len(rows) < 34 and set(rows) == set(np.argsort(across)[: len(rows)])
    assert np.allclose(region.filter(regex=r"^v\d"), karate.vectors[rows], atol=1e-5)

    choose(page, "3D")
    choose(page, "More like these")
    pick(page, "Colour by", "Right or wrong")
    expect(page.locator(".st-key-stage .legendtext")).to_have_text(["Right", "Wrong", "selected"])
    expected = dw.similar(karate, 100, basket=region.id).other.tolist()
    assert downloaded(page, "Download").other.tolist() == expected
    choose(page, "2D")
    open_tab(page, "What it encodes")
    expect(page.get_by_text("Does length follow degree?")).to_be_visible()
    open_tab(page, "Map")
    expect(plot).to_have_attribute("data-lassoed", str(len(rows)))
    page.reload()
    expect(page.get_by_text(f"{len(rows)} nodes in the lasso")).to_be_visible()
    expect(plot).to_have_attribute("data-lassoed", str(len(rows)))
    button(page, "Close").click()
    expect(plot).to_have_attribute("data-lassoed", "0")


def test_quick_choices_hold_and_give_the_librarys_tables(slow_page, app_url, karate):
    page = slow_page
    page.goto(f"{app_url}/explore?sample=karate")
    button(page, "UMAP settings").click()
    page.get_by_role("slider", name="Neighbours").press("ArrowRight")
    page.get_by_role("slider", name="Minimum distance").press("End")
    page.get_by_role("spinbutton", name="Seed").fill("3")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    choose(page, "Clusters")
    choose(page, "Similar")
    pick(page, "Look among", "Nearest in Officer")
    similar = dw.similar(karate, among="Officer")
    best = similar.groupby("id").other.first()
    expect(column(page, "Similar nodes", 2).nth(1)).to_have_text(best["0"])  # the second hub
    assert downloaded(page, "10 for each node").other.tolist() == similar.other.tolist()
    choose(page, "Suggested links")
    links = dw.suggest_links(karate)
    expect(page.get_by_text(links.attrs["note"])).to_be_visible()
    expect(page.get_by_role("table", name="Suggested links")).to_be_visible()
    assert downloaded(page, "10 for each node").other.tolist() == links.other.tolist()
    choose(page, "Clusters")
    page.get_by_label("Number of clusters").fill("3")
    page.keyboard.press("Enter")
    expect(column(page, "Clusters", 1)).to_have_count(3)

    page.reload()
    clusters = dw.cluster(karate, 3)
    expect(page.locator(".dw-scatter .legend button")).to_have_count(3)
    assert downloaded(page, "Each node's cluster").cluster.tolist() == clusters.cluster.tolist()
    column(page, "Clusters", 1).first.click()
    size = (clusters.cluster == 1).sum()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-lassoed", str(size))
    find(page, "4, 5, 6")
    expect(page.get_by_text("3 nodes in the basket")).to_be_visible()
    button(page, "UMAP settings").click()
    expect(page.get_by_role("spinbutton", name="Seed")).to_have_value("3")
    expect(page.get_by_role("slider", name="Neighbours")).to_have_value("16")
    expect(page.get_by_role("slider", name="Minimum distance")).to_have_value("1")


@pytest.mark.parametrize("uploaded", [False, True], ids=["sample", "upload"])
def test_keep_is_never_undone(slow_page, app_url, tmp_path, uploaded):
    page, plot = slow_page, slow_page.locator(".dw-scatter")
    if uploaded:
        (tmp_path / "ring.csv").write_text("".join(f"{n},{(n + 1) % 34}\n" for n in range(34)))
        page.goto(f"{app_url}/graph?sample=karate")
        page.locator("input[type=file]").first.set_input_files(tmp_path / "ring.csv")
        expect(page).not_to_have_url(re.compile("sample="))
        page.get_by_role("link", name="Explore", exact=True).click()
    else:
        page.goto(f"{app_url}/explore?sample=karate")
    open_tab(page, "Grow the graph")
    if not uploaded:
        button(page, "Try an example").click()
        button(page, "Discard").click()
    page.get_by_label("New edges, one a line").fill("new,3\nnew,4")
    button(page, "Add them").click()
    expect(page.get_by_text("1 newcomer placed")).to_be_visible()
    # A new projection keeps a progress bar polling while Keep is pressed, twice, and then a tab.
    button(page, "UMAP settings").click()
    page.get_by_role("slider", name="Neighbours").press("ArrowLeft")
    page.keyboard.press("Escape")
    button(page, "Keep").dblclick()
    open_tab(page, "Map")
    find(page, "new")
    for step in (lambda: None, page.reload):
        step()
        expect(page.get_by_role("heading", name="new", exact=True)).to_be_visible()
        expect(plot).to_have_attribute("data-points", "35")
        expect(page.get_by_role("combobox", name="Graph")).to_have_value(re.compile(", grown"))


def test_explore_opens_on_the_playgrounds_picture(page, app_url):
    def points():
        plot = page.locator(".dw-scatter")
        expect(plot.locator(".status")).to_have_text(re.compile(r"^UMAP( · 100% trained)?$"))
        expect(plot).to_have_attribute("data-moving", "false")
        with page.expect_download() as download:
            button(plot, "Save as SVG").click()
        found = re.findall(
            r'<circle cx="([\d.]+)" cy="([\d.]+)"', download.value.path().read_text()
        )
        found = np.array(found[:34], float)
        return (found - found.mean(axis=0)) / found.std()

    page.goto(f"{app_url}/?sample=karate")
    before = points()
    page.get_by_role("link", name="Explore", exact=True).click()
    expect(page.get_by_label("Find a node")).to_be_visible()
    after = points()
    assert len(after) == 34 and np.allclose(
        *(a / a.std(axis=0) for a in (before, after)), atol=0.02
    )


def test_compare_with_another_seed_and_with_a_saved_part(slow_page, app_url, karate, tmp_path):
    page = slow_page
    page.goto(f"{app_url}/explore?sample=karate&tab=Compare+runs")
    overlap = compare(karate, dw.embed(karate.graph, seed=1)).overlap
    expect(page.get_by_text(f"{overlap:.0%} of a node's 8 nearest")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-frames", "2")

    choose(page, "A saved run")
    (tmp_path / "edges.npz").write_text("a,b\n")
    page.locator("input[type=file]").set_input_files(tmp_path / "edges.npz")
    expect(page.get_by_role("alert")).to_contain_text("a saved run")
    stranger = dw.from_networkx(nx.cycle_graph(40))
    dw.embed(stranger, dimensions=4).save(tmp_path / "stranger.npz")
    page.locator("input[type=file]").set_input_files(tmp_path / "stranger.npz")
    expect(page.get_by_text("These graphs look unrelated")).to_be_visible()
    dw.embed(karate.graph.subgraph(np.arange(14)), dimensions=4).save(tmp_path / "part.npz")
    page.locator("input[type=file]").set_input_files(tmp_path / "part.npz")
    expect(page.get_by_text("14 nodes in common. 20 only in this run")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "14")


def test_newcomers_settle_and_can_be_kept(slow_page, app_url, tmp_path):
    page = slow_page
    page.goto(f"{app_url}/explore?sample=karate&tab=Grow+the+graph")
    page.get_by_label("New edges, one a line").fill(" ")
    button(page, "Add them").click()
    expect(page.get_by_text("Type or paste some edges first")).to_be_visible()
    page.get_by_label("New edges, one a line").fill("lonely")
    button(page, "Add them").click()
    expect(page.get_by_role("alert")).to_contain_text("pasted text")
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
    pick(page, "Beside them", "Shared its windows")
    expect(page.get_by_text("its walks cannot be replayed")).to_be_visible()
    open_tab(page, "Compare runs")
    choose(page, "An earlier run")
    expect(page.get_by_text("100% of a node's 8 nearest")).to_be_visible()
    expect(page.get_by_text("34 nodes in common. 3 only in this run")).to_be_visible()


def test_a_doubt_about_new_edges_is_answered_with_one_click(page, app_url, tmp_path):
    graph = dw.read_graph("user,film\nAnn,Up\nAnn,Jaws\nBo,Up\nBo,Jaws\nCy,Up\n", two_mode=True)
    open_saved(page, app_url, dw.embed(graph, dimensions=4), tmp_path / "films.npz")
    find(page, "Ann")
    expect(column(page, "Nearest vectors", 1)).to_have_count(2)  # the other users
    open_tab(page, "Grow the graph")
    page.get_by_label("New edges, one a line").fill("cy,Jaws\nDee,Up")
    button(page, "Add them").click()
    expect(page.get_by_text("2 newcomers placed")).to_be_visible()
    button(page, "Merge them").click()
    expect(page.get_by_text("1 node and 2 edges were added")).to_be_visible()


def test_a_large_graph_is_drawn_and_searched_whole_on_request(slow_page, app_url, tmp_path):
    page, graph = slow_page, replace(power_law_graph(21_000, 30_000), labels=None)
    embedding = dw.embed(graph, dimensions=2, walks_per_node=1, walk_length=2)
    open_saved(page, app_url, embedding, tmp_path / "large.npz")
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "12000")
    page.get_by_text("Draw 21,000 nodes").click()
    button(page, "Make the table").click()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "21000")
    expect(button(page, "Make the table")).to_have_count(0)
    assert downloaded(page, "10 for each node").id.value_counts().tolist() == [10] * 21_000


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
    pick(page, "Beside them", "Shared its windows")
    expect(page.get_by_text("Windows were counted in all")).to_be_visible()
    button(page, "Close").click()
    choose(page, "Suggested links")
    expect(page.get_by_text("the link it likeliest lacks")).to_be_visible()
    choose(page, "Clusters")
    expect(page.get_by_role("table", name="Clusters")).to_be_visible()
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
