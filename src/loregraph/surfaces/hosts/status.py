"""Says for each host whether it uses Loregraph in the current project, and when its hook last ran."""

import shutil

from loregraph.hosts.host import Host
from loregraph.hosts.registry import HOSTS
from loregraph.model.errors import LoregraphError
from loregraph.model.results import Check
from loregraph.surfaces.hosts.installation import HostSettings
from loregraph.surfaces.hosts.wiring import wiring_for


def is_on_machine(host: Host) -> bool:
    """One that runs inside an editor has a folder, and may have no command."""
    return host.folder.is_dir() or shutil.which(host.program) is not None


def host_checks(graph: str | None) -> list[Check]:
    checks = []
    for host in HOSTS.values():
        try:
            checks.append(_check(host, graph))
        except LoregraphError as error:
            checks.append(Check(host.name, "warning", str(error)))
    return checks


def _check(host: Host, graph: str | None) -> Check:
    settings, install = HostSettings(host), f'"loregraph install {host.name}"'
    scope = settings.scope()
    if scope is None:
        detail = f"not wired; {install} does that" if is_on_machine(host) else "not wired, and not on this machine"
        return Check(host.name, "ok", detail)
    wired = "wired for all your projects" if scope == "user" else "wired"
    ran = settings.last_run()
    hook = f"its hook last ran at {ran:%Y-%m-%d %H:%M} UTC" if ran else "its hook has never run here"
    if settings.lacks_tool_hook():
        missing = "the hook after its tools is missing"
        return Check(host.name, "warning", f"{wired}, but not as {install} would do it now: {missing}; {hook}")
    if not graph and not settings.names_a_graph() and settings.is_outdated(wiring_for(None)):
        return Check(host.name, "warning", f"{wired}, but not as {install} would do it now; {hook}")
    if ran or not host.approvals:
        return Check(host.name, "ok", f"{wired}; {hook}")
    return Check(host.name, "warning", f"{wired}; {hook}; in {host.title}, {host.approvals}")
