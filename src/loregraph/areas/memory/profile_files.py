"""The files of the profiles on this machine."""

from pathlib import Path

from loregraph.engine.core import Engine


def stored(engine: Engine) -> list[Path]:
    return sorted((engine.settings.home / "profiles").glob("*.db"))


def reachable(engine: Engine) -> list[Path]:
    """A remote caller reaches none."""
    return [] if engine.caller.remote else stored(engine)
