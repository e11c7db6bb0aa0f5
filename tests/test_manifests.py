"""Manifests hold all that is particular to an area, and refer to their code without loading it."""

import ast
import dataclasses
import json
import pickle
import re
import sys
from pathlib import Path

from support import python, write

import loregraph
from loregraph.graph import MANIFESTS
from loregraph.model import lazy
from loregraph.model.frozen import replace

# Words that mean something else in these files.
HOMONYMS = {
    "conversation": {"ids.py"},  # what its ids are hashed with
    "file": {"manifest.py", "departures.py", "removing.py", "compaction.py"},  # a `Belonging`, and a pragma's value
    "summary": {"briefing.py", "entries.py"},  # a prop
    "source": {"briefing.py"},  # a field
    "evidence": {"scorer.py"},  # a key of the weights
    "read": {"work.py"},  # a sort of action
    "replacement": {"own_calls.py"},  # a tool's argument
    "role": {"nodes.py"},  # a column
}


def stand_ins(value):
    if isinstance(value, lazy._StandIn):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from stand_ins(item)
    elif dataclasses.is_dataclass(value):
        yield from stand_ins(tuple(vars(value).values()))


def test_every_reference_of_a_manifest_can_be_imported_after_pickling():
    """mypy accepts any name that is imported for it, also one that `lazy` would look for elsewhere."""
    found = [lazy._imported(one._path) for one in stand_ins(pickle.loads(pickle.dumps(MANIFESTS)))]
    assert found
    assert [one for one in found if not (callable(one) or one.__name__.startswith("loregraph."))] == []


def test_reading_the_manifests_loads_none_of_their_code():
    printed, _ = python("import json, sys, loregraph.graph; print(json.dumps(list(sys.modules)))").communicate()
    loaded = set(json.loads(printed))
    modules = {".".join(one._path[:end]) for one in stand_ins(MANIFESTS) for end in (-1, None)}
    assert loaded & modules <= {name for name in loaded if hasattr(sys.modules.get(name), "MANIFEST")}


def test_the_engine_names_no_kind_or_relation_of_an_area():
    """As a string of its own, or in quotes within SQL."""
    theirs = {term.name for manifest in MANIFESTS for term in (*manifest.kinds, *manifest.relations)}
    package = Path(loregraph.__file__).parent
    files = [file for room in ("engine", "store", "model") for file in (package / room).rglob("*.py")]
    named = [
        f"{file.relative_to(package)}:{node.lineno} names {word}"
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for word in theirs & {node.value, *re.findall(r"'(\w+)'", node.value)}
        if file.name not in HOMONYMS.get(word, ())
    ]
    assert files
    assert named == []


def test_readers_have_distinct_ids():
    ids = [reader.id for manifest in MANIFESTS for reader in manifest.readers]
    assert len(ids) == len(set(ids))


def test_a_reader_whose_code_has_moved_reads_nothing_again(graph, monkeypatch):
    write("notes.md", "Backups run at night.")
    graph.ingest("notes.md")
    calls = []
    moved = [
        replace(manifest, readers=tuple(replace(reader, read=calls.append) for reader in manifest.readers))
        for manifest in MANIFESTS
    ]
    monkeypatch.setattr("loregraph.graph.MANIFESTS", moved)
    with loregraph.open() as reopened:
        reopened.ingest("notes.md")
    assert calls == []
