"""Makes the source, the concepts and the claims of each article, and the edges between them.

They have their article's source, so the ingest that finds its file changed drops them. An article that still has its
`source` node is therefore compiled.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from loregraph.areas.library import contradictions
from loregraph.areas.library.articles import authors_of, doi_in
from loregraph.areas.library.claims import claims_in
from loregraph.areas.library.concepts import concepts_in
from loregraph.areas.library.quoting import place_in
from loregraph.engine.core import Engine
from loregraph.engine.ingest.importing import sync
from loregraph.engine.lookups import with_living_ends
from loregraph.engine.manifest import Derived
from loregraph.engine.write.entries import mentioned_id
from loregraph.engine.write.refs import cite
from loregraph.engine.write.wikilinks import inferred_edge
from loregraph.engine.write.writer import replace_derived
from loregraph.language.markdown import outline
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import LIVING, Edge, Node
from loregraph.store.protocol import Transaction

_UNLINKED = "library to link"
_RELATIONS = ("authored_by", "builds_on", "cites", "compiled_from", "contradicts", "exemplifies")
_FEWEST_CLAIMS, _MOST_CLAIMS, _CHARACTERS_PER_CLAIM = 40, 2000, 400
_BATCH = 2000


def source_id(article: str) -> str:
    return digest_of("source", article)


def derive(node: Node) -> Derived:
    names = (("concept", "concepts"), ("person", "authors"), ("work", "cites")) if node.origin == "extracted" else ()
    return Derived({}, [(kind, name) for kind, prop in names for name in node.props.get(prop, ())], None)


def compile_articles(engine: Engine, ids: Collection[str]) -> int:
    """Those that are active and not compiled yet. Returns how many they were."""
    with engine.store.read() as tx:
        done = set(tx.nodes.ids(Filter(ids=tuple(map(source_id, ids)), lifecycles=LIVING)))
        waiting = tx.nodes.ids(Filter(ids=tuple(id for id in ids if source_id(id) not in done)))[::-1]
    if waiting:
        with engine.store.write() as tx:
            tx.records.put(_UNLINKED, {random_id(): None})
    sync(engine, {}, partial=(part for id in waiting for part in _compiled(engine, id)))
    _link(engine)
    return len(waiting)


def _compiled(engine: Engine, id: str) -> Iterable[Node]:
    with engine.store.read() as tx:
        article = tx.nodes.get([id]).get(id)
        return _parts(article, cite(tx, article)) if article else ()


def _parts(article: Node, ref: str) -> Iterator[Node]:
    """The source comes last, so that an interrupted compilation is begun again."""
    concepts, first = concepts_in(article.body), article.props["line"]
    part = Node("", "", origin="extracted", source=article.source, parent=article.id, occurred_at=article.occurred_at)
    most = min(_MOST_CLAIMS, _FEWEST_CLAIMS + len(article.body) // _CHARACTERS_PER_CLAIM)
    claims, left_out = claims_in(article.body, most)
    for claim in claims:
        line, lowered = first + claim.line, claim.text.lower()
        props = {
            "ref": ref + place_in(article, line),
            "type": claim.type,
            "certainty": claim.certainty,
            "heading": claim.heading,
            "concepts": [concept for concept in concepts if concept.lower() in lowered],
            "cites": claim.cites,
            "rests_on": claim.rests_on and digest_of("claim", article.id, claim.rests_on),
        }
        id, kept = digest_of("claim", article.id, claim.text), {name: value for name, value in props.items() if value}
        yield replace(part, id=id, kind="claim", body=claim.text, props=kept)
    doi = article.props.get("doi") or doi_in(str(article.props.get("header", {}).get("doi", "")))
    authors = authors_of(
        article.props.get("authors") or article.props.get("header", {}).get("authors") or article.author or ""
    )
    props = {"ref": ref, "title": article.title, "concepts": concepts, "authors": authors, "doi": doi}
    headings = " ".join({heading for section in outline(article.body).sections for heading in section.headings}).lower()
    props |= {"headed": [concept for concept in concepts if concept.lower() in headings], "claims_left_out": left_out}
    props |= {"pages": article.props.get("pages"), "date": article.occurred_at and str(article.occurred_at.date())}
    kept = {name: value for name, value in props.items() if value}
    yield replace(part, id=source_id(article.id), kind="source", body=f"{article.title} ({ref})", props=kept)


def _link(engine: Engine) -> None:
    """For the whole library, since a claim may cite or contradict another base's."""
    with engine.store.read() as tx:
        if not (marks := tx.records.all(_UNLINKED)):
            return
        nodes = tx.nodes.get(tx.nodes.ids(Filter(kinds=("claim", "source"), origin="extracted", lifecycles=LIVING)))
        wanted = {edge.id: edge for edge in _edges(tx, list(nodes.values()))}
        ours = (
            edge for edge in tx.edges.having(_RELATIONS, "inferred") if edge.from_id in nodes or edge.to_id in nodes
        )
        present = {edge.id: edge for edge in ours if edge.id in wanted or "compiled" in edge.props}
    fresh = (edge for id, edge in wanted.items() if id not in present)
    for batch in batches(fresh, _BATCH):
        with engine.store.write() as tx:
            replace_derived(tx, (), with_living_ends(tx, batch))
    with engine.store.write() as tx:
        replace_derived(tx, [edge for id, edge in present.items() if id not in wanted], ())
        tx.records.delete(_UNLINKED, marks)


def _edges(tx: Transaction, nodes: Sequence[Node]) -> Iterator[Edge]:
    sources, claims = ([node for node in nodes if node.kind == kind] for kind in ("source", "claim"))
    works: dict[str, str] = {}
    for source in sources:
        yield _edge(str(source.parent), "compiled_from", source.id)
        for name in source.props.get("authors", ()):
            yield _edge(source.id, "authored_by", mentioned_id("person", name))
        if source.occurred_at and (authors := source.props.get("authors")):
            works[f"{authors[0].split()[-1]} {source.occurred_at.year}"] = str(source.parent)
    for claim in claims:
        yield _edge(claim.id, "compiled_from", source_id(str(claim.parent)))
        for work in claim.props.get("cites", ()):
            yield _edge(claim.id, "cites", mentioned_id("work", work))
            if works.get(work, claim.parent) != claim.parent:
                yield _edge(claim.id, "cites", works[work], suspected=True)
        if earlier := claim.props.get("rests_on"):
            yield _edge(
                claim.id, "exemplifies" if claim.props["type"] == "example" else "builds_on", earlier, suspected=True
            )
    for link in tx.edges.of([claim.id for claim in claims if "[[" in claim.body], "out", relations=["links_to"]):
        yield _edge(link.from_id, "builds_on", link.to_id, suspected=True)
    places = {claim.id: f"{claim.parent} {claim.props.get('heading')}" for claim in claims}
    for one, other in contradictions.suspected({claim.id: claim.body for claim in claims}, places):
        yield _edge(one, "contradicts", other, suspected=True)


def _edge(start: str, relation: str, end: str, *, suspected: bool = False) -> Edge:
    props = {"compiled": True} | ({"suspected": True} if suspected else {})
    return replace(inferred_edge(start, relation, end), props=props, confidence=0.5 if suspected else 1.0)
