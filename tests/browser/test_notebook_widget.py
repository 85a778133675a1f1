import re
import secrets
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from benchmarks.server import listening

CELLS = [
    'import deepwalk_viz as dw\nview = dw.playground(dw.load_sample("karate"), window=5)\nview',
    'print("now", view.wait().params.window, view.embedding.vectors.shape, len(view.selection))',
]


@pytest.fixture
def notebook_url(browser, tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "try.ipynb")
    token = secrets.token_hex()
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--log-level=ERROR"),
        *("--ip=127.0.0.1", "--port={port}", f"--notebook-dir={tmp_path}"),
        # JupyterLab's own calls to the internet.
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    with listening(command, JUPYTER_TOKEN=token, **dict.fromkeys(folders, str(tmp_path))) as server:
        yield f"{server.url}/doc/tree/try.ipynb?token={token}"


def run_cell(page, number):
    page.locator(".jp-CodeCell .cm-content").nth(number).click()
    page.keyboard.press("Control+Enter")


def test_the_widget_in_jupyterlab(notebook_url, new_page):
    page = new_page(viewport={"width": 1440, "height": 1100})
    page.goto(notebook_url)
    expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible()
    run_cell(page, 0)
    expect(page.locator(".dw-player")).to_have_attribute("data-position", re.compile(r"[1-9]"))
    expect(page.get_by_text("UMAP · 100% trained").last).to_be_visible()
    expect(page.get_by_text(re.compile(r"Micro-F1 (8\d|9\d|100)\.\d%"))).to_be_visible()

    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.get_by_text("Previous run")).to_be_visible()
    scatter = page.locator(".dw-scatter canvas")
    scatter.press("ArrowRight")
    scatter.press("Enter")
    run_cell(page, 1)
    expect(page.get_by_text("now 6 (34, 128) 1")).to_be_visible()

    # The picture that is saved with the notebook stays out of sight while the widget is alive.
    picture = page.locator(".jp-RenderedImage img")
    expect(picture).to_have_count(1)
    expect(picture).to_be_hidden()
    before = picture.get_attribute("src")
    page.get_by_text("More settings").click()
    page.get_by_label("q · In-out").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("not the paper's DeepWalk: q=0.5")).to_be_visible()
    expect(picture).not_to_have_attribute("src", before)
    expect(picture).to_be_hidden()
    page.close()
