"""The scripts and other text files of a skill. They are stored, and never run."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from loregraph.areas.skills.pages import skill_at
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write.writer import Draft, Writer
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, NotFound, did_you_mean, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Node, Ref
from loregraph.store.protocol import Transaction


def asset_node(skill: Node, path: str, content: str, props: Mapping[str, Any]) -> Node:
    return Node(digest_of("asset", skill.id, path), "asset", path, content, props=props, parent=skill.id)


def drafted(engine: Engine, ref: Ref, path: str, content: str, props: Mapping[str, Any]) -> Draft:
    """Returns the asset as `attach` would store it, and raises what that would."""
    with engine.store.read() as tx:
        skill = skill_at(tx, ref)
        node = replace(asset_node(skill, checked_path(path), content, props), lifecycle=skill.lifecycle)
        check_apart([path, *paths_of(tx, [skill.id]).get(skill.id, ())])
        old = tx.nodes.get([node.id]).get(node.id)
    if old is None:
        return Writer(engine).new(node)
    return Writer(engine).edit(old, replace(old, body=content, props=props, lifecycle=skill.lifecycle))


def attach(engine: Engine, ref: Ref, path: str, content: str, props: Mapping[str, Any]) -> Node:
    while True:  # again if another writer came first
        draft = drafted(engine, ref, path, content, props)
        with engine.store.write() as tx:
            is_current = skill_at(tx, draft.node.parent or ref).lifecycle == draft.node.lifecycle
            if is_current and (not draft.is_change or Writer(engine).save(tx, [draft])):
                return draft.node


def asset_at(tx: Transaction, ref: Ref, path: str) -> Node:
    skill = skill_at(tx, ref)
    id = digest_of("asset", skill.id, checked_path(path))
    if not (found := tx.nodes.get([id])):
        advice = did_you_mean(path, paths_of(tx, [skill.id]).get(skill.id, ()))
        raise NotFound(f"{quoted(skill.title)} has no asset {quoted(path)}{advice}")
    return found[id]


def detach(engine: Engine, ref: Ref, path: str) -> Node:
    with engine.store.write() as tx:
        asset = asset_at(tx, ref, path)
        Writer(engine).delete(tx, [asset.id])
    return asset


def assets_of(tx: Transaction, ids: list[str]) -> Collection[Node]:
    return nodes_in(tx, _held_by(ids))


def paths_of(tx: Transaction, ids: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for label in tx.nodes.labels(_held_by(ids)):
        found.setdefault(label.parent or "", []).append(label.title)
    return {id: sorted(paths) for id, paths in found.items()}


def check_apart(paths: Collection[str]) -> None:
    """All of a skill's assets must fit into one folder, beside its SKILL.md."""
    folders = {path[:at] for path in paths for at, sign in enumerate(path) if sign == "/"}
    if clash := next((path for path in paths if path in folders), None):
        raise InvalidInput(f"{quoted(clash)} cannot be both an asset and a folder of assets")
    if any(path.partition("/")[0].casefold() == "skill.md" for path in paths):
        raise InvalidInput("SKILL.md is the skill's own text, and cannot be an asset's path")


def checked_path(path: str) -> str:
    """One that is safe to write under a folder on any system."""
    parts = checks.text("path", path, limits.NAME_CHARACTERS).split("/")
    if (
        any(not part.strip(". ") or part != " ".join(part.split()) for part in parts)
        or re.search(r'[\\:*?"<>|]', path)
        or not path.isprintable()
    ):
        raise InvalidInput(f"an asset's path must be relative and plain, such as scripts/run.sh; not {quoted(path)}")
    return path


def _held_by(ids: list[str]) -> Filter:
    return Filter(kinds=("asset",), parents=tuple(ids), lifecycles=LIVING)
