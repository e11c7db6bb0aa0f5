"""Takes forgotten symbols out of what is kept of their file."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from loregraph.areas.code import RESOLVED
from loregraph.areas.code.facts import CONSTANT, DEFINED, FROM, PICK, WRAP, Facts, Scope, as_stored, facts_from
from loregraph.areas.code.folds import without_name
from loregraph.areas.code.history.forgetting import forget_files
from loregraph.areas.code.identity import file_key
from loregraph.engine.core import Engine
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction


def redact(stored: Any, kept: Sequence[Node], forgotten: Sequence[Node]) -> tuple[Any, list[Node]]:
    """The result is the same whether the symbols are forgotten one by one, or left out at once by a later reading."""
    if "code" not in stored:
        return stored, []
    nodes = {node.id: node for node in kept}
    for symbol in forgotten:
        if parent := nodes.get(symbol.parent or ""):
            nodes[parent.id] = replace(parent, body=without_name(parent.body, symbol.title.rpartition(".")[2]))
    facts = _Redaction(facts_from(stored["code"]), nodes.values(), forgotten).facts()
    return stored | {"code": as_stored(facts)}, [nodes[node.id] for node in kept if nodes[node.id] != node]


def on_forget(engine: Engine, tx: Transaction, nodes: Collection[Node], *, asked: bool) -> None:
    """Drops each record of a resolution that looked at the nodes' files. Those files are then resolved again."""
    forget_files(engine, tx, nodes)
    files = {file_key(node.source) for node in nodes if node.source and "language" in node.props}
    records = tx.records.all(RESOLVED) if files else {}
    tx.records.delete(RESOLVED, [file for file, record in records.items() if _saw(file, record.value, files)])


def _saw(file: str, seen: dict[str, Any], files: set[str]) -> bool:
    asked = (word for question in seen.get("asked", ()) for word in question)
    return not files.isdisjoint([file, *seen.get("read", ()), *asked])


class _Redaction:
    """A symbol also leaves facts in the scopes around it, such as the attributes that a method sets. Those are known
    by the words that no other code in the file has.
    """

    def __init__(self, facts: Facts, kept: Collection[Node], forgotten: Sequence[Node]) -> None:
        self._facts = facts
        self._forgotten = forgotten
        self._symbols = {node.title for node in forgotten}
        self._keys = {key for key, scope in facts.scopes.items() if scope.symbol in self._symbols}
        for key in sorted(facts.scopes, key=len):
            if facts.scopes[key].parent in self._keys:
                self._keys.add(key)
        self._words = _words_of(forgotten) - _words_of(kept)

    def facts(self) -> Facts:
        scopes = {key: self._scope(scope) for key, scope in self._facts.scopes.items() if key not in self._keys}
        uses = "\n".join(filter(None, map(self._use, self._facts.uses.splitlines())))
        return Facts(self._facts.language, scopes, uses, digest_of(json.dumps(scopes, sort_keys=True), uses))

    def _scope(self, scope: Scope) -> Scope:
        names = {}
        for name, chains in scope.names.items():
            kept = [chain for chain in chains if not self._tells(chain)]
            if (kept or not chains) and not self._tells(name):
                names[name] = kept
        return scope._replace(names=names)

    def _use(self, use: str) -> str:
        """Decorators and default values count as uses by the symbol around theirs, so they are known by their lines."""
        symbol, lines, role, scope, chain = use.split("\t")
        if symbol in self._symbols or scope in self._keys or self._tells(chain):
            return ""
        inside = [node.props for node in self._forgotten if not symbol or node.title.startswith(f"{symbol}.")]
        spans = [range(props["first_line"], props["end_line"] + 1) for props in inside]
        kept = [line for line in lines.split() if not any(int(line) in span for span in spans)]
        return "\t".join((symbol, " ".join(kept), role, scope, chain)) if kept else ""

    def _tells(self, chain: str) -> bool:
        for step in chain.split(" "):
            if step.startswith(CONSTANT):
                tells = step.removeprefix(CONSTANT) in self._symbols
            elif step.startswith((DEFINED, FROM)):
                tells = step[2 if step.startswith(DEFINED) else 1 :] in self._keys
            else:
                tells = not step.startswith(("<", WRAP, PICK)) and not self._words.isdisjoint(re.findall(r"\w+", step))
            if tells:
                return True
        return False


def _words_of(nodes: Collection[Node]) -> set[str]:
    return {word for node in nodes for word in re.findall(r"\w+", node.body)}
