"""Evaluate and Tune. Most of these run over a delayed link, and click before the page answers."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy import sparse
from scipy.io import savemat

import deepwalk_viz as dw
from benchmarks.server import running_app
from deepwalk_viz.evaluation.protocol import paper_table
from tests.browser.actions import pick, wait_until_drawn


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def button(page, name):
    return page.get_by_role("button", name=name)


def choose(page, label, option):
    pick(page, re.compile(f"{label}$"), option)


def downloaded(page, name):
    link = page.get_by_test_id("stDownloadButton").get_by_role("button", name=name)
    expect(link).to_have_count(1)
    wait_until_drawn(page)
    with page.expect_download() as started:
        link.click()
    return pd.read_csv(started.value.path())


@pytest.fixture(scope="module")
def karate():
    return dw.embed(dw.load_sample("karate"))


def test_evaluate_shows_what_the_library_gives(slow_page, app_url, karate, tmp_path):
    page, theirs = slow_page, tmp_path / "theirs.txt"
    dw.embed(karate.graph, dimensions=4).save(theirs)
    page.goto(f"{app_url}/evaluate?sample=karate")
    for control in ("Modularity", "NetMF", "Protocol"):
        page.get_by_text(control, exact=True).click()
    page.get_by_role("radiogroup", name="Random splits").get_by_text("3").click()
    choose(page, "Verdict at", "30%")
    page.get_by_text("Other vectors").click()
    page.locator("input[type=file]").set_input_files(theirs)

    baselines = ["majority", "wvrn", "degree", "spectral", "edge_cluster", "netmf"]
    scores = dw.evaluate(karate, [0.3, 0.9], 3, baselines, features={"theirs": theirs})
    sentence = page.get_by_text(re.compile("With 30%.*the two joined"))
    expect(sentence).to_be_visible()
    page.reload()
    expect(page.get_by_text("Means of 3 random splits")).to_be_visible()
    table = downloaded(page, "This table").query("Score == 'Macro-F1 (%)'").set_index("Method")
    assert table["90%"].to_dict() == paper_table(scores, "macro_f1")["90%"].to_dict()
    assert sentence.inner_text().replace("\u2060", "") == dw.verdict(scores, karate.graph).sentence

    button(page, "theirs.txt").click()
    expect(sentence).to_have_count(0)
    open_tab(page, "By class")
    expect(page.get_by_text("Which classes are confused")).to_be_visible()
    expected = (100 * dw.break_down(karate).per_class.f1).round(1)
    assert downloaded(page, "This table")["f1 (%)"].tolist() == expected.tolist()
    open_tab(page, "Predictions")
    assert downloaded(page, "CSV").correct.sum() == dw.predict(karate).correct.sum()
    open_tab(page, "Link prediction")
    expect(page.get_by_text(dw.evaluate_links(karate.graph, 5).attrs["verdict"])).to_be_visible()


def test_one_class_gets_the_nodes_most_like_it(page, app_url, tmp_path):
    cliques = nx.ring_of_cliques(3, 6)
    (tmp_path / "edges.csv").write_text("".join(f"n{a},n{b}\n" for a, b in cliques.edges))
    (tmp_path / "labels.csv").write_text("id,class\nn2,fraud\nn3,fraud\n")
    page.goto(f"{app_url}/graph?sample=karate")
    for place, name in enumerate(("edges.csv", "labels.csv")):
        page.locator("input[type=file]").nth(place).set_input_files(tmp_path / name)
        expect(page.get_by_text(name).first).to_be_visible()
    page.get_by_role("link", name="Evaluate").first.click()
    expect(page.get_by_text("Two classes are needed")).to_be_visible()
    assert set(downloaded(page, "CSV").id[:4]) == {"n0", "n1", "n4", "n5"}


def test_a_table_has_no_download_that_would_run_a_name(page, app_url, tmp_path):
    graph = dw.read_graph("from,to\n=1+1,b\nb,c\nc,=1+1\nc,d\n", labels={"b": "marked"})
    dw.embed(graph, dimensions=4).save(tmp_path / "run.npz")
    page.goto(f"{app_url}/graph?sample=karate")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "run.npz")
    expect(page).not_to_have_url(re.compile("sample="))
    page.get_by_role("link", name="Evaluate").first.click()
    assert "'=1+1" in set(downloaded(page, "CSV").id)
    page.get_by_test_id("stDataFrame").hover()
    expect(button(page, "Fullscreen")).to_be_visible()
    expect(button(page, "Download as CSV")).to_have_count(0)


def test_scoring_can_be_stopped_and_started_again_with_the_attributes(slow_page, app_url):
    page = slow_page
    page.goto(f"{app_url}/evaluate?sample=flights&g=2&d=16")
    page.get_by_text("Node attributes", exact=True).click()
    expect(page.get_by_text("of the labels known, DeepWalk is")).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_text(re.compile(r"Stopped after \d+ of"))).to_be_visible()
    button(page, "Start again").click()
    expect(page.get_by_text("A second opinion")).to_be_visible()
    expect(page.get_by_text("Stopped after")).to_have_count(0)
    assert "Attributes" in set(downloaded(page, "This table").Method)


def test_reproduce_takes_a_mat_file(slow_page, app_url, tmp_path):
    page = slow_page
    network = nx.to_scipy_sparse_array(nx.planted_partition_graph(2, 50, 0.3, 0.02, seed=0))
    group = sparse.csc_array(np.eye(2).repeat(50, axis=0))
    savemat(tmp_path / "youtube.mat", {"network": network.astype(float), "group": group})
    page.goto(f"{app_url}/evaluate?sample=karate&tab=Reproduce+the+paper")
    page.get_by_text("YouTube (Table 4)").click()
    expect(page.get_by_text("Your YouTube file")).to_be_visible()
    expect(button(page, "Reproduce")).to_be_disabled()
    page.locator("input[type=file]").set_input_files(tmp_path / "youtube.mat")
    button(page, "Reproduce").click()
    expect(page.get_by_text("not the paper's graph")).to_be_visible()
    ours = downloaded(page, "This table").query("Figure == 'ours'")
    assert len(ours) == 8 and ours.notna().all(axis=None)


def test_a_stopped_sweep_and_its_form_outlast_a_restart(slow_page, tmp_path):
    page, stopped = slow_page, re.compile(r"Stopped after 1 of 9 trials")
    with running_app(DEEPWALK_VIZ_STORE=str(tmp_path)) as server:
        page.goto(f"{server.url}/tune?sample=karate&tab=Sweep")
        expect(page.locator(".js-plotly-plot").get_by_text("Endless walks (NetMF)")).to_be_visible()
        values = page.get_by_label("Values of γ")
        values.fill("2, many")
        values.press("Enter")
        expect(page.get_by_text("Write the values as numbers")).to_be_visible()
        values.fill("2, 90000, 100000")
        button(page, "Sweep").click()
        expect(page.locator(".js-plotly-plot").first.locator(".xtick")).to_have_text(["2"])
        button(page, "Stop").first.click()
        expect(page.get_by_text(stopped)).to_be_visible()
        expect(page.get_by_text("Only one setting was tried")).to_be_visible()
        before, address = downloaded(page, "Trials"), page.url.removeprefix(server.url)
    with running_app(DEEPWALK_VIZ_STORE=str(tmp_path)) as server:
        page.goto(server.url + address)
        expect(page.get_by_text(stopped)).to_be_visible()
        expect(values).to_have_value("2, 90000, 100000")
        assert downloaded(page, "Trials").equals(before)
        button(page, "Resume").click()
        expect(button(page, "Stop")).to_have_count(1)


def test_a_cell_of_a_sweep_reaches_the_playground(slow_page, app_url):
    page = slow_page
    page.goto(f"{app_url}/tune?sample=les_miserables&tab=Sweep")
    choose(page, "Vary", "Dimensions d")
    choose(page, "And", "Objective")
    page.get_by_label("Values of d").fill("8, 24")
    page.get_by_label("Seeds").fill("2")
    button(page, "Sweep").click()
    expect(page.get_by_text(re.compile("hidden edges.*Means of 2 seeds"))).to_be_visible()
    page.get_by_role("radio", name="Recall@10").click()
    expect(page.get_by_text(re.compile(r"The best is .*\(Recall@10"))).to_be_visible()
    wait_until_drawn(page)
    page.locator(".js-plotly-plot").nth(1).locator(".point").last.click(force=True)
    setting = page.get_by_role("combobox", name="Setting")
    expect(setting).to_have_value(re.compile("d=24.*negative sampling"))
    button(page, "Use in the Playground").click()
    expect(page).to_have_title(re.compile("Playground"))
    expect(page).to_have_url(re.compile("(?=.*=24)(?=.*negative)"))


def test_tune_opens_on_an_answer_and_a_search_reaches_the_history(slow_page, app_url):
    page = slow_page
    page.goto(f"{app_url}/evaluate?sample=karate")
    expect(page.get_by_text("of the labels known, DeepWalk is")).to_be_visible()
    page.get_by_role("link", name="Tune").click()
    expect(page.get_by_text(re.compile("matters most on this graph|beyond noise"))).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)

    open_tab(page, "Find good settings")
    page.get_by_role("radio", name="1 h").click()
    page.get_by_text("Vary only w, d, γ and t").click()
    button(page, "Search").click()
    expect(page.get_by_text("So far:")).to_be_visible()
    button(page, "Stop").click()
    expect(
        page.get_by_text(re.compile(r"Stopped after \d+ trials?, and .* of 1 h"))
    ).to_be_visible()
    page.reload()
    finding = page.get_by_text("The search was stopped")
    choice = re.match(r"w=\d+, d=\d+, γ=\d+, t=\d+(?= )", finding.inner_text())[0]
    button(page, "Use in the Playground").click()
    expect(page).to_have_title(re.compile("Playground"))
    page.get_by_role("link", name="Evaluate").click()
    expect(page.get_by_text(f"Trained with {choice}")).to_be_visible()
    page.get_by_role("link", name="Tune").click()
    open_tab(page, "History")
    expect(page.get_by_text(re.compile("The second run is .* the first"))).to_be_visible()
    choose(page, "Second run", re.compile(r"^1\."))
    expect(page.get_by_text("These runs have the same settings")).to_be_visible()
