"""The gist of a conversation's end, for the brief."""

from collections.abc import Collection
from itertools import dropwhile

from loregraph.areas.memory.summaries import key_sentences
from loregraph.areas.memory.turns import CANCELLED
from loregraph.engine.manifest import Section
from loregraph.language.names import shortened
from loregraph.language.narration import is_narration
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import BRANCH, INGESTED, Node
from loregraph.store.protocol import Transaction

LAST_TURNS = 20
_LONGEST_LINE = 200
_TURNS = Filter(kinds=("turn",), lifecycles=("active", "archived"), without_prop=INGESTED)


def has_turns(tx: Transaction, conversation: str) -> bool:
    return bool(tx.nodes.ids(replace(_TURNS, parents=(conversation,)), 1))


def last_talk(tx: Transaction, conversation: str | None, told: Collection[str], branch: str) -> list[Section]:
    """Returns the last summary of this conversation, or else of the latest one, and the gist of the turns after it.

    Args:
        told: The nodes that the brief tells of already. Only the exchanges after theirs are summed up.
        branch: The asker's.
    """
    id = conversation or next((passage.parent for passage in tx.passages.get(tx.passages.newest(_TURNS, 1))), None)
    if id is None:
        return []
    latest = _untold(tx, id, told)
    sections = [
        Section(f"[{one.id}] {one.date.date()} summary", _lines(one.id, one.body.split("\n")))
        for one in _summaries(tx, latest)[-1:]
    ]
    if said := [turn for turn in _without_narration(latest) if turn.lifecycle == "active"][-LAST_TURNS:]:
        elsewhere = said[-1].props.get(BRANCH, branch)
        place = f", on another branch, {elsewhere}" if branch and elsewhere != branch else ""
        heading = f"[{id}] {said[-1].date.date()} Where the conversation left off{place}"
        sections.append(Section(heading, _lines(id, key_sentences(said))))
    return sections


def _lines(id: str, lines: list[str]) -> list[tuple[str, str]]:
    return [(id, shortened(line, _LONGEST_LINE)) for line in lines]


def _untold(tx: Transaction, id: str, told: Collection[str]) -> list[Node]:
    """Returns the conversation's last turns, in their order."""
    last = tx.nodes.last_position(id) or 0
    passages = tx.passages.at([(id, last - back) for back in range(3 * LAST_TURNS)], _TURNS)
    if len(passages) <= min(last, 3 * LAST_TURNS - 1):  # ingested turns may follow the person's own
        passages = tx.passages.opening(tx.nodes.ids(replace(_TURNS, parents=(id,)), 3 * LAST_TURNS), _TURNS)
    turns = sorted(tx.nodes.get([passage.node_id for passage in passages]).values(), key=lambda t: t.position or 0)
    quoted = tx.nodes.get([edge.to_id for edge in tx.edges.of(told, "out", relations=["derived_from"])]).values()
    if positions := [turn.position or 0 for turn in quoted if turn.parent == id]:
        after = (turn for turn in turns if (turn.position or 0) > max(positions))
        return list(dropwhile(lambda turn: turn.props.get("role") != "user", after))
    return turns


def _without_narration(turns: list[Node]) -> list[Node]:
    """Of the replies to a prompt, only the last reports on it. Those to a cancelled prompt go with it."""
    kept, is_cancelled = [], False
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        role = turn.props.get("role")
        is_cancelled = CANCELLED in turn.props if role == "user" else is_cancelled
        goes_on = following is not None and following.props.get("role") in ("assistant", "subagent")
        is_aside = role == "subagent" or (turn.author == "assistant" and (goes_on or _only_narrates(turn)))
        if not is_cancelled and not is_aside:
            kept.append(turn)
    return kept


def _only_narrates(reply: Node) -> bool:
    return len(reply.body) <= _LONGEST_LINE and is_narration(reply.body)


def _summaries(tx: Transaction, turns: list[Node]) -> list[Node]:
    """Returns those that cover these turns and no ingested ones, the oldest first."""
    covering = tx.edges.of([turn.id for turn in turns], "in", relations=["derived_from"])
    summaries = [node for node in tx.nodes.get({edge.from_id for edge in covering}).values() if node.kind == "summary"]
    own = [summary for summary in summaries if not _covers_ingested(tx, summary.id)]
    return sorted(own, key=lambda summary: (summary.date, summary.props.get("last", 0)))


def _covers_ingested(tx: Transaction, summary: str) -> bool:
    """As when only some of its turns have been imported since it was written."""
    covered = tx.nodes.get([edge.to_id for edge in tx.edges.of([summary], "out", relations=["derived_from"])])
    return any(INGESTED in turn.props for turn in covered.values())
