"""What a user does on several pages."""

from contextlib import suppress

from playwright.sync_api import TimeoutError as TooLate

IDLE = """() => {
  const busy = "[data-testid=stProgress], [data-stale=true], [data-test-script-state=running]";
  const idle = !link.held && !document.querySelector(busy);
  link.idleSince = idle ? (link.idleSince ?? performance.now()) : null;
  return idle && performance.now() - link.idleSince > 600;
}"""


def pick(page, menu, option):
    """A menu closes if the page moves under it, as when an earlier click is answered."""
    wanted = page.get_by_role("option", name=option, exact=True)
    for _ in range(10):
        if not wanted.is_visible():
            page.get_by_role("combobox", name=menu).click()
        with suppress(TooLate):
            return wanted.click(timeout=3_000)
    raise AssertionError(f"{menu} does not offer {option}")


def wait_until_drawn(page):
    """The page shows no work under way, and no last redraw is on its way."""
    page.evaluate("link.idleSince = null")
    page.wait_for_function(IDLE, polling=50)
