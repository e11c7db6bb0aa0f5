"""Regular expressions that are compiled when first used, and whose compiled form can be kept between processes.

Python compiles patterns in Python, and keeps none with a module's bytecode. That was a fifth of a hook's time. Only a
pattern that is a constant of the source may come here, never one that holds someone's words, since it may be saved.
"""

import _sre
import marshal
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

_MOST_KEPT = 1000  # beyond these, most are of earlier releases

_Key = tuple[str, int]
_kept: dict[_Key, bytes] = {}
_new: dict[_Key, re.Pattern[str]] = {}


@lru_cache(maxsize=_MOST_KEPT)
def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Returns the same as `re.compile`."""
    key = pattern, int(flags)
    if key in _kept:
        with suppress(ValueError, TypeError, EOFError, RuntimeError):  # it is damaged, which `_sre` checks too
            return _built(pattern, _kept[key])
    regex = re.compile(pattern, flags)
    if len(_new) < _MOST_KEPT:
        _new[key] = regex
    return regex


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Returns a stand-in for `compiled(pattern, flags)`, for a module's constant."""
    return cast(re.Pattern[str], _StandIn(pattern, flags))


class _StandIn:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, getattr(compiled(self.pattern, self._flags), name))
        return getattr(self, name)


def restore(saved: bytes) -> None:
    """Takes what `to_save` returned in the same build of Python. Anything else is passed over."""
    with suppress(ValueError, TypeError, EOFError):
        _kept.update(marshal.loads(saved))


def to_save() -> bytes | None:
    """Returns the compiled forms of all patterns so far, or None if there is no new one."""
    forms = {key: form for key, regex in _new.items() if (form := _form_of(regex, key[1]))}
    _new.clear()
    if not forms:
        return None
    if len(_kept) > _MOST_KEPT:
        _kept.clear()
    _kept.update(forms)
    return marshal.dumps(_kept)


def _form_of(regex: re.Pattern[str], flags: int) -> bytes | None:
    """There is no public way to this. Where Python's own gives anything but an equal pattern, nothing is kept."""
    internals: Any = re
    with suppress(AttributeError, ValueError, TypeError, RuntimeError):
        code = internals._compiler._code(internals._parser.parse(regex.pattern, flags), flags)
        names = {number: name for name, number in regex.groupindex.items()}
        by_number = tuple(map(names.get, range(regex.groups + 1)))
        form = marshal.dumps((regex.flags, list(map(int, code)), regex.groups, dict(regex.groupindex), by_number))
        if _built(regex.pattern, form) == regex:
            return form
    return None


def _built(pattern: str, form: bytes) -> re.Pattern[str]:
    return cast(re.Pattern[str], _sre.compile(pattern, *marshal.loads(form)))
