"""What makes a node a page of the wiki: its type, level, status and slug. They hold however it is written."""

from itertools import count
from typing import get_args

from loregraph.areas.skills import SkillType, Status
from loregraph.engine.manifest import Derived
from loregraph.engine.write.refs import resolve_kind
from loregraph.engine.write.writer import Writer
from loregraph.language.names import exact_key, name_key, slug
from loregraph.model import checks
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Ref
from loregraph.store.protocol import Transaction

_LEVELS = {"capability": 1, "workflow": 1, "procedure": 2, "heuristic": 3, "constraint": 4}
_LONGEST_SLUG = 80
_TRIED_AT_ONCE = 100


def derive(node: Node) -> Derived:
    """A slug is made once, so that it goes on finding the page after its title has changed."""
    kind = checks.one_of("a skill's type", node.props.get("type", "generic"), get_args(SkillType))
    fixed = node.props.get("fixed_level")
    level = _LEVELS.get(kind) if fixed is None else checks.whole("fixed_level", fixed, 1, 4)
    own = slug(checks.text("a slug", node.props.get("slug", node.title or node.id), 10_000))[:_LONGEST_SLUG].strip("-")

    def claim_slug(writer: Writer, tx: Transaction, stored: Node) -> None:
        if stored.origin == "stated" and len(tx.nodes.named([exact_key(own)]).get(exact_key(own), ())) > 1:
            renamed = replace(stored, props={**stored.props, "slug": _free(tx, own[: _LONGEST_SLUG - 8])})
            writer.save(tx, [writer.edit(stored, renamed, minor=True)])

    status = checks.one_of("a skill's status", node.status or "unverified", get_args(Status))
    name = own or node.id
    keys = exact_key(name), name_key(name)  # loosely too, so that wikilinks to its first title outlast a new one
    return Derived({"type": kind, "level": level, "slug": name}, (), claim_slug, status, keys)


def skill_at(tx: Transaction, ref: Ref) -> Node:
    return resolve_kind(tx, ref, "skill")


def _free(tx: Transaction, taken: str) -> str:
    for start in count(2, _TRIED_AT_ONCE):
        tried = [f"{taken}-{number}" for number in range(start, start + _TRIED_AT_ONCE)]
        used = tx.nodes.named(list(map(exact_key, tried)))
        if free := next((name for name in tried if exact_key(name) not in used), None):
            return free
    raise AssertionError
