"""Which workspace a tab draws, and how a reloaded page finds it again.

A cookie tells visitors apart. The address names one of a visitor's workspaces, and so it is of no
use in another browser.
"""

import hashlib
import secrets
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakSet

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from deepwalk_viz.errors import InputError
from deepwalk_viz.live.jobs import JobQueue, SizedCache
from deepwalk_viz.live.saved import SavedWork
from deepwalk_viz.live.store import Store, data_folder
from deepwalk_viz.live.workspace import Workspace

COOKIE = "deepwalk_viz_visitor"
ELSEWHERE = (
    "The graph of this address is not here. An address opens uploaded files only in the browser "
    "that uploaded them. Ask its sender to use Share, on the page Your graph."
)

queue = JobQueue()
_cached = SizedCache(budget=128 * 2**20)  # an open tab holds its own workspace, whatever the budget
_alive: WeakSet[Workspace] = WeakSet()
_lock = threading.Lock()


@cache
def store() -> Store:
    return Store(data_folder())


def peek(key: str, default: Any = None) -> Any:
    """Read the session state from a callback.

    Streamlit aborts a callback at `st.session_state[key]` if the browser has sent anything since,
    and never calls it again. That would lose the user's action, so this reads what lies beneath.
    """
    context = get_script_run_ctx()
    with suppress(KeyError):
        return context.session_state._state[key] if context else default
    return default


def workspace() -> Workspace:
    """This tab's workspace. Safe to call from a callback."""
    if (found := peek("workspace")) is None:
        found, st.session_state["opening fault"] = _open(st.query_params.get("visit", ""))
        st.session_state["workspace"] = found
    return found


def keep_in_memory(held: Workspace) -> None:
    _cached.put((held.saved.owner, held.id), held, held.size())


def delete_my_data(saved: SavedWork) -> None:
    """Erase all that is stored for a visitor, and start each of their tabs afresh."""
    for own in _workspaces_of(saved.owner):
        own.reset()
    saved.erase()


def _workspaces_of(owner: str) -> Iterator[Workspace]:
    with _lock:
        return iter([other for other in _alive if other.saved.owner == owner])


def _open(id: str) -> tuple[Workspace, str | None]:
    """The workspace with this id, or a copy if another tab has it open, or else a new one."""
    context, query = get_script_run_ctx(), st.query_params.to_dict()
    secret = st.context.cookies.get(COOKIE)
    secret = secret if isinstance(secret, str) and len(secret) >= 22 else secrets.token_urlsafe(24)
    with _lock:
        saved = SavedWork(store(), hashlib.sha256(secret.encode()).hexdigest())
    saved.store.visit(saved.owner)
    found, fault = _cached.get((saved.owner, id)), None
    if found and found.runs.is_watched():
        found = found.copy()
    elif not found:
        found = Workspace(queue, saved)
        try:
            if not found.restore(id) and id and not {"sample", "share"} & query.keys():
                fault = ELSEWHERE
        except InputError as error:
            fault = error.message
    session = context.session_id if context else ""
    found.runs.is_watched = lambda: _is_connected(session)
    with _lock:
        _alive.add(found)
    _cached.put((saved.owner, found.id), found, 0)
    return found, fault


def _is_connected(session: str) -> bool:
    return not runtime.exists() or runtime.get_instance().is_active_session(session)


class VisitorCookie:
    """Middleware that gives each browser a secret, which no script or other site can use."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if (
                    headers.get("content-type", "").startswith("text/html")
                    or message["status"] == 304
                ):
                    secret = HTTPConnection(scope).cookies.get(COOKIE, "")
                    if not (secret.isalnum() and secret.isascii() and len(secret) == 48):
                        secret = secrets.token_hex(24)
                    secure = "; Secure" * (scope["scheme"] == "https")
                    rules = f"Max-Age={365 * 86_400}; Path=/; HttpOnly; SameSite=Lax{secure}"
                    headers.append("set-cookie", f"{COOKIE}={secret}; {rules}")
            await send(message)

        await self.app(scope, receive, send_with_cookie)
