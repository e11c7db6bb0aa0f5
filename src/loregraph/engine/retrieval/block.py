"""The block of cited quotations, which never outgrows its budget."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from loregraph.engine.manifest import handlers_of
from loregraph.engine.write.anchors import cautions_of
from loregraph.engine.write.refs import cite, place_in
from loregraph.language.quoting import CLOSING, NOTICE, OPENING, defuse, quote
from loregraph.language.terms import index_terms
from loregraph.language.tokens import count_tokens
from loregraph.model.nodes import Node
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_ROOM_FOR_NOTICE = 120  # a smaller budget goes to the quotation, not to the notice and headings
_SELF_CONTAINED = 100  # characters


@dataclass
class Block:
    """Quotations, grouped by conversation or document. All keep their rank, but turns their own order."""

    tx: Transaction
    schema: Schema
    weights: Mapping[str, float]
    """What each term of the question is worth."""
    budget: int
    ties: Mapping[str, tuple[str, ...]]
    sources: dict[str, None] = field(default_factory=dict)
    _groups: dict[str, dict[tuple[int, int], str]] = field(default_factory=dict)
    _texts: set[tuple[str | None, str, str]] = field(default_factory=set)
    _quoted: set[int] = field(default_factory=set)
    _nodes: dict[str, Node] = field(default_factory=dict)
    _cautions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _citations: dict[str, tuple[str, bool, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._head = f"{OPENING}\n{NOTICE}\n" if self.budget >= _ROOM_FOR_NOTICE else OPENING
        self._left = self.budget - count_tokens(f"{self._head}\n{CLOSING}")

    def prepare(self, passages: Iterable[Candidate]) -> None:
        """Reads what it takes to cite them."""
        if nodes := self.tx.nodes.get({passage.node_id for passage in passages} - self._nodes.keys()):
            self._nodes |= nodes
            self._cautions |= cautions_of(self.tx, self.schema, nodes.values())

    def repeats(self, passage: Candidate) -> bool:
        """A copy of a hit adds nothing. A neighbour is not checked: each "Yes" answers its own question."""
        return passage.id not in self._quoted and _wording(passage) in self._texts

    def add(self, passage: Candidate) -> bool:
        """Whether the passage is in the block now. The first is shortened to fit; a later one is whole or absent."""
        if passage.id in self._quoted:
            return True
        self.prepare([passage])
        if indexing := handlers_of(
            self.schema.kinds[passage.kind]
        ).indexing:  # it has its own way of being quoted, once
            if passage.node_id in self.sources:
                return True
            node = self._nodes[passage.node_id]
            line, text = indexing.quotation(node, passage, self.weights, not self._groups)
            passage = passage._replace(line=line, text=text)
        citation = self._citation(passage)
        outdated = "superseded by" in citation  # it stands after its successor, not before
        group = passage.node_id if outdated else passage.whole
        room = self._left - count_tokens(citation) - 2 - (group not in self._groups and bool(self._groups))
        quotation = quote(textwrap.dedent(passage.text))
        if count_tokens(quotation) > room:
            quotation = "" if self._groups else _shortened(passage.text, self.weights, room)
        if not quotation:
            return False
        self._left = room - count_tokens(quotation)
        place = (0, len(self._quoted)) if passage.position is None else (passage.position, passage.id)
        self._groups.setdefault(group, {})[place] = f"{citation}\n{quotation}"
        self._quoted.add(passage.id)
        self._texts.add(_wording(passage))
        self.sources[passage.node_id] = None
        return True

    def text(self) -> str:
        groups = ["\n".join(parts[place] for place in sorted(parts)) for parts in self._groups.values()]
        return "\n".join([self._head, "\n\n".join(groups), CLOSING]) if groups else ""

    def _citation(self, passage: Candidate) -> str:
        id = passage.node_id
        if id not in self._citations:
            node = self._nodes[id]
            described = ", ".join(
                str(node.props[name]) for name in self.schema.kinds[node.kind].cited if name in node.props
            )
            what = f"{node.kind} ({described})" if described else node.kind
            who = (
                str(node.author)
                if node.position is not None
                else f"{what} by {node.author}"
                if node.author
                else what * bool(described)
            )
            cautions = "".join(f" (caution: {caution})" for caution in self._cautions[id])
            cautions += "".join(f" ({tie})" for tie in self.ties.get(id, ()))
            if node.parent and isinstance(dates := node.props.get("dates"), dict):
                who += "".join(f" ({words} = {day})" for words, day in dates.items())
            self._citations[id] = (
                cite(self.tx, node, 1).removesuffix(place_in(node, 1) * ("ref" not in node.props)),
                node.origin == "extracted" and "ref" not in node.props,
                f"{node.date.date()} {who}".strip() + cautions,
            )
        ref, has_lines, facts = self._citations[id]
        ref += place_in(self._nodes[id], passage.line) * has_lines
        heading = f" · {passage.heading}" if passage.heading and self.budget >= _ROOM_FOR_NOTICE else ""
        return " ".join(defuse(f"[{ref}] {facts}{heading}").split())


def _wording(passage: Candidate) -> tuple[str | None, str, str]:
    """A short text says what it does only with its heading."""
    return passage.author, passage.heading * (len(passage.text) < _SELF_CONTAINED), " ".join(passage.text.split())


def _shortened(text: str, weights: Mapping[str, float], room: int) -> str:
    """The longest quotation that fits, from the sentence that holds most of the question, or from its best word."""

    def worth(piece: str) -> float:
        return sum(weights.get(term, 0.0) for term in set(index_terms(piece)[0]))

    def excerpt(start: int, end: int) -> str:
        return quote("…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text)))

    sentence = max(re.finditer(r".+?(?:[.!?](?!\S)|[。！？\n]|$)", text), key=lambda found: worth(found[0]))
    word = max(
        re.compile(r"\S{1,30}").finditer(text, *sentence.span()),
        key=lambda found: worth(found[0]),
        default=sentence,
    )
    start = sentence.start() if count_tokens(excerpt(sentence.start(), word.end())) <= room else word.start()
    fitting = ""
    for end in (found.end() for found in re.compile(r"[!-~]{1,30}|\S").finditer(text, start)):
        if count_tokens(excerpt(start, end)) > room:
            break
        fitting = excerpt(start, end)
    return fitting
