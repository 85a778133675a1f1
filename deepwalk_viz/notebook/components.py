"""Mount the walk player and the live scatter as Jupyter widgets."""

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


class Component(anywidget.AnyWidget):
    _css = browser.STYLE
    data = traitlets.Dict().tag(sync=True)

    def __init__(self, on_event: Callable[[dict[str, Any]], None], height: int, **options: Any):
        super().__init__(**options)
        self._on_event, self._height = on_event, height
        self._whole: browser.Data = {"parts": {}}
        self.on_msg(self._hear)

    def show(self, data: browser.Data) -> None:
        """Send what is new in `data`."""
        sent, self._whole = self._whole["parts"], data | {"height": self._height}
        self.data = browser.without_parts(self._whole, sent)

    def _hear(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message["name"] == "missing":
            self.data = self._whole
        else:
            self._on_event(message["value"])


class Scatter(Component):
    _esm = browser.module_source("scatter") + _ADAPTER


class WalkPlayer(Component):
    _esm = browser.module_source("walk_player") + _ADAPTER
