"""Tells which chains can lead to a symbol. Most in untyped code start at a built-in or an unknown argument."""

from loregraph.areas.code.facts import ANY, DEFINED, FILE, FROM, HAS_MEMBERS, MODULE, RETURNS, SPACE
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.scopes import Scopes

_DEEPEST = 50
_NOTHING, _A_VARIABLE, _A_NAME = range(3)


class Leads:
    """Drops from the scopes the chains that cannot."""

    def __init__(self, language: Language, scopes: Scopes) -> None:
        self._scopes = scopes.by_key
        self._class_bodies_run = language.class_bodies_run
        self._sees_more = language.implicit_members or any(ANY in scope.names for scope in self._scopes.values())
        self._heads: dict[tuple[str, str], int] = {}
        self._depth = 0
        for key, scope in self._scopes.items():
            for name, chains in scope.names.items():
                if chains and name != SPACE:
                    chains[:] = [chain for chain in chains if self._head(key, chain)]
            if not scope.names.get(RETURNS, True):
                del scope.names[RETURNS]

    def somewhere(self, key: str, chain: str, *, alone: bool) -> bool:
        """Unless `alone`, a local variable with no step after it does not count: it refers to nothing new."""
        return self._head(key, chain) >= (_A_VARIABLE if alone or " " in chain else _A_NAME)

    def _head(self, key: str, chain: str) -> int:
        if chain[0] == FROM:
            key, _, chain = chain[1:].partition(" ")
        if chain[0] in (DEFINED, MODULE, "<"):
            return _A_VARIABLE
        place = (key, chain.partition(" ")[0])
        if (found := self._heads.get(place)) is None:
            self._heads[place] = _A_VARIABLE  # while it is being looked into
            self._depth += 1
            found = self._heads[place] = self._look_up(*place) if self._depth < _DEEPEST else _A_NAME
            self._depth -= 1
        return found

    def _look_up(self, key: str, name: str) -> int:
        here = key
        while True:
            kind, parent, _, names = self._scopes[here]
            if name in names and kind in HAS_MEMBERS and self._sees_more:
                return _A_NAME
            if name in names and (kind not in HAS_MEMBERS or (here == key and self._class_bodies_run)):
                if any(chain[0] in (DEFINED, MODULE) for chain in names[name]):
                    return _A_NAME
                leads = any(self._head(here, chain) for chain in names[name])
                return _NOTHING if not leads else _A_NAME if here == FILE else _A_VARIABLE
            if here == FILE:
                return _A_NAME if self._sees_more else _NOTHING
            here = parent
