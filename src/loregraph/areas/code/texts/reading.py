"""Reads a text file as one node."""

import os
import posixpath
import re

from loregraph.areas.code import CONFIG, FORMAT, LANGUAGES
from loregraph.areas.code.identity import code_id, file_key
from loregraph.areas.code.texts.formats import UNKNOWN, Format, format_of
from loregraph.areas.code.texts.selection import holds_settings, is_records, most_characters
from loregraph.areas.code.texts.syntax import SYNTAXES
from loregraph.engine.ingest.reading import ending
from loregraph.engine.manifest import File, Parts
from loregraph.language import exclusions
from loregraph.language.roles import EXAMPLE, FILE_ROLE, TEST, file_role
from loregraph.language.secrets import masked
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, LeftOut
from loregraph.model.ids import digest_of
from loregraph.model.masking import note
from loregraph.model.nodes import Node

_SCRIPT = Format("shell", "source", "script")
_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|(?<!\w)'[^'\n]*+'"""
_BINARY = rb"[\x01-\x06\x0e-\x19]|\0\0"
_WIDE = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")  # how UTF-16 and UTF-32 begin


def read(file: File, text: str) -> Parts:
    path = file.source.path
    format = _format(path, text)
    role = _role(path, format)
    if exclusions.says_it_is_generated(text):
        file.leave_out(exclusions.GENERATED)
    is_long = len(text) > most_characters(format, is_fixture=role == TEST) and ending(path) not in LANGUAGES
    if is_long or is_records(format, text):
        file.leave_out(exclusions.DATA)
    if exclusions.is_minified(text):
        file.leave_out(exclusions.MINIFIED)
    return [[node_of(file, text)]]


def node_of(file: File, text: str) -> Node:
    source, body, format = file.source, text.rstrip(), _format(file.source.path, text)
    props = {"root": source.root, "path": source.path, FORMAT: format.name, "purpose": format.purpose}
    if role := _role(source.path, format):
        props[FILE_ROLE] = role
    return Node(
        code_id(file_key(source), ""),
        "file",
        source.path[-limits.TITLE_CHARACTERS :],
        _without_secret_settings(body) if holds_settings(source.path, format) else body,
        props={**props, "line": 1, "first_line": 1, "end_line": body.count("\n") + 1},
        origin="extracted",
        source=source,
        digest=fingerprint(source.path, body) or digest_of(body or file_key(source)),
    )


def _without_secret_settings(text: str) -> str:
    """Every write masks, but only here is it known that a plain word is no variable."""
    result = masked(text, is_configuration=True)
    note(result.secrets)
    return result.text


def fingerprint(path: str, text: str) -> str:
    """Stays the same through a change of comments or layout. It is empty for a text that has nothing else."""
    syntax = SYNTAXES[_format(path, text).name]
    if syntax.comment:
        text = re.sub(f"({_QUOTED})|{syntax.comment}", _without_comment, f"{text}\n", flags=re.MULTILINE)
    tokens = re.compile(rf"{_QUOTED}|[\w.#$@/*-]+|\S")
    if not syntax.is_indented:
        return digest_of(*found) if (found := tokens.findall(text)) else ""
    lines, indents = [], [0]
    for line in filter(str.strip, text.split("\n")):
        indent = len(line) - len(line.lstrip())
        indents = [*(outer for outer in indents if outer < indent), indent]
        lines.append(f"{len(indents)} {' '.join(tokens.findall(line))}")
    return digest_of(*lines) if lines else ""


def _without_comment(found: re.Match[str]) -> str:
    """A string stays, and so does what only looks like the start of a comment."""
    return found[0] if found[1] or found.end() == len(found.string) else ""


def text_of(file: File) -> str:
    """It is a fault only in source with a grammar that a file is binary or huge: other suffixes have many uses."""
    if ending(file.source.path) in LANGUAGES:
        return file.text(limits.CODE_BYTES)
    with open(file.location, "rb") as stream:
        if re.search(_BINARY, head := stream.read(1000)) and not head.startswith(_WIDE):
            raise LeftOut(exclusions.BINARY)
    if os.path.getsize(file.location) > limits.CODE_BYTES:
        file.leave_out(exclusions.DATA)
    try:
        return file.text(limits.CODE_BYTES)
    except InvalidInput:
        if (format := format_of(file.source.path)) == UNKNOWN:
            file.leave_out(exclusions.BINARY)
        elif _role(file.source.path, format) == TEST:  # a fixture may be in any encoding
            file.leave_out(exclusions.DATA)
        raise


def _format(path: str, text: str) -> Format:
    format = format_of(path)
    return _SCRIPT if format == UNKNOWN and text.startswith("#!") else format


def _role(path: str, format: Format) -> str | None:
    """Only source is a test by its name: `test.yml` may be a workflow. Nor is a schema in `docs/` an example."""
    if format.purpose == "ci":
        return CONFIG
    if format.purpose == "source" or ending(path) in LANGUAGES:
        return file_role(path if posixpath.splitext(path)[1] else f"{path}.sh")
    role = file_role(posixpath.join(posixpath.dirname(path), "file.txt.in"))
    if role == EXAMPLE and format.purpose in ("schema", "manual") and path.lower().startswith("doc"):
        return CONFIG
    return role or CONFIG
