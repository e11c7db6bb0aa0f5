"""Archives, exports and deletes."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from loregraph.areas.library import PROJECT, bases, surveying
from loregraph.areas.library.bases import WEB, Shelf
from loregraph.areas.library.concepts import concepts_in, key_sentences
from loregraph.engine.core import Engine
from loregraph.engine.entries import entry_for, vetted
from loregraph.engine.ingest import ledger, roots
from loregraph.engine.refs import cite
from loregraph.engine.wikilinks import inferred_edge
from loregraph.engine.writing import delete, parts_of, save, stamped
from loregraph.language.dates import now
from loregraph.language.names import slug
from loregraph.model.errors import Conflict, InvalidInput, quoted, unwritable
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, digest_of


def archive(engine: Engine, ids: Sequence[str]) -> list[str]:
    """An abstract has its article's source and no parent. So it stays active, and goes when the file changes."""
    archived = []
    for id in ids:
        with engine.store.read() as tx:
            article = tx.nodes.get([id]).get(id)
            ref = article and cite(tx, article)
        if not article or article.permanent or article.lifecycle != "active":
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


def export(engine: Engine, shelf: Shelf, folder: Path) -> list[str]:
    """A file for each article, under its title so that wikilinks hold, and an index."""
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise Conflict(f"{quoted(folder)} is not an empty folder; an export overwrites nothing")
    with engine.store.read() as tx:
        entries, base = surveying.listed(tx, shelf.articles), surveying.described(tx)[shelf.name]
    names: dict[str, str] = {"index": "index"}
    lines = [f"# {base.name}", "", "## Articles", ""]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for entry in entries:
            stem = (
                slug(entry.title).encode()[:120].decode(errors="ignore").replace("/", "-").replace("\\", "-").strip(".")
            )
            stem = names[entry.id] = f"{stem}-{entry.id[:6]}" if not stem or stem in names.values() else stem
            with engine.store.read() as tx:
                body = "".join(node.body for node in tx.nodes.get([entry.id]).values())
            header = {
                "title": entry.title,
                "authors": entry.authors,
                "date": entry.date,
                "doi": entry.doi,
                "source": entry.ref,
            }
            fields = "".join(
                f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in header.items() if value
            )
            (folder / f"{stem}.md").write_text(f"---\n{fields}---\n{body}\n", encoding="utf-8")
            lines.append(f"- [[{stem}]]: {', '.join(entry.concepts[:5]) or entry.title}")
        lines += ["", "## Questions", "", *(f"- {question}" for question in base.questions), ""]
        (folder / "index.md").write_text("\n".join(lines), encoding="utf-8")
    except OSError as error:
        raise unwritable(f"into {quoted(folder)}", error) from None
    return [f"{stem}.md" for stem in names.values()]


def remove(engine: Engine, name: object) -> list[str]:
    """Its articles go with all that was made of them, unless another base has them too."""
    with engine.store.write() as tx:
        if (shelf := bases.shelf_of(tx, name)).name == PROJECT:
            raise InvalidInput("the project's own base cannot be deleted; delete or ignore its files, and ingest again")
        shared = {id for other in bases.shelves(tx).values() if other.name != shelf.name for id in other.ids}
        own = [article for article in shelf.articles if article.id not in shared]
        sources = [article.source for article in own if article.source]
        delete(
            tx,
            [
                id
                for source in sources
                for id in tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=None))
            ],
        )
        delete(tx, [bases.base_id(shelf.name)])
        ledger.note(tx, dict.fromkeys(source for source in sources if source.root != WEB))
        tx.records.delete(bases.FETCHED, [source.path for source in sources if source.root == WEB])
        names = {place.root for place in shelf.places} - {
            p.root for one in bases.shelves(tx).values() for p in one.places
        }
        for root in names:  # unless it holds something else, such as code
            readings = ledger.readings(tx, root)
            if all(reading.reason for reading in readings.values()):
                ledger.note(tx, dict.fromkeys(readings))
                tx.records.delete(roots.ROOTS, [root])
    return [article.id for article in own]
