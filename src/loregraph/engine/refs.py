"""Finds the node that a ref names, and names a node for citing."""

import re

from loregraph.language.decoding import clean
from loregraph.language.names import exact_key, name_key
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, NotFound, did_you_mean, quoted
from loregraph.model.nodes import Node, Ref
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_LISTED = 8


def resolve(tx: Transaction, ref: Ref) -> Node:
    name = ref.id if isinstance(ref, Node) else clean(checks.text("ref", ref, limits.REF_CHARACTERS)).strip()
    if node := tx.nodes.get([name]).get(name):
        return node
    found = _candidates(tx, name) or _candidates(tx, name.strip("[]")) or _cited(tx, name.strip("[]"))
    if not found:
        raise NotFound(f"no node {quoted(name)}{did_you_mean(name_key(name), _similar_names(tx, name))}")
    if len(found) > 1:
        listed = ", ".join(
            f"{label.id} ({label.kind} {quoted(label.source or label.title)})" for label in found[:_LISTED]
        )
        raise InvalidInput(f"{quoted(name)} is ambiguous; it could be {listed}{', …' * (len(found) > _LISTED)}")
    return tx.nodes.get([found[0].id])[found[0].id]


def cite(tx: Transaction, node: Node, line: int | None = None) -> str:
    """The most readable ref that finds this node alone: its path, with the root if need be, else its id."""
    if node.source is None or node.origin != "extracted":
        return node.id
    key = exact_key(node.source.path)
    name = node.source.path if len(tx.nodes.named([key]).get(key, ())) == 1 else str(node.source)
    return f"{name}:{line}" if line else name


def _candidates(tx: Transaction, name: str) -> list[Label]:
    exact, loose = exact_key(name.removeprefix("./")), name_key(name)
    named = tx.nodes.named([exact, loose])
    found = named.get(exact) or named.get(loose, [])
    if not found and re.fullmatch("[0-9a-f]{6,}", name):
        found = tx.nodes.starting_with(name, _LISTED + 1)
    return [label for label in found if label.lifecycle != "gone" and label.origin != "inferred"] or found


def _cited(tx: Transaction, name: str) -> list[Label]:
    """The file in `path:line` or `path#heading`."""
    path = re.sub(r"(?::\d+|#.+)$", "", name)
    named = _candidates(tx, path) if path != name else []
    return [label for label in named if label.origin == "extracted" and "." in path]


def _similar_names(tx: Transaction, name: str) -> set[str]:
    key = name_key(name)
    return {
        known for length in {1, 3, len(key) // 2} if key[:length] for known in tx.nodes.keys_from(key[:length], 300)
    }
