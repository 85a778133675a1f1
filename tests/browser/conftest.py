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

# Holds back each message from the server, in order, and counts what the page is still waiting for.
LINK = """delay => {
  const link = (window.link = { held: 0, asked: 0 });
  window.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      super.addEventListener("message", (event) => {
        if (event.late) return;
        link.asked = 0;
        if (!delay) return;
        event.stopImmediatePropagation();
        const late = new MessageEvent("message", { data: event.data });
        late.late = true;
        link.held++;
        setTimeout(() => (this.dispatchEvent(late), link.held--), delay);
      });
    }
    send(data) {
      link.asked = performance.now();
      super.send(data);
    }
  };
}"""
AT_REST = """() => {
  const state = document.querySelector("[data-testid=stApp]")?.dataset.testScriptState;
  // A tick for a fragment that has gone is never answered.
  const waiting = link.held || (link.asked && performance.now() - link.asked < 5000);
  const quiet = state === "notRunning" && !waiting;
  link.quietSince = quiet ? (link.quietSince ?? performance.now()) : null;
  return quiet && performance.now() - link.quietSince > 400; // longer than a tick or a debounce
}"""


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

    def open_page(delay=0, **options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: check(request.url))
        context.add_init_script(f"({LINK})({delay})")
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


@pytest.fixture
def slow_page(new_page):
    """A page that hears from the server 700 ms late, so that clicks overtake the answers."""
    return new_page(delay=700)


@pytest.fixture
def settle():
    """`settle(page)` waits until nothing is on its way and the page has stopped polling."""

    def wait(page):
        page.evaluate("link.quietSince = null")
        page.wait_for_function(AT_REST, polling=50)

    return wait
