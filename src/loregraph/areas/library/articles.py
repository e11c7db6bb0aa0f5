"""Makes an article of a Markdown or plain text file, or of another format that has been turned into Markdown."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from loregraph.areas.library import article_id
from loregraph.engine.manifest import File, Parts
from loregraph.language.dates import parse_time
from loregraph.language.frontmatter import Fields, list_field, split_header
from loregraph.language.markdown import outline
from loregraph.language.roles import role_props
from loregraph.model import limits
from loregraph.model.errors import InvalidInput
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Source

_ORGANISATION = re.compile(
    r"\b(?:Inc|Ltd|LLC|GmbH|Corp|Co|Company|Department|Ministry|University|Institute|Foundation|Agency|Office|of|for)\b"
)


class Converted(NamedTuple):
    body: str
    title: str
    authors: str
    date: str
    identifiers: str
    """Where a DOI may stand, beside the start of the text."""
    props: Mapping[str, Any]


def article_of(source: Source, read: Converted) -> Node:
    title = " ".join(read.title.split()) or outline(read.body[:5000]).title or _stem(source)
    authors, date = authors_of(read.authors), f"{read.date}-01-01" if re.fullmatch(r"\d{4}", read.date) else read.date
    more = {"authors": authors, "doi": doi_in(read.identifiers) or _own_doi(read.body)}
    return _article(source, title, read.body, ", ".join(authors), date, {"line": 1, **read.props, **more})


def _article(source: Source, title: str, body: str, author: str, date: str, props: Mapping[str, Any]) -> Node:
    """Props without a value are left out."""
    filled = {name: value for name, value in props.items() if value}
    return Node(
        id=article_id(source),
        kind="article",
        title=title[: limits.TITLE_CHARACTERS],
        body=body.rstrip(),
        props={"root": source.root, "path": source.path, **role_props(source.path), **filled},
        origin="extracted",
        author=author[: limits.NAME_CHARACTERS] or None,
        source=source,
        occurred_at=_date(date),
    )


def authors_of(written: str | Sequence[str]) -> list[str]:
    """`Silva, Ana` is one person, and `Ana Silva, Bo Li` are two."""
    found: list[str] = []
    for entry in (entry.strip() for entry in (written.split(";") if isinstance(written, str) else written)):
        if _ORGANISATION.search(entry):
            found.append(entry)
            continue
        for part in re.split(r" and | & ", entry):
            pieces = [piece.strip() for piece in part.split(",") if piece.strip()]
            found += [f"{pieces[1]} {pieces[0]}"] if len(pieces) == 2 and " " not in pieces[0] else pieces
    known = [name[: limits.NAME_CHARACTERS] for name in found if name.lower() not in ("unknown", "anonymous")]
    return known[: limits.NAMES]


def doi_in(text: str) -> str | None:
    return found[0].rstrip(".,;)]") if (found := re.search(r"\b10\.\d{4,9}/[^\s\"<>]{1,200}", text)) else None


def _own_doi(body: str) -> str | None:
    """One that comes later, or under the references, is another work's."""
    return doi_in(re.split(r"(?im)^\W*(?:references|bibliography|Page 2)\b", body[:6000])[0])


def _stem(source: Source) -> str:
    """A site's front page goes by its host."""
    return front[1] if (front := re.fullmatch(r"https?://([^/]+)/?", source.path)) else PurePosixPath(source.path).stem


def read(file: File) -> Parts:
    fields, body, line = split_header(file.text(limits.DOCUMENT_BYTES))
    body = body.rstrip()
    if not body and not fields:
        return []
    stem = _stem(file.source)
    title = _text(fields, "title") or outline(body).title or stem
    props = {"line": line, "header": fields, "summary": _text(fields, "description") or _text(fields, "summary")}
    date = _text(fields, "date") or _text(fields, "created") or stem[:10]
    article = _article(file.source, title, body, _text(fields, "author"), date, props)
    tags = tuple(tag.removeprefix("#") or tag for tag in list_field(fields, "tags", "tag"))
    return [[replace(article, tags=tags, aliases=tuple(list_field(fields, "aliases", "alias")))]]


def _text(fields: Fields, name: str) -> str:
    value = fields.get(name, "")
    return value if isinstance(value, str) else ", ".join(value)


def _date(written: str) -> datetime | None:
    """A date that cannot be read, such as a template's placeholder, stays in the header's props as written."""
    with suppress(InvalidInput):
        return None if re.fullmatch(r"\d+", written) else parse_time(written)
    return None
