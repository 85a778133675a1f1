"""How values show themselves in a notebook."""

from collections.abc import Mapping
from html import escape


def facts_html(title: str, facts: Mapping[str, str]) -> str:
    """A titled table of plain text."""
    style = 'style="text-align:left;vertical-align:top;white-space:pre-line"'
    rows = "".join(
        f"<tr><th {style}>{escape(topic)}</th><td {style}>{escape(text)}</td></tr>"
        for topic, text in facts.items()
    )
    # The classes keep a notebook from typesetting what lies between two dollar signs.
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}"><b>{escape(title)}</b><table>{rows}</table></div>'
