"""This user's own places and settings. No file of a repository has a say in them."""

import getpass
import os
from pathlib import Path
from typing import Any

import platformdirs

from measure_widget.model.errors import MeasureError

_APP = "measure-widget"


def config_file() -> Path:
    return platformdirs.user_config_path(_APP) / "config.toml"


def store_location() -> str:
    """An absolute file path or a URL, which may hold a password."""
    if location := os.environ.get("MEASURE_WIDGET_STORE", "").strip():
        return absolute_location(location)
    if location := str(read_toml(config_file()).get("store", "")).strip():
        # Not from the working directory, where a repository could supply the file.
        return absolute_location(location, config_file().parent)
    return str(platformdirs.user_data_path(_APP) / "store.sqlite")


def absolute_location(location: str, base: str | Path = ".") -> str:
    if "://" in location:
        return location
    return str(Path(base, os.path.expanduser(location)).absolute())  # noqa: PTH111 - never raises


def private_top() -> str:
    return platformdirs.user_state_dir(_APP)


def private_folder(*parts: str) -> Path:
    """A folder that only this user can read, for links, requests, schedules and approvals."""
    top = private_top()
    folder = Path(top, *parts)
    if not folder.is_dir():
        Path(top).mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def user_name() -> str | None:
    try:
        return os.environ.get("MEASURE_WIDGET_USER") or getpass.getuser()
    except (KeyError, OSError):
        return None


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    import tomllib

    from measure_widget.model.text import decoded

    try:
        if path.stat().st_size > 2**20:
            raise ValueError("it is over the limit of 1 MB")
        return tomllib.loads(decoded(path.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        raise MeasureError(f"Cannot read {path}: {error}") from None
