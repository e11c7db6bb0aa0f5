"""Imports what agents keep in memory files. It is context, and no finding of the team's until it is promoted."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from loregraph.areas.findings import IMPORTED, identity, tags, text
from loregraph.areas.findings.results import LoadedMemory
from loregraph.engine.core import Engine
from loregraph.engine.ingest.scanning import Found, scan
from loregraph.engine.project import local_path
from loregraph.engine.sources import roots
from loregraph.engine.write.entries import safe, vetted
from loregraph.engine.write.writer import Writer
from loregraph.language.decoding import read_text
from loregraph.language.frontmatter import split_header
from loregraph.language.markdown import outline
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, NotFound, cause_of, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Node, without
from loregraph.model.results import Skipped
from loregraph.system.worktrees import worktree_around

_PROVIDERS = {"CLAUDE.md": "claude", "CLAUDE.local.md": "claude", "AGENTS.md": "agents", "GEMINI.md": "gemini"}
_HOMES = {".claude": "claude", ".codex": "codex", ".cursor": "cursor", ".gemini": "gemini"}
_FOLDERS = ("memory", "memories")
_INDEX = "MEMORY.md"
_PIECE = limits.DETAILS_BYTES // 5  # characters, which take four bytes at most; the rest is room for notes


def is_memory(path: str) -> bool:
    """As far as its path tells."""
    file = PurePosixPath(path)
    in_folder = any(part in _FOLDERS for part in file.parts) and any(part in _HOMES for part in file.parts)
    return file.name in (*_PROVIDERS, _INDEX) or (in_folder and file.suffix == ".md")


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
            content = read_text(file.location, limits.DOCUMENT_BYTES)
            name = _name(engine, Path(file.location))
            counts += _merge(engine, name, list(_pieces(engine, name, content, provider or _provider(file))))
            counts["files"] += 1
        except (InvalidInput, OSError) as error:
            skipped.append(Skipped(file.path, cause_of(error)))
    if target.is_dir():
        counts += _archive_missing(engine, target)
    if not files and not skipped and not counts:
        raise NotFound(f"{quoted(path)} has no CLAUDE.md, AGENTS.md or memory folder; name a file to import it anyway")
    return LoadedMemory(
        counts["files"], counts["added"], counts["updated"], counts["unchanged"], counts["archived"], skipped
    )


def _memory_files(target: Path) -> tuple[list[Found], list[Skipped]]:
    """What the ignore rules keep out may be private, so it is only pointed out."""
    if not target.is_dir():
        return scan(target.parent, target).files, []
    found = scan(target, target)
    places = [Path(file.location) for file in found.files]
    folders = {place.parent for place in places if place.name == _INDEX and not (place.parent / ".git").exists()}
    folders |= {target} if target.name in _FOLDERS else set()
    files = [
        file
        for file, place in zip(found.files, places, strict=True)
        if is_memory(place.as_posix()) or (place.suffix == ".md" and not folders.isdisjoint(place.parents))
    ]
    skipped = [entry for entry in found.skipped if entry.failed or is_memory(f"{target.as_posix()}/{entry.path}")]
    seen = {entry.path for entry in skipped} | {file.path for file in files}
    usual = [*_PROVIDERS, *(f"{home}/{name}" for home in _HOMES for name in (*_PROVIDERS, *_FOLDERS))]
    ignored = [name for name in usual if (target / name).exists() and not any(path.startswith(name) for path in seen)]
    return files, skipped + [Skipped(name, "it is ignored; name it to import it", failed=False) for name in ignored]


def _provider(file: Found) -> str:
    location = Path(file.location)
    home = next((_HOMES[part] for part in reversed(location.parts) if part in _HOMES), None)
    return home or _PROVIDERS.get(location.name, "agent")


def _name(engine: Engine, location: Path) -> str:
    """The same in every worktree of a repository, and for a folder the start of the names in it."""
    if worktree := worktree_around(location if location.is_dir() else location.parent):
        location = Path(roots.place(engine, worktree.folder).root.name, location.relative_to(worktree.folder))
    return safe(location.as_posix())


def _pieces(engine: Engine, name: str, content: str, provider: str) -> Iterator[Node]:
    """A file that describes itself in a header is one memory. Any other has one for each section."""
    header, body, _ = split_header(content)
    described, file = header.get("description") or header.get("name"), PurePosixPath(name).name
    sections = [("", str(described), body)]
    if not isinstance(described, str):
        trails = ((" › ".join(headings), words) for headings, _, words in outline(body).sections if words.strip())
        sections = [(trail, f"{file}: {trail}" if trail else file, words) for trail, words in trails]
    seen, headings = Counter[str](), Counter(section[0] for section in sections)
    for trail, summary, words in sections:
        key = trail if headings[trail] == 1 else digest_of(trail, words.strip())  # or notes could pass to a namesake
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
                author=engine.caller.credited,
            )
            node = vetted(node)
            yield replace(node, props={**node.props, "written_characters": len(node.body)})


def _merge(engine: Engine, name: str, pieces: list[Node]) -> Counter[str]:
    """Follows the file's text, and keeps the status, tags and notes that a piece has been given."""
    where = Filter(kinds=(IMPORTED,), props=(("file", (name,)),), lifecycles=LIVING)
    with engine.store.read() as tx:
        held = tx.nodes.get(tx.nodes.ids(where))
    read = {node.id: _following(node, held[node.id]) if node.id in held else node for node in pieces}
    dropped = {id: _dropped(old) for id, old in held.items() if id not in read and old.lifecycle == "active"}
    writer = Writer(engine, automatic=True)
    drafts = [writer.edit(held[id], node) if id in held else writer.new(node) for id, node in (read | dropped).items()]
    with engine.store.write() as tx:
        if tx.nodes.get(tx.nodes.ids(where)) != held:
            raise Conflict(f"the memory from {quoted(name)} has just changed; load it again")
        ids = [node.id for node in writer.save(tx, drafts, unless_forgotten=True)]
    counts = Counter("archived" if id in dropped else "updated" if id in held else "added" for id in ids)
    return counts + Counter(unchanged=len(held.keys() & read.keys() - {*ids}))


def _following(read: Node, old: Node) -> Node:
    came_back = old.lifecycle != "active" and "dropped" in old.props
    return replace(
        old,
        title=read.title,
        body=text.keeping_notes(read.body, old),
        props=without(old.props, "dropped") | {"written_characters": len(read.body)},
        lifecycle="active" if came_back else old.lifecycle,
    )


def _dropped(old: Node) -> Node:
    return replace(old, lifecycle="archived", props={**old.props, "dropped": True})


def _archive_missing(engine: Engine, folder: Path) -> Counter[str]:
    prefix = _name(engine, folder).rstrip("/") + "/"
    names = {node.props.get("file", "") for page in engine.pages(Filter(kinds=(IMPORTED,))) for node in page}
    missing = [name for name in names if name.startswith(prefix) and not os.path.lexists(folder / name[len(prefix) :])]
    return sum((_merge(engine, name, []) for name in missing), Counter[str]())
