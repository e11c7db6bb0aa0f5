"""Reduces an agent's use of a tool to what is worth keeping."""

import re

from loregraph.language.command_files import VIEWERS, without_contents
from loregraph.language.decoding import clean
from loregraph.language.errors import failure_in, without_middle
from loregraph.language.secrets import MASK, is_secret_file, mask, masked
from loregraph.language.shell import Step, steps_of
from loregraph.model.ids import digest_of
from loregraph.model.work import Action, ToolUse

_LONGEST_COMMAND, _LONGEST_NAME = 400, 1000
_MOST_LINES, _MOST_UNCHANGED = 20, 6
_MOST_TODOS = 100
_COMMITTED = r"(?m)^\[(?:\S+|detached HEAD)(?: \([^)\n]+\))? ([0-9a-f]{7,64})\] "
_LOOKED_AT = 100_000  # characters at each end of a text, so that a hook ends in time
_PRINTERS = VIEWERS | {"grep", "rg", "awk", "cut", "jq", "yq", "diff", "sort", "strings", "xxd"}


def action_from(use: ToolUse) -> Action:
    id, folder = (clean(text[:_LONGEST_NAME]) for text in (use.id, use.folder))
    action = Action(use.sort, "", id, use.time, folder, _masked_name(use.branch))
    if use.sort == "plan":
        todos = [(_masked_name(id), _masked_name(text), _masked_name(state)) for id, text, state in use.todos]
        return action._replace(subject=use.subject, todos=todos[:_MOST_TODOS])
    return _on_a_file(action, use) if use.sort in ("read", "edit") else _of_a_command(action, use)


def _on_a_file(action: Action, use: ToolUse) -> Action:
    action = action._replace(subject=_masked_name(use.subject))
    if not (use.old_text or use.new_text) or is_secret_file(action.subject):
        return action
    old, new = line_digests(use.old_text), line_digests(use.new_text)
    if use.sort == "read":
        return action._replace(unchanged=list(old)[:: len(old) // _MOST_LINES + 1])
    return action._replace(
        removed=[line for line in old if line not in new][:_MOST_LINES],
        added=[line for line in new if line not in old][:_MOST_LINES],
        unchanged=[line for line in old if line in new][:_MOST_UNCHANGED],
    )


def _of_a_command(action: Action, use: ToolUse) -> Action:
    output = _ends_of(use.output)
    error = failure_in(output, use.failed, use.subject, use.exit_code)
    if error:  # its lines have been cut, and may have lost what shows them to be secret
        error = failure_in(without_secrets_of(use.subject, mask(output)), use.failed, use.subject, use.exit_code)
    hashes = re.findall(_COMMITTED, output) if re.search("commit|revert|cherry-pick", use.subject) else []
    command = masked(clean(without_contents(use.subject)), is_configuration=True).text
    if len(command) > _LONGEST_COMMAND:  # half a word would be taken for another program
        command = f"{command[: _LONGEST_COMMAND - 2].rsplit(None, 1)[0]} …"
    return action._replace(
        subject=command,
        failed=error is not None,
        exit_code=use.exit_code,
        error=mask(_without_printed_secrets(use.subject, error)) if error else "",
        commit=hashes[-1] if hashes else "",
    )


def line_digests(text: str) -> dict[str, None]:
    """Returns them in order. They are of the masked lines, since a digest would confirm a guess at a password."""
    lines = map(str.strip, masked(_ends_of(text), is_configuration=True).text.splitlines())
    return dict.fromkeys(line_digest(line) for line in lines if line)


def line_digest(line: str) -> str:
    """For a line that is masked and stripped."""
    return digest_of(line)[:6]


def _masked_name(name: str) -> str:
    return mask(clean(name[: 2 * _LONGEST_NAME]))[:_LONGEST_NAME]


def _ends_of(text: str) -> str:
    return clean(without_middle(text, _LOOKED_AT))


def without_secrets_of(given: str, output: str) -> str:
    """A program may repeat a password that it was given, with no name beside it to show what it is."""
    secrets = [value for value, _ in masked(_ends_of(given), is_configuration=True).secrets]
    for secret in sorted(secrets, key=len, reverse=True):
        output = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, output)
    return output


def _without_printed_secrets(command: str, error: str) -> str:
    """Of a command that prints a variable or a file of secrets, keeps only what its programs complain of."""
    steps, error = steps_of(command), "\n".join(map(_without_secret_source, error.splitlines()))
    if not any(map(_prints_secrets, steps)):
        return error
    names = {"sh", "bash", "zsh", *(step.program for step in steps)}
    return "\n".join(line for line in error.splitlines() if line.partition(": ")[0].rpartition("/")[2] in names)


def _without_secret_source(line: str) -> str:
    """A shell that cannot run a line of a file such as `.env` quotes it."""
    place = re.match(r"(?:\w*sh: (?:\d+: )?)?([^\s:]+):(?: line | )?\d+: ", line)
    return f"{place[0]}{MASK}" if place and is_secret_file(place[1]) else line


def _prints_secrets(step: Step) -> bool:
    if step.program == "printenv":
        return True
    return step.program in _PRINTERS and any(is_secret_file(word[:_LONGEST_NAME]) for word in step.words[1:])
