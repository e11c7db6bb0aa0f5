"""What the operations on the library return. docs/library.md describes the fields."""

from collections.abc import Mapping

from loregraph.model.frozen import frozen
from loregraph.model.results import Skipped


@frozen
class Updated:
    """`read`, `unchanged` and `removed` count files and URLs."""

    name: str
    read: int
    unchanged: int
    removed: int
    compiled: int
    pending_vectors: int
    skipped: list[Skipped]
    warnings: list[str]


@frozen
class Base:
    name: str
    places: list[str]
    articles: int
    archived: int
    uncompiled: int
    concepts: list[str]
    questions: list[str]
    shares: Mapping[str, list[str]]
    """By other base, the concepts that both have."""


@frozen
class Listed:
    id: str
    ref: str
    title: str
    authors: list[str]
    date: str | None
    doi: str | None
    pages: int | None
    concepts: list[str]
    archived: bool


@frozen
class Index:
    base: Base
    articles: list[Listed]


@frozen
class Reading:
    article: Listed
    text: str
    next_offset: int | None


@frozen
class Said:
    id: str
    ref: str
    text: str


@frozen
class Contradiction:
    one: Said
    other: Said
    suspected: bool


@frozen
class Health:
    contradictions: list[Contradiction]
    orphans: list[str]
    """The refs of the articles that share no link and no concept with another."""
    gaps: list[str]
    """What its articles link to, or often speak of, and none is about."""
    warnings: list[str]
