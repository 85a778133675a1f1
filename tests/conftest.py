import os
import sys
from pathlib import Path

import pytest

REAL_MAIN = sys.modules["__main__"]
os.environ["DEEPWALK_VIZ_STORE"] = "off"  # no test may write to the user's own data folder


@pytest.fixture(autouse=True)
def main_module_restored(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which spawned processes would run."""
    monkeypatch.setitem(sys.modules, "__main__", REAL_MAIN)


def outside_folder(variable):
    """Other people's files are not in the project; tests that read them skip, except in CI."""
    folder = os.environ.get(variable)
    if folder and Path(folder).is_dir():
        return Path(folder)
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{variable} does not name a folder")


@pytest.fixture(scope="session")
def datasets():
    return outside_folder("DEEPWALK_VIZ_DATA")


@pytest.fixture(scope="session")
def graph_files():
    return outside_folder("DEEPWALK_VIZ_GRAPH_FILES")
