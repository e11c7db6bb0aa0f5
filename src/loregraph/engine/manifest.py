"""What an area adds to the whole. A manifest is light: reading it loads none of the area's code."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from loregraph.model.nodes import Node, Source
from loregraph.model.schema import Kind, Relation, Schema


class File(NamedTuple):
    source: Source
    identity: str
    """Stands for the file, and stays the same when it is renamed."""
    text: str


class Reader(NamedTuple):
    """Turns a file into nodes.

    The function returns None for a file that is not of its format, and raises `InvalidInput` for one that
    is but cannot be read. Its ids follow from the file, so that reading twice stores once.
    """

    format: str
    """What it reads, to follow "not" in a message."""
    function: str
    """`module:name`, imported when first needed."""
    endings: tuple[str, ...]
    """Lower-case suffixes such as `.md`, or whole names of files that have none."""
    most_bytes: int
    version: int = 1
    """Raised when the same file would give other nodes, which makes `ingest` read it again."""

    def read(self, file: File) -> Sequence[Node] | None:
        module, name = self.function.split(":")
        nodes: Sequence[Node] | None = getattr(import_module(module), name)(file)
        return nodes


class Manifest(NamedTuple):
    kinds: tuple[Kind, ...] = ()
    relations: tuple[Relation, ...] = ()
    readers: tuple[Reader, ...] = ()


def schema_of(manifests: Sequence[Manifest]) -> Schema:
    return Schema(
        [kind for manifest in manifests for kind in manifest.kinds],
        [relation for manifest in manifests for relation in manifest.relations],
    )
