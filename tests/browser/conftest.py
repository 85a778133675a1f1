"""One server and one Chromium for all browser tests."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import running_app

PATIENCE_MS = 120_000  # the first run compiles the trainer
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome")
        path = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not Path(path).exists():
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("Chromium is not installed")
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def app_url(browser):
    with running_app() as server:
        yield server.url


@pytest.fixture
def new_page(browser):
    """Opens tabs, each a separate visitor. A page error or a request to another host fails."""
    contexts, faults = [], []

    def check(url):
        address = urlsplit(url)
        if address.scheme not in ("data", "blob") and address.hostname != "127.0.0.1":
            faults.append(f"Request to another host: {url}")

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: check(request.url))
        contexts.append(context)
        page = context.new_page()
        page.on("websocket", lambda socket: check(socket.url))
        page.on("pageerror", lambda error: faults.append(f"Page error: {error}"))
        return page

    yield open_page
    for context in contexts:
        for page in context.pages:
            if page.get_by_text("Something went wrong").count():
                faults.append(f"An exception was raised on {page.url}")
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
