import re

import pytest
from playwright.sync_api import expect

from benchmarks.server import running_app
from tests.browser.actions import pick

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


def test_it_opens_on_flights_moving_and_fits_a_laptop_and_a_phone(new_page, app_url):
    page = new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{app_url}/?g=3")
    player, sentence = page.locator(".dw-player"), page.locator(".st-key-sentence")
    expect(player).to_have_attribute("data-position", re.compile(r"[1-9]"))
    player.get_by_role("button", name="Pause").click()
    finished(page)
    expect(sentence).to_contain_text(re.compile(r"each airport.* guess (8|9)\d% of the rest, ag"))
    expect(page.locator(".st-key-sliders").get_by_role("slider")).to_have_count(4)
    texts = ("tested on 2,885 more", "with 10% of the labels known", "Open Database License")
    for part in (player, page.locator(".dw-scatter"), *map(page.get_by_text, texts)):
        expect(part).to_be_in_viewport(ratio=1)
    main = page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollHeight <= main.clientHeight")
    assert not re.search(r"\*|:material|:\w+\[", main.aria_snapshot())

    page.set_viewport_size({"width": 390, "height": 844})
    expect(player.locator("canvas")).to_be_in_viewport(ratio=1)
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_an_attribute_colours_the_map_or_becomes_the_class_without_training(new_page, app_url):
    page = new_page(delay=700, reduced_motion="reduce")
    page.goto(f"{app_url}/?g=3")
    finished(page)
    legend, status = page.locator(".dw-scatter .legend"), page.locator(".st-key-status")
    trained, by_region = status.inner_text(), micro_f1(page)
    pick(page, "Colour", "latitude")
    expect(legend).to_have_text("latitude-54.878.2")
    assert micro_f1(page) == by_region
    pick(page, "Class", "country")
    expect(page.get_by_text("tested on 2,931 more")).to_be_visible()
    pick(page, "Colour", "By class")
    expect(legend.get_by_role("button").first).to_have_text("United States")
    expect(page.locator(".st-key-sentence")).to_contain_text("10% of the country labels")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(re.compile(r"[4-7]\d\.\d%"))
    assert status.inner_text() == trained


def test_q_puts_chances_in_the_player(page, app_url):
    page.goto(f"{app_url}/?sample=karate&g=5")
    finished(page)
    expect(page.locator(".dw-player .chances")).to_be_hidden()
    button(page, "More").click()
    box = page.get_by_role("spinbutton", name="In-out")
    box.fill("0.25")
    box.press("Enter")
    expect(page.locator(".dw-player .chances")).to_contain_text("away")


def test_a_small_graph_retrains_as_a_slider_moves_and_keeps_the_zoom(page, app_url):
    page.goto(f"{app_url}/?sample=karate&g=5")
    finished(page)
    page.locator(".dw-scatter").get_by_role("button", name="Zoom in").click()
    page.get_by_role("slider", name="Walks per node").press("ArrowRight")
    expect(page.get_by_text("204 walks in")).to_be_visible()
    expect(page.get_by_text("Previous run")).to_be_visible()
    expect(page).to_have_url(re.compile("g=6"))
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator(".dw-player")).to_be_visible()
    expect(page.locator(".dw-scatter .stage")).to_have_attribute("data-zoom", "1.6", timeout=5000)


def test_upload_cora_and_move_a_slider(page, app_url, datasets):
    page.goto(f"{app_url}/?sample=karate&g=10")
    upload(page, datasets / "cora/cora.cites", datasets / "cora/group-edges.csv")
    expect(page.get_by_text("tested on 2,437 more")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("slider", name="Walks per node").press("ArrowRight")
    expect(page.get_by_text("29,788 walks in")).to_be_visible()
    finished(page)
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "2708")
    expect(page.locator(".dw-scatter")).to_have_attribute("data-frames", re.compile(r"\d\d"))
    scores, score = curve(page, "DeepWalk"), micro_f1(page)
    assert scores[0] < 35 and scores[-1] > 65
    assert score == pytest.approx(scores[-1], abs=0.051)
    assert curve(page, "Majority")[0] < 35 < curve(page, "Neighbour vote")[0]

    button(page, "More").click()
    box = page.get_by_role("spinbutton", name="Walks per node")
    box.fill("100000")  # too long to start by itself
    box.press("Enter")
    expect(page.get_by_text("Out of date")).to_be_visible()
    assert micro_f1(page) == score

    page.reload()
    expect(page.get_by_text("still those of w=10, d=128, γ=11")).to_be_visible()
    expect(page.locator(".dw-scatter")).to_have_attribute("data-points", "2708")


def test_blogcatalog_at_the_papers_settings(page, app_url, datasets):
    page.goto(f"{app_url}/?sample=karate")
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
    expect(mine).to_have_url(re.compile(r"/graph\?"))
    mine.reload()
    mine.get_by_role("link", name="Playground").click()
    expect(button(mine, "Stop")).to_be_visible()

    yours.goto(mine.url)  # the address holds settings alone, so there is nothing to see or stop
    expect(yours.get_by_text("Press Train")).to_be_visible()
    button(yours, "Train").click()
    button(yours, "Stop").click()
    expect(yours.get_by_text("Stopped at")).to_be_visible()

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
        expect(page.get_by_role("slider", name="Window")).to_have_value("4")
        expect(page).to_have_url(re.compile("seed=7"))
        page.close()
