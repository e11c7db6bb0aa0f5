"""What a model may change."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, Literal, get_args

from loregraph.model import checks
from loregraph.model.errors import Denied, InvalidInput, quoted
from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.workflows import POLICY, PROPOSAL

Action = Literal["modify", "archive", "distil", "merge", "link"]
_PEOPLES = ("policy", "prompt", "trait", "agent", "turn", "conversation", "asset")
"""These steer agents, are run, or are someone's own words, so text that has misled a model must not reach them."""


@frozen
class Policy:
    excluded_types: tuple[str, ...] = ()
    """Kinds, or types of skill and finding."""
    protected_statuses: tuple[str, ...] = ("peer_reviewed", "community_tested")
    assignable_statuses: tuple[str, ...] = ("unverified", "self_tested", "bugged", "deprecated")
    """Of skills."""
    actions: tuple[str, ...] = get_args(Action)
    """Of the reviewer."""


def replaced(policy: Policy, given: Mapping[str, Any]) -> Policy:
    if not isinstance(given, Mapping):
        raise InvalidInput(f"a policy must be a mapping, not {type(given).__name__}")
    names = [field.name for field in fields(policy)]
    lists = {checks.one_of("a part of a policy", name, names): checks.names(name, given[name]) for name in given}
    for action in lists.get("actions", ()):
        checks.one_of("an action", action, get_args(Action))
    return replace(policy, **lists)


def protection(policy: Policy, node: Node) -> str:
    """Why a model may not change it, or nothing."""
    if node.origin == "extracted":
        return "is read from a source"
    own = (node.kind,) if node.kind == PROPOSAL else (node.kind, node.props.get("type"))
    for excluded in (*_PEOPLES, *policy.excluded_types):
        if excluded in own:
            return f"is of the type {excluded}, which models leave alone"
    return f"is {node.status}, and so protected" if node.status in policy.protected_statuses else ""


def check(policy: Policy, old: Node | None, new: Node) -> None:
    if why := protection(policy, old or new) or _of_change(policy, old, new):
        raise Denied(f"{quoted(new.title or new.id)} {why}")


def _of_change(policy: Policy, old: Node | None, new: Node) -> str:
    assigns = new.kind == "skill" and new.status != (old.status if old else "unverified")
    if assigns and new.status not in policy.assignable_statuses:
        return f"cannot be given the status {new.status} by a model"
    if old and old.kind == PROPOSAL:
        return "is for a person to decide"
    if old and old.lifecycle != new.lifecycle and (new.lifecycle != "archived" or old.permanent):
        return "is permanent" if old.permanent else "can only be archived by a model"
    if old and old.permanent and not new.permanent:
        return "is permanent"
    if new.kind == PROPOSAL and new.lifecycle != "pending":
        return "must wait for approval"
    return protection(policy, replace(new, status=None))


def stored_policy(tx: Transaction) -> Policy:
    return replaced(Policy(), {name: record.value for name, record in tx.records.all(POLICY).items()})
