"""Runs git, and nothing that a repository asks it to."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from loregraph.language.secrets import mask
from loregraph.model.errors import Unavailable

_SECONDS = 900
# These would point git at another repository, as they do inside a hook of its own, or change what a path means.
_OF_THE_CALLER = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)


class GitFailed(Unavailable):
    """Git ran, and refused."""


def git(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    settings: Mapping[str, str] = {},
    protocols: str = "none",
    as_worktree: bool = False,
    statuses: tuple[int, ...] = (0,),
    seconds: int = _SECONDS,
) -> bytes:
    """No hook or file monitor that the repository names is run, and nothing is asked at the terminal.

    With `as_worktree`, the folder is the top of the worktree, whatever the repository's settings say.
    `settings` outrank the repository's. `statuses` are the exit statuses that mean success.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _OF_THE_CALLER}
    environment |= {"GIT_ALLOW_PROTOCOL": protocols, "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
    if protocols == "none":
        environment["GIT_NO_LAZY_FETCH"] = "1"
    if as_worktree:
        environment |= {"GIT_WORK_TREE": str(folder), "GIT_CEILING_DIRECTORIES": str(folder.parent)}
    settings = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, **settings}
    overrides = [part for name, value in settings.items() for part in ("-c", f"{name}={value}")]
    command = ["git", "-C", str(folder), "--no-pager", *overrides, *arguments]
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, env=environment, timeout=seconds, start_new_session=True
        )
    except OSError as error:
        raise Unavailable(f"git cannot be run ({error.strerror}); is it installed?") from None
    except subprocess.TimeoutExpired:
        raise GitFailed(f"git {arguments[0]} did not end within {seconds} seconds") from None
    if done.returncode not in statuses:
        said = done.stderr.decode(errors="replace")
        causes = re.findall(r"^(?:fatal|error): (.*)", said, re.MULTILINE) or [" ".join(said.split())]
        raise GitFailed(f"git {arguments[0]} failed: {mask(causes[0])[:500]}")
    return done.stdout
