"""Floors under the quality of ranking, without vectors. Raise one when ranking improves."""

import pytest
from ranking_samples import CONVERSATION, NOTES, PROJECT, QUESTIONS, UNANSWERABLE
from support import write_files

# How many questions of a set must have their answer first, among five hits, and in a context of 500 tokens.
FLOORS = {
    "issues": (4, 6, 5),
    "stack traces": (4, 4, 3),
    "short questions": (7, 8, 8),
    "how to use it": (6, 6, 6),
    "tests, examples and changes": (4, 4, 4),
    "notes and turns": (6, 6, 6),
}
MOST_NEEDLESS_CONTEXTS = 2


@pytest.fixture
def kiln(graph):
    write_files(PROJECT)
    graph.ingest(".")
    for note in NOTES:
        graph.add(note)
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(CONVERSATION)]
    graph.memory.record(turns, "invoices")
    return graph


def is_answer(node, answer):
    if node.kind in ("note", "turn"):
        return answer in node.body
    return node.source is not None and answer in (node.source.path, f"{node.source.path}::{node.props.get('qualname')}")


@pytest.mark.parametrize("name", QUESTIONS)
def test_answers_rank_no_worse_than_their_floors(kiln, name):
    first, in_five, in_context = set(), set(), set()
    for question, answer in QUESTIONS[name]:
        title = question.splitlines()[0]
        right = [is_answer(hit.node, answer) for hit in kiln.search(question, limit=5).hits]
        if any(right[:1]):
            first.add(title)
        if any(right):
            in_five.add(title)
        if any(is_answer(kiln.get(id), answer) for id in kiln.context(question, 500).sources):
            in_context.add(title)

    titles = {question.splitlines()[0] for question, _ in QUESTIONS[name]}
    measured = {"first": first, "in five": in_five, "in the context": in_context}
    for (measure, found), floor in zip(measured.items(), FLOORS[name], strict=True):
        assert len(found) >= floor, f"not {measure}: {sorted(titles - found)}"


def test_prompts_that_nothing_answers_mostly_get_no_context(kiln):
    needless = [prompt for prompt in UNANSWERABLE if kiln.context(prompt, 500).text]
    assert len(needless) <= MOST_NEEDLESS_CONTEXTS, needless
