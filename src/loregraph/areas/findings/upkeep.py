"""Looks over all findings: the audit reports, and the cleanup puts away what has had its time."""

from collections import Counter
from datetime import timedelta

from loregraph.areas.findings import CLOSED, KINDS, UNSETTLED, digests, notices, rollups, tags
from loregraph.areas.findings.results import Audit, Cleanup, Idle
from loregraph.engine.core import Engine
from loregraph.engine.write.staleness import stale
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING, Node

_ALL = Filter(kinds=KINDS, lifecycles=LIVING)
_EPHEMERAL_FOR = timedelta(days=7)
_CLOSED_FOR = timedelta(days=30)
_ARCHIVED_FOR = timedelta(days=90)


def audit(engine: Engine, limit: int) -> Audit:
    statuses, idle, undeclared = Counter[str](), list[Idle](), list[str]()
    for node in (node for page in engine.pages(_ALL) for node in page):
        statuses[str(node.status) if node.lifecycle == "active" else node.lifecycle] += 1
        if days := digests.idle_days(node):
            idle.append(Idle(node.id, node.title, days, (now() - node.created_at).days))
        if node.status in CLOSED and node.lifecycle == "active" and "closure" not in node.props:
            undeclared.append(node.id)
    idle.sort(key=lambda entry: -entry.idle_days)
    outdated = [found.node.id for found in stale(engine, Filter(kinds=KINDS)) if found.node.status in UNSETTLED]
    with engine.store.read() as tx:
        topics = rollups.queued(tx)
    return Audit(dict(statuses), len(idle), idle[:limit], len(undeclared), undeclared[:limit], outdated[:limit], topics)


def cleanup(engine: Engine, *, dry_run: bool) -> Cleanup:
    done, spellings = Cleanup(dry_run, [], [], [], []), _usual_spellings(engine)
    writer = Writer(engine, automatic=True)
    for page in engine.pages(_ALL):
        changes = [(old, new) for old in page if (new := _tidied(old, spellings)) != old]
        if changes and not dry_run:
            drafts = [writer.edit(old, new, at=new.updated_at) for old, new in changes]
            with engine.store.write() as tx:  # one that someone has edited meanwhile is left for the next time
                saved = {node.id for node in writer.save(tx, drafts)}
                changes = [(old, new) for old, new in changes if old.id in saved]
                for old, new in changes:
                    if old.lifecycle != new.lifecycle and old.status in UNSETTLED:
                        notices.send(tx, new, "changed", None)
        for old, new in changes:
            done.retagged.extend([old.id] * (old.tags != new.tags))
            if old.lifecycle != new.lifecycle:
                expired = not tags.EPHEMERAL.isdisjoint(old.tags)
                (done.cold if new.lifecycle == "cold" else done.expired if expired else done.archived).append(old.id)
    return done


def _usual_spellings(engine: Engine) -> dict[str, str]:
    """For topics that differ only in their hyphens, the one that is used most."""
    with engine.store.read() as tx:
        topics = [tag for tag in tx.nodes.tags(_ALL) if tags.is_topic(tag) and not tags.is_channel(tag)]
    words = [tag for tag in topics if not any(map(str.isdigit, tag))]  # v1-12 is not v11-2
    usual = {tag.replace("-", ""): tag for tag in reversed(words)}
    return {tag: usual[tag.replace("-", "")] for tag in words}


def _tidied(node: Node, spellings: dict[str, str]) -> Node:
    """New tags leave its time as it is, since they are no sign that anyone has looked at it."""
    node, moment = replace(node, tags=tuple(dict.fromkeys(spellings.get(tag, tag) for tag in node.tags))), now()
    if node.permanent:
        return node
    expired = not tags.EPHEMERAL.isdisjoint(node.tags) and moment - node.created_at > _EPHEMERAL_FOR
    if node.lifecycle == "active" and (expired or (node.status in CLOSED and moment - node.updated_at > _CLOSED_FOR)):
        return replace(node, lifecycle="archived", updated_at=moment)
    if node.lifecycle == "archived" and moment - node.updated_at > _ARCHIVED_FOR:
        return replace(node, lifecycle="cold", updated_at=moment)
    return node
