"""How passages of documents are found. A changelog or a template echoes an answer without being one."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

from loregraph.engine.retrieval.matching import Match, joint_keyword
from loregraph.engine.retrieval.retriever import Features, Retriever, Tied
from loregraph.language.patterns import lazy_pattern
from loregraph.language.terms import index_terms
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_ASKED_FOR = {
    "changelog": r"change ?logs?|release notes?|(?:which|what|in|since) (?:version|release)|(?:what|which) \w* ?changed"
    r"|when (?:was|were|did)|since when|(?:'s|is|was) new|new in|breaking changes?|^v?\d+\.\d+|(?:in|since) v?\d+\.\d+"
    r"|upgrad(?:e|ed|ing)|deprecated|no longer|still (?:ok|work|supported)\w*",
    "template": r"(?:issue|report|pull request|pr) (?:template|form|checklist)s?|(?:report|file) (?:a bug|an issue)",
}
_CUES = r"(?:change|release|version|note|new|add|introduce|upgrade|issue|template|form)(?:s|d|ed|logs?)?"
_VERSION = lazy_pattern(r"v?(\d{1,4}(?:\.\d{1,4}){1,3})")
_MOST_OF_A_RELEASE = 200  # passages
_PERSONAL = r"i|i'm|my|me"
_ASIDE_QUOTA = 0.2
_NOTE_BYTES, _MANUAL_BYTES = 2000, 16_000
_BRIEF_LEEWAY = 0.3


class DocumentRetriever(Retriever):
    name = "documents"
    cues = _CUES
    most_volunteered = 1

    def quota(self, lane: str) -> float:
        return _ASIDE_QUOTA if self._is_unwanted(lane) else 1.0 - self.question.verbosity / 2

    def is_aside(self, match: Match) -> bool:
        return self._is_unwanted(match.passage.lane)

    def features(self, tx: Transaction, matches: Sequence[Match]) -> list[Features]:
        sections: dict[tuple[str, str], list[Match]] = {}
        for match in sorted(matches, key=lambda match: match.passage.line):
            sections.setdefault((match.passage.node_id, match.passage.heading), []).append(match)
        return [
            self._of_match(match) | _of_section(match, sections[match.passage.node_id, match.passage.heading])
            for match in matches
        ]

    def additions(self, tx: Transaction) -> list[Tied]:
        """All the notes of a release, in their order, for a question that asks about nothing else."""
        named = _VERSION.search(self.question.headline)
        if not named or self._is_unwanted("changelog"):
            return []
        if self.subject_share(set(index_terms(named[0])[0])) < 0.99:
            return []
        found = tx.passages.get(tx.passages.matching([named[1]], self.where, _MOST_OF_A_RELEASE, "changelog"))
        its = [passage for passage in found if self._describes_release(passage)]
        return [Tied(passage) for passage in sorted(its, key=lambda passage: (passage.path, passage.line))]

    def is_volunteered(self, match: Match, features: Features) -> bool:
        """Some page has a few words of any prompt, and an agent can look those up itself."""
        return bool(features.get("name")) or self.holds_most(match, _BRIEF_LEEWAY * features["substance.brief"])

    def _of_match(self, match: Match) -> Features:
        """A brief document is more like a team's note than like a manual."""
        size = math.log(max(match.passage.size, _NOTE_BYTES) / _NOTE_BYTES, _MANUAL_BYTES / _NOTE_BYTES)
        features = {"substance.brief": max(0.0, 1 - size)}
        if self._is_personal:
            features["kind.personal"] = 1.0
        if match.passage.lane in _ASKED_FOR and not self.is_aside(match):
            features["kind.role"] = self.subject_share(match.terms)
            if self._describes_release(match.passage):
                features["name.version"] = 1.0
        return features

    @cached_property
    def _is_personal(self) -> bool:
        """Who speaks of their own case mostly asks how to use a thing, and not how it works."""
        return self.question.asks(_PERSONAL)

    @cached_property
    def _versions(self) -> set[str]:
        return _versions_in(self.question.headline)

    def _describes_release(self, passage: Candidate) -> bool:
        return not self._versions.isdisjoint(_versions_in(passage.heading))

    def _is_unwanted(self, lane: str) -> bool:
        return lane in _ASKED_FOR and not self.question.requests(_ASKED_FOR[lane])


def _versions_in(text: str) -> set[str]:
    """2.5 and 2.5.0 are the same."""
    return {re.sub(r"(?:\.0)+$", "", version) for version in _VERSION.findall(text)}


def _of_section(match: Match, section: Sequence[Match]) -> Features:
    """A section explains its subject at its start, and its later passages are mostly examples."""
    return {"heading.first": float(match is section[0]), "heading.section": joint_keyword(section)}
