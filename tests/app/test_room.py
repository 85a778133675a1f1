import socket
from types import SimpleNamespace as Entry

import pytest

from deepwalk_viz.ui import room

INTERFACES = {"lo": "127.0.0.1", "docker0": "192.0.2.1", "eth0": "169.254.3.4", "eth1": "192.0.2.7"}
INTERFACES |= {"wlan0": "192.0.2.20"}


@pytest.fixture
def options(monkeypatch):
    entries = {n: [Entry(family=socket.AF_INET, address=a)] for n, a in INTERFACES.items()}
    states = {name: Entry(isup=name != "eth1") for name in INTERFACES}
    monkeypatch.setattr(room.psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(room.psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(socket, "socket", None)  # no host is contacted
    options = {"browser.serverAddress": "localhost", "server.port": 8600, "server.baseUrlPath": ""}
    monkeypatch.setattr(room.st, "get_option", options.get)
    return options


@pytest.mark.parametrize(
    ("listening", "printed"),
    [
        ("127.0.0.1", ""),
        ("0.0.0.0", "Students open http://192.0.2.20:8600/ (or http://192.0.2.1:8600/)"),
        ("192.0.2.1", "Students open http://192.0.2.1:8600/"),
    ],
)
def test_the_address_for_a_room_is_printed(options, capsys, listening, printed):
    options["server.address"] = listening
    room.announce()
    assert capsys.readouterr().out.strip() == printed
