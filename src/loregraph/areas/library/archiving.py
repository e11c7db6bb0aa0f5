"""Puts an abstract in the place of an article."""

from collections.abc import Sequence

from loregraph.areas.library.concepts import concepts_in, key_sentences
from loregraph.engine.core import Engine
from loregraph.engine.lookups import parts_of
from loregraph.engine.write.refs import cite
from loregraph.engine.write.writer import Writer, infer
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node


def archive(engine: Engine, ids: Sequence[str]) -> list[str]:
    """An abstract has its article's source and no parent. So it stays active, and goes when the file changes."""
    archived, writer = [], Writer(engine, automatic=True)
    for id in ids:
        abstract_id = digest_of("abstract", id)
        with engine.store.read() as tx:
            article = tx.nodes.get([id]).get(id)
            ref, old = article and cite(tx, article), tx.nodes.get([abstract_id]).get(abstract_id)
        summed_up = old and old.lifecycle == "active"
        if not article or article.permanent or summed_up or article.lifecycle not in ("active", "archived"):
            continue
        body = " ".join(key_sentences(article.body, concepts_in(article.body))) or article.body[:500]
        abstract = Node(abstract_id, "abstract", f"Abstract of {article.title}"[:1000], body, props={"ref": ref})
        abstract = replace(abstract, origin="extracted", source=article.source, occurred_at=article.occurred_at)
        draft = writer.edit(old, replace(abstract, created_at=old.created_at)) if old else writer.new(abstract)
        with engine.store.write() as tx:
            if tx.nodes.get([id]).get(id) == article and writer.save(tx, [draft]):
                infer(tx, abstract.id, "derived_from", [id])
                writer.set_lifecycle(tx, [id, *parts_of(tx, [id], ("active",))], "archived")
                archived.append(id)
    return archived


def restore(engine: Engine, ids: Sequence[str]) -> list[str]:
    writer = Writer(engine)
    with engine.store.write() as tx:
        archived = tx.nodes.ids(Filter(ids=tuple(ids), lifecycles=("archived",)))
        writer.set_lifecycle(tx, [*archived, *parts_of(tx, archived, ("archived",))], "active")
        writer.delete(tx, [digest_of("abstract", id) for id in archived])
    return archived
