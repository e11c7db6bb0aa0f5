"""Writes a base as Markdown."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from loregraph.areas.library import surveying
from loregraph.areas.library.bases import Shelf
from loregraph.areas.library.results import Listed
from loregraph.engine import copies
from loregraph.engine.core import Engine
from loregraph.language.names import slug


def export(engine: Engine, shelf: Shelf, folder: Path) -> list[str]:
    """A file for each article, under its title so that wikilinks hold, and an index."""
    with engine.store.read() as tx:
        entries, base = surveying.listed(tx, shelf.articles), surveying.described(tx)[shelf.name]
    names: dict[str, str] = {"index": "index"}
    lines = [f"# {base.name}", "", "## Articles", ""]

    def files() -> Iterator[tuple[str, str]]:
        for entry in entries:
            stem = re.sub(r"[/\\]", "-", slug(entry.title).encode()[:120].decode(errors="ignore")).strip(".")
            stem = names[entry.id] = f"{stem}-{entry.id[:6]}" if not stem or stem in names.values() else stem
            lines.append(f"- [[{stem}]]: {', '.join(entry.concepts[:5]) or entry.title}")
            yield f"{stem}.md", _page(engine, entry)
        yield "index.md", "\n".join([*lines, "", "## Questions", "", *(f"- {one}" for one in base.questions), ""])

    copies.export_folder(engine, folder, files())
    return [f"{stem}.md" for stem in names.values()]


def _page(engine: Engine, entry: Listed) -> str:
    with engine.store.read() as tx:
        body = "".join(node.body for node in tx.nodes.get([entry.id]).values())
    header = {"title": entry.title, "authors": entry.authors, "date": entry.date, "doi": entry.doi, "source": entry.ref}
    fields = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in header.items() if value)
    return f"---\n{fields}---\n{body}\n"
