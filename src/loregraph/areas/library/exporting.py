"""Writes a base as Markdown."""

import json
import os
from pathlib import Path

from loregraph.areas.library import surveying
from loregraph.areas.library.bases import Shelf
from loregraph.engine import copies
from loregraph.engine.core import Engine
from loregraph.language.names import slug
from loregraph.model.errors import Conflict, quoted, unwritable
from loregraph.system.privacy import write_private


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
            write_private(folder / f"{stem}.md", f"---\n{fields}---\n{body}\n".encode())
            lines.append(f"- [[{stem}]]: {', '.join(entry.concepts[:5]) or entry.title}")
        lines += ["", "## Questions", "", *(f"- {question}" for question in base.questions), ""]
        write_private(folder / "index.md", "\n".join(lines).encode())
    except OSError as error:
        raise unwritable(f"into {quoted(folder)}", error) from None
    copies.note(engine, "export", folder)
    return [f"{stem}.md" for stem in names.values()]
