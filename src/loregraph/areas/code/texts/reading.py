"""Reads a text file as one node."""

import os
import posixpath
import re

from loregraph.areas.code import CONFIG, FORMAT
from loregraph.areas.code.identity import code_id, file_key
from loregraph.areas.code.texts.formats import UNKNOWN, Format, format_of
from loregraph.areas.code.texts.selection import is_records, most_characters
from loregraph.areas.code.texts.syntax import SYNTAXES, Syntax
from loregraph.engine.manifest import File, Parts
from loregraph.language import exclusions
from loregraph.language.roles import EXAMPLE, FILE_ROLE, TEST, file_role
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, LeftOut
from loregraph.model.nodes import Node, digest_of

_SCRIPT = Format("shell", "source", "script")
_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|(?<!\w)'[^'\n]*+'"""
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")


def read(file: File) -> Parts:
    path = file.source.path
    format = format_of(path)
    if os.path.getsize(file.location) > limits.CODE_BYTES:
        file.leave_out(exclusions.DATA)
    text = _text_of(file, format)
    if format == UNKNOWN and text.startswith("#!"):
        format = _SCRIPT
    role = _role(path, format)
    if exclusions.is_minified(text):
        file.leave_out(exclusions.MINIFIED)
    if exclusions.says_it_is_generated(text):
        file.leave_out(exclusions.GENERATED)
    if len(text) > most_characters(format, is_fixture=role == TEST) or is_records(format, text):
        file.leave_out(exclusions.DATA)
    return [[node_of(file, text, format)]]


def node_of(file: File, text: str, format: Format) -> Node:
    source, body = file.source, text.rstrip()
    props = {"root": source.root, "path": source.path, FORMAT: format.name, "purpose": format.purpose}
    if role := _role(source.path, format):
        props[FILE_ROLE] = role
    return Node(
        code_id(file_key(source), ""),
        "file",
        source.path[-limits.TITLE_CHARACTERS :],
        body,
        props={**props, "line": 1, "first_line": 1, "end_line": body.count("\n") + 1},
        origin="extracted",
        source=source,
        digest=fingerprint(body, SYNTAXES[format.name]) or digest_of(body or file_key(source)),
    )


def fingerprint(text: str, syntax: Syntax) -> str:
    """Stays the same through a change of comments or layout. It is empty for a text that has nothing else."""
    if syntax.comment:
        text = re.sub(f"({_QUOTED})|{syntax.comment}", lambda found: found[1] or "", text, flags=re.MULTILINE)
    tokens = re.compile(rf"{_QUOTED}|[\w.#$@/:*-]+|\S")
    if not syntax.is_indented:
        return digest_of(*found) if (found := tokens.findall(text)) else ""
    lines, indents = [], [0]
    for line in filter(str.strip, text.split("\n")):
        indent = len(line) - len(line.lstrip())
        indents = [*(outer for outer in indents if outer < indent), indent]
        lines.append(f"{len(indents)} {' '.join(tokens.findall(line))}")
    return digest_of(*lines) if lines else ""


def _text_of(file: File, format: Format) -> str:
    """It is no fault that a file of an unknown format is binary."""
    with open(file.location, "rb") as stream:
        head = stream.read(1000)
    is_unsure = format.name in ("text", "man", "c-like") or file.source.path.endswith(".plist")
    if is_unsure and _CONTROL.search(head.decode("latin-1")) and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise LeftOut(exclusions.BINARY)
    try:
        return file.text(limits.CODE_BYTES)
    except InvalidInput:
        if format == UNKNOWN and not file.wanted:
            raise LeftOut(exclusions.BINARY) from None
        raise


def _role(path: str, format: Format) -> str | None:
    """Only source is a test by its name: `test.yml` may be a workflow. Nor is a schema in `docs/` an example."""
    if format.purpose == "ci":
        return CONFIG
    if format.purpose == "source":
        return file_role(path if posixpath.splitext(path)[1] else f"{path}.sh")
    role = file_role(posixpath.join(posixpath.dirname(path), "file.txt.in"))
    if role == EXAMPLE and format.purpose in ("schema", "manual") and path.lower().startswith("doc"):
        return CONFIG
    return role or CONFIG
