"""A search's hits: the best passage of each of the best nodes."""

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.adjustments import Ranked, best_first, prefer_newer
from loregraph.engine.retrieval.quoter import Excerpter, quoter_for
from loregraph.engine.retrieval.ranking import ranking
from loregraph.engine.retrieval.request import Request
from loregraph.engine.write.anchors import cautions_of
from loregraph.model.nodes import Passage
from loregraph.model.results import Hit, SearchResult


def search(engine: Engine, request: Request) -> SearchResult:
    with ranking(engine, request) as found:
        passages = found.passages
        if not request.newest and request.half_life is None:
            passages = best_first(prefer_newer(passages, engine.schema.with_subkinds(["note"])))
        best: dict[str, Ranked] = {}
        for ranked in passages:
            if len(best) < request.limit:
                best.setdefault(ranked.node_id, ranked)
        nodes = found.tx.nodes.get(best)
        cautions = cautions_of(found.tx, engine.schema, nodes.values())
        hits = []
        for id, ranked in best.items():
            quoter, matched = quoter_for(engine.schema, nodes[id]), ranked.match.passage
            if isinstance(quoter, Excerpter) and (lines := ranked.retriever.named_lines(ranked.match)):
                ref, passage = quoter.from_line(found.tx, nodes[id], lines[0])
            else:
                passage = Passage(matched.text, matched.heading, matched.line)
                ref = quoter.ref(found.tx, nodes[id], passage.line)
            hits.append(Hit(ref, nodes[id], passage, ranked.score, ranked.why(), cautions[id], ranked.ties))
        return SearchResult(hits, found.warnings)
