"""Puts what was said later about the same thing into a context, ahead of each statement that is quoted."""

from collections.abc import Collection

from loregraph.engine.lookups import successions
from loregraph.engine.retrieval.block import Block
from loregraph.engine.retrieval.ranking import Ranking
from loregraph.engine.retrieval.reversals import possible_reversals
from loregraph.engine.retrieval.statements import Related, Statements
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.schema import Schema
from loregraph.store.values import Candidate

_BEST = 10  # the hits that are quoted whole, also as a later statement
_LEADING, _MOST_OF_A_QUESTION = 2, 0.7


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
        self._tx, self._question, self._schema = found.tx, found.question, schema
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
        overruling = [*successors, *(one.passage for one in later[:1] if one.is_contrary)]
        if any(map(self._is_held, overruling)):
            self._withheld.add(passage.node_id)
            return False
        if not all(one.node_id in self._quoted or self.add(one) for one in successors):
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
        """For one that the reader has been given, a mere mention is no reason to speak again."""
        found = possible_reversals(self._statements, passage, self._question.text, plain=not self._is_answer(passage))
        return [one for one in found if one.is_firm or passage.node_id not in self._given]

    def _is_answer(self, passage: Candidate) -> bool:
        """Returns whether a mere mention is worth quoting with it.

        It is not for the guesses that end a context, nor for a record of the past, which stays true.
        """
        if self._schema.kinds[passage.kind].background:
            return False
        if len(self._quoted) < _LEADING or self._statements.is_note(passage):
            return True
        return self._statements.coverage(passage.terms.split(" ")) >= _MOST_OF_A_QUESTION

    def _put_later(self, one: Related) -> bool:
        passage = one.passage
        self._ties.setdefault(passage.node_id, (one.tie,))
        return (passage.id in self._hits and self._put(passage)) or self._put(passage._replace(text=one.excerpt))

    def _put(self, passage: Candidate) -> bool:
        if is_accepted := self._block.add(passage):
            self._quoted.add(passage.node_id)
        return is_accepted

    def _is_held(self, passage: Candidate) -> bool:
        if self._outside and passage.parent == self._outside[0] and (passage.position or 0) >= self._outside[1]:
            return True
        return passage.node_id in self._given
