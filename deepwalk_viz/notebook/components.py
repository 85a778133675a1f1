"""The walk player, the live scatter and the request for updates, as Jupyter widgets."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from deepwalk_viz.views import browser

_ADAPTER = """
export default {
  render({ model, el }) {
    let cleanup;
    const show = () => {
      const data = model.get("data");
      if (data.parts) cleanup = mount(el, data, (name, value) => model.send({ name, value }));
    };
    model.on("change:data", show);
    show();
    return () => (model.off("change:data", show), cleanup?.());
  },
};
"""
_POLLER = """
export default {
  render({ model, el }) {
    const style = el.appendChild(document.createElement("style"));
    let timer;
    const ask = () => model.send({});
    const hear = ({ again, hidden }) => {
      clearTimeout(timer);
      if (again) timer = setTimeout(ask, again);
      style.textContent = hidden.map((part) => `img[src*="${part}"] { display: none }`).join("");
    };
    model.on("msg:custom", hear);
    try { ask(); } catch {} // a page that has no kernel
    return () => (clearTimeout(timer), model.off("msg:custom", hear));
  },
};
"""


class Poller(anywidget.AnyWidget):
    """Asks the kernel for updates, one at a time, until it answers that no more will come."""

    _esm = _POLLER

    def __init__(self, draw: Callable[[], None], seconds: float) -> None:
        super().__init__()
        self._draw, self._seconds = draw, seconds
        self._hidden: list[str] = []
        self._shown = False
        self.on_msg(self._hear)

    def answer(self, busy: bool) -> None:
        if self._shown:
            self.send({"again": 1000 * self._seconds * busy, "hidden": self._hidden})

    def hide(self, picture: str) -> None:
        """Hide the picture with this base64 text, while a kernel keeps the widget itself alive."""
        middle = len(picture) // 2
        self._hidden = [*self._hidden[-3:], picture[middle : middle + 60]]
        self.answer(busy=True)

    def _hear(self, *_: object) -> None:
        self._shown = True
        self._draw()


class Component(anywidget.AnyWidget):
    _css = browser.STYLE
    data = traitlets.Dict().tag(sync=True)

    def __init__(self, on_event: Callable[[dict[str, Any]], None], height: int, **options: Any):
        super().__init__(**options)
        self._on_event, self._height = on_event, height
        self._whole: browser.Data = {"parts": {}}
        self.on_msg(self._hear)

    def show(self, data: browser.Data, whole: bool = True) -> None:
        """Send `data`, or only what is new in it. A widget's saved state must be whole."""
        sent, self._whole = self._whole["parts"], data | {"height": self._height}
        self.data = browser.without_parts(self._whole, () if whole else sent)

    def _hear(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message["name"] == "missing":
            self.data = self._whole
        else:
            self._on_event(message["value"])


class Scatter(Component):
    _esm = browser.module_source("scatter") + _ADAPTER


class WalkPlayer(Component):
    _esm = browser.module_source("walk_player") + _ADAPTER
