"""Imports pages from files. They are then stated: the graph is where they are edited."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from loregraph.areas.skills import know_do_graph
from loregraph.areas.skills.bundles import Bundle, store, unpacked
from loregraph.areas.skills.exporting import REST, SHOWN
from loregraph.areas.skills.folders import page_in
from loregraph.areas.skills.results import Loaded
from loregraph.engine.core import Engine
from loregraph.engine.ingest.scanning import Found, scan
from loregraph.engine.project import local_path
from loregraph.engine.reach import reachable
from loregraph.language.decoding import read_text
from loregraph.language.names import exact_key, slug
from loregraph.language.secrets import is_secret_file
from loregraph.language.yaml import parse_yaml
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, NotFound, cause_of, quoted
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node
from loregraph.model.results import Skipped

_DATABASES = (".db", ".sqlite", ".sqlite3")
_NAMED = 5
_EXPORTED = re.compile(rf"---\n((?:(?!---\n).*\n)*?{REST}: .*\n(?:(?!---\n).*\n)*)---\n")


def load(engine: Engine, path: object) -> Loaded:
    target = local_path("the path to load", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")
    if target.name == "SKILL.md":
        target = reachable(engine, "the skill's folder", target.parent)
    found = scan(target if target.is_dir() else target.parent, target)
    pages, skipped, made_up = [], found.skipped, set[str]()
    tops = tuple(file.path.removesuffix("SKILL.md") for file in found.files if Path(file.path).name == "SKILL.md")
    for file in found.files:
        top = file.path.removesuffix("SKILL.md") if Path(file.path).name == "SKILL.md" else None
        if top is None and file.path.startswith(tops):
            continue
        try:
            if file.location == engine.location:
                raise InvalidInput("it is this graph")
            beside = [] if top is None else [f for f in found.files if f is not file and f.path.startswith(top)]
            for bundle in _bundles(file, beside, skipped):
                try:
                    named = bundle if "id" in bundle else bundle | {"id": _id_for(engine, bundle, file, made_up)}
                    pages.append(unpacked(engine, named))
                except InvalidInput as error:
                    skipped.append(Skipped(file.path, f"{quoted(bundle.get('title', ''))}: {error}"))
        except (InvalidInput, OSError) as error:
            skipped.append(Skipped(file.path, cause_of(error)))
    warnings = _unlike(engine, [page.drafts[0].node for page in pages])
    stored = store(engine, pages)
    return Loaded(stored.pages, len(pages) - stored.pages, stored.edges, skipped, warnings + stored.warnings)


def _id_for(engine: Engine, bundle: Bundle, file: Found, taken: set[str]) -> str:
    """A page without an id is known by the slug that it states, or else by its title and its file's name."""
    props, stem = bundle.get("props"), _stem(Path(file.location))
    key = exact_key(slug(str(props["slug"]))) if isinstance(props, dict) and "slug" in props else ""
    with engine.store.read() as tx:
        held = [s.id for s in tx.nodes.named([key]).get(key, ()) if s.kind == "skill" and s.origin == "stated"]
    id = held[0] if held else digest_of("skill", key or str(bundle.get("title")), stem)
    taken.add(id := digest_of(id, file.path) if id in taken else id)
    return id


def _stem(location: Path) -> str:
    return location.parent.name if location.name == "SKILL.md" else location.stem


def _unlike(engine: Engine, nodes: list[Node]) -> list[str]:
    with engine.store.read() as tx:
        held = tx.nodes.get([node.id for node in nodes])
    titles = [quoted(node.title) for node in nodes if node.id in held and held[node.id].body != node.body]
    listed = ", ".join(titles[:_NAMED]) + f" and {len(titles) - _NAMED:,} more" * (len(titles) > _NAMED)
    return [f"the graph has another text for {listed}, and keeps it"] * bool(titles)


def _bundles(file: Found, beside: list[Found], skipped: list[Skipped]) -> list[Bundle]:
    location = Path(file.location)
    if not location.is_file():
        raise InvalidInput("it is not a regular file")
    if location.suffix.lower() in _DATABASES:
        return know_do_graph.bundles_in(location)
    if location.suffix.lower() in (".yaml", ".yml"):
        return [_mapping(_text(file))]
    if location.suffix.lower() not in (".md", ".markdown", ".txt"):
        skipped.append(Skipped(file.path, "not Markdown, YAML or a database", failed=False))
        return []
    text, raw = _text(file), location.read_bytes()
    as_written = raw.decode(errors="replace") if raw.startswith(b"---\n") else text  # with its carriage returns
    if exported := _EXPORTED.match(as_written):
        return [_exported(_mapping(exported[1]), as_written[exported.end() :])]
    is_folder = location.name == "SKILL.md"
    page = page_in(text, _stem(location), "capability" if is_folder else "generic")
    del page["props"]["line"]
    assets = list(_assets(beside, file.path.removesuffix("SKILL.md"), skipped))
    return [page | {"assets": assets}]


def _exported(header: dict[str, Any], body: str) -> Bundle:
    try:
        return {**json.loads(header[REST]), **{name: header[name] for name in SHOWN if name in header}, "body": body}
    except (TypeError, ValueError, RecursionError):
        raise InvalidInput(f'the field "{REST}" in its header has been damaged') from None


def _assets(files: list[Found], top: str, skipped: list[Skipped]) -> Iterator[dict[str, str]]:
    for file in files:
        try:
            if is_secret_file(Path(file.path).name):
                raise InvalidInput("files of this name hold secrets")
            yield {"path": file.path.removeprefix(top), "content": _text(file)}
        except (InvalidInput, OSError) as error:
            skipped.append(Skipped(file.path, cause_of(error), failed=False))


def _mapping(text: str) -> dict[str, Any]:
    value = parse_yaml(text, typed=True)
    if not isinstance(value, dict):
        raise InvalidInput("it is not a page: expected names with values")
    return value


def _text(file: Found) -> str:
    if not os.path.isfile(file.location):
        raise InvalidInput("it is not a regular file")
    return read_text(file.location, limits.DOCUMENT_BYTES)
