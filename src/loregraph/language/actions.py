"""Reduces an agent's use of a tool to what is worth keeping."""

import re

from loregraph.language.errors import failure_in
from loregraph.language.secrets import mask
from loregraph.model.ids import digest_of
from loregraph.model.work import Action, ToolUse

_LONGEST_COMMAND = 400
_MOST_LINES, _MOST_UNCHANGED = 20, 6
_COMMITTED = re.compile(r"^\[(?:\S+|detached HEAD)(?: \([^)\n]+\))? ([0-9a-f]{7,64})\] ", re.MULTILINE)


def action_from(use: ToolUse) -> Action:
    action = Action(use.sort, mask(use.subject), use.id, use.time, use.folder, mask(use.branch))
    if use.sort == "edit":
        old, new = line_digests(use.old_text), line_digests(use.new_text)
        removed, added = [line for line in old if line not in new], [line for line in new if line not in old]
        unchanged = [line for line in old if line in new][:_MOST_UNCHANGED]
        return action._replace(removed=removed[:_MOST_LINES], added=added[:_MOST_LINES], unchanged=unchanged)
    if use.sort == "read":
        return action
    error = failure_in(use.output, use.failed, use.subject, use.exit_code)
    return action._replace(
        subject=action.subject[:_LONGEST_COMMAND],
        failed=error is not None,
        exit_code=use.exit_code,
        error=mask(error or ""),
        commit=_commit_made(use),
    )


def _commit_made(use: ToolUse) -> str:
    hashes = _COMMITTED.findall(use.output) if re.search(r"commit|revert|cherry-pick", use.subject) else []
    return hashes[-1] if hashes else ""


def line_digests(text: str) -> dict[str, None]:
    """Returns them in order. They are too short to give away a line."""
    return dict.fromkeys(digest_of(line.strip())[:6] for line in text.splitlines() if line.strip())
