"""A built wheel does the main job away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import deepwalk_viz as dw
from benchmarks.server import listening
from benchmarks.visitor import Visitor
from deepwalk_viz.ui.shell import PAGES

ROOT = Path(__file__).parent.parent
LAUNCH = "import deepwalk_viz.cli as cli; assert '/unpacked/' in cli.__file__; cli.main()"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "unpacked")
    return folder / "unpacked"


def test_only_the_package_is_installed(unpacked):
    assert {path.name.split("-")[0] for path in unpacked.iterdir()} == {"deepwalk_viz"}


def test_the_command_embeds_without_gensim(unpacked, tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\nb,c\nc,a\n")

    def embed(*flags):
        launch = f"import sys; sys.modules['gensim'] = None; {LAUNCH}"
        command = [sys.executable, "-c", launch, "embed", "edges.csv", "-o", "run.npz", *flags]
        environment = os.environ | {"PYTHONPATH": str(unpacked)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert "Error: This needs gensim" in embed("--engine", "gensim").stderr
    assert embed().returncode == 0
    assert dw.load_embedding(tmp_path / "run.npz").nodes == ("a", "b", "c")


def test_the_app_serves_every_page(unpacked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-c", LAUNCH, "--port", "{port}"]
    environment = {"PYTHONPATH": str(unpacked), "STREAMLIT_SERVER_HEADLESS": "true"}
    with listening(command, **environment) as server, Visitor(server) as visitor:
        visitor.open()
        visitor.watch(lambda: visitor.says("[Trained]"))
        for page in list(PAGES)[1:]:
            visitor.open(page)  # raises if the page shows an error
            assert visitor.all("heading") or visitor.all("markdown"), page
