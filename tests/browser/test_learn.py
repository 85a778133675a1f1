"""The lesson as a lecturer and a student use it."""

import re

from playwright.sync_api import expect

PROJECTOR = {"width": 1280, "height": 720}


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
        page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("heading", level=2)).to_contain_text("6. ")
    expect(page.get_by_role("link", name="Playground")).to_be_hidden()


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
