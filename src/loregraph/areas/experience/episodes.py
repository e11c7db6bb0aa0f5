"""Brings the nodes of recorded episodes in step with their logs. What someone has edited stays as they left it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from loregraph.areas.experience.action_logs import Log, actions_in, call_id, logs_of, store_log
from loregraph.areas.experience.requests import request_of
from loregraph.areas.experience.status import failures_in, status_of, undone_paths
from loregraph.engine.lookups import with_living_ends
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.entries import safe_props
from loregraph.engine.write.wikilinks import inferred_edge
from loregraph.engine.write.writer import Draft, Writer, replace_derived
from loregraph.language.names import shortened, title_from
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import BRANCH, RECORDED, Edge, Node
from loregraph.model.work import Action, Exchange
from loregraph.store.protocol import Transaction

_LONGEST_REPLY = 800


class Update:
    """It is drafted in one transaction, and may be saved in a later one.

    Args:
        logs: The new log of each episode, by its id.
        exchanges: Those that have brought the news, by the same ids. An episode that is not yet stored needs one.
    """

    def __init__(
        self, writer: Writer, tx: Transaction, logs: Mapping[str, Log], exchanges: Mapping[str, Exchange] = {}
    ) -> None:
        self._writer = writer
        self._watched = {*logs, *(turn for one in exchanges.values() for turn in (one.prompt_turn, one.reply_turn))}
        self._old_nodes, self._old_logs = tx.nodes.get(self._watched), logs_of(tx, logs)
        self._drafts: list[Draft] = []
        self._edges: list[Edge] = []
        self._replaced: list[str] = []
        self.logs = {id: log for id, log in logs.items() if log != self._old_logs.get(id)}
        """Those that have changed."""
        for id, log in self.logs.items():
            self._draft_episode(tx, id, actions_in(log), exchanges.get(id))
            self._draft_calls(tx, id, actions_in(log), exchanges[id].recorder if id in exchanges else "")
        for id, exchange in exchanges.items():
            if exchange.reply and logs.get(id):
                self._draft_outcome(tx, id, exchange, logs[id][-1].action)

    @property
    def is_empty(self) -> bool:
        return not (self.logs or self._drafts)

    def save(self, tx: Transaction) -> bool:
        """Returns False, and stores nothing, if one of the episodes or their turns has changed since the draft."""
        if tx.nodes.get(self._watched) != self._old_nodes or logs_of(tx, self._watched) != self._old_logs:
            return False
        self._writer.delete(tx, self._replaced)
        self._writer.save(tx, self._drafts)
        replace_derived(tx, (), with_living_ends(tx, self._edges))
        for id, log in self.logs.items():
            store_log(tx, id, log)
        return True

    def _draft_episode(self, tx: Transaction, id: str, actions: Sequence[Action], exchange: Exchange | None) -> None:
        if old := self._old_nodes.get(id):
            before = actions_in(self._old_logs.get(id, ()))
            status = status_of(actions) if old.status == status_of(before) else old.status
            props = _updated(old.props, safe_props(_props(before)), _props(actions))
            self._drafts.append(self._writer.edit(old, replace(old, status=status, props=props), minor=True))
        elif exchange:
            title, text, turns = request_of(tx, exchange)
            props = {"conversation": exchange.conversation} if exchange.conversation else {}
            episode = Node(id, "episode", title, text, props=props | _props(actions), status=status_of(actions))
            self._add(episode, exchange.recorder, actions[0])
            self._edges += [inferred_edge(id, "derived_from", turn) for turn in turns]

    def _draft_calls(self, tx: Transaction, episode: str, actions: Sequence[Action], recorder: str) -> None:
        before = {action.id: action for action in actions_in(self._old_logs.get(episode, ()))}
        calls = {call_id(episode, one): one for one in actions if one.sort in ("command", "call")}
        calls = {id: one for id, one in calls.items() if one != before.get(one.id)}
        stored = tx.nodes.get(calls) if calls else {}
        for id, action in calls.items():
            call, old = _call(id, action), stored.get(id)
            if old and (old.updated_by != SYSTEM or (old.body, old.status) == (call.body, call.status)):
                continue
            if old:  # an edit would keep the old text as a revision
                self._replaced.append(id)
                self._edges += tx.edges.of([id], origin="inferred")
            self._add(call, old.props.get(RECORDED, "") if old else recorder, action)
            self._edges.append(inferred_edge(id, "call_of", episode))

    def _draft_outcome(self, tx: Transaction, episode: str, exchange: Exchange, last: Action) -> None:
        """Each reply has an outcome of its own, so that no revision of a later one keeps its words."""
        id = digest_of(episode, "outcome", exchange.reply_turn)
        earlier = tx.nodes.get([edge.from_id for edge in tx.edges.of([episode], "in", relations=["outcome_of"])])
        if id in earlier or any(node.updated_by != SYSTEM for node in earlier.values()):
            return
        if not tx.records.get(FORGOTTEN, [id]):
            reply = shortened(exchange.reply, _LONGEST_REPLY)
            self._replaced += earlier
            self._add(Node(id, "outcome", title_from(reply), reply), exchange.recorder, last)
            self._edges += [
                inferred_edge(id, "outcome_of", episode),
                inferred_edge(id, "derived_from", exchange.reply_turn),
            ]

    def _add(self, node: Node, recorder: str, action: Action) -> None:
        props = {RECORDED: recorder, **({BRANCH: action.branch} if action.branch else {}), **node.props}
        node = replace(node, props=props, occurred_at=datetime.fromisoformat(action.time))
        self._drafts.append(self._writer.new(node))


def _call(id: str, action: Action) -> Node:
    props = {"exit_code": action.exit_code} if action.exit_code is not None else {}
    body, status = f"{action.subject}\n{action.error}".strip(), "failed" if action.failed else "succeeded"
    return Node(id, "tool_call", title_from(action.subject), body, props=props, status=status)


def _props(actions: Sequence[Action]) -> dict[str, Any]:
    edits = [action for action in actions if action.sort == "edit"]
    reads = [action for action in actions if action.sort == "read"]
    edited = {action.subject for action in edits}
    lists = {
        "edited": [action.subject for action in edits],
        "read": [action.subject for action in reads if action.subject not in edited],
        "symbols": [f"{action.subject}::{name}" for action in edits for name in action.symbols],
        "symbols_read": [f"{action.subject}::{name}" for action in reads for name in action.symbols],
        "undone": undone_paths(actions),
        "commits": [action.commit for action in actions if action.commit],
    }
    branch = next((action.branch for action in reversed(actions) if action.branch), "")
    renamed = {action.subject: action.renamed_to for action in actions if action.renamed_to}
    props = {BRANCH: branch, "failures": len(failures_in(actions)), "renamed": renamed} | {
        name: list(dict.fromkeys(items)) for name, items in lists.items()
    }
    return {name: value for name, value in props.items() if value}


def _updated(stored: Mapping[str, Any], before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the stored props, with the new value of each that nobody has changed."""
    untouched = {name for name in (*before, *after) if stored.get(name) == before.get(name)}
    kept = {name: value for name, value in stored.items() if name not in untouched}
    return kept | {name: value for name, value in after.items() if name in untouched}
