"""The turns that must be read with a turn: what it answers, and what answers it."""

import re
from collections.abc import Mapping, Sequence

from loregraph.language.english import VERDICT
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

AGENT_SIDE = ("assistant", "subagent", "host")
"""The authors of the turns between a prompt and the next."""
SHORT_TURN = 8  # terms
_ENDING = 80  # characters
_REACHES = (range(1, 2), range(2, 4), range(4, 50))
"""An agent speaks between its tool calls, so its answer may stand far from the prompt. Most are near."""

Found = Mapping[tuple[str | None, int | None], Candidate]


def is_question(text: str) -> bool:
    return "?" in text or "？" in text


def is_mid_exchange(tx: Transaction, turn: Candidate) -> bool:
    """Whether an assistant said it on its way, since the exchange went on without a new prompt."""
    if turn.author != "assistant" or turn.parent is None or turn.position is None:
        return False
    following = tx.passages.at([(turn.parent, turn.position + 1)], Filter(lifecycles=LIVING))
    return any(other.author in ("assistant", "subagent") for other in following)


def helpful_neighbours(tx: Transaction, passages: Sequence[Candidate], where: Filter) -> dict[int, list[Candidate]]:
    turns = [passage for passage in passages if passage.parent and passage.position is not None]
    found: dict[tuple[str | None, int | None], Candidate] = {}
    ways = [(turn, way) for turn in turns for way in (-1, 1)]
    for reach in _REACHES:
        places = {(turn.parent or "", (turn.position or 0) + way * step) for turn, way in ways for step in reach}
        found |= {(other.parent, other.position): other for other in tx.passages.at(places, where)}
        ways = [(turn, way) for turn, way in ways if len(_across_the_agent(found, turn, way)[0]) == reach[-1]]
    return {turn.id: _helpful(turn, found) for turn in turns}


def _across_the_agent(found: Found, turn: Candidate, way: int) -> tuple[list[Candidate], list[Candidate]]:
    """The assistant's turns that come next in one direction, and the one turn past them, if any."""
    own: list[Candidate] = []
    while other := found.get((turn.parent, (turn.position or 0) + way * (len(own) + 1))):
        if other.author not in AGENT_SIDE:
            return own, [other]
        own.append(other)
    return own, []


def _helpful(turn: Candidate, found: Found) -> list[Candidate]:
    (earlier, previous), (later, following) = (_across_the_agent(found, turn, way) for way in (-1, 1))
    asking = is_question(turn.text[-_ENDING:])
    prompting = turn.author == "user"  # a prompt starts something new, and the reply belongs to it
    leaning = not asking and not prompting and turn.length < SHORT_TURN
    before = previous if turn.author == "assistant" else (earlier or previous)[:1]
    if asking:
        replies = later[-1:] if prompting and later else (later or following)[:1]
    else:  # "Noted." adds nothing
        replies = [last for last in later[-1:] if prompting and last.length > 1]
    proposed = bool(later) or turn.author == "assistant"
    verdicts = [other for other in following if proposed and other.author == "user" and re.match(VERDICT, other.text)]
    return [other for other in before if leaning or is_question(other.text[-_ENDING:])] + replies + verdicts
