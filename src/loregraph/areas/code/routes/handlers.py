"""Finds what the arguments of a registration name: its handler, or what it mounts."""

import re
from collections.abc import Collection, Mapping
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from loregraph.areas.code.excerpts import source_lines
from loregraph.areas.code.routes.patterns import METHODS
from loregraph.areas.code.routes.registrations import ACTIONS, Registration
from loregraph.areas.code.routes.source_text import STRING, names_in, split_arguments
from loregraph.areas.code.routes.statements import ROUTER
from loregraph.engine.lookups import read_from
from loregraph.engine.symbols import symbols_named
from loregraph.language.names import name_key
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label


class Route(NamedTuple):
    handler: Node
    lines: range | None = None
    """Those of an inline handler, which is no symbol. Then `handler` is what holds it."""
    registered: tuple[Node, int] | None = None
    """The symbol or file and the line that register it, unless the place of its file does."""


class Handlers:
    def __init__(self, tx: Transaction, method: str) -> None:
        self._tx, self._method = tx, method
        self.nodes_of = cache(partial(read_from, tx))
        self._edges_of = cache(lambda id: tx.edges.of([id], "out", relations=("calls", "references", "imports")))

    def mounted(self, one: Registration) -> list[Label]:
        """Returns the functions and files that it may put its path before."""
        return [*self._named(one), *self._modules(one)]

    def routes(self, one: Registration) -> list[Route]:
        """Returns nothing if no handler is given, as in a client's call."""
        place = one.holder, one.line
        if one.is_annotation:
            return [Route(handler, None, place) for handler in self._for_method(one.holder, one)]
        if one.is_inline:
            return [Route(one.holder, one.lines, place)]
        if one.controller:
            return [Route(handler, None, place) for handler in self._in_controller(one)]
        is_served = not one.methods or one.word.upper() not in one.methods or bool(ROUTER.search(one.receiver))
        named = self._named(one, ["references"]) or (self._named(one) if is_served else [])
        named = [label for label in named if label.kind != "class"] or named
        if named and not _is_middleware(named[-1], one):
            last = self._tx.nodes.get([named[-1].id])[named[-1].id]
            return [Route(handler, None, place) for handler in self._for_method(last, one)]
        is_given = ROUTER.search(one.receiver) and re.match(r",\s*\w", one.arguments)
        return [Route(one.holder, one.lines, place)] if is_given else []

    def _for_method(self, handler: Node, one: Registration) -> list[Node]:
        """In a class, the methods that serve the request, if it defines any."""
        if handler.kind != "class":
            return [handler]
        usual = [name for method, _, names in ACTIONS if method == self._method for name in names]
        members = {n.title.rpartition(".")[2]: n for n in self.nodes_of(handler.source) if n.parent == handler.id}
        if not self._method and not one.actions:
            return [members[name] for name in METHODS.lower().split("|") if name in members] or [handler]
        names = one.actions or (self._method.lower(), *usual)
        return [next((members[name] for name in names if name in members), handler)]

    def _in_controller(self, one: Registration) -> list[Node]:
        ending = f"controllers/{one.controller}_controller.rb"
        labels = [label for action in one.actions for label in symbols_named(self._tx, action)]
        ids = [label.id for label in labels if label.lifecycle == "active" and str(label.source).endswith(ending)]
        return list(self._tx.nodes.get(ids[:1]).values())

    def _named(self, one: Registration, relations: Collection[str] = ("calls", "references")) -> list[Label]:
        """Returns the symbols that its arguments name, in their order, and then those called around it."""
        edges = [edge for edge in self._edges_of(one.holder.id) if edge.relation in relations]
        labels = {label.id: label for label in self._tx.nodes.labels(Filter(ids=tuple({edge.to_id for edge in edges})))}
        names = one.names
        found: dict[str, list[Label]] = {}
        for edge in sorted(edges, key=lambda edge: (not _is_at(edge.props, one.lines), -edge.confidence)):
            if (label := labels.get(edge.to_id)) and label.kind != "constant":
                name = _name_of(label)
                if name in names or (one.is_group and _is_at(edge.props, one.lines[:1])):
                    found.setdefault(name, []).append(label)
        return [found[name][0] for name in dict.fromkeys([*names, *found]) if name in found]

    def _modules(self, one: Registration) -> list[Label]:
        """Returns the files from which its arguments were imported, or that they name, as Django's `include` does."""
        file = next(node for node in self.nodes_of(one.holder.source) if node.parent is None)
        lines = source_lines(file) | source_lines(one.holder)
        names = set(re.findall(r"(?<![\w.])[^\W\d]\w*(?![\w(=])", STRING.sub("", one.arguments)))
        ids = [
            edge.to_id
            for edge in self._edges_of(file.id)
            if edge.relation == "imports"
            for line in edge.props.get("lines", ())
            if line in one.lines or names.intersection(names_in(lines.get(line, "")))
        ]
        dotted = re.findall(r"""include\(\(?["']([\w.]+)["']""", one.arguments)
        named = self._tx.nodes.named([name_key(f"{name.replace('.', '/')}.py") for name in dotted]) if dotted else {}
        imported = self._tx.nodes.labels(Filter(ids=tuple(ids))) if ids else []
        # One line may import several modules.
        imported = [label for label in imported if PurePosixPath(label.title).stem in names] or imported
        return [*imported, *(label for labels in named.values() for label in labels)]


def _is_middleware(label: Label, one: Registration) -> bool:
    """Whether another argument follows it, as the handler does in `get("/", auth, handler)`."""
    last = split_arguments(one.arguments)[-1]
    is_option = re.match(r"\s*(?:\{|\w+\s*[=:](?!:))", last)
    names = names_in(last)
    return one.word.upper() in one.methods and not is_option and bool(names) and _name_of(label) not in names


def _name_of(label: Label) -> str:
    return label.title.rpartition(".")[2]


def _is_at(props: Mapping[str, Any], lines: range) -> bool:
    return any(line in lines for line in props.get("lines", ()))
