"""Which places in the code go with a prompt that has not asked for them.

A first prompt gets what it names, and the files that it is likely to need. A follow-up gets only the place of a name,
since by then the agent knows better where it is working than the words of a prompt can tell.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from loregraph.areas.code import LANES
from loregraph.areas.code.hints import folder_and_name
from loregraph.areas.code.mentions import SURELY_NAMED, Mentions
from loregraph.areas.code.titles import AskedTitles
from loregraph.engine.lookups import nodes_in
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Rated
from loregraph.language.prompts import is_distinctive
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from loregraph.areas.code.pointers import Pointer

_LAST_REPLIES = 30


class PlaceSelector:
    """Judges code for one prompt."""

    def __init__(self, question: Question, mentions: Mentions, titles: AskedTitles, unwanted: Collection[str]) -> None:
        """`unwanted` has the lanes, such as that of tests, which the prompt does not ask for."""
        self._question, self._mentions, self._titles, self._unwanted = question, mentions, titles, unwanted

    def choose(
        self, tx: Transaction, where: Filter, hits: Sequence[Rated], pointers: Sequence["Pointer"]
    ) -> list[Candidate]:
        """Returns one place in each file, those that are named first."""
        named = [hit.match.passage for hit in hits if self.is_named(hit.match.passage)]
        named.sort(key=lambda passage: passage.parent is None)
        if named and self._question.is_follow_up:
            replies = _last_replies(tx, where)
            named = [passage for passage in named if not _has_come_up(passage, replies)]
        by_file: dict[str, Candidate] = {}
        for passage in (*named, *self._likely_files(pointers, has_block=bool(named))):
            by_file.setdefault(passage.path, passage)
        return list(by_file.values())

    def is_named(self, passage: Candidate) -> bool:
        """Whether the prompt names it. A report or a plan names too much for that to be a reason."""
        id, mentions = passage.node_id, self._mentions
        if self._question.is_follow_up:
            return self._is_named_without_its_place(passage)
        if self._question.is_report:
            return mentions.frames.get(id) == 1 and mentions.trace_share > 0
        if any(among.get(id, 0.0) >= SURELY_NAMED for among in (mentions.symbols, mentions.files, mentions.frames)):
            return True
        return bool(self._titles.of(passage))

    def _is_named_without_its_place(self, passage: Candidate) -> bool:
        """Whether the prompt has a name that only this symbol or file has, and does not say where it is."""
        mentions = self._mentions
        if passage.path in mentions.paths:
            is_meant = any(passage.node_id in among for among in (mentions.files, mentions.frames, mentions.symbols))
            return is_meant and mentions.paths[passage.path] == 1 and passage.path not in self._question.text
        name = terms_of(passage.heading.rpartition(".")[2])
        is_telling = len(name) > 1 or any(map(is_distinctive, name))
        is_wanted = not mentions.paths and passage.lane not in self._unwanted
        return mentions.symbols.get(passage.node_id) == 1 and is_telling and is_wanted

    def _likely_files(self, pointers: Sequence["Pointer"], *, has_block: bool) -> list[Candidate]:
        """In a block that is given anyway, they cost only their lines."""
        if not pointers:
            return []
        from loregraph.areas.code.pointers import fitted_weights, likeliest, worth_a_block

        weights = fitted_weights()
        chosen = likeliest(pointers, weights) if has_block else worth_a_block(pointers, self._question.text, weights)
        return [pointer.passage for pointer in chosen]


def may_need_pointers(question: Question, subject: Collection[str], known: Sequence[Match]) -> bool:
    """Whether it is a first prompt, and anything at all is on its subject. Others must not wait for more."""
    if question.is_follow_up or not subject:
        return False
    has_two_words = any(len(match.terms.keys() & subject) > 1 for match in known)
    names = (terms_of(folder_and_name(match.passage.path)[1]) for match in known if match.passage.lane in LANES)
    return has_two_words or any(not name.isdisjoint(subject) for name in names)


def _last_replies(tx: Transaction, where: Filter) -> list[str]:
    """Returns those of the asking agent that are still within its window."""
    if not where.outside:
        return []
    conversation, since = where.outside
    replies = nodes_in(tx, Filter(parents=(conversation,), authors=("assistant",)), _LAST_REPLIES)
    return [reply.body for reply in replies if (reply.position or 0) >= since]


def _has_come_up(passage: Candidate, replies: Sequence[str]) -> bool:
    """Whether the agent has itself spoken of it, and so knows where it is."""
    name = passage.heading.rpartition(".")[2] if passage.parent else passage.path.rpartition("/")[2]
    return any(name in reply for reply in replies)
