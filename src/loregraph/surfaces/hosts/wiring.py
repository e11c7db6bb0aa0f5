"""Works out the command by which a host is to run Loregraph."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from loregraph.engine.project import place_of
from loregraph.hosts.settings import NAME, Wiring
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.store.address import Address

GRAPH = "--graph"


def wiring_for(graph: str | None, toolsets: Sequence[str] = ()) -> Wiring:
    """The bare name if a host will find it; the full path if it lives in an environment that must be activated."""
    script = shutil.which(NAME, path=sysconfig.get_path("scripts")) or shutil.which(NAME)
    found = shutil.which(NAME)
    anywhere = found and script and os.path.samefile(found, script) and not Path(found).is_relative_to(sys.prefix)
    if script is None:
        raise Unavailable("the loregraph command is not installed; install the package with pip")
    program = NAME if anywhere else os.path.abspath(script)
    return Wiring([program, GRAPH, _without_secrets(graph)] if graph else [program], toolsets)


def _without_secrets(location: str) -> str:
    if not isinstance(place := place_of(location), Address):
        return str(place or location)
    if place.has_password:
        raise InvalidInput(
            "a host's settings are no place for a password; put it in ~/.pgpass, or the URL in the setting graph"
        )
    return location
