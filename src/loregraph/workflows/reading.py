"""A model reads the library: an abstract and claims for each article, the contradictions among them, and an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from loregraph.engine.write import editing
from loregraph.model import limits
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.workflows.results import Audit, Judgement
from loregraph.workflows.runs import Done, Run

_PIECE, _MOST_PIECES = 16_000, 8  # characters
_MOST_CLAIMS, _RIVALS, _PAIRS = 15, 2, 40
_TASK = f"""Sum up this piece of a document in a paragraph, and name its main concepts. List up to {_MOST_CLAIMS} of its
claims, each as a sentence that stands alone, with the document's own words for it, copied exactly."""


@dataclass(frozen=True)
class _Claim:
    text: str
    quotation: str
    type: Literal["fact", "assertion", "conclusion"]


@dataclass(frozen=True)
class _Compiled:
    summary: str
    concepts: list[str]
    claims: list[_Claim]


@dataclass(frozen=True)
class _Verdict:
    pair: int
    reason: str
    contradicts: bool


@dataclass(frozen=True)
class _Verdicts:
    verdicts: list[_Verdict]


@dataclass(frozen=True)
class _Advice:
    gaps: list[str]
    advice: list[str]


def read(run: Run, article: Node) -> Done:
    """What it writes is anchored to the article, and so is flagged when that changes, until it is read again.

    A claim whose quotation is not in the article is dropped. All asking comes before any writing.
    """
    pieces = [article.body[start : start + _PIECE] for start in range(0, len(article.body), _PIECE)]
    compiled = [run.ask(_TASK, {"title": article.title, "text": piece}, _Compiled) for piece in pieces[:_MOST_PIECES]]
    words = " ".join(article.body.split())
    said = (claim for one in compiled for claim in one.claims[:_MOST_CLAIMS] if claim.text.strip())
    claims = list({c.text: c for c in said if len(c.quotation) > 9 and " ".join(c.quotation.split()) in words}.values())
    with run.engine.store.read() as tx:
        made_from = tuple(
            edge.from_id for edge in tx.edges.of([article.id], "in", relations=["derived_from"], origin="stated")
        )
        earlier = tx.nodes.ids(Filter(ids=made_from, kinds=("abstract", "claim"), origin="stated"))
    pairs = [(claim.text, rival) for claim in claims for rival in _rivals(run, claim.text, article, earlier)][:_PAIRS]
    verdicts = _judged(run, [(text, rival.body) for text, rival in pairs])

    def add(kind: str, **fields: object) -> Node:
        return editing.add(run.engine, kind, fields, [article], None, [("derived_from", article, {})])

    for id in earlier:
        run.graph.update(id, lifecycle="archived")
    partly = f"(Of the first {_MOST_PIECES * _PIECE:,} characters.)" * (len(pieces) > _MOST_PIECES)
    if body := "\n\n".join(filter(None, [*(one.summary.strip() for one in compiled), partly])):
        tags = [name[: limits.NAME_CHARACTERS] for one in compiled for name in one.concepts[:8] if name.strip()]
        add("abstract", title=f"Summary of {article.title}"[: limits.TITLE_CHARACTERS], body=body, tags=tags)
    stored = {c.text: add("claim", body=c.text, props={"type": c.type, "quotation": c.quotation}) for c in claims}
    disputed = [verdict for verdict in verdicts if verdict.contradicts]
    for verdict in disputed:
        text, rival = pairs[verdict.pair]
        run.graph.link(
            stored[text], "contradicts", rival, confidence=0.7, props={"suspected": True, "why": verdict.reason}
        )
    return "read", f"{len(stored)} claims and {len(disputed)} contradictions"


def audit(run: Run, name: str) -> Audit:
    health, index = run.graph.library.health(name), run.graph.library.index(name)
    disputes = health.contradictions[: 3 * _PAIRS]
    judgements = [
        Judgement(some[verdict.pair].one.id, some[verdict.pair].other.id, verdict.contradicts, verdict.reason)
        for some in batches(disputes, _PAIRS)
        for verdict in _judged(run, [(one.one.text, one.other.text) for one in some])
    ]
    articles = [{"title": one.title, "date": one.date, "concepts": one.concepts[:6]} for one in index.articles[:200]]
    task = "Audit this collection. Name the subjects that it lacks, and advise what to merge, link or renew."
    said = run.ask(
        task, {"articles": articles, "orphans": health.orphans[:50], "missing_links": health.gaps[:50]}, _Advice
    )
    return Audit(judgements, said.gaps, said.advice, run.meter.usage)


def _rivals(run: Run, text: str, article: Node, own: Sequence[str]) -> list[Node]:
    hits = run.graph.search(text, ["claim"], 4 * _RIVALS).hits
    return [hit.node for hit in hits if hit.node.parent != article.id and hit.node.id not in own][:_RIVALS]


def _judged(run: Run, pairs: Sequence[tuple[str, str]]) -> list[_Verdict]:
    if not pairs:
        return []
    numbered = [{"pair": at, "one": one[:1000], "other": other[:1000]} for at, (one, other) in enumerate(pairs)]
    found = run.ask("Say of each pair of claims whether the two cannot both be true.", {"pairs": numbered}, _Verdicts)
    return list({verdict.pair: verdict for verdict in found.verdicts if 0 <= verdict.pair < len(pairs)}.values())
