"""Frozen dataclasses that are quick to define.

A hook is a new process. To import `dataclasses`, and have it compile six methods for each class, would take longer than
Python takes to start. So these classes share their methods, and that module is loaded only when something inspects one.
"""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, dataclass_transform

if TYPE_CHECKING:
    from inspect import Signature

Class = TypeVar("Class", bound=type)


class _Options(dict[str, Any]):
    """The arguments of `dataclasses.field`."""


def field(**options: Any) -> Any:
    """As `dataclasses.field`, with `default`, `default_factory`, `kw_only`, `compare`, `hash` and `repr`."""
    return _Options(options)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Class) -> Class:
    """As `dataclass(frozen=True)`, for a class without class variables or `__post_init__`."""
    inherited: _Shape | None = getattr(cls, "_shape", None)
    fields = dict(inherited.fields) if inherited else {}
    for name, annotation in cls.__annotations__.items():
        options = _Options(default=vars(cls)[name]) if name in vars(cls) else _Options()
        if isinstance(options.get("default"), _Options):
            options = options["default"]
            delattr(cls, name)
        if "default" in options:
            setattr(cls, name, options["default"])
        fields[name] = annotation, options
    for name, member in {"_shape": _Shape(cls.__name__, fields), **_MEMBERS}.items():
        if name not in vars(cls):
            setattr(cls, name, member)
    return cls


if TYPE_CHECKING:  # so that the names and types of the changes are checked
    from dataclasses import replace as replace
else:

    def replace(value, /, **changes):
        """As `dataclasses.replace`, at a tenth of its cost for a `@frozen` class."""
        shape = getattr(value, "_shape", None)
        state = vars(value) | changes if shape else {}
        if not shape or len(state) != len(shape.fields):  # such as a misspelt name, or a property's cached value
            import dataclasses

            return dataclasses.replace(value, **changes)
        copy = object.__new__(type(value))
        object.__setattr__(copy, "__dict__", state)
        return copy


class _Shape:
    """A class's fields, each with its annotation and options, and what follows from them."""

    def __init__(self, name: str, fields: dict[str, tuple[Any, _Options]]) -> None:
        self.name, self.fields = name, fields
        self.defaults = {name: options.get("default") for name, (_, options) in fields.items()}
        self.factories = {name: own["default_factory"] for name, (_, own) in fields.items() if "default_factory" in own}
        self.required = {name for name, (_, own) in fields.items() if "default" not in own} - self.factories.keys()
        self.positional = tuple(name for name, (_, options) in fields.items() if not options.get("kw_only"))

    def names_with(self, *switches: str) -> list[str]:
        """Returns the names of the fields that have none of these options turned off."""
        return [name for name, (_, own) in self.fields.items() if all(own.get(switch, True) for switch in switches)]

    @cached_property
    def compared(self) -> Callable[[object], object]:
        return attrgetter(*self.names_with("compare"))

    @cached_property
    def hashed(self) -> Callable[[object], object]:
        return attrgetter(*self.names_with("compare", "hash"))

    @cached_property
    def dataclass(self) -> type:
        """A standard one with the same fields."""
        import dataclasses

        fields = [(name, hint, dataclasses.field(**options)) for name, (hint, options) in self.fields.items()]
        return dataclasses.make_dataclass(self.name, fields, frozen=True)


class _FromShape:
    """An attribute of a class that is looked up in its shape."""

    def __init__(self, path: str) -> None:
        self._get = attrgetter(f"_shape.{path}")

    def __get__(self, instance: object, owner: type) -> Any:
        return self._get(owner)


class _Signature:
    """That of a class with the shared `__init__`. For anything else, `inspect` finds the right one by itself."""

    def __get__(self, instance: object, owner: Any) -> "Signature | None":
        import inspect

        return inspect.signature(owner._shape.dataclass) if instance is None and owner.__init__ is _init else None


def _init(self: Any, /, *values: Any, **named: Any) -> None:
    shape = self._shape
    given = dict(zip(shape.positional, values, strict=False), **named)
    state = shape.defaults | given
    if len(given) < len(values) + len(named) or len(state) > len(shape.defaults) or not shape.required <= given.keys():
        shape.dataclass(*values, **named)  # raises the usual TypeError
    for name, make in shape.factories.items():
        if name not in given:
            state[name] = make()
    object.__setattr__(self, "__dict__", state)


def _equal(self: Any, other: Any) -> Any:
    return self._shape.compared(self) == self._shape.compared(other) if type(self) is type(other) else NotImplemented


def _hash(self: Any) -> int:
    return hash(self._shape.hashed(self))


def _repr(self: Any) -> str:
    shown = (f"{name}={getattr(self, name)!r}" for name in self._shape.names_with("repr"))
    return f"{type(self).__name__}({', '.join(shown)})"


def _refuse(self: object, name: str, value: object = None) -> NoReturn:
    from dataclasses import FrozenInstanceError

    raise FrozenInstanceError(f"cannot change the field {name!r}")


_MEMBERS = {
    "__init__": _init,
    "__eq__": _equal,
    "__hash__": _hash,
    "__repr__": _repr,
    "__setattr__": _refuse,
    "__delattr__": _refuse,
    "__replace__": replace,  # for `copy.replace`
    "__match_args__": _FromShape("positional"),
    "__signature__": _Signature(),
    "__dataclass_fields__": _FromShape("dataclass.__dataclass_fields__"),
    "__dataclass_params__": _FromShape("dataclass.__dataclass_params__"),
}
