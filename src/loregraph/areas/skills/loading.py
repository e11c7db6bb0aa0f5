"""Imports pages from files. They are then stated: the graph is where they are edited."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from loregraph.areas.skills import know_do_graph
from loregraph.areas.skills.bundles import Bundle, store, unpacked
from loregraph.areas.skills.exporting import REST, SHOWN
from loregraph.areas.skills.folders import page_in
from loregraph.areas.skills.results import Loaded
from loregraph.engine.core import Engine
from loregraph.engine.ingest.scanning import Found, scan
from loregraph.engine.manifest import File
from loregraph.engine.project import local_path
from loregraph.language.secrets import is_secret_file
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.nodes import Source, digest_of
from loregraph.model.results import Skipped

_DATABASES = (".db", ".sqlite", ".sqlite3")
_EXPORTED = re.compile(rf"---\n((?:(?!---\n).*\n)*?{REST}: .*\n(?:(?!---\n).*\n)*)---\n")


def load(engine: Engine, path: object) -> Loaded:
    target = local_path("the path to load", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")
    target = target.parent if target.name == "SKILL.md" else target
    found = scan(target if target.is_dir() else target.parent, target)
    pages, skipped = [], found.skipped
    tops = [file.path.removesuffix("SKILL.md") for file in found.files if Path(file.path).name == "SKILL.md"]
    for file in found.files:
        if Path(file.path).name != "SKILL.md" and file.path.startswith(tuple(tops)):
            continue
        try:
            if file.location == engine.location:
                raise InvalidInput("it is this graph")
            beside = [other for other in found.files if other is not file and other.path.startswith(file.path[:-8])]
            for bundle in _bundles(file, beside if Path(file.path).name == "SKILL.md" else [], skipped):
                try:
                    pages.append(unpacked(engine, bundle))
                except InvalidInput as error:
                    skipped.append(Skipped(file.path, f"{quoted(bundle.get('title', ''))}: {error}"))
        except (InvalidInput, OSError) as error:
            skipped.append(Skipped(file.path, getattr(error, "strerror", None) or str(error)))
    added, edges, loose = store(engine, pages)
    warning = f"{len(loose):,} edges were left out, since their targets are not in this graph"
    return Loaded(added, len(pages) - added, edges, skipped, [warning] * bool(loose))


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
    if exported := _EXPORTED.match(text := _text(file, as_written=True)):
        return [_exported(_mapping(exported[1]), text[exported.end() :])]
    is_folder = location.name == "SKILL.md"
    page = page_in(
        _text(file), location.parent.name if is_folder else location.stem, "capability" if is_folder else "generic"
    )
    del page["props"]["line"]
    assets = list(_assets(beside, file.path.removesuffix("SKILL.md"), skipped))
    return [page | {"id": digest_of("skill", page["title"], page["body"]), "assets": assets}]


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
            skipped.append(Skipped(file.path, getattr(error, "strerror", None) or str(error), failed=False))


def _mapping(text: str) -> dict[str, Any]:
    try:
        value = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, RecursionError) as error:
        raise InvalidInput(f"it is not valid YAML: {' '.join(str(error).split())[:300]}") from None
    checks.nesting("it", value)
    if not isinstance(value, dict):
        raise InvalidInput("it is not a page: expected names with values")
    return value


def _text(file: Found, *, as_written: bool = False) -> str:
    """`as_written` keeps the carriage returns in the body of a page that was exported here."""
    if not os.path.isfile(file.location):
        raise InvalidInput("it is not a regular file")
    text = File(Source("", ""), file.location).text(limits.DOCUMENT_BYTES)
    raw = Path(file.location).read_bytes() if as_written else b""
    return raw.decode(errors="replace") if raw.startswith(b"---\n") else text
