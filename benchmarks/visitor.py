"""A visitor without a browser, speaking Streamlit's WebSocket protocol to a loopback server."""

import time
from collections.abc import Callable
from typing import Any, Self
from urllib.parse import urlencode

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from benchmarks.server import Server

PATIENCE = 600  # seconds


class Visitor:
    """One tab. Methods that act return the seconds until the page had been sent in full.

    with running_app() as server, Visitor(server) as visitor:
        visitor.open("learn", sample="digits")
    """

    def __init__(self, server: Server) -> None:
        address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        self._connection = connect(
            address, subprotocols=["streamlit"], max_size=None, proxy=None, open_timeout=60
        )
        self._page, self._page_hash, self.query = "", "", ""
        self._tabs = ""  # the id of the page's tabs
        self.slowest = 0.0  # the longest wait for the page, in seconds
        self.config: Any = None  # the server's settings, as it tells them to a browser
        self._elements: dict[tuple[int, ...], Any] = {}
        self._timers: dict[str, float] = {}  # fragments that the page asks to have rerun

    def __enter__(self) -> Self:
        self._socket = self._connection.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def open(self, page: str = "", **query: object) -> float:
        """Go to a page; "" is the Playground."""
        self._page, self._page_hash, self.query = page, "", urlencode(query)
        return self._rerun()

    def slide(self, label: str, value: float) -> float:
        slider = next(slider for slider in self.all("slider") if label in slider.label)
        return self._rerun(WidgetState(id=slider.id, double_array_value={"data": [value]}))

    def click(self, label: str) -> float:
        button = next(button for button in self.all("button") if button.label == label)
        return self._rerun(WidgetState(id=button.id, trigger_value=True))

    def enter(self, label: str, text: str) -> float:
        box = next(box for box in self.all("text_input") if box.label == label)
        return self._rerun(WidgetState(id=box.id, string_value=text))

    def choose(self, label: str, option: str) -> float:
        group = next(group for group in self.all("button_group") if group.label == label)
        return self._rerun(WidgetState(id=group.id, string_array_value={"data": [option]}))

    def switch(self, tab: str) -> float:
        return self._rerun(WidgetState(id=self._tabs, string_value=tab))

    def all(self, kind: str) -> list[Any]:
        """The page's elements of one kind, such as "metric" or "markdown"."""
        return [getattr(e, kind) for e in self._elements.values() if e.WhichOneof("type") == kind]

    def says(self, text: str) -> bool:
        texts = [markdown.body for markdown in self.all("markdown")]
        texts += [progress.text for progress in self.all("progress")]
        return any(text in one for one in [*texts, *(c.json for c in self.all("bidi_component"))])

    def watch(self, until: Callable[[], bool] | None = None) -> float:
        """Keep the page's timers going as a browser would, until a condition or until they end."""
        began = ticked = time.perf_counter()
        while not (until() if until else not self._timers):
            if not self._timers:
                raise RuntimeError("The page came to rest without what was waited for.")
            if time.perf_counter() - began > PATIENCE:
                raise TimeoutError(f"The page was still busy after {PATIENCE} s.")
            time.sleep(max(0, ticked + min(self._timers.values()) - time.perf_counter()))
            ticked = time.perf_counter()
            for fragment in list(self._timers):
                if fragment in self._timers:
                    self._rerun(fragment=fragment)
        return time.perf_counter() - began

    def watch_training(self) -> float:
        """Wait for the finished run's UMAP and F1."""
        return self.watch(lambda: self.says("UMAP \\u00b7 100% trained") and self.says("[Trained]"))

    def _rerun(self, *widgets: WidgetState, fragment: str = "") -> float:
        began = time.perf_counter()
        state = {
            "page_name": self._page,
            "page_script_hash": self._page_hash,
            "query_string": self.query,
            "widget_states": {"widgets": widgets},
            "fragment_id": fragment,
            "is_auto_rerun": bool(fragment),
        }
        self._socket.send(BackMsg(rerun_script=state).SerializeToString())
        while not self._take(ForwardMsg.FromString(self._socket.recv(PATIENCE))):
            pass
        errors = [alert.body for alert in self.all("alert") if alert.format == Alert.ERROR]
        if errors or self.all("exception"):
            raise RuntimeError(f"/{self._page} shows an error: {errors or self.all('exception')}")
        self.slowest = max(self.slowest, time.perf_counter() - began)
        return time.perf_counter() - began

    def _take(self, message: ForwardMsg) -> bool:
        """Apply one message, and say whether the run is over."""
        match message.WhichOneof("type"):
            case "new_session" if not message.metadata.run.fragment_ids:
                self._elements, self._timers = {}, {}
                self.config = message.new_session.config
            case "navigation":
                self._page_hash = message.navigation.page_script_hash
            case "delta":
                self._tabs = message.delta.add_block.tab_container.id or self._tabs
                self._elements[tuple(message.metadata.delta_path)] = message.delta.new_element
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "auto_rerun":
                self._timers[message.auto_rerun.fragment_id] = message.auto_rerun.interval
            case "script_finished":
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False
