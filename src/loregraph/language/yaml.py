"""YAML into plain values, or an error that names the cause."""

from typing import Any

from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput


def parse_yaml(text: str, *, typed: bool = False) -> Any:
    """Numbers, dates and the like stay text, unless it is `typed`."""
    from ruamel.yaml import YAML

    try:
        value = YAML(typ="safe" if typed else "base", pure=True).load(text)
    except RecursionError:
        raise InvalidInput(f"it is nested more than {limits.NESTING} levels deep") from None
    except Exception as error:  # noqa: BLE001 (it raises anything from AssertionError to OverflowError)
        raise InvalidInput(f"it is not valid YAML: {' '.join(str(error).split())[:300]}") from None
    checks.nesting("it", value)
    _check_size(value, 2 * len(text) + limits.PROPS_CHARACTERS)
    return value


def _check_size(value: object, most: int) -> None:
    """Aliases of aliases let a few lines stand for gigabytes."""
    waiting, size = [value], 0
    while waiting:
        inner = waiting.pop()
        size += len(inner) if isinstance(inner, str | bytes | dict | list | tuple | set) else 0
        if size > most:
            raise InvalidInput(f"its aliases expand to more than {most:,} characters")
        if isinstance(inner, dict | list | tuple | set):
            waiting += [*inner, *inner.values()] if isinstance(inner, dict) else inner
