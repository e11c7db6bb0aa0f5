"""What a question about a flow is about, and how much of that a name says."""

import re

from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.question import Question
from loregraph.language.terms import humps, index_terms
from loregraph.model.nodes import Node

_STORAGE = r"database|db|sql|postgres\w*|mysql|sqlite"
_ASKING_WORDS = (
    "how happen happens trace follow flow path chain call called reach get lead end up down work works route request "
    "handler handled code function file walk through step database db sql"
)
_COMMON_WORDS = (
    "get find fetch load read list one all create add insert save store update set delete remove do run handle handler"
)
_FOR_LENGTH, _LONG = 0.2, 40  # a function of so many lines counts as this share of the subject


class Subject:
    def __init__(self, question: Question) -> None:
        self.wants_query = question.asks(_STORAGE)
        self.wants_write = question.asks(r"(?:post|put|patch|delete)`? \S*/\S*|created|saved|updated|deleted")
        # Code has `login` where a question has "logs in".
        words = re.sub(r"\b(log|sign)(?:s|ged|ed|ging|ing)? (in|out|up)\b", r"\1\2", question.headline)
        terms = {term for term in index_terms(words)[0] if term.isalpha()} - terms_of(_ASKING_WORDS)
        new = terms - set(index_terms(question.headline)[0])
        self.weights = {term: question.weights[term] for term in sorted(terms & question.weights.keys())}
        self.weights |= dict.fromkeys(sorted(new), question.full_weight)

    def respell(self, term: str, other: str) -> None:
        """Puts the code's word for a term in its place."""
        self.weights[other] = self.weights.pop(term)

    def share(self, text: str) -> float:
        """Returns how much of the question's subject the text holds, from 0 to 1."""
        terms = set(index_terms(text)[0])
        held = sum(weight for term, weight in self.weights.items() if term in terms)
        return held / sum(self.weights.values()) if held else 0.0

    def aptness(self, name: str) -> float:
        """As `share`, but less for each word that takes the name to another subject."""
        words = {term for hump in humps(name) for term in terms_of(hump)}
        asked, others = words & self.weights.keys(), words - self.weights.keys() - terms_of(_COMMON_WORDS)
        return self.share(name) * len(asked) / len(asked | others) if asked else 0.0


def substance(node: Node) -> float:
    """Returns what a function is worth for its length, in shares of a subject."""
    return float(_FOR_LENGTH * min(1.0, (node.props["end_line"] - node.props["line"]) / _LONG))
