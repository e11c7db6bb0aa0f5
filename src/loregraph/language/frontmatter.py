"""The YAML header of a Markdown file, read as leniently as the tools that write it."""

import re
from typing import NamedTuple

from loregraph.language.yaml import parse_yaml
from loregraph.model.errors import InvalidInput

_LONGEST = 100_000
_HEADER = re.compile(r"\A\s{0,20}---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^([\w-]+)[ \t]*:[ \t]*(.*)((?:\n[ \t]*- .*)*)", re.MULTILINE)

Fields = dict[str, str | list[str]]


class Page(NamedTuple):
    fields: Fields
    """Those that are text or a list of texts, under lower-case names."""
    body: str
    line: int
    """The line of the file on which the body starts."""


def split_header(text: str) -> Page:
    header = _HEADER.match(text[:_LONGEST])
    if not header or (header[1].strip() and not _FIELD.search(header[1])):  # prose between two rules
        return Page({}, text, 1)
    fields = _lenient(header[1]) | {name: value for name, value in _strict(header[1]).items() if value}
    return Page(fields, text[header.end() :], header[0].count("\n") + 1)


def text_field(fields: Fields, *names: str) -> str:
    """Returns the first of these fields that is a text, or nothing."""
    return next((value for name in names if isinstance(value := fields.get(name), str) and value), "")


def list_field(fields: Fields, *names: str) -> list[str]:
    """Returns the items of the first of these fields that is set. A text is split at its commas."""
    value = next(filter(None, map(fields.get, names)), "")
    return [item.strip() for item in (value.split(",") if isinstance(value, str) else value) if item.strip()]


def _strict(header: str) -> Fields:
    if re.search(r"[\[{]{50}|(?:- ){50}", header):  # the parser is quadratic in depth
        return {}
    try:
        loaded = parse_yaml(header)
    except InvalidInput:  # lenient reading follows
        return {}
    fields: Fields = {}
    for name, value in loaded.items() if isinstance(loaded, dict) else ():
        if isinstance(value, str):
            fields[str(name).lower()] = value.strip()
        elif isinstance(value, list):
            fields[str(name).lower()] = [item for item in value if isinstance(item, str)]
    return fields


def _lenient(header: str) -> Fields:
    fields: Fields = {}
    for name, value, below in _FIELD.findall(header):
        if value.startswith("["):
            fields[name.lower()] = [_unquoted(item) for item in value.strip("[] \t").split(",")]
        elif below and not value:
            fields[name.lower()] = [_unquoted(item.strip()[2:]) for item in below.strip().split("\n")]
        else:
            fields[name.lower()] = _unquoted(value)
    return fields


def _unquoted(value: str) -> str:
    return value.strip().strip("\"'")
