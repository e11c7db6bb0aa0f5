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
from scipy.special import expit
from sources import Sources

import loregraph
from loregraph.areas.code.past_work.ranking import WEIGHTS
from loregraph.areas.code.retrieval import CodeRetriever
from loregraph.engine.retrieval.promotion import scored_hits
from loregraph.engine.retrieval.ranking import ranking
from loregraph.engine.retrieval.request import filter_for, request_for

FEATURES = ("match", "named", "test", "test.source", "latest", "latest.alone", "similar", "branch", "branch.read")
PENALTY = 0.1
PRIORS = {"similar": 4.0}
"""What a weight is drawn towards, if not 0. Few prompts repeat an earlier request, so the data says little of it."""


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
    """Maximises a smoothed recall@10: a file counts by how far its score is above those around the tenth place."""
    examples = [one for one in (*examples, *map(as_on_trunk, examples)) if len(one.shares) > 10]
    priors = np.array([PRIORS.get(name, 0.0) for name in FEATURES])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = PENALTY * ((weights - priors) ** 2).sum(), 2 * PENALTY * (weights - priors)
        for features, shares in examples:
            leads = features - features[np.argsort(-features @ weights)[7:13]].mean(axis=0)
            found = expit(leads @ weights)
            value -= shares @ found
            gradient -= (shares * found * (1 - found)) @ leads
        return value, gradient

    weights = minimize(loss, priors + 1, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(FEATURES)).x
    return dict(zip(FEATURES, weights.round(2).tolist(), strict=True))


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    examples = list(collect(Sources(given.work.resolve(), given.repositories.resolve())))
    WEIGHTS.write_text(json.dumps(fit(examples), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
