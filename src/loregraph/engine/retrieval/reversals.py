"""Chooses, of the later statements about the same thing as one, the few that must be read with it."""

from collections.abc import Iterable

from loregraph.engine.lookups import successions
from loregraph.engine.retrieval.statements import Related, Statements, time_of
from loregraph.language.terms import index_terms
from loregraph.store.values import Candidate

_MUCH_RARER = 1.4
_A_NAME = 0.75  # the weight of a shared word that is rare
_MOST_HOPS = 2  # from a reversal to its own reversal


def possible_reversals(
    statements: Statements, passage: Candidate, prompt: str = "", *, without: Iterable[str] = (), plain: bool = False
) -> list[Related]:
    """Returns the firm ones first, so that a mention in passing does not take their room, and then by their dates.

    Args:
        prompt: The text that asks, which may be stored as a turn already.
        without: The terms that do not count.
        plain: Whether to look only for those that plainly contrast with it.
    """
    found: dict[str, Related] = {}
    start, known, is_firm = passage, set(without), True
    for _ in range(1 + _MOST_HOPS):
        chosen = _chosen(_current(statements, statements.later(start, known, plain=plain), prompt))
        if not chosen:
            break
        found = {one.passage.node_id: one._replace(is_firm=is_firm and one.is_firm) for one in chosen} | found
        known.update(index_terms(statements.gist(start))[0])
        start, is_firm = chosen[0].passage._replace(text=chosen[0].excerpt), is_firm and chosen[0].is_firm
    if all(set(passage.terms.split(" ")).issuperset(one.passage.terms.split(" ")) for one in found.values()):
        return []  # an echo is news only after something else was said
    return sorted(found.values(), key=lambda one: (one.is_firm, time_of(one.passage)), reverse=True)


def likeliest_reversal(later: Iterable[Related]) -> Related | None:
    """Returns the first of `possible_reversals`, if it is worth giving unasked: it contrasts, or shares a name."""
    first = next(iter(later), None)
    return first if first and (first.is_contrary or first.overlap.weight >= _A_NAME) else None


def _current(statements: Statements, later: list[Related], prompt: str) -> list[Related]:
    """Leaves out the prompt, and those that are superseded."""
    superseded = {edge.to_id for edge in successions(statements.tx, [one.passage.node_id for one in later])}
    current = (one for one in later if one.passage.node_id not in superseded)
    return [one for one in current if one.passage.position is None or one.passage.text not in prompt]


def _chosen(later: list[Related]) -> list[Related]:
    """Of those that come newest first: the latest firm one, those that it may hide, and the very latest."""
    firm = [one for one in later if one.is_firm] or later
    closest = sorted(firm[1:], key=lambda one: (-one.evidence, time_of(one.passage)))
    rarer = [one for one in later if one.overlap.weight > _MUCH_RARER * firm[0].overlap.weight]
    return [*firm[:1], *closest[:1], *rarer[:1], *later[:1]]
