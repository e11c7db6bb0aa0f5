"""Works out which commits changed a symbol or a span of lines, and how. It runs git, so no write may be open."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.code import FILE_KINDS, LANGUAGES
from loregraph.areas.code.history import lookups
from loregraph.areas.code.history.log import Log, load_log, load_state
from loregraph.areas.code.identity import code_id, commit_id, file_key, path_key
from loregraph.areas.code.parsing.symbols import Symbol
from loregraph.engine.core import Engine
from loregraph.engine.ingest.reading import ending
from loregraph.engine.sources import ledger, roots
from loregraph.engine.worktrees.registry import folder_in_worktree
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.language.decoding import clean, decode
from loregraph.language.secrets import mask
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Source
from loregraph.store.protocol import Transaction
from loregraph.system import git_log
from loregraph.system.git_log import LineEdit, Span
from loregraph.system.worktrees import worktree_at

_MOST_MOVES = 5
_MOSTLY = 0.6
_TELLING = 40  # characters; fewer may be removed in one place and added in another by chance


class LineChange(NamedTuple):
    commit: Node
    added: list[str]
    """Masked, and without the lines that were only indented or moved."""


class LineHistory(NamedTuple):
    changes: list[LineChange]
    """The newest first, without those that changed only layout or place."""
    warnings: list[str]
    """If there is one, the commits are those of the whole file, and have no lines."""


def of_symbol(engine: Engine, tx: Transaction, symbol: Node, seconds: float = limits.HISTORY_SECONDS) -> LineHistory:
    """The commits that changed a function, class or constant, or the comments above it."""
    assert symbol.source, "a symbol is read from a file"
    props = symbol.props
    return of_lines(engine, tx, symbol.source, props["first_line"], props["end_line"], seconds, props["qualname"])


def of_lines(
    engine: Engine,
    tx: Transaction,
    file: Source,
    first: int,
    last: int,
    seconds: float = limits.HISTORY_SECONDS,
    qualname: str = "",
) -> LineHistory:
    """The commits that changed these lines of a file, as it was last ingested. They may be the symbol `qualname`."""
    tip, deadline = load_state(tx, file.root).head, time.monotonic() + seconds
    whole = tx.nodes.ids(Filter(kinds=FILE_KINDS, origin="extracted", source=file, lifecycles=LIVING))
    log = load_log(tx, file.root)
    if not log.entries:
        return LineHistory([], [])
    try:
        top = _top(engine, tx, file.root)
        content = git_log.content_at(top, tip, file.path)
        if content is None or not (span := _committed(tx, top, file, content, Span(file.path, first, last), qualname)):
            return LineHistory([], [])
        edits = list(_edits(top, tip, span, file.root, log, deadline))
        shows_lines = not _holds_forgotten(tx, file, content, span)
    except (Unavailable, InvalidInput) as error:
        return _of_whole_file(tx, whole, str(error))
    ids = [commit_id(file.root, edit.commit) for edit in edits]
    commits = tx.nodes.get(tx.nodes.ids(Filter(ids=tuple(ids))))
    changes = [
        LineChange(commits[id], _added(edit) if shows_lines else [])
        for id, edit in zip(ids, edits, strict=True)
        if id in commits and _without_layout(edit.before) != _without_layout(edit.after)
    ]
    return LineHistory(changes, [])


def _of_whole_file(tx: Transaction, ids: Sequence[str], cause: str) -> LineHistory:
    changes = [LineChange(commit, []) for commit in lookups.commits_of(tx, ids)]
    return LineHistory(changes, [f"these are the commits of the whole file: {cause}"] if changes else [])


def _top(engine: Engine, tx: Transaction, name: str) -> Path:
    for root in roots.registered(engine, tx):
        if root.name == name and worktree_at(folder := folder_in_worktree(engine, root) or root.folder):
            return folder
    raise Unavailable(f"the repository {name} is not on this machine")


def _committed(tx: Transaction, top: Path, file: Source, content: bytes, span: Span, qualname: str) -> Span | None:
    """Where the lines are in the committed `content`. None if all of them are new."""
    reading = ledger.readings(tx, file.root, file.path).get(file)
    if reading and reading.was_of(content):
        return span if span.first <= len(content.splitlines()) else None
    for symbol in _symbols(file, content) if qualname else ():
        if symbol.qualname == qualname:
            return Span(file.path, symbol.first_line, symbol.end_line)
    edited = b""
    with suppress(OSError):
        if (top / file.path).is_file():
            edited = (top / file.path).read_bytes()
    if not (reading and reading.was_of(edited)):
        raise Unavailable("it has changed since the last ingest")
    matcher = SequenceMatcher(None, content.splitlines(), edited.splitlines())
    lines = [
        line + 1
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        for line in range(start, end)
        if new_end > new_start and span.first <= min(new_start + line - start + 1, new_end) <= span.last
    ]
    return Span(file.path, lines[0], lines[-1]) if lines else None


def _symbols(file: Source, content: bytes) -> Sequence[Symbol]:
    from loregraph.areas.code.reading import parsed

    with suppress(InvalidInput):
        if ending(file.path) in LANGUAGES and len(content) <= limits.CODE_BYTES:
            return parsed(file.path, decode(content)).symbols
    return ()


def _holds_forgotten(tx: Transaction, file: Source, content: bytes, span: Span) -> bool:
    forgotten = tx.records.all(FORGOTTEN)
    return any(
        code_id(file_key(file), symbol.qualname) in forgotten
        for symbol in (_symbols(file, content) if forgotten else ())
        if symbol.first_line <= span.last and span.first <= symbol.end_line
    )


def _edits(top: Path, tip: str, span: Span, root: str, log: Log, deadline: float) -> Iterator[LineEdit]:
    """Git follows a file's renames, but not lines that were moved. Neither is followed into a hidden file."""
    oldest, hidden = next(reversed(log.entries)), set(log.hidden)
    boundary = git_log.shallow_boundary(top)
    for _ in range(_MOST_MOVES):
        edits = git_log.line_edits(top, tip, span, oldest, deadline - time.monotonic())
        moved = None
        for edit in edits:
            if edit.commit in boundary:
                return
            if edit is edits[-1] and not edit.before:
                moved = _moved_from(top, edit, deadline)
            if path_key(root, moved[0].path if moved else edit.old_path) in hidden:
                yield edit._replace(before=[])
                return
            yield edit._replace(before=moved[1]) if moved else edit
        if not moved:
            return
        tip, span = f"{edits[-1].commit}^", moved[0]


def _moved_from(top: Path, edit: LineEdit, deadline: float) -> tuple[Span, list[str]] | None:
    """The lines that the same commit removed elsewhere, if they are most of those that it added here."""
    added = [line.strip() for line in edit.after]
    needed = max(_TELLING, _MOSTLY * sum(map(len, added)))
    best = None
    for span, lines in git_log.removed_lines(top, edit.commit, deadline - time.monotonic()):
        removed = [line.strip() for line in lines]
        if sum(map(len, filter(set(removed).__contains__, added))) < needed:
            continue
        blocks = SequenceMatcher(None, added, removed, autojunk=False).get_matching_blocks()[:-1]
        longest = max(blocks, key=lambda block: sum(map(len, added[block.a : block.a + block.size])))
        near = [block for block in blocks if abs(block.b - block.a - longest.b + longest.a) <= len(added) // 2]
        if (size := sum(len(line) for block in near for line in added[block.a : block.a + block.size])) >= needed:
            start, end, needed = near[0].b, near[-1].b + near[-1].size, size
            best = Span(span.path, span.first + start, span.first + end - 1), lines[start:end]
    return best


def _without_layout(lines: Sequence[str]) -> str:
    return re.sub(r"[,;](?=[)\]}]|$)", "", "".join("".join(lines).split()).replace("'", '"'))


def _added(edit: LineEdit) -> list[str]:
    """Each side is masked whole, since the line above a value may be what shows it to be a secret."""
    before, after = (mask(clean("\n".join(side))).splitlines() for side in (edit.before, edit.after))
    matcher = SequenceMatcher(None, [line.strip() for line in before], [line.strip() for line in after])
    spans = [(start, end) for tag, _, _, start, end in matcher.get_opcodes() if tag != "equal"]
    return [line for start, end in spans for line in after[start:end] if line.strip()]
