"""What is done after each call of a tool.

An agent waits for this hundreds of times in a conversation. So the graph is opened, and its code imported, only once a
cheap look has shown that there may be something to say. tests/hosts/test_cost.py lists what must not be loaded.
"""

import time
from contextlib import suppress
from pathlib import Path

from loregraph.engine import journal
from loregraph.language.actions import action_from
from loregraph.model.work import Action, ToolUse
from loregraph.surfaces.hosts.call import Call
from loregraph.surfaces.hosts.failed_commands import notes_on_failure
from loregraph.surfaces.hosts.touched_files import notes_on_files
from loregraph.system.worktrees import current_branch, worktree_around

_MOST_READ = 1_000_000  # bytes


def handle(call: Call) -> str:
    actions = _note_actions(call)
    return "\n".join(filter(None, [notes_on_failure(call, actions), notes_on_files(call)]))


def _note_actions(call: Call) -> list[Action]:
    moment, branch = _now(), current_branch(worktree_around(Path.cwd()))
    actions = [action_from(_with_whole_lines(use)._replace(time=moment, branch=branch)) for use in call.event.uses]
    if not call.event.is_stored_later:
        journal.append(call.spools, call.conversation, actions)
    return actions


def _with_whole_lines(use: ToolUse) -> ToolUse:
    """An edit may replace only part of a line, and its symbol is known by whole ones. The file has the rest."""
    path, text = Path(use.folder, use.subject), ""
    if use.sort == "edit" and use.old_text:
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size <= _MOST_READ:
                text = path.read_text("utf-8")
    for part in (use.new_text, use.old_text):
        if part and text.count(part) == 1:
            head, _, tail = text.partition(part)
            start, end = head.rpartition("\n")[2], "" if part.endswith("\n") else tail.partition("\n")[0]
            return use._replace(old_text=start + use.old_text + end, new_text=start + use.new_text + end)
    return use


def _now() -> str:
    """In ISO 8601, without the time that it takes to import `datetime`."""
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{microseconds:06}+00:00"
