"""Lists what a file calls, reads and imports, leaving out what can lead to no symbol."""

from bisect import bisect_left
from collections.abc import Callable

from tree_sitter import Node

from loregraph.areas.code.facts import CALLABLE, FILE, Role
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.leads import Leads
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import text
from loregraph.areas.code.parsing.scopes import Scopes


class Uses:
    def __init__(self, language: Language, scopes: Scopes, bindings: Bindings, line_ends: list[int]) -> None:
        self._language = language
        self._scopes = scopes
        self._bindings = bindings
        self._leads = Leads(language, scopes)
        self._line_ends = line_ends
        self._lines: dict[tuple[Role, str, str, str], list[int]] = {}

    def read(self, found: Matches) -> None:
        chains, language = self._bindings.chains, self._language
        longest: dict[int, Node] = {}
        for node in nodes(found, "read"):  # a chain is noted whole, and its start is read with it
            if longest.setdefault(start := node.start_byte, node).end_byte < node.end_byte:
                longest[start] = node
        for node in nodes(found, "unread"):
            longest.pop(node.start_byte, None)
        for match in found["call"]:
            node = match["call"][0]
            if (read := longest.get(node.start_byte)) and read.end_byte <= node.end_byte:
                del longest[node.start_byte]
            self._note("call", match["at"][0] if "at" in match else node, language.callees(chains, node))
        self._read_names(longest, chains)
        for node in nodes(found, "annotation"):
            here = self._scopes.at(node.start_byte)
            for chain in language.types(chains, node):
                self._add("read", self._scopes.by_key[here].symbol, here, chain.partition(" +")[0], node.start_byte)
        self._read_decorators(nodes(found, "decorator"))
        deferring = [node.byte_range for node in nodes(found, "deferred")]
        for node, chain in self._bindings.imports:
            here = self._scopes.at(node.start_byte)
            deferred = self._scopes.by_key[here].symbol or any(a <= node.start_byte < b for a, b in deferring)
            self._add("deferred" if deferred else "import", FILE, here, chain, node.start_byte)
        self._leads.tidy()

    def _add(self, role: Role, symbol: str, scope: str, chain: str, byte: int, *, named: bool = True) -> None:
        """To read a local variable and take no step from it refers to nothing new."""
        if (lead := self._leads.of(scope, chain)) and (named or lead[2] or role == "call" or " " in chain):
            self._lines.setdefault((role, symbol, lead[0], lead[1]), []).append(bisect_left(self._line_ends, byte) + 1)

    def written(self) -> str:
        """As `Facts` has them."""
        return "\n".join(
            [
                f"{symbol}\t{' '.join(map(str, lines))}\t{role}\t{scope}\t{chain}"
                for (role, symbol, scope, chain), lines in self._lines.items()
            ]
        )

    def _read_names(self, read: dict[int, Node], chains: Callable[[Node], list[str]]) -> None:
        """Only the first reading in a scope is noted."""
        seen, at = set(), self._scopes.at
        for start, node in read.items():
            if (place := (at(start), node.text)) not in seen:
                seen.add(place)
                self._note("read", node, chains(node), place[0])

    def _read_decorators(self, decorators: list[Node]) -> None:
        """The code around a definition calls its decorator and hands it over. The definition depends on it too."""
        scopes = self._scopes
        for node in decorators:
            decorated = scopes.following(node)
            if not decorated or text(node).rpartition(".")[2] in self._language.plain_decorators:
                continue
            scope, here = scopes.by_key[decorated.key], scopes.at(node.start_byte)
            self._note("call", node, chains := self._bindings.chains(node))
            holder = scopes.by_key[scopes.around(scope.parent, CALLABLE)].symbol
            self._add("read", holder, here, scopes.chain(decorated.key), node.start_byte)
            for chain in chains:
                self._add("read", scope.symbol, here, chain.partition(" ()")[0], node.start_byte)

    def _note(self, role: Role, node: Node, chains: list[str], here: str | None = None) -> None:
        if not chains:
            return
        last = node.end_byte - 1  # in a call that runs over several lines, that of the method's name
        if here is None:
            here = self._scopes.holding(node)
        for chain in chains:
            self._add(role, self._scopes.by_key[here].symbol, here, chain, last, named=False)
