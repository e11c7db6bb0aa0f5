"""Finds a file's scopes and the definitions that open them."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from tree_sitter import Node

from loregraph.areas.code.facts import (
    CONSTANT,
    EXTENDS,
    FILE,
    HAS_MEMBERS,
    LOCAL,
    SPACE,
    Scope,
    ScopeKind,
    definition,
    symbol_at,
)
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.matching import Match, Matches, nodes, one
from loregraph.areas.code.parsing.namesakes import Namesakes
from loregraph.areas.code.parsing.rules import text
from loregraph.areas.code.titles import name_from_title, numbered
from loregraph.language.secrets import mask

# Of two patterns that match one node, the earlier kind holds.
_OPENERS: tuple[ScopeKind, ...] = ("function", "class", "extension", "namespace", "object", "lambda", "block")
_DEEPEST = 60
_LONGEST_NAME = 200
_LONGEST_PREFIX = 700


class Definition(NamedTuple):
    key: str
    """That of the scope which it opens. A constant opens none, and has its qualified name."""
    kind: str
    node: Node
    whole: Node
    """The node with what belongs to it, such as decorators and `export`."""
    name: Node
    body: Node | None
    decorators: list[str]


class Scopes:
    def __init__(self, language: Language, found: Matches, *, is_test: bool, reserved: Collection[str] = ()) -> None:
        self._language = language
        self.by_key = {FILE: Scope("file", FILE, FILE, {})}
        self.opened: dict[int, str] = {}
        """The key of the scope that a node opens, by the node's id."""
        self.definitions: list[Definition] = []
        self.inline: list[tuple[str, int]] = []
        """The key and start of each function that only an expression names, such as `{ run: () => … }`."""
        self.names = Namesakes(reserved)
        self.constants: list[Definition] = []
        self._constant_starts: list[int] = []
        self.extensions: list[tuple[str, Node]] = []
        """The key of each extension, and the type that it extends."""
        for package in nodes(found, "package"):
            self.by_key[FILE].names[SPACE] = [language.name_of(package).replace(".", "/")]
        self._prefixes = {FILE: ""}
        self._paths = {FILE: ""}
        self._extended: dict[tuple[str, str], str] = {}
        self._seen = Counter[str]()
        self._titled = Counter[str]()
        self._cases: set[str] = set()
        self._spans: dict[str, tuple[int, int]] = {}
        self._starts, self._keys = [0], [FILE]
        openings = {
            match[kind][0].id: (match[kind][0], kind, match)
            for kind in reversed(_OPENERS)
            for match in sorted(found[kind], key=_weight if language.separates_namesakes else len)
            if is_test or not ("case" in match or "suite" in match)
        }
        inside: list[tuple[int, str]] = []
        for node, kind, match in sorted(openings.values(), key=lambda o: (o[0].start_byte, -o[0].end_byte)):
            self._close(inside, node.start_byte)
            if len(inside) == _DEEPEST:
                continue
            key = self.opened[node.id] = self._open(node, kind, match, inside[-1][1] if inside else FILE)
            inside.append((node.end_byte, key))
            if kind == "function" and "inline" in match:
                self.inline.append((key, node.start_byte))
            self._spans[key] = node.byte_range
            self._starts.append(node.start_byte)
            self._keys.append(key)
        self._close(inside, 1 << 62)

    def define_constants(self, found: Matches) -> None:
        """Those outside any function. One whose name is a function's or a class's as well is left to that."""
        places = {match["name"][0].start_byte: match for match in found["constant"]}
        names = Counter(match["constant"][0].id for match in places.values())
        for _, match in sorted(places.items()):
            node, named = match["constant"][0], match["name"][0]
            if names[node.id] > 1 and named.parent and named.parent.type.endswith("declarator"):
                node = named.parent  # as in `int A = 1, B = 2`
            holder, name = self.holding(*node.byte_range), self._language.name_of(named)[:_LONGEST_NAME]
            key = self._prefixes[holder] + name
            if name and key not in self.by_key and self.around(holder, (*LOCAL, "object")) == FILE:
                chains = self.by_key[holder].names.setdefault(name, [])
                chains += [CONSTANT + key] * (CONSTANT + key not in chains)
                self.constants.append(Definition(key, "constant", node, self._whole(node), named, None, []))
                self._constant_starts.append(named.start_byte)

    def constant_at(self, byte: int) -> str | None:
        """The qualified name of the constant whose statement this is in, unless that is within a symbol there."""
        place = bisect_right(self._constant_starts, byte) - 1
        if place < 0 or byte >= (found := self.constants[place]).node.end_byte:
            return None
        outer = self.by_key[self.holding(*found.node.byte_range)].symbol
        return found.key if self.by_key[self.at(byte)].symbol == outer else None

    def chain(self, key: str) -> str:
        return definition(self.by_key[key].kind, key)

    def at(self, byte: int) -> str:
        return self._keys[bisect_right(self._starts, byte) - 1]

    def holding(self, start: int, end: int) -> str:
        """The scope that an expression stands in, which is not the one that it may open."""
        place = bisect_right(self._starts, start) - 1
        key = self._keys[place]
        while self._starts[place] == start and (span := self._spans.get(key)) and span[0] == start and span[1] <= end:
            key = self.by_key[key].parent
        return key

    def around(self, key: str, kinds: tuple[ScopeKind, ...]) -> str:
        """The nearest scope of one of the kinds, from this one outward, or else the file's."""
        while key != FILE and self.by_key[key].kind not in kinds:
            key = self.by_key[key].parent
        return key

    def following(self, node: Node) -> Definition | None:
        """The next definition, such as the one that a decorator stands before."""
        place = bisect_left(self.definitions, node.end_byte, key=lambda found: found.node.start_byte)
        return self.definitions[place] if place < len(self.definitions) else None

    def _close(self, inside: list[tuple[int, str]], byte: int) -> None:
        while inside and inside[-1][0] <= byte:
            self._starts.append(inside.pop()[0])
            self._keys.append(inside[-1][1] if inside else FILE)

    def _open(self, node: Node, kind: ScopeKind, match: Match, parent: str) -> str:
        named = one(match, "name") or one(match, "label")
        name = self._language.name_of(named)[:_LONGEST_NAME] if named else ""
        if verb := one(match, "case") or one(match, "suite"):
            name = _test_name(text(verb), text(named))
            self._titled[self._prefixes[parent] + name] += 1
            name = numbered(name, self._titled[self._prefixes[parent] + name])
        if kind == "extension":
            return self._extension(parent, match["owner"][0])
        if kind == "namespace":
            key = self._add(kind, parent, name if self._language.qualifies_namespaces else "")
            self.by_key[key].names[SPACE] = [name.replace(".", "/")] if name else []
            return key
        if kind not in ("function", "class"):
            return self._add(kind, parent, name, is_inline="inline" in match)
        if not named or not name or len(self._paths.get(parent) or self._prefixes[parent]) > _LONGEST_PREFIX:
            return self._add("lambda" if kind == "function" else "object", parent, "")
        if owner := one(match, "owner"):
            place = (parent, self._language.name_of(owner))
            parent = self._extended[place] = self._extended.get(place) or self._extension(parent, owner)
        elif not verb and (path := self._language.owner_in(named)):
            parent = self._add("extension", parent, ".".join(path)[-_LONGEST_NAME:])
            self.by_key[parent].names[EXTENDS] = [" ".join(filter(None, path))] if any(path) else []
        whole = one(match, "whole") or self._whole(node)
        decorators = self._language.decorators(whole)
        runs_when_read = kind == "function" and self._language.is_getter(node, decorators)
        holder = self.by_key[parent]
        is_symbol = bool(verb) or holder.symbol not in self._cases  # a test's stubs are part of it
        key = self._add(
            "getter" if runs_when_read else kind, parent, name, is_symbol=is_symbol, is_inline="inline" in match
        )
        if "case" in match:
            self._cases.add(self.by_key[key].symbol)
        is_method = kind == "function" and holder.kind in HAS_MEMBERS
        if "name" in match:
            names = self._language.bound_as(name, self._prefixes[parent]) if is_method else (name,)
            for bound in self._language.called_as(node, names) if kind == "function" else names:
                holder.names.setdefault(bound, []).append(self.chain(key))
        if is_symbol:
            body = one(match, "body") or node.child_by_field_name("body")
            symbol_kind = "class" if "suite" in match else "method" if is_method else kind
            self.definitions.append(Definition(key, symbol_kind, node, whole, named, body, decorators))
        return key

    def _extension(self, parent: str, owner: Node) -> str:
        key = self._add("extension", parent, self._language.name_of(owner)[:_LONGEST_NAME])
        self.extensions.append((key, owner))
        return key

    def _add(self, kind: ScopeKind, parent: str, name: str, *, is_symbol: bool = False, is_inline: bool = False) -> str:
        """A key is a qualified name and a count, so that an edit elsewhere in the file leaves it as it is."""
        qualified = plain = self._prefixes[parent] + name
        separates = self._language.separates_namesakes
        if separates and is_symbol and self.by_key[parent].kind != "extension":
            holder = (symbol_at(parent) or parent) + (" inline" if is_inline else "")  # which overloads nothing
            in_class = self.by_key[parent].kind == "class" and self._paths[parent] == self._prefixes[parent]
            qualified = self.names.name(
                None if is_inline else plain, self._paths[parent], name, holder, in_class=in_class
            )
        stem = qualified if is_symbol else qualified + "~"
        self._seen[stem] += 1
        key = stem if self._seen[stem] == 1 else f"{stem}~~{self._seen[stem]}"
        self._prefixes[key] = f"{plain}." if name and not is_inline else self._prefixes[parent]
        if separates:
            path = qualified if is_symbol else self._paths[parent] + name
            self._paths[key] = f"{path}." if name else path
        self.by_key[key] = Scope(kind, parent, qualified if is_symbol else self.by_key[parent].symbol, {})
        return key

    def _whole(self, node: Node) -> Node:
        wrappers = self._language.wrappers
        while wrappers and (parent := node.parent) and parent.type in wrappers:
            if sum(child.type == node.type for child in parent.named_children) > 1:
                break
            node = parent
        return node


def _weight(match: Match) -> float:
    """Of the patterns of one kind, the one that says more holds. An inline one yields to any other with a name."""
    if "inline" in match:
        return 1.6 if "name" in match else 1.5
    return len(match)


def _test_name(verb: str, label: str) -> str:
    """The label is a string, or in Ruby a constant."""
    title = re.sub(r"\\(?=['\"`])", "", label[1:-1]) if label.startswith(("'", '"', "`")) else label.replace("::", " ")
    return name_from_title(re.split(r"\W", verb)[0], mask(title))
