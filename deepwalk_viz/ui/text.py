"""Text on its way to a page."""

import re


def plain(text: object) -> str:
    """Escape Markdown, so that names and messages show as they are and link to nothing."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", str(text))
    # Streamlit finds addresses, icons and emoji after it has undone escapes. A word joiner,
    # which has no width, hides them from it.
    return re.sub(r"(\\[:@]|(?i:www))(?=\S)", "\\g<0>\u2060", escaped).replace("\n", "  \n")
