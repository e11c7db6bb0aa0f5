"""Cites and quotes the passages that it is offered, and shares a budget of tokens among them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from loregraph.engine.branches import BranchCautions
from loregraph.engine.retrieval.packer import Packer
from loregraph.engine.retrieval.quoter import Excerpter, Quoter, Weights, quoter_for, worth
from loregraph.engine.retrieval.ranking import Ranking
from loregraph.engine.retrieval.retriever import Step
from loregraph.engine.write.anchors import cautions_of
from loregraph.language.quoting import defused_line, quote, quote_within
from loregraph.language.tokens import count_tokens
from loregraph.model.frozen import frozen
from loregraph.model.nodes import BRANCH, Node
from loregraph.model.schema import Schema
from loregraph.store.values import Candidate

_SELF_CONTAINED = 100  # characters
_PATH = "Path:"

# In tokens. A reader needs two or three excerpts to start work, and a list of other places in case those are wrong.
_LEADING = 3
_FULL_EXCERPT = 450  # a function of about thirty lines
_SHORT_EXCERPT = 200
_LISTED_LINE = 40
_FEW_SENTENCES = 120
_LIST_SHARE, _WHOLE_SHARE = 0.4, 0.8
# The share of the budget that excerpts keep from what is offered after them.
# They yield most to what someone has stated, which the reader cannot look up in a file.
_KEPT_FROM_STATED, _KEPT_FROM_OTHERS = 0.5, 0.75
# The best excerpt is served first if it is more likely the answer than not. These are the shares that it may take.
_SURE = 0.5
_SURE_WHOLE, _SURE_EXCERPT = 0.85, 0.5


@frozen
class _Waiting:
    """A node whose length is decided when all have been offered."""

    rank: int
    node: Node
    quoter: Excerpter
    passages: list[Candidate]
    lines: list[int]
    """Those which the question names."""
    is_sure: bool

    @property
    def cited_line(self) -> int | None:
        return self.quoter.cited_line(self.node, self.passages[0], self.lines)


class Block:
    """Quotations, grouped by what they are part of. All keep their rank, but the parts of a sequence its order.

    Offer passages to `add`, the best first, and then read `text` and `sources` while the ranking is still open.

    Args:
        ties: By node, how it bears on the others. The caller may add to it between passages.
        terse: Whether to give code a line and the rest a few sentences, for a reader who has not asked.
    """

    def __init__(
        self,
        found: Ranking,
        schema: Schema,
        budget: int,
        ties: Mapping[str, tuple[str, ...]],
        branches: BranchCautions,
        *,
        terse: bool = False,
    ) -> None:
        self.tx, self._weights = found.tx, found.question.weights
        self._schema, self._budget, self._ties, self._terse = schema, budget, ties, terse
        self._branches = branches
        self._best = {ranked.node_id: ranked for ranked in reversed(found.passages)}
        # These stand after their successors, and so apart from their groups.
        self._superseded = {ranked.node_id for ranked in found.passages if "superseded" in ranked.adjustments}
        self._packer = Packer(budget, terse=terse)
        self._nodes: dict[str, Node] = {}
        self._cautions: dict[str, tuple[str, ...]] = {}
        self._accepted: set[int] = set()
        self._wordings: set[tuple[str | None, str, str]] = set()
        self._quotations: set[tuple[str, str]] = set()
        self._ranks: dict[str, int] = {}
        self._waiting: dict[str, _Waiting] = {}
        self._on_path: list[str] = []
        self._reserved = 0
        self._promised = 0  # the tokens of a sure hit's excerpt

    def prepare(self, passages: Iterable[Candidate]) -> None:
        """Reads what it takes to cite them."""
        if nodes := self.tx.nodes.get({passage.node_id for passage in passages} - self._nodes.keys()):
            self._nodes |= nodes
            self._cautions |= cautions_of(self.tx, self._schema, nodes.values(), 1 if self._terse else None)

    def add_path(self, steps: Sequence[Step]) -> None:
        """Puts the steps first, a line each. Short of room, it leaves out their text, and then the whole path."""
        heads = []
        for number, (node, line, _, remark) in enumerate(steps, 1):
            quoter = quoter_for(self._schema, node)
            ref = quoter.from_line(self.tx, node, line)[0] if isinstance(quoter, Excerpter) else node.id
            name = node.title if node.parent else ""
            head = f"{number}. [{ref if defused_line(ref) == ref else node.id}] {name}"
            heads.append(defused_line(f"{head} ({remark})" if remark else head))
        quoted = [f"{head} {quote(step.text)}" for head, step in zip(heads, steps, strict=True)]
        if any(self._packer.put(_PATH, "\n".join([_PATH, *lines]), rank=-1) for lines in (quoted, heads)):
            self._on_path = list(dict.fromkeys(step.node.id for step in steps))

    def repeats(self, passage: Candidate) -> bool:
        """A copy of a hit adds nothing. A neighbour is not checked: each "Yes" answers its own question."""
        return passage.id not in self._accepted and _wording(passage) in self._wordings

    def add(self, passage: Candidate) -> bool:
        """Returns whether the passage was accepted.

        The first is shortened to fit, and a later one is whole or absent. Those of an `Excerpter` share the room
        that is left in the end, so the last of them may be accepted and still not be among the `sources`.
        """
        if passage.id in self._accepted:
            return True
        self.prepare([passage])
        node = self._nodes[passage.node_id]
        quoter = quoter_for(self._schema, node)
        if isinstance(quoter, Excerpter):
            accepted = self._reserve(node, quoter, passage)
        else:
            accepted = self._put_passage(node, quoter, passage)
        if accepted:
            self._accepted.add(passage.id)
            self._wordings.add(_wording(passage))
        return accepted

    @property
    def sources(self) -> list[str]:
        """The ids of the nodes that are cited, the best first."""
        self._put_waiting()
        return list(dict.fromkeys([*self._on_path, *sorted(self._ranks, key=self._ranks.__getitem__)]))

    def text(self) -> str:
        self._put_waiting()
        return self._packer.text()

    def _put_passage(self, node: Node, quoter: Quoter, passage: Candidate) -> bool:
        quoter.prepare(self.tx, node)
        text, rank = quoter.quotation(node, passage, self._weights), len(self._accepted)
        if (node.id, text) in self._quotations:
            return True
        citation = self._citation(node, quoter, passage.line, quoter.heading(node, passage))
        quotation, room = quote(_dedented(text)), self._packer.left - count_tokens(citation) - 2
        if self._terse and count_tokens(quotation) > _FEW_SENTENCES:
            quotation = _shortened(text, self._weights, _FEW_SENTENCES)
        if not self._accepted and count_tokens(quotation) > room:
            quotation = _shortened(text, self._weights, room)
        if self._terse and node.origin == "stated":
            kept = 0
        elif node.origin == "stated":
            kept = min(max(self._reserved, self._promised), int(_KEPT_FROM_STATED * self._budget))
        else:
            kept = max(self._promised, min(self._reserved, int(_KEPT_FROM_OTHERS * self._budget)))
        if not quotation or not self._packer.put(
            node.id if node.id in self._superseded else passage.whole,
            f"{citation}\n{quotation}",
            rank=rank,
            order=(0, rank) if passage.position is None else (passage.position, passage.id),
            keep_free=kept,
        ):
            return False
        self._quotations.add((node.id, text))
        self._ranks.setdefault(node.id, rank)
        return True

    def _reserve(self, node: Node, quoter: Excerpter, passage: Candidate) -> bool:
        if node.id not in self._waiting:
            if self._accepted and self._packer.left < _LISTED_LINE:
                return False
            best = self._best.get(node.id)
            lines = best.retriever.named_lines(best.match) if best else []
            is_sure = best is not None and best.probability >= _SURE and not self._waiting and not self._terse
            one = self._waiting[node.id] = _Waiting(len(self._accepted), node, quoter, [passage], lines, is_sure)
            self._reserved += _LISTED_LINE
            if is_sure:
                self._promised = count_tokens(self._excerpt(one, 0)) + _LISTED_LINE // 2
                self._reserved += self._promised
            elif len(self._waiting) <= _LEADING and not self._terse:
                self._reserved += min(_FULL_EXCERPT, count_tokens(passage.text))
        else:
            self._waiting[node.id].passages.append(passage)
        return True

    def _put_waiting(self) -> None:
        """Gives excerpts of the best while the room lasts, and a line to each of the others.

        The line of a file is that of its best part, if one has been offered.
        """
        waiting, self._waiting, self._reserved = list(self._waiting.values()), {}, 0
        most_for_list = max(0, int(_LIST_SHARE * (self._packer.left - _SHORT_EXCERPT)))
        for place, one in enumerate([] if self._terse else waiting):
            later = len(waiting) - place - 1
            spare = self._packer.left - min(most_for_list, later * _LISTED_LINE)
            excerpt = self._excerpt(one, spare, is_last=not later)
            if excerpt and self._packer.put(one.node.id, excerpt, rank=one.rank):
                self._ranks[one.node.id] = one.rank
            if one.node.id not in self._ranks and spare < _FULL_EXCERPT:
                break
        best_parts = {one.node.source: one for one in reversed(waiting) if one.node.parent}
        for offered in _varied(waiting):
            one = offered if offered.node.parent else best_parts.get(offered.node.source, offered)
            if not self._is_cited(one.node) and (self._packer.left >= _LISTED_LINE // 2 or not self._ranks):
                self._put_line(one)

    def _is_cited(self, node: Node) -> bool:
        """A line on a whole file adds nothing to a citation of one of its parts."""
        if node.id in self._on_path:
            return True
        if node.parent is None and node.source:
            return any(self._nodes[id].source == node.source for id in self._ranks)
        return node.id in self._ranks

    def _excerpt(self, one: _Waiting, spare: int, *, is_last: bool = False) -> str:
        """With its citation. It may take more of the spare room if it is whole, since the reader need not open it."""
        citation = self._citation(one.node, one.quoter, one.cited_line, one.quoter.heading(one.node, one.passages[0]))
        least = spare if is_last else min(spare, _FULL_EXCERPT)
        if_whole, if_cut = max(least, int(_WHOLE_SHARE * spare)), max(least, spare // 2)
        if one.is_sure:
            if_whole = max(if_whole, min(self._packer.left, int(_SURE_WHOLE * self._budget)))
            if_cut = max(if_cut, min(self._packer.left, int(_SURE_EXCERPT * self._budget)))
        cost = count_tokens(citation) + 3
        excerpt = one.quoter.whole(one.node, if_whole - cost)
        excerpt = excerpt or one.quoter.excerpt(one.node, one.passages, self._weights, if_cut - cost, one.lines)
        return f"{citation}\n{excerpt}" if excerpt else ""

    def _put_line(self, one: _Waiting) -> None:
        citation = self._citation(one.node, one.quoter, one.cited_line)
        line = one.quoter.one_line(one.node, one.passages[0], self._weights)
        quotation, room = quote(line), self._packer.left - count_tokens(citation) - 2
        if not self._ranks and count_tokens(quotation) > room:
            quotation = _shortened(line, self._weights, room)
        if quotation and self._packer.put("", f"{citation} {quotation}", rank=one.rank, order=(one.rank,)):
            self._ranks[one.node.id] = one.rank

    def _citation(self, node: Node, quoter: Quoter, line: int | None, heading: str = "") -> str:
        ref = quoter.ref(self.tx, node, line)
        byline, unmerged = quoter.byline(node), self._branches.of(self.tx, node)
        if unmerged:  # which names the branch
            byline = byline.removesuffix(f" ({node.props[BRANCH]})")
        parts = [f"[{ref if defused_line(ref) == ref else node.id}]", byline]
        cautions = [*self._cautions[node.id], unmerged]
        parts += [f"(caution: {caution})" for caution in cautions if caution]
        parts += [f"({tie})" for tie in self._ties.get(node.id, ())]
        if heading and not self._packer.is_tight:
            parts.append(f"· {heading}")
        return defused_line(" ".join(parts))


def _varied(waiting: Sequence[_Waiting]) -> list[_Waiting]:
    """The best first, but each node of a file makes the next one of that file wait longer."""
    earlier, turns = Counter[object](), dict[str, int]()
    for place, one in enumerate(waiting, 1):
        earlier[one.node.source] += 1
        turns[one.node.id] = place * earlier[one.node.source]
    return sorted(waiting, key=lambda one: turns[one.node.id])


def _dedented(text: str) -> str:
    if not text[:1].isspace():  # as most are, for which a hook need not load the module
        return text
    from textwrap import dedent

    return dedent(text)


def _wording(passage: Candidate) -> tuple[str | None, str, str]:
    """A short text says what it does only with its heading."""
    heading = passage.heading if len(passage.text) < _SELF_CONTAINED else ""
    return passage.author, heading, " ".join(passage.text.split())


def _shortened(text: str, weights: Weights, room: int) -> str:
    """The longest quotation that fits, from the sentence that holds most of the question, or from its best word."""

    def excerpt(start: int, end: int) -> str:
        return quote(("…" if start else "") + text[start:end].strip() + ("…" if end < len(text) else ""))

    sentences = list(re.finditer(r".+?(?:[.!?](?!\S)|[。！？\n]|$)", text))
    sentence = max(sentences, key=lambda found: worth(found[0], weights))
    words = re.compile(r"\S{1,30}").finditer(text, *sentence.span())
    word = max(words, key=lambda found: worth(found[0], weights), default=sentence)
    start = sentence.start() if count_tokens(excerpt(sentence.start(), word.end())) <= room else word.start()
    for earlier in reversed([one.start() for one in sentences if one.start() < start]):  # if its end leaves room
        if count_tokens(excerpt(earlier, len(text))) > room:
            break
        start = earlier
    return quote_within(text, room, start)
