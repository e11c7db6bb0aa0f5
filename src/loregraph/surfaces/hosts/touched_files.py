"""Tells an agent what is known of the files that it has read or edited."""

import os
from itertools import islice
from pathlib import Path

from loregraph.model.ids import digest_of, listing_key
from loregraph.model.work import WINDOWS
from loregraph.surfaces.hosts.call import Call

KINDS = ("note", "fact", "decision", "skill", "finding", "governed_claim", "policy")
"""As `file_notes.told_kinds` gives them, which would load every manifest. A test keeps them the same."""
_TOKENS = 300
_MOST_FILES = 3  # that one call is told of; the others wait until they are touched again
_SECONDS_FOR_LOCK = 2


def notes_on_files(call: Call) -> str:
    paths = (os.path.join(use.folder, use.subject) for use in call.event.uses if use.sort in ("read", "edit"))
    files = dict.fromkeys(os.path.realpath(os.path.expanduser(path)) for path in paths if path.isprintable())
    marks = {file: mark for file in files if (mark := _news_of(call, file)) is not None}
    if not marks:
        return ""
    from loregraph.areas.memory.file_notes import recall_file
    from loregraph.graph import engine_of

    with call.open(timeout=_SECONDS_FOR_LOCK) as graph:
        found = (recall_file(engine_of(graph), Path(file), _TOKENS, call.window, mark) for file, mark in marks.items())
        return "\n".join(islice((context.text for context in found if context.text), _MOST_FILES))


def _news_of(call: Call, file: str) -> str | None:
    """Returns None if the agent has been told all that may be known of the file.

    Otherwise it returns the mark by which this state is known again, which is empty if the graph must always be asked.
    """
    from loregraph.store.glance import at_file

    seen = at_file(call.place, file, KINDS, listing_key("undone", ""), (WINDOWS, call.window))
    if seen is None:
        return ""
    found, window = seen
    given = set(window[1]) if window else set()
    mark = digest_of(file, repr(found))
    return None if mark in given or given.issuperset(id for id, _ in found) else mark
