"""Follows the head of each chain to the scope that binds it, and drops the chains that can lead to no symbol.

Most in untyped code start at a built-in or at an argument of which nothing is known.
"""

from loregraph.areas.code.facts import (
    ANY,
    DEFINED,
    FILE,
    FROM,
    HAS_MEMBERS,
    INSTANCE,
    LOCAL,
    MODULE,
    OUTER,
    PARAMETER,
    RUNNING,
    SPACE,
    THIS,
    type_parameter,
)
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.scopes import Scopes

_DEEPEST = 50
_SPECIAL = ("<", ANY, OUTER)

_Lead = tuple[str, str, bool]
"""The scope to read a head in, what to read there, and whether it is more than a local variable."""


class Leads:
    def __init__(self, language: Language, scopes: Scopes) -> None:
        self._scopes = scopes.by_key
        self._language = language
        self._leads: dict[tuple[str, str], _Lead | tuple[()]] = {}
        self._variables: dict[tuple[str, str], bool] = {}
        self._needed: list[tuple[str, str]] = []
        self._is_needed: set[tuple[str, str]] = set()
        self._depth = 0
        self._defined = {
            (key, name)
            for key, scope in self._scopes.items()
            for name, chains in scope.names.items()
            for chain in chains
            if chain[:1] in (DEFINED, MODULE)
        }
        self._symbol_names = {name for _, name in self._defined}.union(self._scopes[FILE].names)
        self._is_open = language.implicit_members or any(ANY in scope.names for scope in self._scopes.values())

    def is_only_local(self, name: str) -> bool:
        """Whether the name is a local variable or a built-in wherever it stands."""
        return not self._is_open and name not in self._symbol_names

    def of(self, key: str, chain: str) -> _Lead | None:
        """The same for a whole chain."""
        if chain[:1] == FROM:
            key, _, chain = chain[1:].partition(" ")
        head, joint, steps = chain.partition(" ")
        if (lead := self._leads.get((key, head))) is None:
            lead = self._leads[key, head] = self._look_up(key, head) or ()
        if not lead or not joint:
            return lead or None
        # A half-typed line has missing names, or ones that run over several lines.
        if "  " in chain or chain[-1] == " " or not steps.isprintable():
            return None
        return lead[0], chain if lead[1] == head else f"{lead[1]} {steps}", lead[2]

    def tidy(self) -> None:
        """Rewrites the scopes' chains, and drops the local names that nothing leads through. It comes last."""
        for key, scope in self._scopes.items():
            for name, chains in scope.names.items():
                if scope.kind not in LOCAL or name[:1] in _SPECIAL or (chains and _is_typed(name, chains[0])):
                    self._need(key, name)
        tidied = {}
        for key, name in self._needed:  # the list grows as it is read
            chains = self._scopes[key].names[name]
            if chains and name != SPACE and (len(chains) > 1 or not _is_plain(chains[0])):
                tidied[key, name] = self._tidied(key, chains)
        for (key, name), chains in tidied.items():
            self._scopes[key].names[name] = chains
        for key, scope in self._scopes.items():
            if scope.kind in LOCAL:
                for name in [name for name in scope.names if (key, name) not in self._is_needed]:
                    del scope.names[name]

    def _need(self, key: str, name: str) -> None:
        if (key, name) not in self._is_needed:
            self._is_needed.add((key, name))
            self._needed.append((key, name))

    def _tidied(self, key: str, chains: list[str]) -> list[str]:
        leads = filter(None, [self.of(key, chain) for chain in chains])
        return [chain if here == key or chain[0] == DEFINED else f"{FROM}{here} {chain}" for here, chain, _ in leads]

    def _look_up(self, key: str, name: str) -> _Lead | None:
        if not name or not name.isprintable():
            return None
        if name[0] in (DEFINED, MODULE, "<"):
            return key, name, False
        here, unsure = key, False
        while True:
            kind, parent, _, names = self._scopes[here]
            if kind in HAS_MEMBERS and not (here == key and self._language.class_bodies_run):
                if self._language.has_generics and type_parameter(name) in names:
                    return FILE, f"{DEFINED}c{here} {PARAMETER}{type_parameter(name)}", False
                unsure |= self._language.implicit_members
            elif name in names:
                lead = self._bound(here, name)
                if unsure or (lead and lead[1] == name):
                    self._need(here, name)
                return (key, name, True) if unsure else lead
            else:
                unsure |= ANY in names
            if here == FILE:
                return (key, name, True) if unsure else None
            here = parent

    def _bound(self, key: str, name: str) -> _Lead | None:
        chains = self._scopes[key].names[name]
        if chains == [THIS] and self._scopes[holder := self._scopes[key].parent].kind == "class":
            return FILE, RUNNING + holder, False
        if (key, name) in self._defined:
            return key, name, True
        if not chains:
            return None
        if (key, name) not in self._variables:
            self._variables[key, name] = True  # while it is being looked into
            if self._depth < _DEEPEST:
                self._depth += 1
                self._variables[key, name] = any(self.of(key, chain) for chain in chains)
                self._depth -= 1
        if not self._variables[key, name]:
            return None
        return key, name, key == FILE


def _is_typed(name: str, chain: str) -> bool:
    """An override may take a parameter's type from here, be that declared or itself inherited."""
    return chain.endswith((INSTANCE, PARAMETER + name))


def _is_plain(chain: str) -> bool:
    return chain == THIS or (chain[:1] == DEFINED and " " not in chain)
