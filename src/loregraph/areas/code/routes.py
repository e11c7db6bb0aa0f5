"""Finds the handler of an HTTP route, from the index and the edges that there are."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from loregraph.areas.code.excerpts import source_lines
from loregraph.areas.code.registrations import ACTIONS, ROUTER, Registration, registers, registrations
from loregraph.areas.code.route_patterns import METHODS, REST, Segments, literals, segments, split_off
from loregraph.engine.lookups import read_from
from loregraph.engine.symbols import symbols_named
from loregraph.language.names import exact_key, name_key
from loregraph.language.roles import FILE_ROLE
from loregraph.language.terms import index_terms, word_terms
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, Source
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_MOST_PASSAGES = 150  # for each word of the path
_MOST_FILES, _MOST_PAGES, _MOST_HANDLERS = 20, 1000, 5
_ROUTING_WORDS = ("route", "router", "handle", "mapping", "urlpatterns", "app")
_USUAL_PREFIX = re.compile(r"api|rest|v\d+")  # often set where no text shows it, as in a setting or a proxy
_NAME = re.compile(r"[^\W\d]\w*")
_STRING = re.compile(r"""(["'`]).*?\1""")
_PACKAGE_FILE = re.compile(r"(?:__init__|index|mod)\.\w+$")
_ROUTE_FILES = ("route", "page", "+server", "+page.server", "+page", "index")
_SCRIPTS = ("ts", "js", "tsx", "jsx", "svelte", "vue")
_ROUTE_FILE = re.compile(
    r"(?:^|/)(?:app/(?P<next>.*?)(?<![^/])(?:route|page)|routes/(?P<kit>.*?)\+(?:server|page(?:\.server)?)"
    r"|pages/(?P<pages>.*?)(?:(?<![^/])index)?)\.(?:[jt]sx?|svelte|vue)$"
)


class Route(NamedTuple):
    handler: Node
    lines: range | None = None
    """Those of an inline handler, which is no symbol. Then `handler` is what holds it."""
    registered: tuple[Node, int] | None = None
    """The symbol or file and the line that register it, unless the place of its file does."""


class _Fit(NamedTuple):
    """How well a pattern matches a path. The greater is the better."""

    literals: int
    is_whole: bool
    """False if the question leaves out a prefix."""
    certainty: int
    """Less for each segment that only a convention explains."""
    is_exact: bool
    """False for a pattern that takes any rest."""


def find_routes(tx: Transaction, method: str, path: str) -> list[Route]:
    """Returns the routes that match best, or none if many do equally. Without a `method`, those of every method."""
    asked = segments(path)
    for lane in ("code", "example"):
        finder = _Finder(tx, method, asked, lane)
        found = [*finder.registered(), *(finder.files() if lane == "code" else ())]
        best = max((rank for rank, _ in found), default=None)
        routes = {(route.handler.id, route.lines): route for rank, route in reversed(found) if rank == best}
        if routes:
            return list(reversed(routes.values())) if len(routes) <= _MOST_HANDLERS else []
    return []


class _Finder:
    def __init__(self, tx: Transaction, method: str, asked: Segments, lane: str) -> None:
        self._tx, self._method, self._asked, self._lane = tx, method, asked, lane
        self._nodes_of = cache(partial(read_from, tx))
        self._edges_of = cache(lambda id: tx.edges.of([id], "out", relations=("calls", "references", "imports")))
        self._mounts: list[tuple[Registration, set[str]]] = []

    def registered(self) -> Iterator[tuple[tuple[_Fit, bool], Route]]:
        """Yields each route that matches, with its fit and whether it is for the very method."""
        sources = self._sources()
        found: list[Registration] = []
        for source in sources:  # grows by the files that a prefix of the path leads to
            for one in registrations(self._nodes_of(source)):
                found.append(one)
                if one.own and not one.methods and not one.is_annotation:
                    self._note_mount(one, sources)
        for one in found:
            if one.is_group or (self._method and one.methods and self._method not in one.methods):
                continue
            fit = self._fit(one.pattern, len(one.prefix), one)
            for route in self._routes(one) if fit else ():
                assert fit
                yield (fit, bool(self._method and one.methods)), route

    def files(self) -> Iterator[tuple[tuple[_Fit, bool], Route]]:
        """As `registered`, for the routes that are files, as in Next.js and SvelteKit."""
        keys = [name_key(f"{stem}.{ending}") for stem in (*_ROUTE_FILES, *self._asked[-1:]) for ending in _SCRIPTS]
        for folder in ("pages/", "src/pages/"):  # where a file may be named after a parameter
            keys += self._tx.nodes.keys_from(exact_key(folder), _MOST_PAGES)
        named = self._tx.nodes.named(keys)
        for label in {label.id: label for labels in named.values() for label in labels}.values():
            found = _ROUTE_FILE.search(label.source.path) if label.source and label.kind == "file" else None
            if not found or label.lifecycle != "active":
                continue
            pattern = segments(re.sub(r"(?<![^/])(?:\([^/]*\)|@\w+)/", "", found[found.lastgroup or 0]))
            fit = self._fit(pattern, 0, None)
            for handler in self._exported(label, is_page=found.lastgroup != "pages") if fit else ():
                assert fit
                yield (fit, bool(self._method)), Route(handler)

    def _exported(self, label: Label, *, is_page: bool) -> list[Node]:
        nodes = self._nodes_of(label.source)
        file = next((node for node in nodes if node.id == label.id and FILE_ROLE not in node.props), None)
        if file is None:
            return []
        if re.search(r"(?:/route|\+server)\.\w+$", file.props["path"]):
            wanted = self._method or METHODS
            handlers = [node for node in nodes if re.fullmatch(wanted, node.title)]
            return handlers or ([file] if re.search(rf"\b(?:{wanted})\b", file.body) else [])
        if is_page and self._method not in ("", "GET"):
            actions = [node for node in nodes if node.title.startswith("actions.")]
            return actions or ([file] if re.search(r"\bconst actions\b", file.body) else [])
        default = re.findall(r"export default (?:⋯ )?(\w+)", file.body)
        main = (n for n in nodes if n.title in ("load", "default", *default) or "export default" in n.body[:200])
        return [next((node for node in main if node.parent == file.id), file)]

    def _sources(self) -> list[Source | None]:
        """Returns the files that seem to register a part of the path, those with most of it first."""
        tx, words, ids = self._tx, literals(self._asked), set[int]()
        for word in words or [self._method.lower() or "route"]:
            terms = [word_terms(part).partition(" ")[0] for part in re.findall(r"\w+", word)]
            matching = tx.passages.matching(terms, Filter(), _MOST_PASSAGES, self._lane, every=True)
            ids.update(matching)
            if len(matching) >= _MOST_PASSAGES:
                for more in index_terms(" ".join(_ROUTING_WORDS))[0]:
                    ids.update(tx.passages.matching([*terms, more], Filter(), _MOST_FILES, self._lane, every=True))
        written = re.compile(rf"""(?i)["'`/:^]({"|".join(map(re.escape, words)) or "/"})(?![\w-])""")
        held: dict[str, set[str]] = {}
        for passage in tx.passages.get(ids):
            if (found := written.findall(passage.text)) and registers(passage.text, words):
                held.setdefault(passage.node_id, set()).update(found)
        labels = tx.nodes.labels(Filter(ids=tuple(held))) if held else []
        labels.sort(key=lambda label: (-len(held[label.id]), str(label.source)))
        return list(dict.fromkeys(label.source for label in labels))[:_MOST_FILES]

    def _note_mount(self, one: Registration, sources: list[Source | None]) -> None:
        """Notes the functions and files that it puts its path before, and has them read if the path may be asked."""
        targets = [*self._named(one), *self._modules(one)]
        keys = {_mount_key(target) for target in targets}
        keys |= {f"{one.holder.source} {name}" for name in _NAME.findall(_STRING.sub("", one.arguments))}
        self._mounts.append((one, keys))
        if any(split_off(self._asked[: end + 1], one.own) is not None for end in range(len(self._asked))):
            for target in targets:
                if target.source not in sources and len(sources) < 2 * _MOST_FILES:
                    sources.append(target.source)

    def _named(self, one: Registration, relations: Collection[str] = ("calls", "references")) -> list[Label]:
        """Returns the symbols that its arguments name, in their order, and then those called around it."""
        edges = [edge for edge in self._edges_of(one.holder.id) if edge.relation in relations]
        labels = {label.id: label for label in self._tx.nodes.labels(Filter(ids=tuple({edge.to_id for edge in edges})))}
        names = _NAME.findall(_STRING.sub("", one.arguments))
        found: dict[str, list[Label]] = {}
        for edge in sorted(edges, key=lambda edge: (not _is_at(edge.props, one.lines), -edge.confidence)):
            if (label := labels.get(edge.to_id)) and label.kind != "constant":
                name = label.title.rpartition(".")[2]
                if name in names or (one.is_group and _is_at(edge.props, one.lines[:1])):
                    found.setdefault(name, []).append(label)
        return [found[name][0] for name in dict.fromkeys([*names, *found]) if name in found]

    def _modules(self, one: Registration) -> list[Label]:
        """Returns the files from which its arguments were imported, or that they name, as Django's `include` does."""
        file = next(node for node in self._nodes_of(one.holder.source) if node.parent is None)
        lines = source_lines(file) | source_lines(one.holder)
        names = set(re.findall(r"(?<![\w.])[^\W\d]\w*(?![\w(=])", _STRING.sub("", one.arguments)))
        ids = [
            edge.to_id
            for edge in self._edges_of(file.id)
            if edge.relation == "imports"
            for line in edge.props.get("lines", ())
            if line in one.lines or names.intersection(_NAME.findall(_STRING.sub("", lines.get(line, ""))))
        ]
        dotted = re.findall(r"""include\(\(?["']([\w.]+)["']""", one.arguments)
        named = self._tx.nodes.named([name_key(f"{name.replace('.', '/')}.py") for name in dotted]) if dotted else {}
        imported = self._tx.nodes.labels(Filter(ids=tuple(ids))) if ids else []
        # One line may import several modules.
        imported = [label for label in imported if PurePosixPath(label.title).stem in names] or imported
        return [*imported, *(label for labels in named.values() for label in labels)]

    def _fit(self, pattern: Segments, optional: int, one: Registration | None) -> _Fit | None:
        """A question may leave out the first `optional` segments, since they are not written with the rest."""
        asked, is_exact = self._asked, REST not in pattern
        head = split_off(asked, pattern)
        if head is not None:
            explained = self._explained(head, one)
            count = len(literals(pattern)) + (explained[0] if explained else 0)
            if explained and (count or pattern == asked):
                return _Fit(count, True, explained[1], is_exact)
        left_out, rest = pattern[: -len(asked)], pattern[-len(asked) :]
        if left_out and literals(rest) and split_off(asked, rest) == () and _is_usual(left_out[optional:]):
            return _Fit(len(literals(rest)), False, 0, is_exact)
        return None

    def _explained(self, head: Segments, one: Registration | None) -> tuple[int, int] | None:
        """Returns the literal segments and the certainty with which other statements put `head` before a route."""
        mounts = self._mounts_of(one) if one else []
        found = []
        for mount in mounts if head else ():
            rest = split_off(head, mount.pattern)
            if rest is not None and (further := self._explained(rest, mount)):
                found.append((len(literals(mount.pattern)) + further[0], further[1]))
        if found:
            return max(found)
        if _is_usual(head):
            return 0, -len(head) - bool(mounts)
        folders = re.split(r"[/.]", one.holder.props["path"].lower()) if one and not mounts else []
        if head[-1] in folders and _is_usual(head[:-1]):  # as where a folder of routes is loaded whole
            return 1, -len(head)
        return None

    def _mounts_of(self, one: Registration) -> list[Registration]:
        path = str(one.holder.source)
        for key in (one.holder.id, f"{path} {one.receiver}", path, path.rpartition("/")[0]):
            if found := [mount for mount, keys in self._mounts if key in keys and mount is not one]:
                return [mount for mount in found if mount.holder.id != one.holder.id or key != one.holder.id]
        return []

    def _routes(self, one: Registration) -> list[Route]:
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
        if named:  # middleware comes first
            last = self._tx.nodes.get([named[-1].id])[named[-1].id]
            return [Route(handler, None, place) for handler in self._for_method(last, one)]
        is_given = ROUTER.search(one.receiver) and re.match(r",\s*\w", one.arguments)
        return [Route(one.holder, one.lines, place)] if is_given else []

    def _for_method(self, handler: Node, one: Registration) -> list[Node]:
        """In a class, the methods that serve the request, if it defines any."""
        if handler.kind != "class":
            return [handler]
        usual = [name for method, _, names in ACTIONS if method == self._method for name in names]
        members = {n.title.rpartition(".")[2]: n for n in self._nodes_of(handler.source) if n.parent == handler.id}
        if not self._method and not one.actions:
            return [members[name] for name in METHODS.lower().split("|") if name in members] or [handler]
        names = one.actions or (self._method.lower(), *usual)
        return [next((members[name] for name in names if name in members), handler)]

    def _in_controller(self, one: Registration) -> list[Node]:
        ending = f"controllers/{one.controller}_controller.rb"
        labels = [label for action in one.actions for label in symbols_named(self._tx, action)]
        ids = [label.id for label in labels if label.lifecycle == "active" and str(label.source).endswith(ending)]
        return list(self._tx.nodes.get(ids[:1]).values())


def _mount_key(target: Label) -> str:
    """A package's first file stands for its folder."""
    if target.parent:
        return target.id
    path = str(target.source)
    return path.rpartition("/")[0] if _PACKAGE_FILE.search(path) else path


def _is_usual(prefix: Sequence[str]) -> bool:
    return all(map(_USUAL_PREFIX.fullmatch, prefix))


def _is_at(props: Mapping[str, Any], lines: range) -> bool:
    return any(line in lines for line in props.get("lines", ()))
