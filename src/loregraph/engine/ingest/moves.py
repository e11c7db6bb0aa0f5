"""Finds the files that have been moved to an ignored place, which no walk reports."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from posixpath import basename

from loregraph.engine.ingest.ignoring import is_tool_folder
from loregraph.engine.ingest.reading import ending
from loregraph.engine.sources.ledger import Reading, digest_of_file
from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Source

_MOSTLY = 0.6
_MOST_BYTES = 16_000_000


def into_ignored(
    top: Path, ignored: Collection[str], gone: Mapping[Source, Reading], texts: Mapping[Source, str]
) -> dict[Source, Path]:
    """For each file that has gone, an ignored one with its content, or with its name and most of its text."""
    by_ending: dict[str, list[Source]] = {}
    for source in gone:
        by_ending.setdefault(ending(source.path), []).append(source)
    found: dict[Source, Path] = {}
    for file in _files(top, ignored):
        with suppress(OSError, InvalidInput):
            sources = by_ending.get(ending(file.name), [])
            if not sources or file.is_symlink() or not file.is_file():
                continue
            size = file.stat().st_size
            same_size = [source for source in sources if gone[source].size in (None, size)]
            digest = digest_of_file(file) if same_size else ""
            found |= {source: file for source in same_size if digest and gone[source].digest == digest}
            for source in sources:
                if basename(source.path) == file.name and size <= _MOST_BYTES and _has_most_of(file, texts[source]):
                    found.setdefault(source, file)
    return found


def _files(top: Path, ignored: Collection[str]) -> Iterator[Path]:
    """Nobody keeps their own files in a tool's folder, and it may be huge."""
    for path in (top / inner for inner in sorted(ignored)):
        if not os.path.isdir(path):
            yield path
        elif not os.path.islink(path) and _is_the_persons(path):
            for folder, folders, names in os.walk(path):
                folders[:] = [name for name in folders if _is_the_persons(Path(folder, name))]
                yield from (Path(folder, name) for name in names)


def _is_the_persons(folder: Path) -> bool:
    return folder.name != ".git" and not is_tool_folder(folder)


def _has_most_of(file: Path, text: str) -> bool:
    lines = {line.strip() for line in text.splitlines() if any(map(str.isalnum, line))}
    content = decode(file.read_bytes())
    return sum(line in content for line in lines) > _MOSTLY * len(lines)
