"""Takes what is forgotten out of the episodes that stay: a call, or the path of a file."""

from collections.abc import Collection

from loregraph.areas.experience import ACTIONS, lessons
from loregraph.areas.experience.action_logs import Log, call_id, forgotten_call_key, logs_of
from loregraph.areas.experience.episodes import Update
from loregraph.areas.experience.paths import names_in, without_names
from loregraph.engine.core import Engine
from loregraph.engine.sources.ledger import REPOSITORY
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.writer import Writer
from loregraph.model.nodes import RECORDED, Node
from loregraph.model.work import Action
from loregraph.store.protocol import Transaction


def forget_actions(engine: Engine, tx: Transaction, nodes: Collection[Node], *, asked: bool) -> None:
    going = {node.id for node in nodes}
    calls = {node.id for node in nodes if node.kind == "tool_call" and RECORDED in node.props}
    read = [(node, node.source) for node in nodes if node.origin == "extracted" and node.source]
    read = [(node, source) for node, source in read if source.path != REPOSITORY]
    paths = {name for node, source in read if not node.parent for name in (source.path, str(source))}
    symbols = {(source.path, node.title) for node, source in read if node.parent}
    if read:
        episodes = set(tx.records.all(ACTIONS))
    else:
        episodes = {edge.to_id for edge in tx.edges.of(calls, "out", relations=["call_of"])} if calls else set()
    logs: dict[str, Log] = {}
    for id, log in logs_of(tx, episodes - going).items():
        erased = [one for one in log if call_id(id, one.action) in calls] if calls else []
        if erased:
            tx.records.put(FORGOTTEN, {forgotten_call_key(id, one.action): None for one in erased})
        kept = [one for one in log if one not in erased and not _is_on(one.action, paths)]
        kept = [one._replace(action=_without(one.action, paths, symbols)) for one in kept]
        if kept != log:
            logs[id] = kept
    update = Update(Writer(engine, automatic=True), tx, logs) if logs else None
    if update:
        update.save(tx)
    lessons.forget(engine, tx, nodes, update.logs if update else ())


def _is_on(action: Action, paths: Collection[str]) -> bool:
    return action.sort in ("read", "edit") and (action.subject in paths or action.renamed_to in paths)


def _without(action: Action, paths: Collection[str], symbols: Collection[tuple[str, str]]) -> Action:
    if action.symbols:
        return action._replace(symbols=[name for name in action.symbols if (action.subject, name) not in symbols])
    if action.sort in ("read", "edit") or not paths:
        return action
    names = [name for name in names_in(f"{action.subject}\n{action.error}") if _may_be(name, action.folder, paths)]
    if action.discards:
        action = action._replace(discards=[path for path in action.discards if path not in paths])
    return without_names(action, names)


def _may_be(name: str, folder: str, paths: Collection[str]) -> bool:
    """Whether a word is one of the paths: from the working folder, or with folders before it."""
    parts = name.replace("\\", "/").removeprefix("./").split("/")
    starts = range(len(parts)) if parts[0] in ("", "..") or ":" in parts[0] else [0]
    return any(path in paths for path in ("/".join([folder, *parts]), *("/".join(parts[at:]) for at in starts)))
