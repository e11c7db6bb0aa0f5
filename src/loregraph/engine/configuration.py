"""Reads the person's settings from the environment and from their own configuration file."""

import os
import re
import sys
from pathlib import Path

from loregraph.language.decoding import clean
from loregraph.model import checks
from loregraph.model.errors import InvalidInput, did_you_mean, quoted
from loregraph.model.ids import SYSTEM
from loregraph.model.settings import CHOICES, COUNTS, Settings

_NAMES = [name for name in Settings._fields if name not in ("home", "timeout")]


def home() -> Path:
    """The folder of all that is kept per person."""
    if chosen := os.environ.get("LOREGRAPH_HOME"):
        return Path(chosen).expanduser().absolute()
    usual = {"win32": os.environ.get("LOCALAPPDATA", ""), "darwin": "~/Library/Application Support"}
    data = os.environ.get("XDG_DATA_HOME") or usual.get(sys.platform) or "~/.local/share"
    return Path(data).expanduser() / "loregraph"


def load_settings(timeout: float = 60, **given: str | None) -> Settings:
    """What is given outranks a `LOREGRAPH_*` variable, which outranks the file."""
    folder = home()
    values = _from_file(folder / "config.toml")
    for name in _NAMES:
        if value := given.get(name) or os.environ.get(f"LOREGRAPH_{name.upper()}"):
            values[name] = value
    settings = Settings(folder, clean(values.pop("author", "") or login_name()), timeout, **values)
    if settings.author.casefold() == SYSTEM:
        raise InvalidInput(
            f"the author {quoted(settings.author)} stands for what is done automatically; choose another"
        )
    for name, choices in CHOICES.items():
        checks.one_of(f"the setting {name}", getattr(settings, name), choices)
    for name in COUNTS:
        if not re.fullmatch("[0-9]{1,9}", given_count := getattr(settings, name)) or (
            name[:3] == "run" and not int(given_count)
        ):
            raise InvalidInput(f"the setting {name} must be a whole number above 0, not {quoted(given_count)}")
    for name in (name for name in _NAMES if name.endswith("_url") and getattr(settings, name)):
        if not getattr(settings, name).startswith(("http://", "https://")):
            raise InvalidInput(f"the setting {name} must start with http:// or https://")
        if (model := name.replace("_url", "_model")) in _NAMES and model not in values:
            raise InvalidInput(f"the setting {name} needs {model}: the name that the endpoint knows")
    return settings


def graph_setting() -> str:
    """Returns `Settings.graph`, without the time that it takes to read and check all the others."""
    return os.environ.get("LOREGRAPH_GRAPH") or _from_file(home() / "config.toml").get("graph", "")


def _from_file(path: Path) -> dict[str, str]:
    if not os.path.exists(path):
        return {}
    import tomllib

    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidInput(f"cannot read {quoted(path)}: {error}") from None
    for name, value in values.items():
        if name not in _NAMES:
            raise InvalidInput(f"{quoted(path)} has no setting {quoted(name)}{did_you_mean(name, _NAMES)}")
        if name in COUNTS and type(value) is int:
            values[name] = str(value)
        elif not isinstance(value, str):
            raise InvalidInput(f"{name} in {quoted(path)} must be text in quotes")
    return values


def login_name() -> str:
    import getpass

    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "user"
    return "user" if name.casefold() == SYSTEM else name  # as that of a service may be
