"""Fits the chance that a conversation opens a file that its first prompt is pointed to, and writes it into the package.

It builds on the scorer's probabilities, so run it after fit.py. docs/benchmarks.md has the method.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from prompt_set import MOST_CHARACTERS
from replay_set import PROJECTS, argument_parser, conversations
from replay_timeline import Timeline
from scipy.optimize import minimize
from scipy.special import expit
from sources import Sources

import loregraph
from loregraph.areas.code.pointers import WEIGHTS, Pointer, worth_a_block
from loregraph.areas.code.retrieval import CodeRetriever
from loregraph.engine.retrieval.question import Unasked
from loregraph.engine.retrieval.ranking import ranking
from loregraph.engine.retrieval.request import filter_for, request_for

OF_THE_FILE = ("prior", "prior.test", "prior.config", "prior.verbosity")
OF_THE_WORDS = ("match", "match.rank", "words", "words.name", "named", "history")
OF_PAST_WORK = ("latest.alone", "similar", "branch", "branch.read")
FEATURES = OF_THE_FILE + OF_THE_WORDS + OF_PAST_WORK
PENALTY = 0.5


class Example(NamedTuple):
    prompt: str
    pointers: Sequence[Pointer]
    opened: set[str]
    """The files that the conversation edited, and those that it read for its first prompt."""

    def news(self, pointers: Iterable[Pointer]) -> list[Pointer]:
        return [pointer for pointer in pointers if pointer.passage.path not in self.prompt]


def collect(sources: Sources) -> list[Example]:
    project = PROJECTS["cli"]
    chosen = [one for one in conversations(project, sources) if project.part_at(one.started) == "fit"]
    timeline = Timeline(project, sources, sources.work / "replays" / "pointers", days=1, vectors=False)
    examples, followed_up = dict[str, Example](), set[str]()
    for conversation, step in timeline.steps(chosen):
        id, fields = conversation.id, step.fields
        if id != conversation.origin or id in followed_up:
            continue
        if "prompt" in fields and id in examples:
            followed_up.add(id)
        elif "prompt" in fields:
            with timeline.open() as graph:
                timeline.import_transcripts(graph)
                examples[id] = Example(fields["prompt"], _pointers(graph, fields["prompt"]), set(conversation.edited))
        elif fields.get("tool_name") == "Read":
            examples[id].opened.add(fields["tool_input"]["file_path"].removeprefix(f"{timeline.checkout}/"))
    return list(examples.values())


def _pointers(graph: loregraph.Graph, prompt: str) -> Sequence[Pointer]:
    engine = graph._engine
    where = filter_for(engine.schema, None, (), None, None, None, False)
    request = request_for(engine, prompt[:MOST_CHARACTERS], where, 10, "keyword")
    with ranking(engine, request._replace(for_context=True, unasked=Unasked())) as found:
        return next((one.pointers for one in found.retrievers if isinstance(one, CodeRetriever)), ())


def fit(examples: Sequence[Example]) -> dict[str, float]:
    rows = [(pointer, pointer.passage.path in one.opened) for one in examples for pointer in one.news(one.pointers)]
    features = np.array([[pointer.features.get(name, 0.0) for name in FEATURES] for pointer, _ in rows])
    labels = np.array([is_opened for _, is_opened in rows])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = features @ weights
        value = (np.logaddexp(0, logits) - labels * logits).sum() + PENALTY * weights @ weights
        return value, (expit(logits) - labels) @ features + 2 * PENALTY * weights

    weights = minimize(loss, np.zeros(len(FEATURES)), jac=True, method="L-BFGS-B").x
    return dict(zip(FEATURES, weights.round(2).tolist(), strict=True))


def figures(examples: Sequence[Example], weights: Mapping[str, float]) -> str:
    blocks = [(one, one.news(worth_a_block(one.pointers, one.prompt, weights))) for one in examples]
    opened = [any(pointer.passage.path in one.opened for pointer in block) for one, block in blocks if block]
    return f"{len(examples)} first prompts, {len(opened)} with pointers, {sum(opened)} with one that was opened"


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    examples = collect(Sources(given.work.resolve(), given.repositories.resolve()))
    earlier, later = examples[: len(examples) // 2], examples[len(examples) // 2 :]
    print("The later half, fitted on the earlier:", figures(later, fit(earlier)))
    print("The earlier half, fitted on the later:", figures(earlier, fit(later)))
    WEIGHTS.write_text(json.dumps(fit(examples), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
