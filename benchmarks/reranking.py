"""What reranking gains, and how long it takes, on the scoreboard's questions about code."""

import time
from collections import defaultdict
from dataclasses import dataclass
from statistics import mean, median

from grading import Question
from metrics import measure
from question_sets import argument_parser, corpora
from rankers import Found

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.request import filter_for, request_for
from loregraph.engine.retrieval.search import search
from loregraph.graph import engine_of


@dataclass
class TimedSearch:
    engine: Engine
    rerank: bool
    seconds: float = 0.0

    def hits(self, question: Question, limit: int) -> list[Found]:
        where = filter_for(self.engine.current_schema(), None, (), None, None, None, False)
        request = request_for(self.engine, question.text, where, limit)
        start = time.perf_counter()
        result = search(self.engine, request if self.rerank else request._replace(reranked=0))
        self.seconds = time.perf_counter() - start
        return [Found(hit.node, hit.passage.line, hit.passage.text) for hit in result.hits]

    def context(self, question: Question) -> None:
        """It has none."""


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    for name in given.sets or ("short", "projects", "behaviour"):
        columns: dict[bool, dict[str, list[float]]] = {False: defaultdict(list), True: defaultdict(list)}
        for corpus in corpora(given.data, given.work, given.repositories, [name], given.part or "report"):
            corpus.build(refresh=given.refresh, rebuild=given.rebuild)
            with corpus.open() as graph:
                for question in corpus.questions:
                    graph.search(question.text)  # so that neither finds the caches cold
                    for rerank, scores in columns.items():
                        ranker = TimedSearch(engine_of(graph), rerank)
                        for metric, score in (measure(question, ranker) | {"ms": 1000 * ranker.seconds}).items():
                            scores[metric].append(score)
        for rerank, scores in columns.items():
            milliseconds = median(scores.pop("ms"))
            means = ", ".join(f"{metric} {mean(values):.3f}" for metric, values in scores.items())
            print(f"{name:12}{'reranked' if rerank else 'table alone':14}{milliseconds:4.0f} ms  {means}", flush=True)


if __name__ == "__main__":
    main()
