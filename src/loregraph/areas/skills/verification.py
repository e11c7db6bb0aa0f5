"""Feedback on a skill, and the status and trust that follow from it.

A report is a node with an edge to its skill. The edge holds what trust needs, so that a search reads no report.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from loregraph.areas.skills import Verdict
from loregraph.areas.skills.assets import assets_of
from loregraph.areas.skills.pages import skill_at
from loregraph.areas.skills.results import Feedback
from loregraph.engine.core import Engine
from loregraph.engine.write.idempotency import Retry
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import Edge, Node, Ref
from loregraph.store.protocol import Transaction

_GOOD = ("works", "peer_works")
_RISING = ("unverified", "self_tested", "peer_reviewed", "community_tested")
_COMMUNITY = 3  # independent agents
_OF_THE_AUTHOR = 0.5

Said = Mapping[str, Any]
"""The props of a report's edge."""


def report(
    engine: Engine, ref: Ref, verdict: Verdict, note: str, evidence: str, agent: str | None, key: str | None = None
) -> Node:
    """Returns the skill as it is afterwards."""
    author, writer = engine.caller.author, Writer(engine)
    props = {"verdict": verdict, "evidence": evidence, "agent": agent or author}
    draft = writer.new(Node(random_id(), "feedback", body=note, props=props))
    node = draft.node
    witness = (author if engine.caller.identified else node.props["agent"]).casefold()  # one token is one witness
    with engine.store.write() as tx:
        skill = skill_at(tx, ref)
        if (retry := Retry(key, author, skill.id, node.body, node.props)).earlier(tx):
            return skill
        retry.note(tx, [node.id])
        said = {
            "verdict": verdict,
            "witness": witness,
            "own": witness == (skill.author or "").casefold(),
            "digest": _version(tx, skill),
        }
        writer.save(tx, [draft])
        edge = writer.link(tx, node, "feedback_on", skill, said)
        status = _status_after(skill, reports_on(tx, [skill.id])[skill.id], edge)
        judged = Writer(engine, automatic=True).edit(skill, replace(skill, status=status))
        writer.save(tx, [judged])
        return judged.node


def log(tx: Transaction, skill: Node) -> list[Feedback]:
    edges = reports_on(tx, [skill.id])[skill.id]
    nodes = tx.nodes.get([edge.from_id for edge in edges])
    return [
        Feedback(node.id, node.props["verdict"], node.props["agent"], node.body, node.props["evidence"], node.date)
        for node in (nodes[edge.from_id] for edge in edges)
    ]


def reports_on(tx: Transaction, ids: Collection[str]) -> dict[str, list[Edge]]:
    """The oldest first. An edge that someone has merely linked is no report."""
    found: dict[str, list[Edge]] = {id: [] for id in ids}
    edges = [edge for edge in tx.edges.of(ids, "in", relations=["feedback_on"]) if "verdict" in edge.props]
    for edge in sorted(edges, key=lambda edge: edge.valid_from or now()):
        found[edge.to_id].append(edge)
    return found


def trust(reports: Iterable[Said]) -> float:
    """The share of witnesses for whom it last worked, with one imagined on each side."""
    weights = [(said["verdict"] in _GOOD, _OF_THE_AUTHOR if said["own"] else 1.0) for said in _latest(reports)]
    return (1 + sum(weight for good, weight in weights if good)) / (2 + sum(weight for _, weight in weights))


def as_signal(tx: Transaction, ids: Collection[str]) -> dict[str, float]:
    """Between -1 and 1."""
    return {id: 2 * trust(edge.props for edge in made) - 1 for id, made in reports_on(tx, ids).items() if made}


def _version(tx: Transaction, skill: Node) -> str:
    assets = assets_of(tx, [skill.id])
    return digest_of(skill.digest, *sorted(asset.digest for asset in assets)) if assets else skill.digest


def _latest(reports: Iterable[Said]) -> Collection[Said]:
    """Each witness counts once, by its last clear verdict."""
    return {said["witness"]: said for said in reports if said["verdict"] != "unclear"}.values()


def _status_after(skill: Node, reports: Sequence[Edge], new: Edge) -> str | None:
    verdict, latest = new.props["verdict"], _latest(edge.props for edge in reports)
    if skill.status == "deprecated" or verdict == "unclear":
        return skill.status
    if verdict not in _GOOD:
        return str(verdict)
    # A bug stands until its text or an asset is edited or its witness takes it back: it may only strike some.
    standing = any(said["verdict"] == "bugged" and said["digest"] == new.props["digest"] for said in latest)
    if skill.status == "bugged" and standing:
        return skill.status
    others = [said for said in latest if said["verdict"] in _GOOD and not said["own"]]
    earned = 3 if len(others) >= _COMMUNITY else 2 if verdict == "peer_works" and not new.props["own"] else 1
    return _RISING[max(earned, _RISING.index(skill.status) if skill.status in _RISING else 0)]
