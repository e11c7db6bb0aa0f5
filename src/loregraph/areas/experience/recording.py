"""Makes an episode of each exchange that used tools."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from loregraph.areas.experience.action_logs import Logged, logs_of, merged, store_log
from loregraph.areas.experience.paths import ProjectPaths
from loregraph.engine.core import Engine
from loregraph.engine.write.writer import Draft, Writer, infer
from loregraph.language.names import title_from
from loregraph.model.batches import batches
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import Node
from loregraph.model.work import Action, Exchange

_AT_ONCE = 20
_LONGEST_TEXT = 600


class _Episode(NamedTuple):
    id: str
    log: list[Logged]
    drafts: list[Draft]
    edges: list[tuple[str, str, str]]


def record(engine: Engine, exchanges: Sequence[Exchange]) -> None:
    """An exchange that has been recorded before gains what is new."""
    writer, paths = Writer(engine, automatic=True), ProjectPaths(engine)
    for batch in batches(exchanges, _AT_ONCE):
        episodes = [episode for exchange in batch if (episode := _drafted(writer, paths, exchange))]
        if not episodes:
            continue
        with engine.store.write() as tx:
            for episode in episodes:
                writer.save(tx, episode.drafts, unless_forgotten=True)
                present = tx.nodes.get({end for start, _, target in episode.edges for end in (start, target)})
                for start, relation, target in episode.edges:
                    if start in present and target in present:
                        infer(tx, start, relation, [target])
                if tx.nodes.get([episode.id]):
                    store_log(tx, episode.id, episode.log)


def _drafted(writer: Writer, paths: ProjectPaths, exchange: Exchange) -> _Episode | None:
    id = digest_of("episode", exchange.prompt_turn) if exchange.prompt_turn else random_id()
    with writer.engine.store.read() as tx:
        log = merged(logs_of(tx, [id]).get(id, []), paths.placed(exchange.actions), exchange.way)
    if not log:
        return None
    nodes = [_episode(id, exchange, [one.action for one in log])]
    edges = [(id, "derived_from", exchange.prompt_turn)]
    for part, relation in _parts(nodes[0], exchange, log):
        nodes.append(part)
        edges.append((part.id, relation, id))
    with writer.engine.store.read() as tx:
        stored = tx.nodes.get([node.id for node in nodes])
    return _Episode(id, log, [_draft(writer, node, stored.get(node.id)) for node in nodes], edges)


def _draft(writer: Writer, node: Node, old: Node | None) -> Draft:
    if old is None:
        return writer.new(node)
    return writer.edit(old, replace(old, body=node.body, props=node.props, status=node.status), minor=True)


def _episode(id: str, exchange: Exchange, actions: Sequence[Action]) -> Node:
    edited = list(dict.fromkeys(action.subject for action in actions if action.sort == "edit"))
    read = [path for path in dict.fromkeys(a.subject for a in actions if a.sort == "read") if path not in edited]
    commands = [action for action in actions if action.sort in ("command", "call")]
    branch = next((action.branch for action in reversed(actions) if action.branch), "")
    lines = [exchange.request[:_LONGEST_TEXT]]
    if edited:
        lines.append(f"Edited: {', '.join(edited)}")
    props = {"conversation": exchange.conversation, "branch": branch, "edited": edited, "read": read}
    return Node(
        id,
        "episode",
        title_from(exchange.request),
        "\n".join(lines),
        props={name: value for name, value in props.items() if value},
        status="failed" if commands and commands[-1].failed else "succeeded",
        occurred_at=_time(actions[0]),
    )


def _parts(episode: Node, exchange: Exchange, log: Sequence[Logged]) -> Iterator[tuple[Node, str]]:
    """Yields each with its relation to the episode."""
    for number, (action, _) in enumerate(log):
        if action.sort in ("command", "call"):
            body, status = f"{action.subject}\n{action.error}".strip(), "failed" if action.failed else "succeeded"
            id = digest_of(episode.id, str(number))
            yield Node(id, "tool_call", body=body, status=status, occurred_at=_time(action)), "call_of"
    if exchange.reply:
        id = digest_of(episode.id, "outcome")
        yield Node(id, "outcome", body=exchange.reply[:_LONGEST_TEXT], occurred_at=_time(log[-1].action)), "outcome_of"


def _time(action: Action) -> datetime | None:
    return datetime.fromisoformat(action.time) if action.time else None
