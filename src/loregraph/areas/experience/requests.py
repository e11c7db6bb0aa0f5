"""Words a request so that it can be understood and found without its conversation."""

import re
from typing import NamedTuple

from loregraph.areas.experience.lookups import AFTER
from loregraph.engine.lookups import nodes_in
from loregraph.language.names import one_line, shortened, title_from
from loregraph.language.sentences import sentences
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node
from loregraph.model.work import Exchange
from loregraph.store.protocol import Transaction

_LONGEST_REQUEST, _LONGEST_ANSWERED = 600, 300
_LOOKED_BACK = 30  # turns
_FEW_WORDS = 3
_GOING_ON = """yes yeah yep ok okay sure please thanks great good fine sounds go ahead continue proceed try again fix
apply implement make change option first second both all let lets lgtm work works now one way"""
_GOING_ON_TERMS = frozenset(index_terms(_GOING_ON)[0])


class Request(NamedTuple):
    title: str
    text: str
    turns: list[str]
    """The ids of the turns that it quotes."""


def request_of(tx: Transaction, exchange: Exchange) -> Request:
    """A bare "yes, do it" is given with the end of the reply that it answered, and with the request before it."""
    text, turns = shortened(exchange.request, _LONGEST_REQUEST) or "(no request)", [exchange.prompt_turn]
    title = title_from(re.sub(r"\A([^\n]*:)\s*\n[#\s]*", r"\1 ", text))  # as in "Implement this plan:"
    reply, earlier = _before(tx, exchange.prompt_turn) if _is_bare(text) else (None, None)
    answered = sentences(reply.body[-10 * _LONGEST_ANSWERED :])[-2:] if reply else []
    subject = ""
    if reply and answered:
        subject = answered[-1]
        text += f"\nIn answer to: {shortened(' '.join(answered), _LONGEST_ANSWERED)}"
        turns.append(reply.id)
    if earlier or (exchange.earlier_request and _is_bare(text)):
        said = one_line((earlier.body if earlier else exchange.earlier_request)[:_LONGEST_REQUEST], _LONGEST_ANSWERED)
        subject = subject if subject.endswith("?") and not _is_bare(subject) else said
        text += f"\nEarlier request: {said}"
        turns.append(earlier.id if earlier else "")
    return Request(title_from(f"{title}{AFTER}{subject}") if subject else title, text, list(filter(None, turns)))


def _is_bare(text: str) -> bool:
    """Whether it names no subject: it only agrees, or is an order such as "commit"."""
    terms = index_terms(text[:_LONGEST_ANSWERED])[0]
    subject = [term for term in terms if term not in _GOING_ON_TERMS and not term.isdigit()]
    return not subject or (len(subject) == 1 and len(text.split()) <= _FEW_WORDS)


def _before(tx: Transaction, prompt_turn: str) -> tuple[Node | None, Node | None]:
    """Returns the reply just before a prompt, and the last prompt before it that has a subject."""
    prompt = tx.nodes.get([prompt_turn]).get(prompt_turn)
    if not prompt or not prompt.parent or not prompt.position:
        return None, None
    where = Filter(parents=(prompt.parent,), outside=(prompt.parent, prompt.position), lifecycles=LIVING)
    turns = sorted(nodes_in(tx, where, _LOOKED_BACK), key=lambda turn: turn.position or 0, reverse=True)
    reply = turns[0] if turns and turns[0].props.get("role") == "assistant" else None
    return reply, next((turn for turn in turns if turn.props.get("role") == "user" and not _is_bare(turn.body)), None)
