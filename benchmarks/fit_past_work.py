"""Fits the weights by which past work orders files, on the replay's part to fit, and writes them into the package.

It builds on the scorer's probabilities, so run it after fit.py. docs/benchmarks.md has the method.
"""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from prompt_set import MOST_CHARACTERS
from replay_set import PROJECTS, argument_parser, conversations
from replay_timeline import Timeline
from scipy.optimize import minimize
from scipy.special import log_softmax
from sources import Sources

import loregraph
from loregraph.areas.code.past_work.ranking import WEIGHTS
from loregraph.areas.code.retrieval import CodeRetriever
from loregraph.engine.retrieval.promotion import scored_hits
from loregraph.engine.retrieval.ranking import ranking
from loregraph.engine.retrieval.request import filter_for, request_for

FEATURES = ("match", "named", "test", "test.source", "latest", "latest.alone", "similar", "branch", "branch.read")
PENALTY = 0.3
PRIORS = {"similar": (4.0, 3.0)}
"""What a weight is drawn towards, and how strongly. Few prompts repeat an earlier request, as the manual's does."""


class Example(NamedTuple):
    features: np.ndarray
    """A row for each file that was found."""
    shares: np.ndarray
    """What each of those adds to the prompt's recall."""


def collect(sources: Sources) -> Iterator[Example]:
    project = PROJECTS["cli"]
    chosen = [one for one in conversations(project, sources) if project.part_at(one.started) == "fit"]
    timeline = Timeline(project, sources, sources.work / "replays" / "fitting", days=1, vectors=True)
    for conversation, step in timeline.steps(chosen):
        if wanted := timeline.files_to_find(conversation, step):
            with timeline.open() as graph:
                timeline.import_transcripts(graph)
                for recipe in ("keyword", "hybrid"):
                    yield from _example(graph, step.fields["prompt"][:MOST_CHARACTERS], recipe, wanted)


def _example(graph: loregraph.Graph, prompt: str, recipe: str, wanted: Sequence[str]) -> Iterator[Example]:
    engine = graph._engine
    where = filter_for(engine.schema, ["code"], (), None, None, None, False)
    with ranking(engine, request_for(engine, prompt, where, 10, recipe)) as found:
        code = next(one for one in found.retrievers if isinstance(one, CodeRetriever))
        hits = scored_hits(found.passages, code)
    if code.past_work and hits:
        paths = {hit.match.passage.node_id: hit.match.passage.path for hit in hits}
        features = code.past_work.features(hits)
        rows = [[own.get(name, 0.0) for name in FEATURES] for own in features.values()]
        yield Example(np.array(rows), np.array([paths[id] in wanted for id in features]) / len(wanted))


def as_on_trunk(example: Example) -> Example:
    """Returns it as if its branch were unknown. These conversations mostly have one, and many people use none."""
    columns = dict(zip(FEATURES, example.features.T, strict=True))
    columns["latest.alone"] = columns["latest.alone"] + columns["latest"]
    columns |= dict.fromkeys(("latest", "branch", "branch.read"), np.zeros(len(example.shares)))
    return example._replace(features=np.column_stack(list(columns.values())))


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Multinomial logistic regression: each prompt shares out its edits among the files."""
    examples = [*examples, *map(as_on_trunk, examples)]
    means, strengths = np.array([PRIORS.get(name, (0.0, PENALTY)) for name in FEATURES]).T

    def loss(weights: np.ndarray) -> float:
        misses = -sum(example.shares @ log_softmax(example.features @ weights) for example in examples)
        return misses + strengths @ (weights - means) ** 2

    weights = minimize(loss, means, method="L-BFGS-B", bounds=[(0, None)] * len(FEATURES)).x
    return dict(zip(FEATURES, weights.round(2).tolist(), strict=True))


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    examples = list(collect(Sources(given.work.resolve(), given.repositories.resolve())))
    WEIGHTS.write_text(json.dumps(fit(examples), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
