"""The edges that leave one file."""

from dataclasses import dataclass

from loregraph.areas.code.facts import CONSTRUCTOR, FILE, HAS_MEMBERS, UP, defined_key, symbol_at
from loregraph.areas.code.resolving.evaluation import Evaluator
from loregraph.areas.code.resolving.values import NAMED, ONE_OF_SEVERAL, OPEN, Value, Values
from loregraph.areas.code.resolving.view import View

Link = tuple[str, str, str, str]
"""A qualified name in this file, a relation, and a file with a qualified name in it. That of a file is empty."""


@dataclass(slots=True)
class Evidence:
    confidence: float = 0.0
    lines: str = ""
    order: int = 0
    """Of a base, among those of its class."""
    at_once: bool = False
    """False for an import that is always deferred."""
    virtual: bool = False
    """Whether an override that has no edge of its own may run in its place."""


_PASSED = ("class", "getter", "constant")

_Target = tuple[str, Value, float]
"""A relation, what it leads to, and how surely."""


class Linker:
    def __init__(self, view: View) -> None:
        self._view = view
        self._file, self._language, self._ask = view.file, view.language, view.ask
        self._evaluator = Evaluator(view)
        self.links: dict[Link, Evidence] = {}
        self._link_classes()
        self._link_uses()
        for start, relation, file, end in list(self.links):
            if relation in ("calls", "inherits"):
                self.links.pop((start, "references", file, end), None)

    def _link_classes(self) -> None:
        for key, scope in self._view.facts.scopes.items():
            if scope.kind not in HAS_MEMBERS:
                continue
            bases = self._ask("bases", *self._ask("whole", self._file, key)) if scope.kind == "class" else ()
            for order, base in enumerate(bases):
                if evidence := self._add(scope.symbol, ("inherits", Value("class", *base), NAMED)):
                    evidence.order = order
            for name, file, chain in self._ask("overridden", self._file, key):
                own, theirs = _method(next(iter(scope.names[name]), "")), _method(chain)
                if own and theirs and name not in (CONSTRUCTOR, self._language.constructor):
                    self._add(symbol_at(own), ("overrides", Value("function", file, theirs), NAMED))

    def _link_uses(self) -> None:
        by_role = {"call": self._called, "read": self._read, "import": self._imported, "deferred": self._imported}
        by_role["made"] = self._made
        known: dict[str, list[_Target]] = {}
        for line in self._view.facts.uses.split("\n") if self._view.facts.uses else ():
            symbol, lines, use = line.split("\t", 2)
            if (targets := known.get(use)) is None:
                role, scope, chain = use.split("\t")
                targets = known[use] = by_role[role](scope, chain)
            for target in targets:
                if evidence := self._add(symbol, target, at_once=use[0] != "d"):
                    evidence.lines += f" {lines}"

    def _called(self, scope: str, chain: str) -> list[_Target]:
        values, found = self._follow(scope, chain)
        if not values:
            return found
        if len(values) == 1 and (only := next(iter(values))).kind == "function" and not only.wraps:
            return [*found, ("calls", only, values[only])]
        found += self._named(values, ("getter", "constant"))
        if self._language.reading_calls:
            values = {value: sure for value, sure in values.items() if value.kind != "getter"}
        targets = {value: sure for value, sure in self._evaluator.read(values).items() if not value.wraps}
        sure_of = (value for value, sure in targets.items() if sure > ONE_OF_SEVERAL)
        rivals = {(value.file, symbol_at(value.key)) for value in sure_of if value.kind in ("function", "class")}
        for value, sure in targets.items():
            confidence = min(sure, ONE_OF_SEVERAL) if len(rivals) > 1 else sure
            if value.kind == "function":
                found.append(("calls", value, confidence))
            elif value.kind == "class" and self._language.structural:  # a conversion
                found.append(("references", value, confidence))
            elif value.kind in ("class", "super", "instance"):
                found += self._member_called(value, confidence)
        return found

    def _made(self, scope: str, chain: str) -> list[_Target]:
        """The caller is the file or class, but the constant depends on it."""
        return [("references", value, confidence) for _, value, confidence in self._called(scope, chain)]

    def _member_called(self, value: Value, confidence: float) -> list[_Target]:
        """To call a class is to call its constructor, if it has one."""
        members = self._evaluator.member(value, "__call__" if value.kind == "instance" else CONSTRUCTOR)
        methods = {method: sure for method, sure in members.items() if method.kind in ("function", "getter")}
        found = [("calls", method, min(confidence, sure)) for method, sure in methods.items()]
        if value.kind == "class":
            found.append(
                ("references" if max(methods.values(), default=0) > ONE_OF_SEVERAL else "calls", value, confidence)
            )
        return found

    def _read(self, scope: str, chain: str) -> list[_Target]:
        """What an instance's attribute holds is not looked into: it was named where it was set."""
        start, _, last = chain.rpartition(" ")
        if not start or not last.isidentifier():
            values, found = self._follow(scope, chain)
            return found + self._named(values)
        owners, found = self._follow(scope, start)
        members = self._evaluator.named(self._file, owners, last)
        return found + self._named(owners, _PASSED) + self._named(members)

    def _follow(self, scope: str, chain: str) -> tuple[Values, list[_Target]]:
        """With the classes, getters and constants on the way. A function there is called, which is a use of its own."""
        passed: list[Values] = []
        values = self._evaluator.chain(self._file, scope, chain, passed)
        return values, [target for before in passed for target in self._named(before, _PASSED)] if passed else []

    def _named(self, values: Values, kinds: tuple[str, ...] = (*_PASSED, "function")) -> list[_Target]:
        found = []
        for value, confidence in values.items():
            if value.kind in kinds and not value.wraps and not (value.kind == "class" and value.reach):
                runs = value.kind == "getter" and self._language.reading_calls
                found.append(("calls" if runs else "references", value, confidence))
        return found

    def _imported(self, scope: str, chain: str) -> list[_Target]:
        """The module that is named last, or where modules span files, the file that has the name."""
        head, *steps = chain.split(" ")
        values = self._evaluator.chain(self._file, scope, head)
        for step in steps:
            if self._language.reexports and step != UP and not self._has_submodule(values, step):
                break
            values = self._evaluator.follow(self._file, values, [step])
        modules = [value for value in values if value.kind == "module"]
        found: list[str] = []
        for value in modules or values:
            files = self._ask("parts", value.file, value.key) if modules else [value.file]
            found += files if len(files) == 1 or self._language.imports_folders else ()
        return [("imports", Value("module", file, FILE), NAMED) for file in found if file != self._file]

    def _has_submodule(self, values: Values, name: str) -> bool:
        return any(self._ask("inside", v.file, v.key, name)[1] for v in values if v.kind == "module")

    def _add(self, start: str, target: _Target, *, at_once: bool = True) -> Evidence | None:
        relation, value, confidence = target
        end = symbol_at(value.key)
        if (not end and value.key != FILE) or (end == start and value.file == self._file and relation != "calls"):
            return None
        if (evidence := self.links.get(link := (start, relation, value.file, end))) is None:
            evidence = self.links[link] = Evidence()
        if confidence > evidence.confidence:
            evidence.confidence = confidence
        evidence.at_once |= at_once
        evidence.virtual |= value.reach == OPEN and value.kind != "class"
        return evidence


def _method(chain: str) -> str | None:
    return defined_key(chain) if chain[1:2] in ("f", "g") else None
