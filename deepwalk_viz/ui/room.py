"""The address at which a room reaches this server."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil
import streamlit as st

# Containers, virtual machines and VPNs, which a student's laptop seldom reaches.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "wg", "tailscale")


def base_path() -> str:
    """The path prefix that the app is served under, with a slash at each end."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}/".replace("//", "/")


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")


def addresses() -> list[str]:
    """Where other computers can open the app, likeliest first. Nowhere, on loopback."""
    listening, named = st.get_option("server.address"), st.get_option("browser.serverAddress")
    if is_loopback(listening or ""):
        return []
    if not is_loopback(named):
        hosts = [named]
    else:
        hosts = _own_hosts() if listening in (None, "0.0.0.0", "::") else [listening]
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    hosts = [f"[{host}]" if ":" in host else host for host in hosts]
    return [f"{scheme}://{host}:{st.get_option('server.port')}{base_path()}" for host in hosts]


def origin() -> str | None:
    """The app's address as this browser has it, or if that is loopback, as a room would."""
    seen = urlsplit(st.context.url or "")
    if seen.hostname and not is_loopback(seen.hostname):
        return f"{seen.scheme}://{seen.netloc}{base_path()}"
    return next(iter(addresses()), None)


def announce() -> None:
    if found := addresses():
        others = f" (or {', '.join(found[1:])})" if found[1:] else ""
        print(f"\n  Students open {found[0]}{others}\n", flush=True)


def _own_hosts() -> list[str]:
    """From the table of network interfaces, so that no other host is contacted."""
    running = [name for name, state in psutil.net_if_stats().items() if state.isup]
    entries = psutil.net_if_addrs()
    return [
        entry.address
        for name in sorted(running, key=lambda name: name.lower().startswith(_VIRTUAL))
        for entry in entries.get(name, ())
        if entry.family == socket.AF_INET
        and not (is_loopback(entry.address) or ip_address(entry.address).is_link_local)
    ]
