"""The edges that leave one file."""

from dataclasses import dataclass

from loregraph.areas.code.facts import CONSTRUCTOR, FILE, FROM, HAS_MEMBERS, Use, defined_key, symbol_at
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


class Linker:
    def __init__(self, view: View) -> None:
        self._view = view
        self._file, self._language, self._ask = view.file, view.language, view.ask
        self._evaluator = Evaluator(view)
        self.links: dict[Link, Evidence] = {}
        self._link_classes()
        by_role = {"call": self._call, "read": self._read, "import": self._import, "deferred": self._import}
        for line in filter(None, view.facts.uses.split("\n")):
            use = Use._make(line.split("\t"))
            by_role[use.role](use)
        for start, relation, file, end in list(self.links):
            if relation in ("calls", "inherits"):
                self.links.pop((start, "references", file, end), None)

    def _link_classes(self) -> None:
        for key, scope in self._view.facts.scopes.items():
            if scope.kind not in HAS_MEMBERS:
                continue
            bases = self._ask("bases", *self._ask("whole", self._file, key)) if scope.kind == "class" else ()
            for order, base in enumerate(bases):
                if evidence := self._add(scope.symbol, "inherits", Value("class", *base), NAMED):
                    evidence.order = order
            for name, file, chain in self._ask("overridden", self._file, key):
                own, theirs = _method(next(iter(scope.names[name]), "")), _method(chain)
                if own and theirs and name not in (CONSTRUCTOR, self._language.constructor):
                    self._add(symbol_at(own), "overrides", Value("function", file, theirs), NAMED)

    def _call(self, use: Use) -> None:
        if not (values := self._follow(use)):
            return
        if len(values) == 1 and (only := next(iter(values))).kind == "function" and not only.wraps:
            self._add(use.symbol, "calls", only, values[only], use)
            return
        self._touch(use, values, ("getter",))
        if self._language.reading_calls:
            values = {value: sure for value, sure in values.items() if value.kind == "class"}
        targets = {value: sure for value, sure in self._evaluator.read(values).items() if not value.wraps}
        rivals = {
            (v.file, symbol_at(v.key))
            for v, sure in targets.items()
            if sure > ONE_OF_SEVERAL and v.kind in ("function", "class")
        }
        for value, sure in targets.items():
            confidence = min(sure, ONE_OF_SEVERAL) if len(rivals) > 1 else sure
            if value.kind == "function":
                self._add(use.symbol, "calls", value, confidence, use)
            elif value.kind in ("class", "super", "instance"):
                self._call_member(use, value, confidence)

    def _call_member(self, use: Use, value: Value, confidence: float) -> None:
        """To call a class is to call its constructor, if it has one."""
        name = "__call__" if value.kind == "instance" else CONSTRUCTOR
        found = {v: sure for v, sure in self._evaluator.member(value, name).items() if v.kind in ("function", "getter")}
        for target, sure in found.items():
            self._add(use.symbol, "calls", target, min(confidence, sure), use)
        if value.kind == "class":
            self._add(
                use.symbol,
                "references" if max(found.values(), default=0) > ONE_OF_SEVERAL else "calls",
                value,
                confidence,
                use,
            )

    def _read(self, use: Use) -> None:
        """What an instance's attribute holds is not looked into: it was named where it was set."""
        start, _, last = use.chain.rpartition(" ")
        if not start or not last.isidentifier() or start[0] == FROM:
            self._touch(use, self._follow(use))
            return
        owners = self._follow(use._replace(chain=start))
        self._touch(use, owners, ("class", "getter"))
        self._touch(use, self._evaluator.named(self._file, owners, last))

    def _follow(self, use: Use) -> Values:
        """Notes the classes and getters on the way. A function there is called, which is a use of its own."""
        passed: list[Values] = []
        found = self._evaluator.chain(self._file, use.scope, use.chain, passed)
        for values in passed:
            self._touch(use, values, ("class", "getter"))
        return found

    def _touch(self, use: Use, values: Values, kinds: tuple[str, ...] = ("class", "getter", "function")) -> None:
        for value, confidence in values.items():
            if value.kind in kinds and not value.wraps and not (value.kind == "class" and value.reach):
                runs = value.kind == "getter" and self._language.reading_calls
                self._add(use.symbol, "calls" if runs else "references", value, confidence, use)

    def _import(self, use: Use) -> None:
        """To the module that is named last, or where modules span files, to the file that has the name."""
        chain, values = use.chain, self._evaluator.chain(self._file, use.scope, use.chain)
        while self._language.reexports and " " in chain and all(value.kind != "module" for value in values):
            chain = chain.rpartition(" ")[0]
            values = self._evaluator.chain(self._file, use.scope, chain)
        modules = [value for value in values if value.kind == "module"]
        for value in modules or values:
            files = self._ask("parts", value.file, value.key) if modules else [value.file]
            for file in files if len(files) == 1 or self._language.imports_folders else ():
                if file != self._file:
                    self._add(FILE, "imports", Value("module", file, FILE), NAMED, use)

    def _add(
        self, start: str, relation: str, target: Value, confidence: float, use: Use | None = None
    ) -> Evidence | None:
        end = symbol_at(target.key)
        if (not end and relation != "imports") or (relation != "calls" and (end, target.file) == (start, self._file)):
            return None
        evidence = self.links.get(link := (start, relation, target.file, end))
        if evidence is None:
            evidence = self.links[link] = Evidence()
        if confidence > evidence.confidence:
            evidence.confidence = confidence
        evidence.lines += f" {use.lines}" if use else ""
        evidence.at_once |= use is None or use.role != "deferred"
        evidence.virtual |= target.reach == OPEN and target.kind != "class"
        return evidence


def _method(chain: str) -> str | None:
    return defined_key(chain) if chain[1:2] in ("f", "g") else None
