"""Erases what goes with a file, and spares what a person has stated or edited."""

from collections.abc import Collection
from itertools import pairwise

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Belonging
from loregraph.engine.write import erasure
from loregraph.engine.write.entries import file_names
from loregraph.engine.write.revisions import edited_fields
from loregraph.engine.write.storage import stated_lifecycle
from loregraph.model.filters import Filter
from loregraph.model.ids import SYSTEM
from loregraph.model.nodes import LIVING, MODEL, Edge, Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

_MARKS = {"lifecycle", "permanent"}


def belongings(engine: Engine, tx: Transaction, ids: Collection[str]) -> dict[str, Belonging]:
    """For stated nodes that were read from files. One that has been edited, or that no area claims, is the person's."""
    nodes = tx.nodes.get(ids).values()
    found: dict[str, Belonging] = dict.fromkeys((node.id for node in nodes), "person")
    unedited = [node for node in nodes if not _is_edited(tx, node)]
    for area in engine.manifests:
        if area.belonging and unedited:
            found |= area.belonging(tx, unedited)
    return found


def remove(engine: Engine, tx: Transaction, ids: Collection[str], title: str) -> list[Node]:
    """With what the system has derived from them, and the wholes that they leave empty.

    Those that someone has linked, hidden or marked stay as blanks, so that this comes back with them. Returns the
    derived nodes that stay as they are, because a person has edited them.
    """
    all_ids = erasure.with_dependants(engine, tx, [*ids, *_emptied(engine, tx, ids)], "inferred")
    reached = tx.nodes.get(all_ids)
    spared = [node for node in reached.values() if _is_edited(tx, node)]
    going = reached.keys() - {node.id for node in spared}
    if not going:
        return spared
    erasure.tell_areas(engine, tx, [reached[id] for id in going], asked=False)
    nodes = tx.nodes.get(going).values()  # a turn is no longer archived when its summary goes
    lasting = {node.id for node in nodes if node.origin != "inferred"}
    edges = [edge for edge in tx.edges.of(lasting, origin="stated") if not _follows_from_text(edge, lasting)]
    linked = {end for edge in edges for end in (edge.from_id, edge.to_id)}
    kept = [node for node in nodes if node.id in lasting and (node.id in linked or _is_marked(node))]
    blanks = [Entry(erasure.blank(node, title), names=[] if node.parent else file_names(node)) for node in kept]
    erasure.erase(tx, nodes, blanks, edges)
    return spared


def _emptied(engine: Engine, tx: Transaction, ids: Collection[str]) -> list[str]:
    going = set(ids)
    parents = {node.parent for node in tx.nodes.get(ids).values() if node.parent and node.origin == "stated"}
    staying = tx.nodes.labels(Filter(parents=tuple(parents), lifecycles=LIVING))
    empty = parents - {label.parent for label in staying if label.id not in going}
    return [id for id, belonging in belongings(engine, tx, empty).items() if belonging == "file"]


def _is_edited(tx: Transaction, node: Node) -> bool:
    """A mark is no edit where it can come back with the file. Nor is a model's rewording of what was derived."""
    if node.origin != "stated" or node.lifecycle == "gone" or node.revision == 1:
        return False
    for old, new in pairwise([*tx.nodes.revisions(node.id), node]):
        if new.updated_by == SYSTEM:
            continue
        if node.source:
            if edited_fields(old, new) - _MARKS:
                return True
        elif not (new.updated_by or "").startswith(MODEL):
            return True
    return False


def _follows_from_text(edge: Edge, going: Collection[str]) -> bool:
    return edge.from_id in going and "named" in edge.props


def _is_marked(node: Node) -> bool:
    return node.lifecycle == "gone" or (bool(node.source) and (node.permanent or stated_lifecycle(node) != "active"))
