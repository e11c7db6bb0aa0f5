"""Imports what agents keep in memory files. It is context, and no finding of the team's until it is promoted."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from loregraph.areas.findings import IMPORTED, identity, rules, tags, text
from loregraph.areas.findings.results import LoadedMemory
from loregraph.engine.core import Engine
from loregraph.engine.entries import entry_for, safe, vetted
from loregraph.engine.ingest.scanning import Found, scan
from loregraph.engine.manifest import File
from loregraph.engine.project import local_path, worktree_around
from loregraph.engine.writing import SYSTEM, differs, save, unforgotten
from loregraph.language.dates import now
from loregraph.language.frontmatter import split_header
from loregraph.language.markdown import outline
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Source, digest_of
from loregraph.model.results import Skipped

_PROVIDERS = {"claude.md": "claude", "claude.local.md": "claude", "agents.md": "agents", "gemini.md": "gemini"}
_HOMES = {".claude": "claude", ".codex": "codex", ".cursor": "cursor", ".gemini": "gemini"}
_FOLDERS = ("memory", "memories")
_MARKDOWN = (".md", ".markdown", ".mdc", ".txt")
_PIECE = limits.DETAILS_BYTES // 5  # characters, which take four bytes at most; the rest is room for notes


def is_memory(path: str) -> bool:
    file = PurePosixPath(path.casefold())
    in_folder = file.parent.name in _FOLDERS and file.suffix in _MARKDOWN
    return in_folder or file.name in (*_PROVIDERS, "memory.md")


def load(engine: Engine, path: object, provider: str | None) -> LoadedMemory:
    identity.admit(engine)
    target = local_path("the path to load", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")
    if provider is not None:
        checks.text("provider", provider, limits.NAME_CHARACTERS // 2)
    files, skipped = _memory_files(target)
    counts = Counter[str]()
    for file in files:
        try:
            if not os.path.isfile(file.location):
                raise InvalidInput("it is not a regular file")
            content = File(Source("", ""), file.location).text(limits.DOCUMENT_BYTES)
            name = _name(Path(file.location))
            counts += _merge(engine, name, list(_pieces(engine, name, content, provider or _provider(file))))
            counts["files"] += 1
        except (InvalidInput, OSError) as error:
            skipped.append(Skipped(file.path, getattr(error, "strerror", None) or str(error)))
    if target.is_dir():
        counts += _archive_missing(engine, target)
    if not files and not skipped and not counts:
        raise NotFound(f"{quoted(path)} has no CLAUDE.md, AGENTS.md or memory folder; name a file to import it anyway")
    return LoadedMemory(
        counts["files"], counts["added"], counts["updated"], counts["unchanged"], counts["archived"], skipped
    )


def _memory_files(target: Path) -> tuple[list[Found], list[Skipped]]:
    found = scan(target if target.is_dir() else target.parent, target)
    indexed = (target / "MEMORY.md").is_file()  # a memory folder, whatever its name
    files = [
        file
        for file in found.files
        if not target.is_dir()
        or is_memory(Path(file.location).as_posix())
        or (indexed and target.name not in _FOLDERS and not (target / ".git").exists() and _is_beside(file))
    ]
    return files, [entry for entry in found.skipped if entry.failed or is_memory(f"{target.name}/{entry.path}")]


def _is_beside(file: Found) -> bool:
    return "/" not in file.path and file.path.casefold().endswith(_MARKDOWN)


def _provider(file: Found) -> str:
    location = Path(file.location)
    home = next((_HOMES[part] for part in reversed(location.parts) if part in _HOMES), None)
    return home or _PROVIDERS.get(location.name.casefold(), "agent")


def _name(location: Path) -> str:
    """The same in every checkout of a repository, and for a folder the start of the names in it."""
    worktree = worktree_around(location if location.is_dir() else location.parent)
    return safe((Path(worktree.main.name, location.relative_to(worktree.folder)) if worktree else location).as_posix())


def _pieces(engine: Engine, name: str, content: str, provider: str) -> Iterator[Node]:
    """A file that describes itself in a header is one memory. Any other has one for each section."""
    header, body, _ = split_header(content)
    described, file = header.get("description") or header.get("name"), PurePosixPath(name).name
    sections = [("", str(described), body)]
    if not isinstance(described, str):
        trails = ((" › ".join(headings), words) for headings, _, words in outline(body).sections if words.strip())
        sections = [(trail, f"{file}: {trail}" if trail else file, words) for trail, words in trails]
    seen, moment = Counter[str](), now()
    for key, summary, words in sections:
        for start in range(0, len(words := words.strip("\n")) or 1, _PIECE):
            seen[key] += 1
            composed = text.composed(
                text.cut(" ".join(summary.split()), limits.TITLE_CHARACTERS), words[start:][:_PIECE]
            )
            node = Node(
                digest_of(IMPORTED, name, key, str(seen[key])),
                IMPORTED,
                composed["title"],
                composed["body"],
                tags.normalised(f"source-{provider}-memory"),
                props={"severity": "low", "file": name},
                status="open",
                author=engine.credited,
            )
            node = vetted(replace(node, created_at=moment, updated_at=moment, updated_by=SYSTEM))
            yield rules.classified(None, replace(node, props={**node.props, "written_characters": len(node.body)}))


def _merge(engine: Engine, name: str, pieces: list[Node]) -> Counter[str]:
    """Follows the file's text, and keeps the status, tags and notes that a piece has been given."""
    where = Filter(kinds=(IMPORTED,), props=(("file", (name,)),), lifecycles=LIVING)
    with engine.store.read() as tx:
        held = tx.nodes.get(tx.nodes.ids(where))
    read = {node.id: _following(node, held[node.id]) if node.id in held else node for node in pieces}
    dropped = {id: _dropped(old) for id, old in held.items() if id not in read and old.lifecycle == "active"}
    changed = [node for id, node in (read | dropped).items() if id not in held or differs(held[id], node)]
    entries = [entry_for(engine.schema, node) for node in changed]
    with engine.store.write() as tx:
        if tx.nodes.get(tx.nodes.ids(where)) != held:
            raise Conflict(f"the memory from {quoted(name)} has just changed; load it again")
        save(tx, entries := unforgotten(tx, entries), held)
    ids = [entry.node.id for entry in entries]
    counts = Counter("archived" if id in dropped else "updated" if id in held else "added" for id in ids)
    return counts + Counter(unchanged=len(held.keys() & read.keys() - {*ids}))


def _following(read: Node, old: Node) -> Node:
    came_back = old.lifecycle != "active" and "dropped" in old.props
    props = {name: value for name, value in old.props.items() if name != "dropped"}
    return replace(
        _revised(old),
        title=read.title,
        body=text.keeping_notes(read.body, old),
        digest=read.digest,
        props=props | {"written_characters": len(read.body)},
        lifecycle="active" if came_back else old.lifecycle,
    )


def _dropped(old: Node) -> Node:
    return replace(_revised(old), lifecycle="archived", props={**old.props, "dropped": True})


def _revised(old: Node) -> Node:
    return replace(old, revision=old.revision + 1, updated_at=now(), updated_by=SYSTEM)


def _archive_missing(engine: Engine, folder: Path) -> Counter[str]:
    prefix = _name(folder).rstrip("/") + "/"
    names = {node.props.get("file", "") for page in engine.pages(Filter(kinds=(IMPORTED,))) for node in page}
    missing = [name for name in names if name.startswith(prefix) and not os.path.lexists(folder / name[len(prefix) :])]
    return sum((_merge(engine, name, []) for name in missing), Counter[str]())
