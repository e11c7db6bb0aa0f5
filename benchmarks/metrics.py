"""What is measured of one question, for each set. docs/benchmarks.md defines the metrics."""

import math
from collections.abc import Sequence
from statistics import mean

from grading import GOLD, WRONG, Question, path_of
from rankers import Found, Ranker

Scores = dict[str, float]


def measure(question: Question, ranker: Ranker) -> Scores:
    """A ranker that gives no context has none of the scores that need one."""
    if question.answers:
        return _METRICS[question.set](question, ranker)
    context = ranker.context(question)
    return {} if context is None else {"empty context": not context}


def ndcg(question: Question, hits: Sequence[Found], k: int = 10) -> float:
    """Each answer, gold or secondary, counts once, at the first hit on it."""
    ranks = set()
    for answer in question.answers:
        ranks.add(next((rank for rank, hit in enumerate(hits[:k]) if answer.is_met(*hit)), None))
    gain = sum(1 / math.log2(rank + 2) for rank in ranks if rank is not None)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(k, len(question.answers))))


def has_files(question: Question, hits: Sequence[Found], k: int) -> bool:
    """Whether the first k distinct files hold every gold file, or are all gold."""
    return len(question.gold_files.intersection(_files(hits)[:k])) == min(k, len(question.gold_files))


def _files(hits: Sequence[Found]) -> list[str]:
    return list(dict.fromkeys(filter(None, (path_of(hit.node) for hit in hits))))


def recall(question: Question, found: Sequence[Found]) -> float:
    return mean(any(answer.is_met(*one) for one in found) for answer in question.answers)


def _has_gold(question: Question, found: Sequence[Found]) -> bool:
    return any(question.grade(*one) == GOLD for one in found)


def _issue(question: Question, ranker: Ranker) -> Scores:
    hits, context = ranker.hits(question, 100), ranker.context(question)
    scores: Scores = {"file first": has_files(question, hits, 1), "in five": has_files(question, hits, 5)}
    if context is not None:
        scores["in context"] = any(path_of(cited.node) in question.gold_files for cited in context)
    return scores


def _edited(question: Question, ranker: Ranker) -> Scores:
    files, gold = _files(ranker.hits(question, 100)), question.gold_files
    return {
        "file first": bool(gold.intersection(files[:1])),
        "recall@10": len(gold.intersection(files[:10])) / len(gold),
    }


def _short(question: Question, ranker: Ranker) -> Scores:
    return {"NDCG@10": ndcg(question, ranker.hits(question, 10))}


def _behaviour(question: Question, ranker: Ranker) -> Scores:
    hits = ranker.hits(question, 10)
    return {"symbol first": _has_gold(question, hits[:1]), "file first": has_files(question, hits, 1)}


def _answered(question: Question, ranker: Ranker) -> Scores:
    hits, context = ranker.hits(question, 5), ranker.context(question)
    scores: Scores = {"first": _has_gold(question, hits[:1]), "in five": _has_gold(question, hits)}
    if context is not None:
        scores["in context"] = _has_gold(question, context)
    if context:
        scores["precision"] = mean(question.grade(*cited) != WRONG for cited in context)
    return scores


def _evidence(question: Question, ranker: Ranker) -> Scores:
    hits, context = ranker.hits(question, 10), ranker.context(question)
    scores = {"recall@10": recall(question, hits)}
    if context is not None:
        scores["in context"] = recall(question, context)
    return scores


_METRICS = {
    "issues": _issue,
    "short": _short,
    "behaviour": _behaviour,
    "projects": _answered,
    "repositories": _answered,
    "commits": _edited,
    "prompts": _edited,
    "mixed": _answered,
    "busy": _answered,
    "locomo": _evidence,
    "assistant": _evidence,
}
