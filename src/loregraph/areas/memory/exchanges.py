"""Puts what an agent did together with the prompt that it followed and the reply that ended it."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from loregraph.areas.memory import CALLS, LIVE_PROMPTS, todo_lists
from loregraph.areas.memory.turns import ANSWER, conversation_node
from loregraph.engine import journal
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in, stored_value
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import parse_time
from loregraph.model.filters import Filter
from loregraph.model.ids import conversation_id, digest_of
from loregraph.model.nodes import LIVING, Node
from loregraph.model.work import Action, Exchange, Way
from loregraph.store.protocol import Transaction

_NO_PROMPT = "Work without a recorded prompt"

ByPrompt = Mapping[str, Sequence[Action]]
"""Actions by the id of their prompt's turn. Those without one are under the id of the conversation."""


def record_journal(engine: Engine, replied: str = "") -> None:
    """Records what the tools' hooks have noted, and the reply that the conversation named `replied` has just had."""
    for name, actions in journal.take(engine.spool):
        with engine.store.read() as tx:
            prompts = _timed_prompts(tx, conversation_id(name))
        by_prompt: dict[str, list[Action]] = {}
        for action in actions:
            time = parse_time(action.time)
            prompt = next((id for began, id in reversed(prompts) if began <= time), conversation_id(name))
            by_prompt.setdefault(prompt, []).append(action)
        record_actions(engine, name, by_prompt, "live", has_stopped=name == replied)
        if name == replied:
            replied = ""
    if replied:  # its actions may have been recorded before it ended
        with engine.store.read() as tx:
            latest = stored_value(tx, LIVE_PROMPTS, conversation_id(replied), [])[-1:]
        record_actions(engine, replied, {id: [] for _, id in latest}, "live", has_stopped=True)


def _timed_prompts(tx: Transaction, conversation: str) -> list[tuple[datetime, str]]:
    """Returns them in order. A hook's own times come first, since a transcript's may be by another clock."""
    live = [(parse_time(time), id) for time, id in stored_value(tx, LIVE_PROMPTS, conversation, [])]
    if live:
        return live
    turns = nodes_in(tx, Filter(kinds=("turn",), authors=("user",), parents=(conversation,), lifecycles=LIVING))
    return [(turn.date, turn.id) for turn in sorted(turns, key=_position) if ANSWER not in turn.props]


def record_actions(
    engine: Engine, conversation: str, by_prompt: ByPrompt, way: Way, *, has_stopped: bool = False
) -> None:
    """A prompt without new actions may still have a new reply.

    Args:
        conversation: The host's name for it.
        has_stopped: Whether the host has said that the agent's reply is complete.
    """
    id = conversation_id(conversation)
    if any(by_prompt.values()):
        with engine.store.write() as tx:
            by_prompt = _as_placed_before(tx, id, by_prompt, way)
            if by_prompt.get(id) and not tx.nodes.get([id]):
                writer, node = Writer(engine, automatic=True), conversation_node(id, conversation, "", None, None)
                writer.save(tx, [writer.new(node)], unless_forgotten=True)
    with engine.store.read() as tx:
        prompts = sorted((node for node in tx.nodes.get(by_prompt).values() if node.lifecycle != "gone"), key=_position)
        replies = _replies(tx, prompts)
    exchanges = []
    for prompt in prompts:
        work = [action for action in by_prompt[prompt.id] if action.sort != "plan"]
        exchange = Exchange(prompt.body or _NO_PROMPT, work, way, "", prompt.parent or id, prompt.id)
        reply = replies.get(prompt.id)
        exchanges.append(exchange._replace(reply=reply.body, reply_turn=reply.id) if reply else exchange)
    engine.record_work(exchanges)
    todo_lists.follow(engine, id, [(one, by_prompt[one.id], replies.get(one.id)) for one in prompts], has_stopped)


def _as_placed_before(tx: Transaction, conversation: str, by_prompt: ByPrompt, way: Way) -> ByPrompt:
    """Leaves each call with the prompt that it has had the other way, and notes that of each new one.

    The ways can disagree: no hook runs for the reason that a person gives when they refuse a tool, for example.
    """

    def key(action: Action, way: Way) -> str:
        return f"{conversation} {digest_of(way, action.id)}"

    other: Way = "live" if way == "transcript" else "transcript"
    calls = [(prompt, action) for prompt, actions in by_prompt.items() for action in actions]
    earlier = tx.records.get(CALLS, {key(action, other) for _, action in calls})
    placed: dict[str, list[Action]] = {prompt: [] for prompt in by_prompt}
    new = {}
    for prompt, action in calls:
        before = earlier.get(key(action, other))
        placed.setdefault(before.value if before else prompt, []).append(action)
        if action.id and not before:
            new[key(action, way)] = prompt
    tx.records.put(CALLS, new)
    return placed


def _replies(tx: Transaction, prompts: Sequence[Node]) -> dict[str, Node]:
    """Returns the last reply to each prompt, by the prompt's id."""
    if not prompts:
        return {}
    ids, conversations = {prompt.id for prompt in prompts}, tuple({prompt.parent or prompt.id for prompt in prompts})
    since = None if ids.intersection(conversations) else min(prompt.date for prompt in prompts) - timedelta(seconds=1)
    turns = nodes_in(tx, Filter(kinds=("turn",), parents=conversations, after=since, lifecycles=LIVING))
    replies, last_prompt = dict[str, Node](), {id: id for id in conversations}
    for turn in sorted(turns, key=_position):
        if turn.id in ids or (turn.props.get("role") == "user" and ANSWER not in turn.props):
            last_prompt[str(turn.parent)] = turn.id
        elif turn.props.get("role") == "assistant":
            replies[last_prompt[str(turn.parent)]] = turn
    return replies


def _position(turn: Node) -> int:
    return turn.position or 0
