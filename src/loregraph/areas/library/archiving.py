"""Puts an abstract in the place of an article."""

from collections.abc import Sequence
from dataclasses import replace

from loregraph.areas.library.concepts import concepts_in, key_sentences
from loregraph.engine.core import Engine
from loregraph.engine.write.entries import entry_for, vetted
from loregraph.engine.write.refs import cite
from loregraph.engine.write.storage import delete, parts_of, save, stamped
from loregraph.engine.write.wikilinks import inferred_edge
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, digest_of


def archive(engine: Engine, ids: Sequence[str]) -> list[str]:
    """An abstract has its article's source and no parent. So it stays active, and goes when the file changes."""
    archived = []
    for id in ids:
        with engine.store.read() as tx:
            article = tx.nodes.get([id]).get(id)
            ref, summed_up = article and cite(tx, article), tx.nodes.ids(Filter(ids=(digest_of("abstract", id),)))
        if not article or article.permanent or summed_up or article.lifecycle not in ("active", "archived"):
            continue
        body = " ".join(key_sentences(article.body, concepts_in(article.body))) or article.body[:500]
        abstract = Node(
            digest_of("abstract", id), "abstract", f"Abstract of {article.title}"[:1000], body, props={"ref": ref}
        )
        abstract = vetted(replace(abstract, origin="extracted", source=article.source, occurred_at=article.occurred_at))
        entries = [entry_for(engine.schema, stamped(abstract, now()))]
        with engine.store.write() as tx:
            if tx.nodes.get([id]).get(id) == article:
                save(tx, entries, tx.nodes.get([abstract.id]))
                tx.edges.put([inferred_edge(abstract.id, "derived_from", id)])
                tx.nodes.set_lifecycle([id, *parts_of(tx, [id], ("active",))], "archived")
                archived.append(id)
    return archived


def restore(engine: Engine, ids: Sequence[str]) -> list[str]:
    with engine.store.write() as tx:
        archived = tx.nodes.ids(Filter(ids=tuple(ids), lifecycles=("archived",)))
        tx.nodes.set_lifecycle([*archived, *parts_of(tx, archived, ("archived",))], "active")
        delete(tx, [digest_of("abstract", id) for id in archived])
    return archived
