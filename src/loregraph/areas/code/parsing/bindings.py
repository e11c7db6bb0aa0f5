"""Notes in each scope what its names may stand for. The order of statements is not followed."""

from collections.abc import Iterable

from tree_sitter import Node

from loregraph.areas.code.facts import (
    ALIAS,
    BASES,
    CALLABLE,
    EACH,
    ENTER,
    EXTENDS,
    FILE,
    FROM,
    HAS_MEMBERS,
    INSTANCE,
    ITEM,
    MAPPING,
    OUTER,
    RETURNS,
    SEQUENCE,
    THIS,
    WRAP,
)
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.matching import Match, Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, text, then
from loregraph.areas.code.parsing.scopes import Scopes

_MOST_BOUND = 200
# What a capture beside a target says of it.
_SOURCES = {
    "value": (),
    "type": (INSTANCE,),
    "alias": (),
    "each": (EACH,),
    "item": (ITEM,),
    "entered": (ENTER,),
    "element": (WRAP + SEQUENCE,),
    "entry": (WRAP + MAPPING,),
    "elements": (INSTANCE, WRAP + SEQUENCE),
}
_TYPES = ("type", "alias", "elements")


class Bindings:
    def __init__(self, language: Language, scopes: Scopes) -> None:
        self._language = language
        self._scopes = scopes
        self.chains = Chains(language.rules, {id: scopes.chain(key) for id, key in scopes.opened.items()})
        self.imports: list[tuple[Node, str]] = []

    def read(self, found: Matches) -> None:
        scopes = self._scopes
        for key, owner in scopes.extensions:
            self.bind(key, EXTENDS, self.chains(owner), scopes.by_key[key].parent)
        self._read_imports(found)
        self._read_targets(found)
        for capture in ("base", "mixin"):
            for node in nodes(found, capture):
                scope = scopes.by_key[key := scopes.holding(*node.byte_range)]
                if scope.kind in HAS_MEMBERS:
                    self.bind(key, BASES, self.chains(node), scope.parent if capture == "base" else key)
        for node in nodes(found, "aliased"):
            self.bind(scopes.holding(*node.byte_range), ALIAS, then(self.chains(node), INSTANCE))
        self._read_returns(found)

    def _read_returns(self, found: Matches) -> None:
        scopes = self._scopes
        for capture, steps in (("returns", (INSTANCE,)), ("return", ()), ("yield", (WRAP + SEQUENCE,))):
            for node in nodes(found, capture):
                key = scopes.around(here := self._scopes.holding(*node.byte_range), CALLABLE)
                if capture == "returns" and self._language.class_bodies_run:
                    here = scopes.by_key[key].parent
                chains = self._language.types(self.chains, node) if capture == "returns" else self.chains(node)
                if chains and key != FILE:
                    self.bind(key, RETURNS, then(chains, *steps), here)

    def binding(self, key: str, name: str) -> str | None:
        """The key of the nearest scope that binds a name."""
        start = key
        while name not in (scope := self._scopes.by_key[key]).names or (scope.kind in HAS_MEMBERS and key != start):
            if key == FILE:
                return None
            key = scope.parent
        return key

    def _read_imports(self, found: Matches) -> None:
        for node in nodes(found, "import"):
            key = self._scopes.at(node.start_byte)
            for name, chain in self._language.imports(node):
                self.imports.append((node, chain))
                if name:
                    self.bind(key, name, [chain])

    def _read_targets(self, found: Matches) -> None:
        """Declarations come first, so that an assignment finds the scope which it changes."""
        scopes = self._scopes
        borrowed = {(scopes.at(node.start_byte), text(node)) for node in nodes(found, "borrowed")}
        later: list[tuple[str, str, list[str]]] = []
        for capture in ("target", "assigned"):
            for match in found[capture]:
                here = scopes.at((first := match[capture][0]).start_byte)
                plain = first.type == "identifier" and len(match[capture]) == 1
                if plain and len(match) == 1 and capture == "target" and not borrowed:  # as most parameters are
                    scopes.by_key[here].names.setdefault(text(first), [])
                    continue
                sources = self._sources(match, here)
                for target, steps in (
                    [(text(first), ())] if plain else self._language.targets(self.chains, match[capture])
                ):
                    chains = then(sources, *steps) if steps else sources
                    if capture == "target" and " " not in target and (here, target) not in borrowed:
                        self.bind(
                            here, target, self._with_outer(here, target, chains) if "shadowing" in match else chains
                        )
                    elif chains:
                        later.append((here, target, chains))
        for here, target, chains in later:
            self._assign(here, target, chains)
        for match in found["key"]:
            key = scopes.at((name := match["key"][0]).start_byte)
            if scopes.by_key[key].kind == "object" and scopes.opened.get(match["owner"][0].id) == key:
                self.bind(key, text(name), self._sources(match, scopes.by_key[key].parent), scopes.by_key[key].parent)

    def _with_outer(self, here: str, name: str, chains: list[str]) -> list[str]:
        """In `store := store.New()`, the name still means what it did outside."""
        scope = self._scopes.by_key[here]
        if here == FILE or name in scope.names or not any(chain.partition(" ")[0] == name for chain in chains):
            return chains
        return [f"{FROM}{scope.parent} {name}", *chains]

    def _sources(self, match: Match, here: str) -> list[str]:
        """The chains that a match gives its targets, as they read in the scope `here`."""
        found: list[str] = []
        for capture, sources in match.items():
            for node in sources if capture in _SOURCES else ():
                if chains := self._language.types(self.chains, node) if capture in _TYPES else self.chains(node):
                    there = self._scopes.holding(*node.byte_range)
                    if "parameter" in match:  # or a parameter would hide a module of the same name
                        there = self._scopes.by_key[there].parent
                    found += _moved(then(chains, *_SOURCES[capture]), there, here)
        return found

    def _assign(self, here: str, target: str, chains: list[str]) -> None:
        head, _, attribute = target.partition(" ")
        key = self.binding(here, head)
        if not attribute:
            if key is not None or head[:1] == OUTER:
                self.bind(key or FILE, head, chains, here)
        elif " " not in attribute and (head == THIS or (key and THIS in self._scopes.by_key[key].names[head])):
            holder = key if key and head == THIS else self._scopes.around(key or here, ("class", "extension"))
            if holder != FILE:
                self.bind(holder, OUTER + attribute, chains, here)

    def bind(self, key: str, name: str, chains: Iterable[str], read_in: str | None = None) -> None:
        bound = self._scopes.by_key[key].names.setdefault(name, [])
        for chain in chains if read_in is None else _moved(chains, read_in, key):
            if chain and chain not in bound and len(bound) < _MOST_BOUND:
                bound.append(chain)


def _moved(chains: Iterable[str], there: str, here: str) -> Iterable[str]:
    return chains if there == here else (chain if chain[:1] == FROM else f"{FROM}{there} {chain}" for chain in chains)
