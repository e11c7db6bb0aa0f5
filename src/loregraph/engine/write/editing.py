"""Adding and changing what people and agents state."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.ingest.refreshing import catch_up
from loregraph.engine.manifest import Write, handlers_of
from loregraph.engine.write import links, superseding
from loregraph.engine.write.entries import safe_body, symbols_in
from loregraph.engine.write.idempotency import Retry
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.revisions import expect
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import parse_time
from loregraph.language.names import title_from
from loregraph.model import checks
from loregraph.model.errors import Conflict, InvalidInput, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import random_id
from loregraph.model.nodes import LIVING, Node, Ref


def add(
    engine: Engine,
    kind: str,
    fields: Mapping[str, Any],
    about: Sequence[Ref],
    idempotency_key: str | None,
    edges: Sequence[tuple[str, Node, Mapping[str, Any]]] = (),
    also: Write | None = None,
    *,
    supersedes: Ref | Sequence[Ref] = (),
) -> Node:
    """`edges` has the relation, target and props of each edge to state with it. `also` shares its transaction."""
    known = engine.current_schema(at_once=str(kind) not in engine.schema.kinds).kind(kind)
    engine.schema.check_in_pack(kind=known.name)
    if handlers_of(known).indexing:
        raise InvalidInput(f"a {known.name} is read from its file; edit that, or add a note about it")
    if known.append_only:
        raise InvalidInput(f"{known.name} is added by its own operation")
    blank = Node(random_id(), known.name, status=next(iter(known.statuses), None))
    if str(kind).strip().lower() in known.aliases.split():
        blank = replace(blank, props=dict(known.alias_props))
    writer, given = Writer(engine), _given(fields)
    draft = writer.new(_edited(blank, given), given)
    node = draft.node
    targets, replaced = checks.several("about", about), checks.several("supersedes", supersedes)
    catch_up(engine, targets, symbols_in(node))
    retry = Retry(
        idempotency_key,
        writer.author_of(node),
        [node.kind, node.title, node.body, node.tags, node.aliases, draft.written.props, given.get("occurred_at")],
        [target.id if isinstance(target, Node) else target for target in targets],
        [(relation, end.id, dict(props)) for relation, end, props in edges],
        *(old.id if isinstance(old, Node) else old for old in replaced),
    )
    with engine.store.write() as tx:
        if earlier := retry.earlier(tx):
            if not (stored := tx.nodes.get(earlier[:1])):
                raise Conflict(f"what the idempotency key {quoted(idempotency_key)} stored is forgotten; use a new key")
            return stored[earlier[0]]
        if "id" in given and tx.nodes.get([node.id]):
            raise Conflict(f"there is a {node.kind} {quoted(node.title)} already")
        anchored = [resolve(tx, target) for target in targets]
        outdated = [resolve(tx, old) for old in replaced]
        if twin := superseding.stored_twin(tx, engine.schema, node, outdated):
            node = twin
        else:
            writer.save(tx, [draft])
        superseding.supersede(writer, tx, node, outdated)
        for target in anchored:
            writer.link(tx, node, "about", target)
        for relation, target, props in edges:
            writer.link(tx, node, relation, resolve(tx, target), props)
        if also:
            also(tx)
        retry.note(tx, [node.id])
        return tx.nodes.get([node.id])[node.id] if draft.entry.effect else node


def update(
    engine: Engine,
    ref: Ref,
    fields: Mapping[str, Any],
    expected_revision: int | None,
    about: Sequence[Ref] | None = None,
) -> Node:
    changes = _given(fields)
    if not changes and about is None:
        raise InvalidInput(f"nothing to update; give one of {', '.join(fields)} or about")
    targets = None if about is None else checks.several("about", about)
    node = revise(engine, ref, lambda _: changes, expected_revision, targets)
    if "lifecycle" in changes or about is not None:
        engine.conclude(retracting=True)
    return node


def revise(
    engine: Engine,
    ref: Ref,
    changes_to: Callable[[Node], Mapping[str, Any]],
    expected_revision: int | None = None,
    about: Sequence[Ref] | None = None,
) -> Node:
    """`changes_to` gives the fields to set, from the node as it is."""
    writer = Writer(engine)
    while True:  # the edit is prepared outside the lock, and again if another writer came first
        with engine.store.read() as tx:
            old = resolve(tx, ref)
        changes = changes_to(old)
        draft = writer.edit(old, _edited(old, changes), changes)
        if not draft.is_change and about is None:
            return old
        expect(old, expected_revision)
        catch_up(engine, about or (), sorted({*symbols_in(draft.node)} - {*symbols_in(old)}))
        with engine.store.write() as tx:
            if tx.nodes.get([old.id]).get(old.id) == old:
                writer.save(tx, [draft])
                if about is not None:
                    links.anchor_to(writer, tx, draft.node, [resolve(tx, target) for target in about])
                return draft.node
        ref = old


def history(engine: Engine, ref: Ref) -> list[Node]:
    with engine.store.read() as tx:
        node = resolve(tx, ref)
        return [*tx.nodes.revisions(node.id), node]


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in fields.items() if value is not None}
    if "occurred_at" in given:
        given["occurred_at"] = parse_time(given["occurred_at"])
    if "lifecycle" in given:
        checks.one_of("lifecycle", given["lifecycle"], LIVING)
    if "permanent" in given:
        given["permanent"] = bool(given["permanent"])
    if "props" in given:
        given["props"] = checks.props(given["props"])
    return given


def _edited(old: Node, changes: Mapping[str, Any]) -> Node:
    """Props merge, and null removes one. A title that was taken from the body follows the body."""
    new = replace(old, **changes)
    if "props" in changes:
        removed = {name for name, value in changes["props"].items() if value is None}
        new = replace(new, props={k: v for k, v in {**old.props, **new.props}.items() if k not in removed})
    untitled = new.title == "" or ("title" not in changes and old.title == title_from(old.body))
    if untitled and old.parent is None and old.origin == "stated":
        new = replace(new, title=title_from(safe_body(new.body)))
    return new
