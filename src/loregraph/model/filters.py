"""Which nodes a read is about."""

from datetime import datetime

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Lifecycle, Origin, Source


@frozen
class Filter:
    """A node passes when it meets every field that is set. It needs all of `tags`, and one of each other list."""

    ids: tuple[str, ...] | None = None
    kinds: tuple[str, ...] | None = None
    tags: tuple[str, ...] = ()
    """The rarest last, if that is known."""
    authors: tuple[str, ...] | None = None
    after: datetime | None = None
    before: datetime | None = None
    lifecycles: tuple[Lifecycle, ...] | None = ("active",)
    archived_kinds: tuple[str, ...] = ()
    """Kinds that pass when they are archived, whatever `lifecycles` says."""
    without_kinds: tuple[str, ...] = ()
    outside: tuple[str, int] | None = None
    """A parent and a position: its parts from there on do not pass."""
    status: str | None = None
    without_statuses: tuple[str, ...] = ()
    props: tuple[tuple[str, tuple[str | int, ...]], ...] = ()
    """Each is the name of a prop, and the values that it may have."""
    without_prop: str | None = None
    origin: Origin | None = None
    source: Source | None = None
    parents: tuple[str, ...] | None = None
    digests: tuple[str, ...] | None = None
    unedited_since: datetime | None = None
    permanent: bool | None = None
