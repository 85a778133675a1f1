"""The lesson as a lecturer and a student use it."""

import re
import sys
from io import BytesIO
from urllib.parse import parse_qsl, urlsplit

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from benchmarks.server import APP, listening

PROJECTOR = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 844}


@pytest.mark.parametrize("sample", ["karate", "les_miserables"])
def test_arrow_keys_take_the_presenter_through_slides_that_fit(new_page, app_url, sample):
    page = new_page(viewport=PROJECTOR, reduced_motion="reduce")
    page.goto(f"{app_url}/learn?present=true&sample={sample}")
    for step in range(1, 8):
        expect(page.get_by_role("heading", level=2)).to_contain_text(f"{step}. ")
        expect(page).to_have_url(re.compile(f"step={step}" if step > 1 else "present"))
        slide = page.locator(f".st-key-step-{step}")
        expect(slide.locator(".js-plotly-plot").first).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        expect(slide.get_by_text("Try it.")).to_have_count(1)
        for part in (".st-key-words", ".st-key-controls"):
            expect(slide.locator(part)).to_be_in_viewport(ratio=0.99, timeout=20_000)
        expect(page.locator(".st-key-foot p")).to_be_in_viewport(ratio=0.99, timeout=20_000)
        assert not page.locator("[aria-label*='*']").count()
        page.keyboard.press("ArrowRight")
    for key, claim in [
        (None, "a row for every node"),
        ("ArrowRight", "A coordinate means nothing"),
        ("ArrowRight", "keeps neighbours"),
        ("ArrowLeft", "A coordinate means nothing"),
        ("ArrowLeft", "a row for every node"),
        ("ArrowLeft", "who is near"),
        ("ArrowLeft", "Both scores average"),
    ]:
        if key:
            page.keyboard.press(key)
        expect(page.get_by_text(claim)).to_be_visible()
    expect(page.get_by_role("link", name="Playground")).to_be_hidden()


def test_keys_and_clickers_turn_the_slide_whatever_was_clicked_last(new_page, app_url):
    page = new_page(viewport=PROJECTOR, reduced_motion="reduce")
    page.goto(f"{app_url}/learn")

    def press(key, step):
        page.keyboard.press(key)
        expect(page.get_by_role("heading", level=2)).to_contain_text(f"{step}. ", timeout=20_000)
        expect(page.locator(f".st-key-step-{step} .js-plotly-plot").first).to_be_visible()

    page.get_by_text("Present", exact=True).click()
    expect(page.get_by_role("heading", level=2)).to_contain_text("1. ")
    press("ArrowRight", 2)
    press("PageUp", 1)
    page.get_by_text("Reveal the answers").click()
    press("ArrowRight", 2)
    page.mouse.click(5, 700)
    press("ArrowLeft", 1)
    expect(page.get_by_test_id("stMain")).to_have_css("box-shadow", "none")
    expect(page.get_by_test_id("stMain")).to_have_css("outline-style", "none")
    page.get_by_role("slider").press("ArrowRight")
    expect(page).to_have_url(re.compile("known=40"))
    press("PageDown", 2)


def test_chart_text_grows_with_the_slide(new_page, app_url):
    page = new_page(viewport=PROJECTOR)
    page.goto(f"{app_url}/learn?present=true")
    expect(page.locator(".legendtext").first).to_have_css("font-size", "17px")
    page.set_viewport_size({"width": 1920, "height": 1080})
    expect(page.locator(".legendtext").first).to_have_css("font-size", "25.5px")


def test_a_presenters_link_gives_a_phone_the_ordinary_page(new_page, app_url):
    page = new_page(viewport=PHONE)
    page.goto(f"{app_url}/learn?present=true&step=5&g=2")
    expect(page.get_by_text("The arithmetic")).to_be_visible()
    expect(page.get_by_text("5 Training")).to_be_visible()
    expect(page.get_by_role("button", name="Position")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".dw-scatter")).to_be_in_viewport(ratio=0.99)


def test_a_copied_address_shows_a_classmate_the_same_moment(new_page, app_url):
    page = new_page()
    page.goto(f"{app_url}/learn?sample=les_miserables&w=3&g=5&t=10&seed=4")
    page.get_by_text("5 Training").click()
    running = page.locator('.algorithm [aria-current="true"]').first
    expect(running).to_contain_text("draw Φ at random")
    page.get_by_role("button", name="Walk", exact=True).click()
    expect(running).to_contain_text("walk t nodes")
    page.get_by_role("button", name="Position").press("Enter")
    expect(page.locator(".dw-scatter .status")).to_have_text("Φ after 11 steps")
    expect(page).to_have_url(re.compile("at=11"))

    classmate = new_page()
    classmate.goto(re.sub(r"visit=[^&]*", "", page.url))
    next_step = page.locator("p", has_text="Next step").text_content()
    expect(classmate.locator("p", has_text="Next step")).to_have_text(next_step)


def test_the_browsers_back_and_forward_turn_the_steps(page, app_url):
    page.goto(f"{app_url}/learn?sample=karate&g=2")
    shown = lambda step: expect(page.locator(f".st-key-step-{step} .js-plotly-plot").first)  # noqa: E731
    for step in range(1, 6):
        shown(step).to_be_visible()
        page.get_by_role("button", name="Next", exact=True).click()
    shown(6).to_be_visible()
    for step in (5, 4, 3, 2, 1):
        page.go_back()
        shown(step).to_be_visible(timeout=30_000)
    page.go_forward()
    shown(2).to_be_visible(timeout=30_000)


def test_a_steps_buttons_are_near_and_keep_the_focus(page, app_url):
    page.goto(f"{app_url}/learn?present=true&step=5&g=2")
    expect(page.locator(".dw-scatter")).to_be_visible()
    page.get_by_role("button", name="Next", exact=True).focus()
    for _ in range(2):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Position")).to_be_focused(timeout=5_000)
    end = page.get_by_role("button", name="To the end")
    end.press("Enter")
    expect(page.get_by_text("Done, after")).to_be_visible()
    expect(end).to_be_focused(timeout=5_000)


def test_a_chart_is_saved_as_svg_and_png(page, app_url):
    page.goto(f"{app_url}/learn?sample=karate&step=6&g=2")
    chart = page.locator(".js-plotly-plot").first
    for kind, content in (("SVG", b"Macro-F1"), ("PNG", b"\x89PNG")):
        chart.hover()
        with page.expect_download() as download:
            chart.get_by_role("button", name=f"Save as {kind}").click()
        assert download.value.suggested_filename.startswith("each-class")
        assert content in download.value.path().read_bytes()


def test_on_a_phone_nothing_covers_a_chart_and_a_swipe_over_it_scrolls(new_page, app_url):
    page = new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    page.goto(f"{app_url}/learn?sample=karate&step=6&g=2")
    expect(page.locator(".js-plotly-plot .nsewdrag").first).to_be_visible()
    expect(page.get_by_text("Try it.")).to_be_attached()
    expect(page.locator(".modebar-btn")).to_have_count(0)
    box = page.locator(".js-plotly-plot .nsewdrag").first.bounding_box()
    touch = page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] - 10
    for kind, up in [("touchStart", 0), *(("touchMove", up) for up in range(20, 200, 20))]:
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]}
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("document.querySelector('.stMain').scrollTop > 100", timeout=10_000)


def test_on_a_phone_a_tables_tools_cover_nothing(new_page, app_url):
    page = new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    page.goto(f"{app_url}/graph?sample=karate")
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()
    expect(page.locator(".stDataFrame .stElementToolbar")).to_be_attached()
    expect(page.locator(".stDataFrame .stElementToolbar")).to_be_hidden()


def test_a_room_behind_a_path_prefix(new_page):
    settings = {
        "STREAMLIT_SERVER_ADDRESS": "0.0.0.0",
        "STREAMLIT_BROWSER_SERVER_ADDRESS": "lectern.example",
        "STREAMLIT_SERVER_BASE_URL_PATH": "course/deepwalk",
    }
    command = [sys.executable, "-m", "streamlit", "run", str(APP), "--server.port={port}"]
    with listening([*command, "--server.headless=true"], **settings) as server:
        page = new_page(viewport=PROJECTOR)
        page.goto(f"{server.url}/course/deepwalk/?sample=karate")
        expect(page.locator(".dw-chart .scatterlayer .trace").first).to_be_attached()

        page.goto(f"{server.url}/course/deepwalk/learn?sample=karate&step=3&w=4&present=true")
        page.get_by_role("button", name="Join").click()
        code = page.locator(".st-key-invitation img")
        expect(code).to_be_in_viewport(ratio=0.99)
        link = urlsplit(zxingcpp.read_barcode(Image.open(BytesIO(code.screenshot()))).text)
    assert (link.netloc, link.path) == (f"lectern.example:{server.port}", "/course/deepwalk/learn")
    query = dict(parse_qsl(link.query))
    assert {"sample": "karate", "step": "3", "w": "4"}.items() <= query.items()
    assert set(query) <= {"sample", "step", "w", "d", "g", "t", "seed"}
