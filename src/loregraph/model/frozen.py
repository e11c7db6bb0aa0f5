"""How a result is declared."""

from dataclasses import Field, dataclass, fields
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)
_GENERATED = ("__init__", "__match_args__", "__dataclass_fields__", "__dataclass_params__")
_GUARDS = ("__setattr__", "__delattr__")


@dataclass_transform(frozen_default=True)
def frozen(cls: Class) -> Class:
    """A frozen dataclass whose methods are generated when it is first used, since a hook or a command uses few.

    The standard one compiles six methods as each class is defined, which adds a tenth to a prompt's hook.
    """
    for name, method in (("__eq__", _equal), ("__hash__", _hash), ("__repr__", _repr)):
        setattr(cls, name, method)
    written = dict(vars(cls))
    for name in (*_GENERATED, *_GUARDS):
        setattr(cls, name, _NotYetGenerated(cls, written, name))
    return cls


class _NotYetGenerated:
    """Stands for an attribute of a dataclass. When any of them is looked up, all are replaced."""

    def __init__(self, cls: type, written: dict[str, Any], name: str) -> None:
        self._cls, self._written, self._name = cls, written, name

    def __get__(self, instance: object, owner: type) -> Any:
        cls = self._cls
        # They are generated on a copy, so that no other thread sees the class without them.
        copy = type(cls.__name__, cls.__bases__, self._written | {"__doc__": "Or one is made up, which is slow."})
        made = vars(dataclass(frozen=True, eq=False, repr=False)(copy))
        defaults = [name for name, value in self._written.items() if isinstance(value, Field) and name in made]
        for name in (*defaults, *_GUARDS, *_GENERATED):
            setattr(cls, name, made[name])
        return getattr(cls if instance is None else instance, self._name)


def _values(self: Any) -> tuple[Any, ...]:
    return tuple(getattr(self, field.name) for field in fields(self) if field.compare)


def _equal(self: Any, other: Any) -> Any:
    return _values(self) == _values(other) if type(self) is type(other) else NotImplemented


def _hash(self: Any) -> int:
    return hash(_values(self))


def _repr(self: Any) -> str:
    shown = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self) if field.repr)
    return f"{type(self).__name__}({', '.join(shown)})"
