"""Records the calls of tools that Loregraph makes itself, as those of a host's agent are recorded."""

import json
from collections.abc import Mapping
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.write.entries import safe_value
from loregraph.language.actions import action_from, without_secrets_of
from loregraph.language.dates import now
from loregraph.language.names import spaced
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.ids import random_id
from loregraph.model.masking import noting
from loregraph.model.work import Action, Exchange, ToolUse

_LONGEST_ARGUMENT = 100  # characters; a longer one is content, such as a file's
_CONTENT_WORDS = frozenset({"content", "contents", "text", "old", "new", "replacement", "edits", "patch", "diff"})


def action_of_call(tool: str, arguments: Mapping[str, Any], error: str | None) -> Action:
    """Returns what is kept of a call that has just ended. `error` is None if it succeeded."""
    with noting(pass_on=False):
        written = {name: json.dumps(value, ensure_ascii=False) for name, value in safe_value(dict(arguments)).items()}
    listed = ", ".join(f"{name}={'…' if _is_content(name, text) else text}" for name, text in written.items())
    output = without_secrets_of(json.dumps(dict(arguments), ensure_ascii=False, default=str), error) if error else ""
    use = ToolUse("call", f"{tool}({listed})", random_id(), now().isoformat(), output=output, failed=error is not None)
    return action_from(use)


def _is_content(name: str, text: str) -> bool:
    return len(text) > _LONGEST_ARGUMENT or not _CONTENT_WORDS.isdisjoint(spaced(name).lower().split())


def record_calls(engine: Engine, exchange: Exchange) -> list[str]:
    """Returns warnings: the calls have been made, and their answer must not be lost."""
    try:
        with noting(pass_on=False):
            engine.record_work([exchange])
    except Denied:  # the graph is read-only, as its caller has asked
        return []
    except Unavailable as error:
        return [f"no episode was recorded: {error}"]
    return []
