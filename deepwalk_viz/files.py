"""Where the project's own files live."""

from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent


def project_folder(name: str) -> Path:
    """Find `pages` or `sample_graphs`: inside the package in a wheel, beside it in a checkout."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def cache_folder() -> Path:
    """Downloads, and the finished parts of interrupted commands."""
    return platformdirs.user_cache_path("deepwalk-viz")
