"""The rules that every write to a finding follows, through `graph.findings` or through the graph's own verbs."""

from collections.abc import Collection
from typing import get_args

from loregraph.areas.findings import (
    GOVERNED,
    KINDS,
    NATIVE,
    PUT_AWAY,
    ROLLUP,
    UNSETTLED,
    FindingType,
    Severity,
    Status,
    closure,
    identity,
    notices,
    tags,
    text,
)
from loregraph.engine.core import Engine
from loregraph.engine.write.revisions import edited_fields
from loregraph.engine.write.writer import Writer
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM
from loregraph.model.nodes import Node, without
from loregraph.store.protocol import Transaction

_SYSTEMS_OWN = (
    "receipt",
    "superseded_by",
    "topic",
    "members",
    "sources",
    "file",
    "dropped",
    "written_characters",
    "provenance",
)
_OF_A_RECEIPT = ("generated_from", "supports")


def checked(engine: Engine, old: Node | None, new: Node, given: Collection[str] | None) -> Node:
    identity.admit(engine)
    is_rollup = old.props["type"] == ROLLUP if old else new.author == SYSTEM
    if (new.props.get("type") == ROLLUP) != is_rollup:
        raise InvalidInput(f"the type {ROLLUP} belongs to what synthesize writes")
    if given is None:
        if old is None:  # a source that has grown beside many notes must still be followed
            text.check_size(new)
        return _classified(None, new)
    if old is None and new.kind != NATIVE:
        raise Denied(
            f"nothing is added as a {new.kind}: add a finding, whose tier follows from its tags or a promotion"
        )
    if forged := [name for name in _SYSTEMS_OWN if new.props.get(name) != (old.props.get(name) if old else None)]:
        raise Denied(f"a finding's {forged[0]} is written by Loregraph alone")
    if new.props.get("agent") is not None:
        checks.text("agent", new.props["agent"], limits.NAME_CHARACTERS)
    if old:
        new = _summarised(old, new, given)
        _check_rights(engine, old, new, given)
    new = _classified(old, _with_status(old, new, given))
    text.check_size(new)
    closure.check(new)
    return new


def _classified(old: Node | None, new: Node) -> Node:
    """With its type, severity and tags checked, and what follows from them."""
    type = new.props.get("type", "note")
    type = type if type == ROLLUP else checks.one_of("type", type, get_args(FindingType))
    severity = checks.one_of("severity", new.props.get("severity", "medium"), get_args(Severity))
    # Or dropping a tag would turn imported memory into evidence.
    sources = filter(tags.is_source, old.tags) if old else ()
    props = {**new.props, "type": "bug_found" if type == "bug" else type, "severity": severity}
    new = replace(new, props=props, tags=tags.normalised([*new.tags, *sources]))
    by_hand = new.permanent and not (old and tags.is_permanent(old))
    kind = GOVERNED if "receipt" in props else tags.tier(new)
    return replace(new, kind=kind, permanent=by_hand or tags.is_permanent(new))


def _summarised(old: Node, new: Node, given: Collection[str]) -> Node:
    """A body starts with the summary, whichever of the two is edited alone."""
    if ("title" in given) == ("body" in given):
        return new
    words = text.composed(new.title, text.details_of(old)) if "title" in given else text.composed(new.body)
    return replace(new, title=words["title"], body=words["body"])


def _check_rights(engine: Engine, old: Node, new: Node, given: Collection[str]) -> None:
    if (keeper := _keeper_of_text(old)) and not text.adds_only_notes(old, new):
        raise Denied(f"the text of {old.id} {keeper}; append notes, or supersede it")
    if old.author != engine.caller.credited and any(map(tags.is_source, set(tags.normalised(new.tags)) - {*old.tags})):
        raise Denied(f"only its author can mark {old.id} as imported memory")
    owned = old if identity.belongs_to_another(engine, old) else new  # to raise it would put words in the owner's mouth
    if identity.belongs_to_another(engine, owned) and edited_fields(old, new) and not _only_closes(old, new, given):
        raise identity.not_yours(owned)


def _keeper_of_text(node: Node) -> str:
    if "file" in node.props:
        return f"is edited in {quoted(node.props['file'])}"
    if "provenance" in node.props:
        return "is what its sender wrote"
    if node.kind == GOVERNED:
        return "is what its receipt vouches for"
    return "is written by synthesize" if node.props["type"] == ROLLUP else ""


def _only_closes(old: Node, new: Node, given: Collection[str]) -> bool:
    """How it has been closed before stays, though it may be given the class that it lacks."""
    props = {name for name in {*old.props, *new.props} if old.props.get(name) != new.props.get(name)}
    same_closure = old.status == new.status and not (props and "closure" in old.props)
    return (
        "status" in given
        and new.status in identity.OPEN_TO_OTHERS
        and old.lifecycle == "active"
        and (old.status in UNSETTLED or same_closure)
        and edited_fields(old, new) <= {"status", "body", "props"}
        and props <= {*closure.PROPS}
        and text.adds_only_notes(old, new)
    )


def _with_status(old: Node | None, new: Node, given: Collection[str]) -> Node:
    """A status brings a finding back from the archive, and one that reopens it clears how it was closed."""
    status = checks.one_of("status", new.status or "open", get_args(Status))
    if status in ("archived", "cold"):
        new = replace(new, status=old.status if old else "open", lifecycle=status)
    else:
        activates = "status" in given and "lifecycle" not in given
        new = replace(new, status=status, lifecycle="active" if activates else new.lifecycle)
    checks.one_of("a finding's lifecycle", new.lifecycle, ("active", *PUT_AWAY))
    if old is None:
        return new
    same = {name for name in closure.PROPS if old.props.get(name) == new.props.get(name)}
    cleared: set[str] = set()
    if not closure.is_closed(new):
        cleared = {*same, "superseded_by"}
    elif "closure" not in new.props:
        cleared = same
    return replace(new, props=without(new.props, *cleared))


def saved(engine: Engine, tx: Transaction, old: Node | None, new: Node) -> None:
    if old and "superseded_by" in old.props and "superseded_by" not in new.props:
        edges = tx.edges.of([new.id], "in", relations=["supersedes"], origin="stated")
        Writer(engine).restate(tx, [replace(edge, valid_to=new.updated_at) for edge in edges])
    if new.updated_by != SYSTEM:
        notices.send(tx, new, "changed" if old else "stored", new.updated_by)


def linking(engine: Engine, tx: Transaction, start: Node, relation: str, end: Node, holds: bool) -> None:
    identity.admit(engine)
    is_exempt = relation == "supersedes" or (holds and relation == "supports" and _is_own_evidence(engine, start, end))
    if start.kind in KINDS and identity.belongs_to_another(engine, start) and not is_exempt:
        raise identity.not_yours(start)
    if not holds and relation in _OF_A_RECEIPT and GOVERNED in (start.kind, end.kind):
        claim, other = (start, end) if relation == "generated_from" else (end, start)
        receipt = claim.props.get("receipt", {})
        if other.id in (receipt.get("source"), *receipt.get("evidence", ())):
            raise Denied(f"this edge is part of the receipt of {claim.id}")
    if not holds and relation == "derived_from" and start.props.get("type") == ROLLUP:
        raise Denied("a rollup quotes its sources, so it stays tied to them")
    if end.kind in KINDS and relation == "supersedes":
        _supersede(engine, tx, start, end, holds)
    if end.kind in KINDS and relation == "replies_to" and holds:
        notices.send(tx, end, "reply", engine.caller.credited)


def _is_own_evidence(engine: Engine, node: Node, claim: Node) -> bool:
    """Whether the caller has promoted the claim on this evidence, which may be anyone's."""
    receipt = claim.props["receipt"] if claim.kind == GOVERNED else {}
    return receipt.get("by") == engine.caller.credited and node.id in receipt["evidence"]


def _supersede(engine: Engine, tx: Transaction, new: Node, old: Node, holds: bool) -> None:
    """The status goes with the edge."""
    identity.require_proof(engine, "superseding")
    if identity.belongs_to_another(engine, old):
        raise identity.not_yours(old)
    if holds and (later := new.props.get("superseded_by")) and new.kind in KINDS:
        raise InvalidInput(f"{new.id} is itself superseded, by {later[0]}; name that as the successor")
    others = {*old.props.get("superseded_by", ())} - {new.id}
    changed = _with_successors(old, others | {new.id} if holds else others)
    if holds:
        changed = replace(changed, status="superseded")
    elif not others and old.status == "superseded":
        changed = replace(changed, status="open", props=without(changed.props, *closure.PROPS))
    _store(engine, tx, old, changed)


def _store(engine: Engine, tx: Transaction, old: Node, new: Node) -> None:
    writer = Writer(engine)
    writer.save(tx, [writer.edit(old, new)])


def forgetting(engine: Engine, tx: Transaction, node: Node) -> None:
    """Whoever may forget is an admin or has the file, and must be able to erase anyone's text. So proof will do."""
    identity.admit(engine)
    if identity.belongs_to_another(engine, node):
        identity.require_proof(engine, f"forgetting a {node.props['severity']} finding of {quoted(node.author)}")
    for old in tx.nodes.get([edge.to_id for edge in tx.edges.of([node.id], "out", relations=["supersedes"])]).values():
        if "superseded_by" in old.props:
            _store(engine, tx, old, _with_successors(old, {*old.props["superseded_by"]} - {node.id}))


def _with_successors(node: Node, ids: Collection[str]) -> Node:
    return replace(node, props=without(node.props, "superseded_by") | ({"superseded_by": sorted(ids)} if ids else {}))


def outdated(tx: Transaction, node: Node) -> None:
    if node.lifecycle == "active":
        notices.send(tx, node, "code", None)
