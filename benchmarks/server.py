"""Start the app on a free loopback port, for benchmarks and browser tests."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

APP = Path(__file__).parent.parent / "app.py"


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def memory(self) -> int:
        """Resident bytes of the server and the processes it started."""
        family = [self.process, *self.process.children(recursive=True)]
        return sum(process.memory_info().rss for process in family)


@contextmanager
def listening(command: list[str], **environment: str) -> Iterator[Server]:
    """Run a command, with a free port in place of "{port}", until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [word.replace("{port}", str(port)) for word in command]
    scratch = tempfile.TemporaryDirectory()  # the user's own stored work is never touched
    environment = {"DEEPWALK_VIZ_STORE": scratch.name} | environment
    process = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while not _answers(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{' '.join(command)} did not start")
            time.sleep(0.1)
        yield Server(port, process)
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()
        scratch.cleanup()


@contextmanager
def running_app(**environment: str) -> Iterator[Server]:
    command = [sys.executable, "-m", "streamlit", "run", str(APP)]
    with listening(
        [*command, "--server.port={port}", "--server.headless=true"], **environment
    ) as s:
        yield s


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
