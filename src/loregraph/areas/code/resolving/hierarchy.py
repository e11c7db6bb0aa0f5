"""Classes: their bases, their order of method resolution, and which definitions a member may come from."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from loregraph.areas.code.facts import ANY, BASES, EXTENDS, HAS_MEMBERS, METHOD, OUTER, PRIVATE
from loregraph.areas.code.linearization import order_of
from loregraph.areas.code.resolving.evaluation import Evaluator
from loregraph.areas.code.resolving.interfaces import Overridden, satisfied
from loregraph.areas.code.resolving.signatures import hides, is_virtual, overloads, overrides
from loregraph.areas.code.resolving.view import View

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Place, Project

Member = tuple[str, str, str, bool]
"""A file, a scope in it, the name that it binds, and whether only a subclass gets the member from there."""


class Hierarchy:
    """Bases are resolved without regard to inheritance, so that no answer depends on the order of the questions."""

    def __init__(self, project: "Project") -> None:
        self._project = project
        self._families: dict[Place, list[Place]] = {}
        self._elsewhere: dict[tuple[Place, bool], set[str]] = {}
        self._of_libraries: dict[tuple[str, str], Place] = {}
        self._satisfied: dict[Place, list[Overridden]] | None = None
        self._wholes = self._reopened()
        self._gather_parts()
        for _ in range(2):  # a class may be extended by way of another's extension
            self._wholes |= {place: targets[0] for place, targets in self._resolved(EXTENDS) if targets}
            self._gather_parts()
        self._join_extensions_of_libraries()
        self._bases: dict[Place, list[Place]] = {}
        self._children: dict[Place, list[Place]] = {}
        for place, targets in self._resolved(BASES):
            known = self._bases.setdefault(whole := self.whole(*place), [])
            for target in (target for target in targets if target != whole and target not in known):
                known.append(target)
                self._children.setdefault(target, []).append(whole)
        self._orders: dict[Place, list[Place]] = {}
        for place in self._bases:
            self._order(place)

    def whole(self, file: str, key: str) -> "Place":
        """The class that a scope is, or is a part of."""
        return self._wholes.get((file, key), (file, key))

    def extended(self, family: str, name: str) -> "Place | None":
        """What stands for the library's type of this name, if the project extends it."""
        return self._of_libraries.get((family, name))

    def bases(self, file: str, key: str) -> list["Place"]:
        return self._bases.get((file, key), [])

    def members(self, file: str, key: str, name: str, reach: str) -> list[Member]:
        """Where an instance gets a member from. With any `reach`, it may be an instance of a subclass."""
        place = (file, key)
        if name.endswith(ANY) and name[:-1].isidentifier():  # and not an operator
            names = {n for c in self._family(place, reach) for k in self._order(c) for n in self._names(k)}
            starting = sorted(other for other in names if other.startswith(name[:-1]))
            return [member for other in starting for member in self.members(file, key, other, reach)]
        if name.endswith(METHOD) and self._project.language(file).has_overloads:
            return self._overloaded(place, name, reach)
        if not reach or not self._varies(place, name):
            return [(*holder, False) for holder in self._first(self._order(place), name)]
        found: dict[tuple[str, str, str], bool] = {}
        for other in self._family(place, True):
            if other != place and self._only_inherits(other, name):
                continue
            for holder in self._first(self._order(other), name):
                found.setdefault(holder, other != place)
        return [(*holder, in_subclass) for holder, in_subclass in found.items()]

    def following(self, file: str, key: str, name: str, reach: str) -> list[Member]:
        """Where `super` finds a member. In a subclass with several bases, the next class may be a sibling."""
        place = (file, key)
        if name.endswith(METHOD) and self._project.language(file).has_overloads:
            return [(*holder, False) for holder in self._overloads(self._order(place)[1:], name)]
        found: dict[tuple[str, str, str], bool] = {}
        for other in self._family(place, reach and self._varies(place, name, below=False)):
            order = self._order(other)
            for holder in self._first(order[order.index(place) + 1 :] if place in order else [], name):
                found.setdefault(holder, other != place)
        return [(*holder, in_subclass) for holder, in_subclass in found.items()]

    def overridden(self, file: str, key: str) -> list[Overridden]:
        """Each name of a scope that a base of its class has too, with the file and chain that it has there."""
        own, language = self._project.files[file].scopes[key].names.keys(), self._project.language(file)
        if language.has_overloads:
            return self._overridden_overloads((file, key))
        found = list(self._interfaces_of((file, key))) if language.structural else []
        for base in self.bases(*self.whole(file, key)):
            left = set(own)
            for place in self._order(base):
                for name in sorted(left & self._names(place).keys()):
                    left.remove(name)
                    for other, part in self._names(place)[name]:
                        found += [(name, other, chain) for chain in self._project.files[other].scopes[part].names[name]]
        return found

    def _only_inherits(self, place: "Place", name: str) -> bool:
        """Whether a class has the member just as its one base has it."""
        names = self._names(place)
        return name not in names and OUTER + name not in names and len(self._bases[place]) == 1

    def _interfaces_of(self, place: "Place") -> list[Overridden]:
        if self._satisfied is None:
            self._satisfied = satisfied(self._project, self._all_members)
        return self._satisfied.get(place, [])

    def _all_members(self, place: "Place") -> dict[str, "Place"]:
        return {name: parts[0] for other in reversed(self._order(place)) for name, parts in self._names(other).items()}

    def _overloaded(self, place: "Place", name: str, reach: str) -> list[Member]:
        """The overloads that a class has, and those of its subclasses that override one of them."""
        own = self._overloads(self._order(place), name)
        found = dict.fromkeys(own, False)
        for other in self._family(place, reach and self._varies(place, name))[1:]:
            for holder in self._overloads(self._order(other), name):
                if any(overrides(holder[2], theirs) for _, _, theirs in own) or (not own and is_virtual(holder[2])):
                    found.setdefault(holder, True)
        return [(*holder, in_subclass) for holder, in_subclass in found.items()]

    def _overloads(self, order: list["Place"], name: str) -> list[tuple[str, str, str]]:
        """Each overload of a method in these classes that no earlier class overrides or hides."""
        found: list[tuple[str, str, str]] = []
        for place in order:
            names = self._names(place)
            found += [
                (*part, overload)
                for overload in (overloads(names, name) if name in names else ())
                if not any(hides(earlier, overload) for _, _, earlier in found)
                and (place == order[0] or not overload.startswith(name + PRIVATE))
                for part in names[overload]
            ]
        return found

    def _overridden_overloads(self, place: "Place") -> list[Overridden]:
        files, found = self._project.files, list[Overridden]()
        own = files[place[0]].scopes[place[1]].names
        for base in self.bases(*self.whole(*place)):
            for name in (name for name in own if name.endswith(METHOD)):
                for file, key, theirs in self._overloads(self._order(base), name):
                    ours = [overload for overload in overloads(own, name) if overrides(overload, theirs)]
                    found += [(one, file, chain) for one in ours for chain in files[file].scopes[key].names[theirs]]
        return found

    def _varies(self, place: "Place", name: str, *, below: bool = True) -> bool:
        """Whether another base of a subclass has the name, or else, with `below`, a subclass itself."""
        if place not in self._children:
            return False
        if (names := self._elsewhere.get((place, below))) is None:
            family = self._family(place, True)
            others = {kin for other in family if len(self._bases.get(other, ())) > 1 for kin in self._order(other)}
            others = (others.union(family) if below else others.difference(family)).difference(self._order(place))
            names = self._elsewhere[place, below] = set().union(*map(self._names, others))
        return name in names or OUTER + name in names

    def _first(self, order: list["Place"], name: str) -> list[tuple[str, str, str]]:
        """The first class that defines the name, and every one that sets it on its instances."""
        found: list[tuple[str, str, str]] = []
        defined, attribute = False, OUTER + name
        for place in order:
            names = self._known_names.get(place) or self._names(place)
            if not defined and name in names:
                defined = True
                found += [(*part, name) for part in names[name]]
            if attribute in names:
                found += [(*part, attribute) for part in names[attribute]]
        return found

    def _names(self, place: "Place") -> dict[str, list["Place"]]:
        if (names := self._known_names.get(place)) is None:
            names = self._known_names[place] = {}
            for file, key in (place, *self._parts.get(place, ())):
                scope = self._project.files[file].scopes[key]
                for name in scope.names:
                    if scope.kind in HAS_MEMBERS or name[0] == OUTER:  # a function's variables are no members
                        names.setdefault(name, []).append((file, key))
        return names

    def _family(self, place: "Place", reach: str | bool) -> list["Place"]:
        if not reach:
            return [place]
        if (family := self._families.get(place)) is None:
            family, seen = self._families.setdefault(place, [place]), {place}
            for other in family:  # the list grows as it is read
                family += [child for child in self._children.get(other, ()) if child not in seen]
                seen.update(self._children.get(other, ()))
        return family

    def _order(self, place: "Place") -> list["Place"]:
        return self._orders.get(place) or order_of(place, self._bases, self._orders)

    def _reopened(self) -> dict["Place", "Place"]:
        """Where a class may be defined in several files, its first definition stands for all."""
        project, wholes = self._project, dict["Place", "Place"]()
        first: dict[tuple[str, ...], Place] = {}
        for file in (file for file in project.files if project.language(file).open_classes):
            around = (project.language(file).family, file.partition("/")[0])
            for key, scope in project.files[file].scopes.items():
                if scope.kind == "class":
                    wholes[file, key] = first.setdefault((*around, project.space(file, key), scope.symbol), (file, key))
        return wholes

    def _join_extensions_of_libraries(self) -> None:
        """The first extension of a type that the project does not define stands for that type."""
        project = self._project
        for file in (file for file in project.files if project.language(file).extends_libraries):
            for key, scope in project.files[file].scopes.items():
                if scope.names.get(EXTENDS) and (file, key) not in self._wholes:
                    name = (project.language(file).family, scope.names[EXTENDS][0].rpartition(" ")[2])
                    self._wholes[file, key] = self._of_libraries.setdefault(name, (file, key))
        self._gather_parts()

    def _gather_parts(self) -> None:
        self._known_names: dict[Place, dict[str, list[Place]]] = {}
        self._parts: dict[Place, list[Place]] = {}
        for part, whole in self._wholes.items():
            if part != whole:
                self._parts.setdefault(whole, []).append(part)

    def _resolved(self, name: str) -> Iterator[tuple["Place", list["Place"]]]:
        """The classes that each scope binds under a name."""
        for file, facts in self._project.files.items():
            keys = [key for key, scope in facts.scopes.items() if name in scope.names]
            evaluator = Evaluator(View(self._project, file, self._without_inheritance))
            for key in keys:
                values = evaluator.variable(file, key, name)
                found = (
                    (v.file, v.key) for v in values if v.kind not in ("module", "constant", "variable") and not v.wraps
                )
                yield (file, key), list(dict.fromkeys(found))

    def _without_inheritance(self, question: tuple[str, ...]) -> object:
        match question:
            case ("members", file, key, name, _):
                return [(*holder, False) for holder in self._first([(file, key)], name)]
            case ("whole", file, key):
                return self.whole(file, key)
            case ("extended", family, name):
                return self.extended(family, name)
            case ("following", *_):
                return []
        return self._project.answer(question)
