"""The files of the profiles on this machine."""

from pathlib import Path

from loregraph.engine.core import Engine


def reachable(engine: Engine) -> list[Path]:
    """A remote caller reaches none."""
    return [] if engine.remote else sorted((engine.settings.home / "profiles").glob("*.db"))
