"""The lesson as a lecturer and a student use it."""

import re

from playwright.sync_api import expect

PROJECTOR = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 844}


def test_arrow_keys_take_the_presenter_through_slides_that_fit_a_projector(new_page, app_url):
    page = new_page(viewport=PROJECTOR, reduced_motion="reduce")
    page.goto(f"{app_url}/learn?present=true")
    for step in range(1, 8):
        expect(page.get_by_role("heading", level=2)).to_contain_text(f"{step}. ")
        expect(page).to_have_url(re.compile(f"step={step}"))
        slide = page.locator(f".st-key-step-{step}")
        expect(slide.locator(".js-plotly-plot").first).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        expect(slide.get_by_text("Try it.")).to_have_count(1)
        for part in (".st-key-words", ".st-key-controls"):
            expect(slide.locator(part)).to_be_in_viewport(ratio=0.99, timeout=20_000)
        expect(page.locator(".st-key-foot p")).to_be_in_viewport(ratio=0.99, timeout=20_000)
        page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("heading", level=2)).to_contain_text("6. ")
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
