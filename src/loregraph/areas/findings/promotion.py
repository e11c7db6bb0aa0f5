"""Turns imported memory into a governed claim, on evidence that does not come from memory."""

from collections.abc import Sequence
from typing import Any

from loregraph.areas.findings import GOVERNED, IMPORTED, NATIVE, ROLLUP, identity, notices, tags, text
from loregraph.areas.findings.digests import discredit, finding_at
from loregraph.areas.findings.importing import is_memory
from loregraph.engine.core import Engine
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.language.terms import index_terms
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, quoted
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node, Ref
from loregraph.store.protocol import Transaction


def promote(
    engine: Engine, ref: Ref, evidence: Sequence[Ref], summary: str, reasons: dict[str, str], props: dict[str, Any]
) -> Node:
    """The same claim on the same evidence is promoted once."""
    identity.require_proof(engine, "promoting")
    for name, reason in reasons.items():
        checks.text(name, reason, limits.TITLE_CHARACTERS)
    with engine.store.read() as tx:
        source = finding_at(tx, ref)
        grounds = {node.id: node for node in (resolve(tx, given) for given in checks.several("evidence", evidence))}
        files = {id for id, node in grounds.items() if _is_memory_file(tx, node)}
    if source.kind != IMPORTED:
        raise InvalidInput(f"only imported memory is promoted, and {source.id} is a {source.kind}")
    if cause := discredit(source):
        raise InvalidInput(f"the memory {source.id} is {cause}; settle that first")
    if not grounds:
        raise InvalidInput("a promotion needs evidence: a finding, or ingested code or a document")
    for node in grounds.values():
        if objection := "it is a memory file" if node.id in files else _objection(source, node):
            raise InvalidInput(f"{quoted(node.title or node.id)} is no independent evidence: {objection}")
    author, moment, words = engine.caller.credited, now(), text.composed(summary)
    receipt = {"source": source.id, "source_revision": source.revision, "evidence": list(grounds), **reasons}
    claim = Node(
        digest_of(GOVERNED, source.id, author, words["body"], *sorted(grounds)),
        GOVERNED,
        words["title"],
        words["body"],
        tuple(filter(tags.is_topic, source.tags)),
        props=props | {"receipt": receipt | {"by": author, "at": moment.isoformat()}},
        status="open",
    )
    writer = Writer(engine)
    draft = writer.new(claim)
    with engine.store.write() as tx:
        if earlier := tx.nodes.get([claim.id]).get(claim.id):
            return earlier
        if tx.nodes.get(read := {source.id: source, **grounds}) != read:
            raise Conflict("the memory or its evidence has just changed; read them again")
        writer.save(tx, [draft])
        writer.link(tx, draft.node, "generated_from", source)
        for node in grounds.values():
            writer.link(tx, node, "supports", draft.node)
        notices.send(tx, source, "changed", author)
    return draft.node


def _is_memory_file(tx: Transaction, node: Node) -> bool:
    if node.origin != "extracted" or not node.source:
        return False
    name = f"{node.source.root}/{node.source.path}"
    loaded = Filter(kinds=(IMPORTED,), props=(("file", (name,)),), lifecycles=None)
    return is_memory(name) or bool(tx.nodes.ids(loaded, 1))


def _objection(source: Node, node: Node) -> str:
    if node.id == source.id:
        return "memory cannot vouch for itself"
    if node.origin != "extracted" and (node.kind not in (NATIVE, GOVERNED) or node.props["type"] == ROLLUP):
        what = ROLLUP if node.kind == NATIVE else node.kind
        return "it is imported memory" if node.kind == IMPORTED else f"it is a {what}"
    if node.kind == GOVERNED and node.props["receipt"]["source"] == source.id:
        return "it was promoted from the same memory"
    if cause := discredit(node):
        return f"it is {cause}"
    if node.lifecycle == "gone":
        return "it is gone"
    said, remembered = (f" {' '.join(index_terms(one.body)[0])} " for one in (node, source))
    return "it only repeats the memory's words" if said in remembered else ""
