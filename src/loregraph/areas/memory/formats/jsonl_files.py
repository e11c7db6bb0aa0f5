"""Recognises what a file of JSON lines holds: an agent host's transcript, or a list of messages."""

from contextlib import ExitStack
from itertools import islice
from pathlib import PurePosixPath

from loregraph.areas.memory.formats.json_lines import Lines, open_lines
from loregraph.areas.memory.formats.streaming import closing_after
from loregraph.areas.memory.formats.transcripts import Reading
from loregraph.engine.manifest import File, Parts
from loregraph.hosts.registry import transcript_reader
from loregraph.model import limits
from loregraph.model.errors import InvalidInput

_SNIFFED = 50


def read(file: File) -> Parts | None:
    name = PurePosixPath(file.source.path)
    if name.suffix == ".zst" and not name.stem.endswith(".jsonl"):
        return None
    with ExitStack() as stack:
        lines = Lines(open_lines(stack, file))
        first = [row for row in islice(lines, _SNIFFED) if row]
        if not first and lines.too_long:
            raise InvalidInput(f"it has a line of over {limits.JSON_ENTRY_CHARACTERS:,} bytes")
        if not first and lines.broken:
            raise InvalidInput("it is not JSON lines")
        lines.go_to(0)
        if reader := transcript_reader(first):
            return closing_after(stack.pop_all(), Reading(file, lines, reader).parts())
        from loregraph.areas.memory.formats.json_files import read_lines  # a hook does without the other formats

        parts = read_lines(file, lines)
        return None if parts is None else closing_after(stack.pop_all(), parts)
