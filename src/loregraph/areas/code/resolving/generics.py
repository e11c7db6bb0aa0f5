"""Puts type arguments in the place of type parameters, so that the `T` of a `Box<Cart>` is a cart."""

from collections.abc import Callable

from loregraph.areas.code.facts import BASES, at_place, symbol_at
from loregraph.areas.code.resolving.values import NAMED, Given, Value, Values, joined

_MOST_GIVEN = 6


class Generics:
    def __init__(self, variable: Callable[[str, str, str], Values]) -> None:
        self._variable = variable
        self._inherited: dict[tuple[str, str], tuple[Given, ...]] = {}

    def applied(self, values: Values, owner: Value) -> Values:
        """The values that were found on an owner, with the type arguments that it and its bases were given."""
        inherited = self._of_bases(owner.file, owner.key) if owner.kind in ("instance", "class", "super") else ()
        given = inherited + owner.given
        if not given:
            return values
        found: Values = {}
        for value, confidence in values.items():
            found = joined(found, self._replaced(value, given), confidence)
        return found

    def _replaced(self, value: Value, given: tuple[Given, ...]) -> Values:
        """An argument may name the type parameters of those that are given after it."""
        if value.kind != "variable":
            if given and _may_name_parameters(value):
                value = value._replace(given=tuple(dict.fromkeys(value.given + given))[:_MOST_GIVEN])
            return {value: NAMED}
        place, owner = int(value.key[0]), (value.file, value.key[1:])
        at = next((at for at, one in enumerate(given) if one.owner == owner), None)
        if at is None:
            return {value: NAMED}
        found: Values = {}
        for argument, confidence in self._variable(*given[at].arguments, at_place(place)).items():
            held = argument._replace(wraps=argument.wraps + value.wraps)
            found = joined(found, self._replaced(held, given[at + 1 :]), confidence)
        return found

    def _of_bases(self, file: str, key: str) -> tuple[Given, ...]:
        if (file, key) not in self._inherited:
            self._inherited[file, key] = ()  # a class may be its own base
            bases = [base for base in self._variable(file, key, BASES) if base.kind == "class"]
            given = (one for base in bases for one in (*self._of_bases(base.file, base.key), *base.given))
            self._inherited[file, key] = tuple(given)[:_MOST_GIVEN]
        return self._inherited[file, key]


def _may_name_parameters(value: Value) -> bool:
    is_unnamed_type = value.kind == "instance" and not symbol_at(value.key)
    return bool(value.given) or is_unnamed_type or value.kind in ("function", "getter", "lambda")
