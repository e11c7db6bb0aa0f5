"""Reads a Markdown or plain text file as one article."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath

from loregraph.engine.manifest import File, Parts
from loregraph.language.dates import parse_time
from loregraph.language.frontmatter import Fields, split_header
from loregraph.language.markdown import outline
from loregraph.model import limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node, digest_of


def read(file: File) -> Parts:
    fields, body, line = split_header(file.text(limits.DOCUMENT_BYTES))
    body = body.rstrip()
    if not body and not fields:
        return []
    stem = PurePosixPath(file.source.path).stem
    title = _text(fields, "title") or outline(body).title or stem
    more = {"header": fields, "summary": _text(fields, "description") or _text(fields, "summary")}
    article = Node(
        id=digest_of("article", file.source.root, file.source.path),
        kind="article",
        title=title[: limits.TITLE_CHARACTERS],
        body=body,
        tags=tuple(tag.removeprefix("#") or tag for tag in _list(fields, "tags", "tag")),
        aliases=tuple(_list(fields, "aliases", "alias")),
        props={"root": file.source.root, "path": file.source.path, "line": line} | {k: v for k, v in more.items() if v},
        origin="extracted",
        author=_text(fields, "author")[: limits.NAME_CHARACTERS] or None,
        source=file.source,
        occurred_at=_date(_text(fields, "date") or _text(fields, "created") or stem[:10]),
    )
    return [[article]]


def _text(fields: Fields, name: str) -> str:
    value = fields.get(name, "")
    return value if isinstance(value, str) else ", ".join(value)


def _list(fields: Fields, plural: str, singular: str) -> list[str]:
    value = fields.get(plural) or fields.get(singular, [])
    return [item.strip() for item in (value.split(",") if isinstance(value, str) else value) if item.strip()]


def _date(written: str) -> datetime | None:
    """A date that cannot be read, such as a template's placeholder, stays in the header's props as written."""
    with suppress(InvalidInput):
        return None if re.fullmatch(r"\d+", written) else parse_time(written)
    return None
