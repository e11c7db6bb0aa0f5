"""The candidates that retrieval gathers for labelled questions, with their features: what the scorer is fitted on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpus import Corpus
from grading import WRONG, Answer, Question
from rankers import Found

import loregraph
from loregraph.engine.retrieval.ranking import ranking
from loregraph.engine.retrieval.request import filter_for, request_for
from loregraph.language.roles import file_role

LIMIT = 10
KNOWLEDGE = ["note", "finding", "skill", "tool", "turn"]
FOREIGN_QUESTIONS = 25
PASTED_CHARACTERS = 600
ELSEWHERE = (
    "how do I rename a Jira project?",
    "how do I mount an NFS share on boot?",
    "why is my Terraform plan replacing the subnet?",
    "how do I export a pivot table from Excel?",
    "what is the company's travel budget?",
    "how do I pair a Bluetooth keyboard?",
    "which index speeds up this SQL join?",
    "how do I animate a button in SwiftUI?",
    "how does the payroll approval flow work?",
    "where is the invoice total rounded?",
    "how do I resize a disk in VirtualBox?",
    "why does my CUDA kernel run out of memory?",
    "how do I change the default font in Outlook?",
    "who approves a new laptop?",
    "how is the shopping cart discount computed?",
    "how do I set up a printer on macOS?",
)
"""Model-written questions in a programmer's words, about other things than any fitted project."""


class Candidate(NamedTuple):
    retriever: str
    features: dict[str, float]
    node: str
    path: str
    is_wrong: bool
    cost: float


class Target(NamedTuple):
    """Candidates of which one should come before the `rivals`."""

    right: list[int]
    rivals: list[int]
    weight: float
    is_exact: bool
    """Whether one of them is known to be the answer, so that it can teach a probability."""


class Example(NamedTuple):
    group: str
    corpus: str
    question: Question
    verbosity: float
    candidates: list[Candidate]
    targets: list[Target]


def collect(corpora: Sequence[Corpus], recipe: str, *, rerank: bool) -> Iterator[Example]:
    for corpus in corpora:
        with corpus.open() as graph:
            for group, question in _questions(corpus, corpora):
                if example := _example(graph, group, corpus.name, question, recipe, rerank):
                    yield example


def _questions(corpus: Corpus, corpora: Sequence[Corpus]) -> Iterator[tuple[str, Question]]:
    """Its own, each with its group, and variations that teach what the sets lack."""
    name = corpus.questions[0].set
    for question in corpus.questions:
        yield _group_of(question), question
    if name == "repositories":
        yield from (("off topic", Question(name, "off topic", text, ())) for text in ELSEWHERE)
        others = [other for other in corpora if other.name != corpus.name]
        asked = [one for other in others for one in other.questions if _group_of(one) == "history"]
        for question in random.Random(corpus.name).sample(asked, min(FOREIGN_QUESTIONS, len(asked))):
            yield "foreign history", replace(question, answers=())
    if name in ("locomo", "assistant"):
        other = "projects" if name == "locomo" else "locomo"
        yield from (("off topic", question) for question in _foreign(other, corpus, corpora))
    if name not in ("mixed", "busy"):
        return
    yield from (("off topic", Question(name, "off topic", text, ())) for text in ELSEWHERE)
    if name == "busy":
        return
    yield from (("off topic", question) for question in _foreign("locomo", corpus, corpora))
    issues = _foreign("issues", corpus, corpora)
    yield from (("foreign issue", issue) for issue in issues)
    for at, question in enumerate(corpus.questions):
        if not any(answer.path for answer in question.answers):  # as in a graph that has no code
            yield "knowledge" if question.answers else question.type, replace(question, options={"kinds": KNOWLEDGE})
        if question.answers and issues:  # a long prompt that is no issue, but a question with something pasted
            pasted = issues[at % len(issues)].text.partition("\n")[2][:PASTED_CHARACTERS]
            parts = (question.text, pasted.strip()) if at % 2 else (pasted.strip(), question.text)
            yield "pasted", replace(question, text="\n\n".join(parts))


def _group_of(question: Question) -> str:
    if any(answer.commit for answer in question.answers):
        return "history"
    return question.set if question.answers else question.type


def _foreign(name: str, corpus: Corpus, corpora: Sequence[Corpus]) -> list[Question]:
    """Some questions of another set, which this corpus cannot answer."""
    questions = [one for other in corpora for one in other.questions if one.set == name and one.answers]
    chosen = random.Random(corpus.name).sample(questions, min(FOREIGN_QUESTIONS, len(questions)))
    return [Question(corpus.questions[0].set, "off topic", question.text, ()) for question in chosen]


def _example(
    graph: loregraph.Graph, group: str, corpus: str, question: Question, recipe: str, rerank: bool
) -> Example | None:
    engine = graph._engine
    where = filter_for(engine.current_schema(), question.options.get("kinds"), (), None, None, None, False)
    request = request_for(engine, question.text, where, LIMIT, recipe)
    with ranking(engine, request if rerank else request._replace(reranked=0)) as result:
        passages = sorted(result.passages, key=lambda ranked: ranked.match.passage.id)
        if group.endswith("history"):  # the code that such a question is about is not wrong, although no label names it
            passages = [ranked for ranked in passages if ranked.retriever.name == "history"]
        nodes = result.tx.nodes.get({ranked.node_id for ranked in passages})
    if result.warnings and recipe != "keyword":
        raise SystemExit(f"{corpus}: {result.warnings[0]}")
    found = [Found(nodes[one.node_id], one.match.passage.line, one.match.passage.text) for one in passages]
    candidates = [
        Candidate(
            ranked.retriever.name,
            ranked.features,
            ranked.node_id,
            ranked.match.passage.path,
            question.grade(*one) == WRONG and not any(answer.is_near(one.node) for answer in question.answers),
            ranked.retriever.cost(ranked.match.passage),
        )
        for ranked, one in zip(passages, found, strict=True)
    ]
    wrong = [at for at, candidate in enumerate(candidates) if candidate.is_wrong]
    targets = [target for target in _targets(question, found, wrong) if target.right]
    return Example(group, corpus, question, result.question.verbosity, candidates, targets) if candidates else None


def _targets(question: Question, found: Sequence[Found], wrong: list[int]) -> Iterator[Target]:
    def meeting(answers: Sequence[Answer]) -> list[int]:
        return [at for at, one in enumerate(found) if any(answer.is_met(*one) for answer in answers)]

    gold = [answer for answer in question.answers if not answer.secondary]
    if question.set in ("locomo", "assistant", "commits", "prompts"):  # each turn or file is needed
        needed = [answer for answer in gold if not file_role(answer.path or "")]  # a test only follows its code
        yield from (Target(meeting([answer]), wrong, 1 / len(needed), True) for answer in needed)
        return
    exact = meeting(gold)
    near = [at for at, one in enumerate(found) if any(answer.is_near(one.node) for answer in gold)]
    if len(near) == len(exact):
        yield Target(exact, wrong, 1.0, True)
    else:
        share = 0.3 if question.set == "issues" else 0.7  # a fix's place in its file is less surely what was asked
        yield Target(exact, wrong + sorted(set(near) - set(exact)), share, True)
        yield Target(near, wrong, 1 - share, not exact)
    yield from (Target(meeting([answer]), wrong, 0.2, False) for answer in question.answers if answer.secondary)
