"""Finds the commits that made a piece of code what it is, for a question that asks why or since when."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from loregraph.areas.code.history import changes
from loregraph.areas.code.history.changes import LineChange, LineHistory
from loregraph.areas.code.history.lookups import commits_of, files_at
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.quoter import worth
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
    line: int | None = None
    """The one that the question names."""


class Reason(NamedTuple):
    tie: str
    """How the commit bears on the subject, as in `changed rate`."""
    features: Features
    origin: float
    """The subject's certainty if this commit brought it into being, and else 0."""


def reasons(
    engine: Engine, tx: Transaction, question: Question, subjects: Sequence[Subject]
) -> tuple[dict[str, Reason], list[str]]:
    """Returns, by the id of each commit that changed one of the subjects, what speaks for it; and warnings."""
    nodes = tx.nodes.get({subject.passage.node_id for subject in subjects})
    found, warnings = dict[str, Reason](), list[str]()
    for subject in sorted(subjects, key=lambda subject: subject.certainty):
        node, certainty = nodes[subject.passage.node_id], subject.certainty
        history = _history(engine, tx, node, subject, limits.HISTORY_SECONDS / len(subjects))
        if history.warnings:
            warnings += [f"the commits that changed {path_ref(node)} are not known: {history.warnings[0]}"]
            continue
        weights, today = _weights_beside_name(question, node), {line.strip() for line in node.body.split("\n")}
        for change in history.changes[:_MOST_CHANGES] + history.changes[_MOST_CHANGES:][-1:]:
            features = {name: certainty * value for name, value in _features(change, today, weights).items()}
            features["changed.named"] = float(certainty == 1)
            origin = certainty if change is history.changes[-1] else 0.0
            found[change.commit.id] = Reason(f"changed {node.title}", features, origin)
    return found, warnings


def first_commits(tx: Transaction, strengths: Mapping[str, float]) -> dict[str, float]:
    """Returns the ids of the oldest commits of the files with these paths, each with its best file's strength."""
    found: dict[str, float] = {}
    for path in sorted(strengths, key=strengths.__getitem__):
        found |= {commit.id: strengths[path] for commit in commits_of(tx, files_at(tx, [path]))[-1:]}
    return found


def _history(engine: Engine, tx: Transaction, node: Node, subject: Subject, seconds: float) -> LineHistory:
    assert node.source, "code is read from a file"
    if subject.line:
        return changes.of_lines(engine, tx, node.source, subject.line, subject.line, seconds)
    if node.parent:
        return changes.of_symbol(engine, tx, node, seconds)
    passage = subject.passage
    return changes.of_lines(engine, tx, node.source, passage.line, passage.line + passage.text.count("\n"), seconds)


def _weights_beside_name(question: Question, node: Node) -> dict[str, float]:
    """Returns the weights of the question's terms, without those that only name the node."""
    rest = index_terms(re.sub(rf"\b(?:{'|'.join(map(re.escape, node.title.split('.')))})\b", " ", question.text))[0]
    return {term: weight for term, weight in question.weights.items() if term in rest}


def _features(change: LineChange, today: set[str], weights: dict[str, float]) -> Features:
    """A commit counts by those of its lines that are there `today`, above all if they hold the question's words."""
    standing = [line for line in change.added if line.strip() in today]
    return {
        "changed.lines": len(standing) / max(1, len(change.added)),
        "changed.words": worth(" ".join(standing), weights) / (sum(weights.values()) or 1.0),
    }
