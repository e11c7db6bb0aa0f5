"""Reads the lines of files that a text names: in prose, or as the frames of a stack trace in any language."""

import re
from typing import NamedTuple

from loregraph.language.patterns import lazy_pattern
from loregraph.model.frozen import frozen

_PATH = r"(?<![\w./\\@+-])(?P<path>[\w./\\@+-]{1,300}\.[a-z]\w{0,8}|(?:[\w.-]{1,99}/){0,9}[A-Z][A-Za-z]{2,20}file)"
_LOCATIONS = (
    lazy_pattern(
        rf"""{_PATH}(?::|: ?line |[`"']?,? (?:at |on |\()?[Ll]ines? |(?:\?plain=1)?#L|\((?=\d+(?:,\d+)?\)))"""
        r"(?P<line>\d{1,9})(?:\b|(?=C\d))"
    ),
    lazy_pattern(rf"""\b[Ll]ines? (?P<line>\d{{1,9}})(?:-\d{{1,9}})? (?:of|in) (?:file )?[`"']?{_PATH}\b"""),
)
_LINE_BREAK = lazy_pattern(r'[\r\n]|\\n(?=\s)|(?<=\S)(?= {2,9}(?:at |File "))')  # a log may have a trace on one line
_PRINTED = lazy_pattern(r'^(?:\s|at |File "|#\d)|\d:? ?in [`\'<]|\d: in ')
_FUNCTION = lazy_pattern(r'\bat (?:async |new )?(?:[\w$]+\.)*([\w$]+) \(|", line \d+, in (\w+)')
_INSTALLED = lazy_pattern(
    r".*/(?:node_modules(?:/@[^/]+)?|gems|registry/src/[^/]+|pkg/mod/[^@]+(?=/[^/]+@)"
    r"|vendor/[^/]+(?=/.*\.php$)|(?P<python>(?:site|dist)-packages|lib/python[\d.]+))/(?P<name>[^/]+?)(?:[-@]v?\d+\.[^/]*)?(?:/|$)"
)
_LONGEST_LINE = 1000
_MOST_IN_A_LINE = 6
_FRAMING = 2  # lines: a heading and the error


class Frame(NamedTuple):
    path: str
    line: int
    words: frozenset[str]
    """Those beside the path, among which is the function's name."""
    function: str
    """Its name, if the trace's format makes that certain."""


@frozen
class Trace:
    frames: list[Frame]
    """The innermost first."""
    share: float
    """Of the text's lines, those that are frames or their source."""
    is_printed: bool
    """Whether it looks like a program's output, and not like prose."""


@frozen
class Package:
    name: str
    is_folder: bool
    """Whether its source, too, lies in a folder of that name, as Python's does."""


def read_trace(text: str) -> Trace:
    lines = [line[:_LONGEST_LINE] for line in _LINE_BREAK.split(text.lstrip()) if line.strip()]
    frames, covered, before, is_printed = [], set[int](), "", False
    for at, line in enumerate(lines):
        patterns = _LOCATIONS if any(map(str.isdecimal, line)) else ()  # each has the number of a line
        places = sorted((found for pattern in patterns for found in pattern.finditer(line)), key=re.Match.start)
        for found in places[:_MOST_IN_A_LINE]:
            words = set(re.findall(r"\w+", line.replace(found[0], " "))) - {"at", "in", "File", "from"}
            if not any(word[0].isalpha() or word[0] == "_" for word in words):  # Go and Rust name it on the line before
                words = set(re.findall(r"\w+", before))
            called = _FUNCTION.search(line) if _PRINTED.search(line) else None
            function = (called[1] or called[2]) if called else ""
            frames.append(Frame(found["path"], int(found["line"]), frozenset(words), function))
            covered |= {at, at + 1}
            is_printed = is_printed or bool(_PRINTED.search(line)) or (at > 0 and found.start("path") == 0)
        before = "" if places else line
    if frames and frames[0].path.endswith(".py"):
        frames.reverse()
    return Trace(frames, min(1.0, len(covered) / max(1, len(lines) - _FRAMING)), is_printed)


def installed_package(path: str) -> Package | None:
    """Returns the package that a path lies in, if that is where a package manager puts one."""
    found = _INSTALLED.match("/" + path.replace("\\", "/"))
    return Package(found["name"], bool(found["python"])) if found else None
