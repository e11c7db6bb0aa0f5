"""Puts what was said later about the same thing into a context, ahead of each statement that is quoted."""

from collections.abc import Collection
from dataclasses import replace

from loregraph.engine.lookups import successions
from loregraph.engine.retrieval.block import Block
from loregraph.engine.retrieval.ranking import Ranking
from loregraph.engine.retrieval.statements import Related, Statements, time_of
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.schema import Schema
from loregraph.store.values import Candidate

_BEST = 10  # the hits that are quoted whole, also as a later statement
_MOST_HOPS = 2  # from a reversal to its own reversal


class LaterStatements:
    """Adds passages to a block, none without what is known to be newer. It never says which of them holds."""

    def __init__(
        self,
        found: Ranking,
        schema: Schema,
        where: Filter,
        block: Block,
        ties: dict[str, tuple[str, ...]],
        given: Collection[str],
    ) -> None:
        """`ties` is the block's. The reader holds the nodes that are `given`, and those that are `where.outside`."""
        self._tx, self._question = found.tx, found.question
        self._where, self._outside = replace(where, outside=None), where.outside
        self._statements = Statements(found.tx, schema, self._where, found.question.weights)
        self._block, self._ties, self._given = block, ties, given
        self._hits = set() if found.question.is_unasked else {hit.match.passage.id for hit in found.passages[:_BEST]}
        self._quoted = set[str]()
        self._withheld = set(given)

    def add(self, passage: Candidate) -> bool:
        """Returns whether it was accepted. It is not if the later statement has no room, or the reader holds that."""
        if passage.kind not in self._statements.kinds or passage.node_id in self._quoted:
            return passage.node_id not in self._given and self._block.add(passage)
        successors = self._successors(passage)
        later = [] if successors else self._later(passage)
        overruling = [*successors, *(one.passage for one in later[:1] if one.is_firm and one.overlap.has_contrast)]
        if any(map(self._is_held, overruling)):
            self._withheld.add(passage.node_id)
            return False
        if not all(self._is_in_block(one) or self.add(one) for one in successors):
            return False
        for place, one in enumerate(later):
            if self._is_held(one.passage):
                self._ties[passage.node_id] = ("this conversation has a later word on it",)
            elif not self._put_later(one) and place == 0:
                return False
        if passage.node_id in self._given:
            return False
        return self._put(passage) or (bool(later) and self._put(passage._replace(text=self._statements.gist(passage))))

    def is_withheld(self, passage: Candidate) -> bool:
        """Whether it was left out for what the reader holds, and not for want of room."""
        return passage.node_id in self._withheld

    def _successors(self, passage: Candidate) -> list[Candidate]:
        """Returns the last of each line of nodes that supersede it."""
        edges = successions(self._tx, [passage.node_id])
        last = {edge.from_id for edge in edges} - {edge.to_id for edge in edges}
        return self._tx.passages.opening(sorted(last), self._where)

    def _later(self, passage: Candidate) -> list[Related]:
        """The firm ones come first, so that a mention in passing does not take their room. Then the newest."""
        wants_mentions = passage.node_id not in self._given
        found: dict[str, Related] = {}
        start, known = passage, set[str]()
        for _ in range(1 + _MOST_HOPS):
            current = self._current(self._statements.later(start, known))
            chosen = _chosen([one for one in current if one.is_firm or wants_mentions])
            found = {one.passage.node_id: one for one in chosen} | found
            reversal = next((one for one in chosen if one.is_firm and one.overlap.has_contrast), None)
            if reversal is None:
                break
            known.update(index_terms(self._statements.gist(start))[0])
            start = reversal.passage._replace(text=reversal.overlap.text)
        if all(set(passage.terms.split(" ")).issuperset(one.passage.terms.split(" ")) for one in found.values()):
            return []  # an echo is news only after something else was said
        return sorted(found.values(), key=lambda one: (one.is_firm, time_of(one.passage)), reverse=True)

    def _current(self, later: list[Related]) -> list[Related]:
        """Leaves out the prompt that asks, and those that are known not to hold."""
        edges = successions(self._tx, [one.passage.node_id for one in later])
        superseded = {edge.to_id for edge in edges}
        return [one for one in later if one.passage.node_id not in superseded and not self._is_asking(one.passage)]

    def _put_later(self, one: Related) -> bool:
        passage = one.passage
        if self._is_in_block(passage):
            return True
        self._ties.setdefault(passage.node_id, (f"later, on {one.overlap.word}" if one.overlap.word else "later",))
        excerpt = one.overlap.text.removeprefix(f"{passage.heading}\n")
        return (passage.id in self._hits and self._put(passage)) or self._put(passage._replace(text=excerpt))

    def _put(self, passage: Candidate) -> bool:
        if is_accepted := self._block.add(passage):
            self._quoted.add(passage.node_id)
        return is_accepted

    def _is_in_block(self, passage: Candidate) -> bool:
        return passage.node_id in self._quoted

    def _is_held(self, passage: Candidate) -> bool:
        if self._outside and passage.parent == self._outside[0] and (passage.position or 0) >= self._outside[1]:
            return True
        return passage.node_id in self._given

    def _is_asking(self, passage: Candidate) -> bool:
        return passage.position is not None and passage.text in self._question.text


def _chosen(later: list[Related]) -> list[Related]:
    """Of those that come newest first: the latest, the latest firm one, and the closest other, which they may hide."""
    firm = [one for one in later if one.is_firm] or later
    closest = sorted(firm[1:], key=lambda one: (-one.evidence, time_of(one.passage)))
    return [*firm[:1], *closest[:1], *later[:1]]
