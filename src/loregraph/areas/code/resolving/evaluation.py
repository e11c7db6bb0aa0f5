"""Follows a chain to the modules, classes and functions that it may stand for."""

from collections.abc import Sequence
from itertools import islice
from operator import attrgetter

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, CALLABLE, FILE, HAS_MEMBERS, OUTER, RETURNS, symbol_at
from loregraph.areas.code.resolving.generics import Generics
from loregraph.areas.code.resolving.signatures import accepts
from loregraph.areas.code.resolving.values import (
    COMPUTED,
    EXACT,
    NAMED,
    ONE_OF_SEVERAL,
    OPEN,
    SELF,
    TYPED,
    Given,
    Value,
    ValueKind,
    Values,
    joined,
    unwrapped,
)
from loregraph.areas.code.resolving.view import View

_DEEPEST = 16
_MOST_FOLLOWED = 24
_MOST_WRAPS = 4
_NONE: Values = {}
_KIND = attrgetter("kind")
_MOST_OVERRIDES = 4
_HAS_PARAMETERS = ("function", "lambda", "class")
_DEFINING: dict[str, ValueKind] = {
    "c": "class",
    "o": "instance",
    "f": "function",
    "g": "getter",
    "l": "lambda",
    "k": "constant",
    "v": "variable",
}
# The methods by which a class of one's own takes a step, and the steps that follow them.
_PROTOCOLS = {
    CALL: ("__call__", CALL),
    facts.ITEM: ("__getitem__", CALL),
    facts.EACH: ("__iter__", CALL, facts.EACH),
    facts.ENTER: ("__enter__", CALL),
}


class Evaluator:
    """Serves one file. What it remembers is not shared, so a file's edges do not depend on which came before."""

    def __init__(self, view: View) -> None:
        self._language = view.language
        self._scope, self._bound, self._ask = view.scope, view.bound, view.ask
        self._variables: dict[tuple[str, str, str], Values] = {}
        self._names: dict[tuple[str, str, str], Values] = {}
        self._members: dict[tuple[Value, str], Values] = {}
        self._taking: set[tuple[Value, str]] = set()
        self._depth = 0
        self._generics = Generics(self.variable) if view.language.has_generics else None

    def chain(self, file: str, key: str, chain: str, passed: list[Values] | None = None) -> Values:
        """A getter at the end of the chain is given as itself; see `read`. `passed` gets what was named on the way."""
        head, *steps = chain.split(" ")
        if head[0] == facts.FROM:
            key, head = head[1:], steps.pop(0)
        if self._language.implicit_members and steps[:1] == [facts.INSTANCE] and head.isidentifier():
            return self.follow(file, self._look_up(file, key, head, is_type=True), steps, passed)
        values = self._head(file, key, head)
        return self.follow(file, values, steps, passed) if steps and values else values

    def follow(self, file: str, values: Values, steps: Sequence[str], passed: list[Values] | None = None) -> Values:
        receivers: Values = {}
        for step in steps:
            if not values:
                break
            if passed is not None:
                passed.append(values)
            values, after = self.read(values, receivers) if "getter" in map(_KIND, values) else values, _NONE
            for value, confidence in values.items() if len(values) <= _MOST_FOLLOWED else ():
                if found := self._step(file, value, step):
                    found = self._generics.applied(found, value) if self._generics else found
                    after = joined(after, found, confidence) if after or confidence < NAMED else found
            if step == CALL and after and "function" in map(_KIND, values):
                after = _returning_self(after, receivers)
            receivers, values = values, after
        return values

    def read(self, values: Values, receivers: Values | None = None) -> Values:
        """The values, with what each getter gives in its place."""
        if "getter" not in map(_KIND, values):
            return values
        found: Values = {}
        for value, confidence in islice(values.items(), _MOST_FOLLOWED):
            given = self.variable(value.file, value.key, RETURNS) if value.kind == "getter" else {value: NAMED}
            given = self._generics.applied(given, value) if self._generics and value.kind == "getter" else given
            found = joined(found, _returning_self(given, receivers or {}), confidence)
        return found

    def variable(self, file: str, key: str, name: str) -> Values:
        """One that depends on itself, as in `node = node.next`, sees what it has been given so far."""
        if (known := self._variables.get((file, key, name))) is not None:
            return known
        chains = self._bound(file, key, name)
        if not chains or self._depth == _DEEPEST:
            return {}
        if len(chains) == 1 and chains[0][0] == facts.DEFINED and " " not in chains[0]:
            values = self._variables[file, key, name] = self._defined(file, chains[0])
            return values
        self._depth += 1
        values = self._variables[file, key, name] = {}
        for chain in chains:
            if found := self.chain(file, key, chain):
                found = found if chain[0] == facts.DEFINED else self.read(found)
                if key != FILE and chain[0] not in (facts.DEFINED, facts.MODULE) and "constant" in map(_KIND, found):
                    found = {value: sure for value, sure in found.items() if value.kind != "constant"}  # only its value
                values = self._variables[file, key, name] = joined(values, found)
        self._depth -= 1
        return values

    def member(self, value: Value, name: str, *, attributes: bool = True) -> Values:
        """A declared type with many overrides says little about which one runs, so its own method stands for all."""
        question = "following" if value.kind == "super" else "members"
        most = COMPUTED if name[-1] == ANY else TYPED if value.kind == "instance" and value.reach != SELF else NAMED
        found: Values = {}
        structural = self._language.structural
        members = self._ask(question, value.file, value.key, name, EXACT if structural else value.reach and OPEN)
        if not members and self._language.has_aliases:
            return self._copied(value, name)
        if not self._language.sees_extensions:
            members = [member for member in members if self._scope(*member[:2]).kind != "extension"]
        if name in self._language.universal and all(in_subclass for *_, in_subclass in members):
            return {}
        wide = (structural or len(members) > _MOST_OVERRIDES) and self._stands_for_many(value, name, members)
        for file, key, bound, in_subclass in members:
            if (bound[0] != OUTER or (attributes and value.kind != "class")) and not (wide and in_subclass):
                found = joined(
                    found, self.variable(file, key, bound), min(most, ONE_OF_SEVERAL) if in_subclass else most
                )
        return {v._replace(reach=v.reach or OPEN): min(sure, TYPED) for v, sure in found.items()} if wide else found

    def _stands_for_many(self, value: Value, name: str, members: list[tuple[str, str, str, bool]]) -> bool:
        if self._language.structural:
            return any(self._bound(file, key, facts.INTERFACE) is not None for file, key, _, _ in members)
        overrides = sum(in_subclass and bound.startswith(name) for _, _, bound, in_subclass in members)
        return overrides > _MOST_OVERRIDES and (value.reach == OPEN or self._language.has_overloads)

    def _copied(self, value: Value, name: str) -> Values:
        """A member that an object has from one that is spread in it."""
        if symbol_at(value.key) or (value, name) in self._taking:
            return {}
        self._taking.add((value, name))
        found = self.follow(value.file, self.variable(value.file, value.key, facts.SPREAD), [name])
        self._taking.remove((value, name))
        return found

    def named(self, file: str, owners: Values, name: str) -> Values:
        """The member of each owner, except for attributes that are set on an instance."""
        found = _NONE
        for owner, confidence in islice(self.read(owners).items(), _MOST_FOLLOWED):
            own = owner.kind == "instance" and not owner.wraps
            found = joined(
                found, self.member(owner, name, attributes=False) if own else self._step(file, owner, name), confidence
            )
        return found

    def _head(self, file: str, key: str, head: str) -> Values:
        if head[0] == facts.DEFINED:
            return self._defined(file, head)
        if head[0] == facts.MODULE:
            return self._module(self._ask("module", file, head[1:]))
        if head == facts.HERE:
            return self._module(self._ask("space", file, key))
        if head == facts.THIS:
            return self._this(file, key)
        known = self._variables.get((file, key, head)) if key == FILE else None
        return self._look_up(file, key, head) if known is None else known

    def _look_up(self, file: str, key: str, name: str, *, is_type: bool = False) -> Values:
        """A type of a library has the members that the project adds to it."""
        found = self._in_scopes(file, key, name, is_type=is_type)
        if found or not (self._language.extends_libraries and name[0].isupper()):
            return found
        place = self._ask("extended", self._language.family, name)
        return {Value("class", *place): NAMED} if place else {}

    def _in_scopes(self, file: str, key: str, name: str, *, is_type: bool) -> Values:
        """A property may have the name of its type."""
        language, here, is_hidden = self._language, key, False
        while True:
            kind, parent, _, _ = self._scope(file, here)
            is_lexical = kind not in HAS_MEMBERS or (here == key and language.class_bodies_run)
            if is_lexical and self._bound(file, here, name) is not None:
                return self.variable(file, here, name)
            if not is_lexical and language.implicit_members and not is_hidden:
                owner = self._running(file, here)
                found = self.member(owner, name) if self._ask("members", owner.file, owner.key, name, EXACT) else _NONE
                if found and (not is_type or any(value.kind in ("class", "variable") for value in found)):
                    return found
            if self._bound(file, here, ANY) and (
                found := self._through_wildcards(file, self.variable(file, here, ANY), name)
            ):
                return found
            if here == FILE:
                return {}
            if kind == "lambda" and name in language.library_members:
                is_hidden = is_hidden or self._has_library_receiver(file, here)
            here = parent

    def _has_library_receiver(self, file: str, key: str) -> bool:
        """Whether a lambda has a `this` of its own, as in `list.apply { … }`, that is of no class of the project."""
        if self._bound(file, key, facts.THIS) is None:
            return False
        receivers = [value for value in self.variable(file, key, facts.THIS) if value.kind in ("instance", "class")]
        return all(value.wraps or self._scope(value.file, value.key).kind == "extension" for value in receivers)

    def _defined(self, file: str, head: str) -> Values:
        kind, key = _DEFINING.get(head[1]), head[2:]
        if head.startswith(facts.RUNNING):
            return {self._running(file, key): NAMED}
        if kind == "class" and self._language.open_classes:
            file, key = self._ask("whole", file, key)
        return {Value(kind, file, key): NAMED} if kind else {}

    def _module(self, module: str | None) -> Values:
        return {} if module is None else {Value("module", self._language.family, module): NAMED}

    def _this(self, file: str, key: str) -> Values:
        inner = ""
        while key != FILE:
            kind, parent, _, _ = self._scope(file, key)
            if kind in ("class", "extension") or (kind == "object" and inner in ("function", "getter")):
                return {self._running(file, key): NAMED}
            if kind in CALLABLE and self._bound(file, key, facts.THIS) is not None:  # it has a `this` of its own
                return self.variable(file, key, facts.THIS)
            key, inner = parent, kind
        return {}

    def _running(self, file: str, key: str) -> Value:
        """The instance that the code in a class's scope works on."""
        if self._language.open_classes or not symbol_at(key):
            file, key = self._ask("whole", file, key)
        return Value("instance", file, key, SELF)

    def _step(self, file: str, value: Value, step: str) -> Values:
        if value.kind == "constant":  # its value stands beside it
            return {}
        if step[0] == facts.WRAP and len(step) == 2:  # and not an operator's name
            return {value._replace(wraps=value.wraps + step[1]): NAMED} if len(value.wraps) < _MOST_WRAPS else {}
        if step[0] == "<" and (found := self._type_step(file, value, step)) is not None:
            return found
        if value.wraps:
            return {inside: NAMED} if (inside := unwrapped(value, step)) else {}
        if value.kind == "module":
            up = step == facts.UP
            return self._module(value.key.rpartition("/")[0]) if up else self._in_module(file, value.key, step)
        if step in (facts.TYPE, facts.SUPER) and value.kind != "variable":
            return {value._replace(kind="class" if step == facts.TYPE else "super"): NAMED}
        if (step == CALL and value.kind in ("function", "lambda")) or (
            step[0] == facts.PARAMETER and value.kind in _HAS_PARAMETERS
        ):
            return self.variable(value.file, value.key, RETURNS if step == CALL else step[1:])
        if value.kind == "class" and step in (CALL, facts.ITEM):
            made = {value._replace(kind="instance") if step == CALL else value: NAMED}
            return self._step(file, value, facts.INSTANCE) if step == CALL and self._language.structural else made
        if step in _PROTOCOLS or value.kind == "variable":
            return self._protocol(file, value, step)
        if (found := self._members.get((value, step))) is None:
            found = self.member(value, step)
            if not self._depth:
                self._members[value, step] = found
        return found

    def _type_step(self, file: str, value: Value, step: str) -> Values | None:
        """None for a step of another sort."""
        if step == facts.INSTANCE:
            is_alias = self._language.has_aliases and value.kind == "class" and value.wraps[:1] != facts.CLASS_OF
            aliased = self.variable(value.file, value.key, facts.ALIAS) if is_alias else _NONE
            held = {v._replace(wraps=(v.wraps + value.wraps)[:_MOST_WRAPS]): sure for v, sure in aliased.items()}
            return joined(_instance(value), held)
        if step == facts.UNWRAP:
            return _without_option(value)
        if step.startswith(facts.PASSED) and not self._takes_first_variable(value):
            return {value: NAMED}
        if step.startswith((facts.GIVEN, facts.PASSED)):
            given = Given((value.file, value.key), (file, step.partition(">")[2]))
            return {value._replace(given=(given, *value.given)): NAMED}
        if step.startswith(facts.COUNT):
            takes = self._bound(value.file, value.key, facts.TAKES) if value.kind == "function" else None
            return {value: NAMED} if not takes or accepts(takes[0][1:-1], int(step[len(facts.COUNT) :])) else {}
        return None

    def _takes_first_variable(self, value: Value) -> bool:
        """Whether a function's first parameter has its first type parameter as its type."""
        if value.kind not in ("function", "lambda"):
            return False
        return Value("variable", value.file, f"0{value.key}") in self.variable(value.file, value.key, facts.at_place(0))

    def _protocol(self, file: str, value: Value, step: str) -> Values:
        if value.kind != "instance" or (value, step) in self._taking or len(self._taking) == _MOST_WRAPS:
            return {}
        self._taking.add((value, step))
        found = self.follow(file, {value: NAMED}, _PROTOCOLS[step])
        self._taking.remove((value, step))
        return found or ({value: NAMED} if step == facts.ENTER else {})

    def _in_module(self, file: str, module: str, name: str) -> Values:
        asker = "" if self._language.reexports else file
        if (known := self._names.get((asker, module, name))) is not None or self._depth == _DEEPEST:
            return known or {}
        family = self._language.family
        places, inner = self._ask("inside", family, module, name)
        found = self._names[asker, module, name] = self._module(inner)
        self._depth += 1
        is_chosen = asker and (places or self._language.spans_roots)
        for other, key in self._ask("visible", file, module, name) if is_chosen else places:
            found = joined(found, self._offered(other, key, name))
        if not places and not asker and not name.startswith(self._language.private):
            for other, key in self._ask("inside", family, module, ANY)[0]:
                found = joined(found, self._through_wildcards(file, self._offered(other, key, ANY), name))
        self._depth -= 1
        self._names[asker, module, name] = found
        return found

    def _offered(self, file: str, key: str, name: str) -> Values:
        """An export hides what its name means inside."""
        exports = self._language.names_exports and self._bound(file, key, OUTER + name) is not None
        return self.variable(file, key, OUTER + name if exports else name)

    def _through_wildcards(self, asker: str, modules: Values, name: str) -> Values:
        for value in modules:
            if found := self._step(asker, value, name):
                return found
        return {}


def _without_option(value: Value) -> Values:
    return {value._replace(wraps=value.wraps.removesuffix(facts.OPTION)): NAMED}


def _instance(value: Value) -> Values:
    """What has a type. `type[T]` has the class itself."""
    if value.kind not in ("class", "function", "instance", "lambda", "variable"):
        return {}
    if value.kind in ("lambda", "variable"):  # a lambda is the type of a function
        return {value: NAMED}
    if value.kind == "function" and value.wraps[:1] == facts.CLASS_OF:  # `typeof f`
        return {value._replace(wraps=value.wraps[1:]): NAMED}
    reach = value.reach or OPEN
    if value.wraps[:1] == facts.CLASS_OF:
        return {value._replace(reach=reach, wraps=value.wraps[1:]): NAMED}
    return {value._replace(kind="instance", reach=reach): NAMED}


def _returning_self(values: Values, receivers: Values) -> Values:
    """A method that returns its own instance returns what it was called on."""
    if all(value.reach != SELF for value in values):
        return values
    found: Values = {}
    for value, confidence in values.items():
        if value.reach != SELF:
            found = joined(found, {value: confidence})
            continue
        known = [other for other in receivers if other.kind in ("instance", "class", "super") and not other.wraps]
        for other in known or [value._replace(reach=OPEN)]:
            found = joined(found, {other._replace(kind=value.kind, wraps=value.wraps): confidence})
    return found
