"""Record the manual's animation and pictures from the real app: `python -m docs.record`.

The run finishes first. The page's clock is then stopped and moved on by hand for each frame, so a
busy machine gives as smooth a film as a quiet one.
"""

import io
import re
import shutil
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import running_app

FRAMES, FRAME_MS, SIZE = 44, 170, (992, 480)
CROP = (20, 110, 1260, 710)  # from the sliders down, which leaves out the run's time
STILLS = {
    "evaluate": ("evaluate?sample=flights", ".js-plotly-plot"),
    "explore": ("explore?sample=flights", ".dw-scatter"),
    "lesson": ("learn?sample=karate&step=5&at=3000&present=true", ".js-plotly-plot"),
}
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)

with running_app(DEEPWALK_VIZ_STORE="off") as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(
        viewport={"width": 1280, "height": 720}, color_scheme="dark", reduced_motion="reduce"
    )
    page.set_default_timeout(PATIENCE_MS)
    page.clock.install()
    page.goto(f"{server.url}/?sample=flights")
    player, scatter = page.locator(".dw-player"), page.locator(".dw-scatter")
    expect(page.get_by_text("Trained", exact=True)).to_be_visible()
    expect(scatter.locator(".status")).to_have_text("UMAP · 100% trained")
    expect(scatter).to_have_attribute("data-frames", re.compile(r"2\d"))  # the whole timeline
    expect(scatter).to_have_attribute("data-moving", "false")

    page.clock.pause_at(time.time() + 3600)
    page.emulate_media(reduced_motion="no-preference")  # until now the player has stood still
    player.get_by_role("button", name="Play").dispatch_event("click")
    scatter.get_by_role("button", name="Replay").dispatch_event("click")
    page.mouse.move(0, 0)
    shots = []
    for _ in range(FRAMES):
        page.clock.run_for(FRAME_MS)
        shots.append(Image.open(io.BytesIO(page.screenshot())))
    page.close()

    for name, (address, last_drawn) in STILLS.items():
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}/{address}")
        expect(page.locator(last_drawn).first).to_be_visible()
        if name == "explore":
            page.get_by_label("Find a node").fill("Oslo (OSL)")
            page.keyboard.press("Enter")
        page.wait_for_timeout(5_000)
        expect(page.get_by_role("progressbar")).to_have_count(0)
        page.wait_for_timeout(2_000)
        still = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        still = still.quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
        still.save(Path(__file__).with_name(f"{name}.png"), optimize=True)
        page.close()

frames = [shot.convert("RGB").crop(CROP).resize(SIZE, Image.Resampling.LANCZOS) for shot in shots]
frames.insert(0, frames.pop())  # a viewer that does not animate shows the finished picture
palette = frames[0].quantize(96, Image.Quantize.FASTOCTREE)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
durations = [2_000] + [FRAME_MS] * (FRAMES - 1)
target = Path(__file__).with_name("playground.gif")
first.save(target, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
