"""Finds the commits that made a piece of code what it is, for a question that asks why or since when."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loregraph.areas.code import FORMAT
from loregraph.areas.code.history import changes
from loregraph.areas.code.history.changes import LineChange, LineHistory
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Features
from loregraph.engine.write.refs import path_ref
from loregraph.language.terms import index_terms
from loregraph.model import limits
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST_CHANGES = 60


class Subject(NamedTuple):
    passage: Candidate
    certainty: float
    """From 0 to 1: how surely the question is about it."""


class Reason(NamedTuple):
    subject: str
    features: Features


def reasons(
    engine: Engine, tx: Transaction, question: Question, subjects: Sequence[Subject]
) -> tuple[dict[str, Reason], list[str]]:
    """Returns, by the id of each commit that changed one of the subjects, what speaks for it; and warnings."""
    nodes = tx.nodes.get({subject.passage.node_id for subject in subjects})
    found, warnings = dict[str, Reason](), list[str]()
    for passage, certainty in sorted(subjects, key=lambda subject: subject.certainty):
        node = nodes[passage.node_id]
        history = _history(engine, tx, node, passage, limits.HISTORY_SECONDS / len(subjects))
        if history.warnings:
            warnings += [f"the commits that changed {path_ref(node)} are not known: {history.warnings[0]}"]
            continue
        told = history.changes[:_MOST_CHANGES]
        text = passage.text if FORMAT in node.props else node.body
        for change, features in zip(told, _features(question, node.title, text, told), strict=True):
            found[change.commit.id] = Reason(node.title, {name: certainty * value for name, value in features.items()})
    return found, warnings


def _history(engine: Engine, tx: Transaction, node: Node, passage: Candidate, seconds: float) -> LineHistory:
    assert node.source, "code is read from a file"
    if node.parent:
        return changes.of_symbol(engine, tx, node, seconds)
    return changes.of_lines(engine, tx, node.source, passage.line, passage.line + passage.text.count("\n"), seconds)


def _features(question: Question, name: str, text: str, told: Sequence[LineChange]) -> list[Features]:
    """The commit that first wrote the question's words into the code counts most, above all if they still stand."""
    weights = {term: weight for term, weight in question.weights.items() if term not in terms_of(name)}
    today = {line.strip() for line in text.split("\n")}

    def held(lines: Iterable[str]) -> set[str]:
        return weights.keys() & index_terms(" ".join(lines))[0]

    def share(terms: set[str]) -> float:
        return sum(weights[term] for term in sorted(terms)) / (sum(weights.values()) or 1.0)

    seen, features = set[str](), list[Features]()
    for change in reversed(told):
        added = held(change.added)
        standing = [line for line in change.added if line.strip() in today]
        features.append(
            {
                "changed": 1.0,
                "changed.few": len(told) ** -0.5,
                "changed.origin": float(not features),
                "changed.words": share(added - held(change.removed)),
                "changed.first": share(added - seen),
                "changed.standing": share(held(standing)),
                "changed.stands": len(standing) / max(1, len(change.added)),
                "changed.message": share(held([change.commit.title, change.commit.body])),
            }
        )
        seen |= added
    return features[::-1]
