"""What a base holds, and what is amiss in it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from loregraph.areas.library import bases
from loregraph.areas.library.bases import Shelf
from loregraph.areas.library.compiling import source_id
from loregraph.areas.library.results import Base, Contradiction, Health, Listed, Said
from loregraph.engine.core import Engine
from loregraph.engine.lookups import ends_of
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.symbols import is_symbol_key
from loregraph.engine.write.refs import cite
from loregraph.language.names import name_key
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, is_concluded
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_CONCEPTS, _QUESTIONS = 20, 6
_OFTEN = 3


def listed(tx: Transaction, articles: Sequence[Label]) -> list[Listed]:
    sources = tx.nodes.get([source_id(article.id) for article in articles])
    return [
        _listed(article, source.props if (source := sources.get(source_id(article.id))) else {}) for article in articles
    ]


def _listed(article: Label, said: Mapping[str, Any]) -> Listed:
    return Listed(
        article.id,
        said.get("ref") or (article.source.path if article.source else article.id),
        article.title,
        authors=said.get("authors", []),
        date=said.get("date"),
        doi=said.get("doi"),
        pages=said.get("pages"),
        concepts=said.get("concepts", []),
        archived=article.lifecycle != "active",
    )


def described(tx: Transaction) -> dict[str, Base]:
    shelves = bases.shelves(tx)
    entries = {name: listed(tx, shelf.articles) for name, shelf in shelves.items()}
    concepts = {name: _concepts(articles) for name, articles in entries.items()}
    found = {}
    for name, shelf in shelves.items():
        own, active = concepts[name], [label.id for label in shelf.articles if label.lifecycle == "active"]
        shared = {
            other: [own[key] for key in own if key in theirs] for other, theirs in concepts.items() if other != name
        }
        found[name] = Base(
            name,
            list(map(bases.shown, shelf.places)),
            articles=len(shelf.articles),
            archived=len(shelf.articles) - len(active),
            uncompiled=len(active) - len(tx.nodes.ids(Filter(ids=tuple(map(source_id, active))))),
            concepts=list(own.values())[:_CONCEPTS],
            questions=list(dict.fromkeys(_questions(entries[name], own)))[:_QUESTIONS],
            shares={other: both[:_CONCEPTS] for other, both in shared.items() if both},
        )
    return found


def _concepts(articles: Sequence[Listed]) -> dict[str, str]:
    """By key, those of the most articles first."""
    spelled = {name_key(concept): concept for article in articles for concept in article.concepts}
    weights = Counter[str]()
    for article in articles:
        weights.update({name_key(concept): 100 - rank for rank, concept in enumerate(article.concepts)})
    return {key: spelled[key] for key, _ in weights.most_common()}


def _questions(articles: Sequence[Listed], concepts: Mapping[str, str]) -> Iterator[str]:
    yield from (article.title for article in articles if article.title.endswith("?"))
    for concept in concepts.values():
        having = [article for article in articles if concept in article.concepts]
        if len(having) == 1:
            yield f"What does {having[0].title} say about {concept}?"
        else:
            yield f"What is known about {concept}?"


def health(tx: Transaction, shelf: Shelf) -> Health:
    articles = [article for article in listed(tx, shelf.articles) if not article.archived]
    ids = tuple(article.id for article in articles)
    holding = Counter(name_key(concept) for article in articles for concept in article.concepts)
    links = [*tx.edges.of(ids, relations=["links_to", "cites"]), *tx.edges.of(ids, origin="stated")]
    claims = {label.id: label.parent for label in tx.nodes.labels(Filter(kinds=("claim",), parents=ids))}
    read_by_models = {edge.from_id: edge.to_id for edge in tx.edges.of(ids, "in", relations=["derived_from"])}
    claims |= {id: read_by_models[id] for id in tx.nodes.ids(Filter(ids=tuple(read_by_models), kinds=("claim",)))}
    links = [edge for edge in links if edge.from_id not in read_by_models]
    disputes = list(_contradictions(tx, [*ids, *claims]))
    linked = ends_of(links)
    linked |= {str(claims.get(said.id)) for dispute in disputes for said in (dispute.one, dispute.other)}
    orphans = [
        article.ref
        for article in articles
        if len(articles) > 1 and article.id not in linked and all(holding[name_key(c)] == 1 for c in article.concepts)
    ]
    sources = [source.props for source in tx.nodes.get(list(map(source_id, ids))).values()]
    warnings = [
        f"{said['ref']} has {said['claims_left_out']:,} claims past the limit, which were not compared"
        for said in sources
        if "claims_left_out" in said
    ]
    if uncompiled := len(ids) - len(sources):
        warnings.append(f'articles that are not compiled: {uncompiled:,}; run "loregraph library update {shelf.name}"')
    headed = {name_key(concept) for said in sources for concept in said.get("headed", ())}
    gaps = _gaps(tx, articles, Counter({key: count for key, count in holding.items() if key not in headed}))
    return Health(disputes, orphans, gaps, warnings)


def _contradictions(tx: Transaction, ids: Sequence[str]) -> Iterator[Contradiction]:
    edges = [edge for edge in tx.edges.of(ids, relations=["contradicts"]) if not is_concluded(edge)]
    nodes = tx.nodes.get(ends_of(edges))

    def said(node: Node) -> Said:
        return Said(node.id, cite(tx, node), node.body if node.kind == "claim" else node.title)

    for edge in edges:
        if all(nodes[end].lifecycle == "active" for end in (edge.from_id, edge.to_id)):
            yield Contradiction(said(nodes[edge.from_id]), said(nodes[edge.to_id]), "suspected" in edge.props)


def _gaps(tx: Transaction, articles: Sequence[Listed], holding: Counter[str]) -> list[str]:
    references = tx.nodes.references([article.id for article in articles]).values()
    wanted = Counter(key for keys in references for key in keys if not is_symbol_key(key) and not key.startswith("/"))
    titles = " ".join(f"-{name_key(article.title)}-" for article in articles)
    often = [key for key, count in holding.most_common(_CONCEPTS) if count >= _OFTEN and f"-{key}" not in titles]
    keys = list(dict.fromkeys([*(key for key, _ in wanted.most_common()), *often]))
    named = tx.nodes.named(keys)
    return [
        key
        for key in keys
        if all(label.origin == "inferred" or label.lifecycle == "gone" for label in named.get(key, ()))
    ]


def as_chore(engine: Engine, orders: Orders) -> Outcome:
    with engine.store.read() as tx:
        found = {name: health(tx, shelf) for name, shelf in bases.shelves(tx).items() if shelf.places}
    notes = [
        f"{name}: contradictions {len(one.contradictions)}, orphans {len(one.orphans)}, gaps {len(one.gaps)}"
        for name, one in found.items()
        if one.contradictions or one.orphans or one.gaps
    ]
    return Outcome(notes=notes + [warning for one in found.values() for warning in one.warnings])
