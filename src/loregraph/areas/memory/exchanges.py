"""Puts what an agent did together with the prompt that it followed and the reply that ended it."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from loregraph.engine import journal
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node
from loregraph.model.work import Action, Exchange, Way
from loregraph.store.protocol import Transaction


def record_journals(engine: Engine, conversation: str = "*") -> None:
    """Records what the hooks have noted, for the conversation with this id or for all."""
    for id, actions in journal.take(engine.spool, conversation):
        by_prompt: dict[str, list[Action]] = {}
        with engine.store.read() as tx:
            prompts = nodes_in(tx, Filter(kinds=("turn",), authors=("user",), parents=(id,), lifecycles=LIVING))
        prompts.sort(key=lambda turn: turn.position or 0)
        for action in actions:
            time = datetime.fromisoformat(action.time)
            earlier = [prompt for prompt in prompts if prompt.date <= time]
            if earlier:
                by_prompt.setdefault(earlier[-1].id, []).append(action)
        record_actions(engine, by_prompt, "live")


def record_actions(engine: Engine, by_prompt: Mapping[str, Sequence[Action]], way: Way) -> None:
    """A prompt without new actions may still have a new reply."""
    with engine.store.read() as tx:
        prompts = [turn for turn in tx.nodes.get(by_prompt).values() if turn.lifecycle != "gone"]
        prompts.sort(key=lambda turn: turn.position or 0)
        replies = _replies(tx, prompts)
    exchanges = []
    for prompt in prompts:
        exchange = Exchange(prompt.body, by_prompt[prompt.id], way, "", str(prompt.parent), prompt.id)
        reply = replies.get(prompt.id)
        exchanges.append(exchange._replace(reply=reply.body, reply_turn=reply.id) if reply else exchange)
    engine.record_work(exchanges)


def _replies(tx: Transaction, prompts: Sequence[Node]) -> dict[str, Node]:
    """Returns the last reply to each prompt, by the prompt's id."""
    if not prompts:
        return {}
    conversations, since = tuple({str(turn.parent) for turn in prompts}), min(turn.date for turn in prompts)
    turns = nodes_in(tx, Filter(kinds=("turn",), parents=conversations, after=since, lifecycles=LIVING))
    replies, last_prompt = dict[str, Node](), dict[str | None, str]()
    for turn in sorted(turns, key=lambda turn: turn.position or 0):
        if turn.props.get("role") == "user":
            last_prompt[turn.parent] = turn.id
        elif turn.props.get("role") == "assistant" and turn.parent in last_prompt:
            replies[last_prompt[turn.parent]] = turn
    return replies
