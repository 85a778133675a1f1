import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.server import running_app

ENDLESS = "sample=digits&g=100000"


def button(page, name):
    return page.get_by_role("button", name=re.compile(rf"\b{name}\b")).first


def micro_f1(page):
    return float(page.get_by_test_id("stMetricValue").first.inner_text().rstrip("%"))


def curve(page, name):
    traces = page.locator(".dw-chart").evaluate("chart => chart.data")
    return next(trace["y"] for trace in traces if trace["name"] == name)


def upload(page, *files):
    button(page, "Upload").click()
    for number, file in enumerate(files):
        page.locator("input[type=file]").nth(number).set_input_files(file)
        expect(page.get_by_text(file.name, exact=True)).to_be_visible()


def finished(page):
    expect(page.get_by_text("Trained", exact=True)).to_be_visible()
    expect(page.get_by_text("UMAP · 100% trained").last).to_be_visible()


def test_it_opens_on_karate_already_moving_and_fits_the_window(page, app_url):
    page.goto(app_url)
    player = page.locator(".dw-player")
    expect(player).to_have_attribute("data-position", re.compile(r"[1-9]"))
    finished(page)
    assert micro_f1(page) > 80
    for part in (player, page.locator(".dw-scatter"), page.get_by_text("tested on 17 more")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")


def test_a_small_graph_retrains_as_a_slider_moves_and_keeps_the_zoom(page, app_url):
    page.goto(f"{app_url}/?g=5")
    finished(page)
    page.locator(".dw-scatter").get_by_role("button", name="Zoom in").click()
    page.get_by_role("slider", name="Walks per node").press("ArrowRight")
    expect(page.get_by_text("204 walks in")).to_be_visible()
    expect(page.get_by_text("Previous run")).to_be_visible()
    expect(page).to_have_url(re.compile("g=6"))
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator(".dw-player")).to_be_visible()
    expect(page.locator(".dw-scatter .stage")).to_have_attribute("data-zoom", "1.6", timeout=5000)


def test_upload_cora_move_a_slider_and_train(page, app_url, datasets):
    page.goto(app_url)
    upload(page, datasets / "cora/cora.cites", datasets / "cora/group-edges.csv")
    expect(page.get_by_text("tested on 2,437 more")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("slider", name="Window").press("ArrowLeft")
    expect(page).to_have_url(re.compile("w=9"))
    expect(page.get_by_text("Press Train")).to_be_visible()

    button(page, "Train").click()
    finished(page)
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "2708")
    expect(page.locator(".dw-scatter")).to_have_attribute("data-frames", re.compile(r"\d\d"))
    scores, score = curve(page, "DeepWalk"), micro_f1(page)
    assert scores[0] < 35 and scores[-1] > 70
    assert score == pytest.approx(scores[-1], abs=0.051)
    assert curve(page, "Majority")[0] < 35 < curve(page, "Neighbour vote")[0]

    page.get_by_role("slider", name="Window").press("ArrowLeft")
    expect(page.get_by_text("Out of date")).to_be_visible()
    assert micro_f1(page) == score

    page.reload()
    expect(page.get_by_text("of the last run: w=9")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "2708")


def test_blogcatalog_at_the_papers_settings(page, app_url, datasets):
    page.goto(app_url)
    upload(page, datasets / "blogcatalog/blogcatalog.mat")
    expect(page.get_by_text("10,312 nodes")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Train").click()
    expect(page.get_by_text(re.compile(r"Training: \d+%, .* left"))).to_be_visible()
    expect(page.get_by_text("824,960 walks in")).to_be_visible(timeout=600_000)
    finished(page)
    assert 34.5 < micro_f1(page) < 38


def test_a_run_survives_pages_and_refresh_and_stop_is_private(new_page, app_url):
    mine, yours = new_page(), new_page()
    mine.goto(f"{app_url}/?{ENDLESS}")
    button(mine, "Train").click()
    expect(button(mine, "Stop")).to_be_visible()
    mine.get_by_role("link", name="Your graph").click()
    expect(mine).to_have_url(re.compile(r"/graph\?.*visit="))
    mine.reload()
    mine.get_by_role("link", name="Playground").click()
    expect(button(mine, "Stop")).to_be_visible()

    yours.goto(f"{app_url}/?{ENDLESS}")  # without the private id, there is nothing to see or stop
    expect(yours.get_by_text("Press Train")).to_be_visible()
    yours.goto(mine.url)
    button(yours, "Stop").click()
    expect(yours.get_by_text("Stopped at")).to_be_visible()
    assert (
        parse_qs(urlsplit(mine.url).query)["visit"] != parse_qs(urlsplit(yours.url).query)["visit"]
    )

    button(mine, "Stop").click()
    expect(mine.get_by_text("What was learnt is kept")).to_be_visible()
    expect(mine.get_by_test_id("stMetricValue").first).to_contain_text("%")


def test_a_faulty_link_says_what_is_wrong_as_plain_text(page, app_url):
    text = "![x](http://127.0.0.1/x.png) www.example.org a@example.org :red[y] $z$ :smile: <b>"
    page.goto(f"{app_url}/?d=9999&w=3&objective={text}")
    expect(page.get_by_text("dimensions must be a whole number from 2 to 512")).to_be_visible()
    alert = page.get_by_test_id("stAlert").filter(has_text="objective")
    assert text in alert.inner_text().replace("\u2060", "")
    assert alert.locator("a, img, b, .katex").count() == 0
    expect(page).to_have_url(re.compile("w=3&.*d=128|d=128&.*w=3"))


def test_a_deep_link_works_on_a_cold_server(page):
    with running_app() as server:
        page.goto(f"{server.url}/evaluate?sample=karate&w=4&seed=7")
        expect(page).to_have_title("Evaluate · DeepWalk")
        page.get_by_role("link", name="Playground").click()
        expect(button(page, "Seed 7")).to_be_visible()
        expect(page).to_have_url(re.compile("w=4"))
        page.close()
