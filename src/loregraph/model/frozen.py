"""How a result is declared."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar, cast, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True)
def frozen(cls: Class) -> Class:
    """A frozen dataclass that takes half the time to define, which every hook and command pays for each one.

    The standard one compiles `==`, `hash` and `repr` anew for each class, and makes up a docstring from its signature.
    """
    described = cls.__doc__
    for name, value in (("__eq__", _equal), ("__hash__", _hash), ("__repr__", _repr), ("__doc__", described or " ")):
        setattr(cls, name, value)
    made: type = dataclass(frozen=True, slots=True, eq=False, repr=False)(cls)
    made.__doc__ = described  # or the blank would show in schemas
    return cast(Class, made)


def _values(self: Any) -> tuple[Any, ...]:
    return tuple(getattr(self, field.name) for field in fields(self) if field.compare)


def _equal(self: Any, other: Any) -> Any:
    return _values(self) == _values(other) if type(self) is type(other) else NotImplemented


def _hash(self: Any) -> int:
    return hash(_values(self))


def _repr(self: Any) -> str:
    shown = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self) if field.repr)
    return f"{type(self).__name__}({', '.join(shown)})"
