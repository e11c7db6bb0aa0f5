"""What stands beside a node that is read or written: what it is about, and what its author may have meant it to be."""

from collections.abc import Iterator
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.symbols import paths_in, split_name, symbols_named, without_code
from loregraph.engine.write.anchors import anchors_of, cautions_of
from loregraph.engine.write.entries import symbols_in
from loregraph.engine.write.refs import cite, path_ref
from loregraph.language.names import exact_key, name_key
from loregraph.model.errors import quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.model.results import Anchor
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction

_ADVICE = "to be told when {} changes, give that as about"


class Remarks(NamedTuple):
    about: list[str]
    """Refs."""
    cautions: list[str]
    unanchored: list[str]
    """For each name or path in its text that is in the graph and has made no anchor, how to make one."""
    duplicates: list[str]
    """The ids of the other nodes of its kind that say the same."""


def remarks_on(engine: Engine, node: Node) -> Remarks:
    if node.origin != "stated":
        return Remarks([], [], [], [])
    with engine.store.read() as tx:
        anchors = anchors_of(tx, [node.id])[node.id]
        about = [a.target.title if a.target.origin == "inferred" else cite(tx, a.target) for a in anchors]
        loose = []
        if node.position is None:
            loose = [*_loose_names(tx, engine.schema, node, anchors), *_loose_paths(tx, node, anchors)]
        return Remarks(about, list(cautions_of(tx, engine.schema, [node])[node.id]), loose, _duplicates(tx, node))


def _loose_names(tx: Transaction, schema: Schema, node: Node, anchors: list[Anchor]) -> Iterator[str]:
    ids = {anchor.target.id for anchor in anchors}
    for name in symbols_in(node):
        found, last = symbols_named(tx, name), split_name(name)[1][-1]
        if len(found) > 1 and ids.isdisjoint(label.id for label in found):
            yield f"{quoted(name)} names {len(found)} symbols; to anchor it, write one such as {path_ref(found[0])}"
        elif not found and name.endswith(f".{last}"):
            holders = symbols_named(tx, name.removesuffix(f".{last}"))
            if [schema.kinds[label.kind].has_unread_parts for label in holders if label.id not in ids] == [True]:
                yield f"{quoted(name)} is no symbol; {_ADVICE.format(path_ref(holders[0]))}"


def _loose_paths(tx: Transaction, node: Node, anchors: list[Anchor]) -> Iterator[str]:
    """A path alone makes no anchor: most only point the way, and every edit of the file would flag them."""
    covered, paths = {anchor.target.source for anchor in anchors}, paths_in(without_code(node.body))
    named = tx.nodes.named([key for path in paths for key in (exact_key(path), name_key(path))]) if paths else {}
    for path in paths:
        found = named.get(exact_key(path)) or named.get(name_key(path), [])
        files = {label.source for label in found if label.origin == "extracted" and label.lifecycle != "gone"}
        if len(files) == 1 and files.isdisjoint(covered):
            yield f"a path makes no anchor; {_ADVICE.format(quoted(path))}"


def _duplicates(tx: Transaction, node: Node) -> list[str]:
    namesakes = [label.id for labels in tx.nodes.named([name_key(node.title)]).values() for label in labels]
    others = tuple(id for id in namesakes if id != node.id)
    return tx.nodes.ids(Filter(ids=others, kinds=(node.kind,), digests=(node.digest,))) if others else []
