import re

import networkx as nx
import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy import sparse
from scipy.io import savemat

import deepwalk_viz as dw
from deepwalk_viz.evaluation.predictions import predict
from deepwalk_viz.evaluation.verdict import verdict


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def button(page, name):
    return page.get_by_role("button", name=name)


def downloaded(page, name):
    expect(button(page, name)).to_have_count(1)
    expect(button(page, "Stop")).to_have_count(0)
    with page.expect_download() as download:
        button(page, name).click()
    return pd.read_csv(download.value.path())


def test_evaluate_gives_the_librarys_verdict_and_a_baseline_on_request(page, app_url):
    graph = dw.load_sample("karate")
    run = dw.embed(graph)
    page.goto(f"{app_url}/evaluate")
    expect(page.get_by_text(verdict(dw.evaluate(run, 0.5), graph).sentence)).to_be_visible()
    legend = page.locator(".js-plotly-plot").first.locator(".legendtext")
    expect(legend).to_have_count(6)
    page.get_by_text("NetMF", exact=True).click()
    expect(legend.last).to_have_text("NetMF")

    open_tab(page, "By class")
    expect(page.get_by_text("Which classes are confused")).to_be_visible()
    open_tab(page, "Predictions")
    table = downloaded(page, "Predictions for all nodes").sort_values("node")
    assert len(table) == 34 and table.correct.mean() == predict(run).correct.mean()


def test_a_graph_without_labels_is_judged_by_its_links(page, app_url):
    page.goto(f"{app_url}/tune?sample=les_miserables")
    page.get_by_text("Judge these settings by link prediction").click()
    expect(
        page.get_by_text(re.compile("DeepWalk is .* counting common neighbours"))
    ).to_be_visible()


def test_reproduce_takes_a_mat_file(page, app_url, tmp_path):
    network = nx.to_scipy_sparse_array(nx.planted_partition_graph(2, 50, 0.3, 0.02, seed=0))
    group = sparse.csc_array(np.eye(2).repeat(50, axis=0))
    savemat(tmp_path / "youtube.mat", {"network": network.astype(float), "group": group})
    page.goto(f"{app_url}/evaluate?tab=Reproduce+the+paper")
    page.get_by_text("YouTube (Table 4)").click()
    expect(page.get_by_text("Your YouTube file")).to_be_visible()
    expect(button(page, "Reproduce")).to_be_disabled()
    page.locator("input[type=file]").set_input_files(tmp_path / "youtube.mat")
    button(page, "Reproduce").click()
    table = downloaded(page, re.compile("^Table"))
    assert len(table) == 80 and table.ours.notna().all()


def test_a_stopped_sweep_keeps_its_trials_through_a_refresh(page, app_url):
    page.goto(f"{app_url}/tune")
    expect(page.get_by_text("Endless walks (NetMF)")).to_be_visible()
    values = page.get_by_label("Values of γ")
    values.fill("2, many")
    values.press("Enter")
    expect(page.get_by_text("Write the values as whole numbers")).to_be_visible()
    values.fill("2, 90000, 100000")
    values.press("Enter")
    expect(button(page, "Sweep")).to_contain_text("min")
    button(page, "Sweep").click()
    expect(page.locator(".js-plotly-plot").first.locator(".xtick")).to_have_text(["2"])
    button(page, "Stop").first.click()
    expect(button(page, "Resume")).to_be_visible()
    page.reload()
    assert set(downloaded(page, "Trials").walks_per_node) == {2}


def test_found_settings_reach_the_playground_and_the_history(page, app_url):
    page.goto(f"{app_url}/evaluate")
    expect(page.get_by_text("asking the neighbours")).to_be_visible()
    page.get_by_role("link", name="Tune").click()
    open_tab(page, "Find good settings")
    button(page, "Search").click()
    finding = page.get_by_text("is the cheapest setting")
    expect(finding).to_be_visible()
    expect(button(page, "Stop")).to_have_count(0)
    choice = finding.inner_text().split(" is the cheapest")[0]
    button(page, "Use in the Playground").click()
    expect(page).to_have_title(re.compile("Playground"))

    page.get_by_role("link", name="Evaluate").click()
    expect(page.get_by_text(f"Trained with {choice}")).to_be_visible()
    page.get_by_role("link", name="Tune").click()
    open_tab(page, "History")
    expect(page.get_by_text(re.compile("The second run is .* the first"))).to_be_visible()
