"""Reads what a project's own files say about where its imports lead, beside their text."""

import json
import posixpath
import re
import tomllib
from typing import Any

from loregraph.areas.code.texts.reading import node_of
from loregraph.engine.manifest import File, Parts
from loregraph.engine.write.entries import safe_value
from loregraph.language.decoding import without_comments
from loregraph.model import limits
from loregraph.model.errors import InvalidInput

_ENTRIES = ("source", "types", "module", "main")


def read(file: File) -> Parts:
    name, text = posixpath.basename(file.source.path), file.text(limits.CODE_BYTES)
    try:
        file.facts = {"settings": safe_value(_READERS.get(name, _typescript)(text))}
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"it is malformed: {error}") from None
    return [[node_of(file, text)]]


def _typescript(text: str) -> dict[str, Any]:
    config = _table(json.loads(without_comments(text).strip() or "{}"))
    options, references = _table(config.get("compilerOptions")), config.get("references")
    return {
        "extends": _texts(config.get("extends")),
        "references": _texts([_table(r).get("path") for r in references] if isinstance(references, list) else []),
        "base": _texts(options.get("baseUrl")),
        "paths": {pattern: _texts(targets) for pattern, targets in _table(options.get("paths")).items()},
    }


def _package(text: str) -> dict[str, Any]:
    package = _table(json.loads(text))
    exports = package.get("exports")
    if not any(name.startswith(".") for name in _table(exports)):
        exports = {".": exports}
    paths = {name: _texts(targets) for name, targets in (_table(exports) | _table(package.get("imports"))).items()}
    paths["."] = [*paths.get(".", ()), *_texts([package.get(name) for name in _ENTRIES])]
    return {"name": _texts(package.get("name")), "paths": paths}


def _go(text: str) -> dict[str, Any]:
    return {"name": re.findall(r'^[ \t]*module[ \t]+"?([^\s"]+)', text, re.MULTILINE)[:1]}


def _cargo(text: str) -> dict[str, Any]:
    manifest = tomllib.loads(text)
    names = _texts([_table(manifest.get(section)).get("name") for section in ("lib", "package")])
    return {"name": [name.replace("-", "_") for name in names[:1]]}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> list[str]:
    """Every text in a value, however it is nested."""
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _texts(part)]
    return [value] if isinstance(value, str) else []


_READERS = {"package.json": _package, "go.mod": _go, "Cargo.toml": _cargo}
