"""Reads a log, or a chat saved as text: a turn for each speaker's label, or else for each paragraph or line."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from loregraph.areas.memory.formats.conversations import Talk, parts_of
from loregraph.areas.memory.formats.messages import message_from
from loregraph.engine.manifest import File, Parts
from loregraph.language.dates import parse_time
from loregraph.language.english import ROLES
from loregraph.model import limits
from loregraph.model.errors import InvalidInput

_TIME = r"\[?(?P<time>\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*(?:Z|[+-]\d\d:?\d\d)?)\]?[ \t-]*"
_LEVEL = r"(?:trace|debug|info|notice|warn|warning|error|fatal|critical)\b"
_SIDES = "user|human|assistant|ai|system|agent|bot"
# Any name can follow a time. Without one, "Note:" would be a speaker, so only a side of the talk counts.
_LABEL = (
    rf"^(?:{_TIME}(?!{_LEVEL})<?(?P<name>[^\W\d][\w.-]{{0,30}}(?: \w{{1,30}})?)[:>]|\**(?P<side>{_SIDES})\**:\**)\s"
)


def read(file: File) -> Parts | None:
    path, text = PurePosixPath(file.source.path), file.text(limits.DOCUMENT_BYTES).strip()
    labels = list(re.finditer(_LABEL, text.replace("\xa0", " "), re.IGNORECASE | re.MULTILINE))
    if len(labels) > 1 and labels[0].start() == 0:
        ends = [label.start() for label in labels[1:]] + [len(text)]
        raws = [_spoken(label, text[label.end() : end]) for label, end in zip(labels, ends, strict=True)]
    elif path.suffix.lower() == ".log":
        raws = [
            _entry(piece) for piece in re.split(r"\n\s*\n" if re.search(r"\n[ \t]*\n", text) else r"\n(?!\s)", text)
        ]
    else:
        return None
    return parts_of(file, Talk("", path.stem, (message_from(raw, number) for number, raw in enumerate(raws, 1))), set())


def _spoken(label: re.Match[str], text: str) -> dict[str, object]:
    speaker = label["side"] or label["name"]
    role = speaker if speaker.lower() in ROLES else "user"
    return {"role": role, "name": speaker, "content": text.strip(), "time": _time(label["time"])}


def _entry(text: str) -> dict[str, object]:
    dated = re.match(_TIME, text)
    return {"role": "log", "content": text, "time": _time(dated["time"] if dated else None)}


def _time(written: str | None) -> object:
    with suppress(InvalidInput):  # it only looked like a time
        return parse_time(written.rstrip(":.,")) if written else None
    return None
