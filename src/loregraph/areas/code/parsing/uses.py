"""Lists what a file calls, reads and imports, leaving out what can lead to no symbol."""

import re
from bisect import bisect_right

from tree_sitter import Node

from loregraph.areas.code.facts import CALLABLE, FILE, Role
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.leads import Leads
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import text
from loregraph.areas.code.parsing.scopes import Scopes

_CAPITALISED = re.compile(r"\b_?[A-Z]\w+")


class Uses:
    def __init__(self, language: Language, scopes: Scopes, bindings: Bindings, line_starts: list[int]) -> None:
        self._language = language
        self._scopes = scopes
        self._bindings = bindings
        self._leads = Leads(language, scopes)
        self._line_starts = line_starts
        self._lines: dict[tuple[Role, str, str, str], str] = {}

    def read(self, found: Matches) -> None:
        self._read_expressions(found)
        self._read_declarations(found)
        self._leads.tidy()

    def _read_expressions(self, found: Matches) -> None:
        chains, language, scopes = self._bindings.chains, self._language, self._scopes
        longest: dict[int, Node] = {}
        for match in found["read"]:  # a chain is noted whole, and its start is read with it
            node = match["read"][0]
            if (other := longest.setdefault(node.start_byte, node)) is not node and other.end_byte < node.end_byte:
                longest[node.start_byte] = node
        for node in (*nodes(found, "unread"), *(constant.name for constant in scopes.constants)):
            longest.pop(node.start_byte, None)
        for match in found["call"]:
            node = match["call"][0]
            start, end = node.byte_range
            if start in longest and longest[start].end_byte <= end:
                del longest[start]
            last = (match["at"][0].end_byte if "at" in match else end) - 1  # the line is that of the method's name
            for chain in language.callees(chains, node):
                self._add("call", None, here := scopes.holding(start, end), chain, last)
                if scopes.constants and (constant := scopes.constant_at(start)):
                    self._add("made", constant, here, chain, last)
        seen = set()
        for start, node in longest.items():  # only the first reading in a scope is noted
            constant, written = scopes.constant_at(start) if scopes.constants else None, text(node)
            if not constant and language.rules.get(node.type) is rules.name and self._leads.is_only_local(written):
                continue
            if (place := (scopes.at(start), constant, written)) not in seen:
                seen.add(place)
                for chain in chains(node):
                    self._add("read", constant, place[0], chain, node.end_byte - 1)

    def _read_declarations(self, found: Matches) -> None:
        chains, language = self._bindings.chains, self._language
        for node in nodes(found, "annotation"):
            here = self._scopes.at(node.start_byte)
            for chain in language.types(chains, node):
                self._add("read", self._scopes.by_key[here].symbol, here, chain.partition(" +")[0], node.start_byte)
        for node in nodes(found, "unparsed"):
            start = node.start_byte
            for name in _CAPITALISED.findall(text(node)):
                self._add("read", self._scopes.constant_at(start), self._scopes.at(start), name, start)
        for key, start in self._scopes.inline:  # the function around it hands it over, and so depends on it
            here = self._scopes.by_key[key].parent
            if self._scopes.around(here, CALLABLE) != FILE:
                self._add("read", self._scopes.by_key[here].symbol, here, self._scopes.chain(key), start)
        self._read_decorators(nodes(found, "decorator"))
        deferring = [node.byte_range for node in nodes(found, "deferred")]
        for node, chain in self._bindings.imports:
            here = self._scopes.at(node.start_byte)
            deferred = self._scopes.by_key[here].symbol or any(a <= node.start_byte < b for a, b in deferring)
            self._add("deferred" if deferred else "import", FILE, here, chain, node.start_byte)

    def _add(self, role: Role, symbol: str | None, scope: str, chain: str, byte: int) -> None:
        """By default the symbol is that of the scope. Then a local variable that is only read is nothing new."""
        lead = self._leads.of(scope, chain)
        if lead and (lead[2] or role == "call" or symbol is not None or " " in chain):
            use = (role, self._scopes.by_key[scope].symbol if symbol is None else symbol, lead[0], lead[1])
            line = bisect_right(self._line_starts, byte) + 1
            self._lines[use] = f"{self._lines[use]} {line}" if use in self._lines else str(line)

    def written(self) -> str:
        """As `Facts` has them."""
        return "\n".join(
            [
                f"{symbol}\t{lines}\t{role}\t{scope}\t{chain}"
                for (role, symbol, scope, chain), lines in self._lines.items()
            ]
        )

    def _read_decorators(self, decorators: list[Node]) -> None:
        """The code around a definition calls its decorator and hands it over. The definition depends on it too."""
        scopes = self._scopes
        for node in decorators:
            decorated = scopes.following(node)
            if not decorated or text(node).rpartition(".")[2] in self._language.plain_decorators:
                continue
            scope, here = scopes.by_key[decorated.key], scopes.at(node.start_byte)
            holder = scopes.by_key[scopes.around(scope.parent, CALLABLE)].symbol
            self._add("read", holder, here, scopes.chain(decorated.key), node.start_byte)
            for chain in self._bindings.chains(node):
                self._add("call", None, here, chain, node.start_byte)
                self._add("read", scope.symbol, here, chain.partition(" ()")[0], node.start_byte)
