"""Record the README's animation from the real app: `python -m docs.record`."""

import io
import shutil
import time
from itertools import pairwise
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.server import running_app

SECONDS, SIZE = 9, (960, 540)

with running_app() as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{server.url}/?sample=digits&g=40&seed=1")
    page.get_by_text("UMAP · 100% trained").wait_for(timeout=300_000)  # all is compiled now
    page.wait_for_timeout(8_000)
    page.get_by_role("slider").first.press("ArrowLeft")  # a new w, and so a new run

    frames, times = [], [time.monotonic()]
    while times[-1] - times[0] < SECONDS:
        frames.append(Image.open(io.BytesIO(page.screenshot())))
        times.append(time.monotonic())

frames = [frame.convert("RGB").resize(SIZE, Image.Resampling.LANCZOS) for frame in frames]
palette = frames[-1].quantize(128, Image.Quantize.FASTOCTREE)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
durations = [1000 * (later - earlier) for earlier, later in pairwise(times)]
target = Path(__file__).with_name("playground.gif")
first.save(target, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
