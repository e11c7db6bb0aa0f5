"""Finds the plain words that configuration, or a shell's `export`, sets as secrets. Elsewhere they may be variables."""

import re
from collections.abc import Iterable, Iterator

from loregraph.language.patterns import compiled
from loregraph.language.secrets.judging import is_code
from loregraph.language.secrets.names import Name
from loregraph.language.secrets.values import JUDGED, Look, Span, look_of

_REACH = 200
_LEAD = r"""[ \t]*+(?:- |ARG |ENV |export )?["']?[\w.:/@-]*"""
_SET_TO = (
    r"""["']?(?:[ \t]*+[:?]?[:=][ \t]*+|[ \t]++)(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'!&*|>\[{(%][^\s"';]*+))"""
    r"""(?=["']?[,;]?[ \t\r]*+(?:$|#|\\$))"""
)
_OF_A_KEY = (
    r"(?i)(?<!id-)token$|secret$|^pass$"
    r"|(?:api|app|access|secret|auth|private|master|licen[cs]e|encryption|signing)[_-]?key(?:_base)?$"
)
_OPTIONS = r"(?i)read|write|inherit|auto|always|never|header|query|cookie|bearer|basic|pass(?:word)?|secret|token"
_VARIABLE = r"[A-Z]+(?:_[A-Z\d]+)+"


def secrets_of(text: str, names: Iterable[Name]) -> Iterator[Span]:
    """Each value that stands alone on a line with the name of a password, a token or a key."""
    for name in names:
        if not (name.strength.is_password or (name.strength.is_plain and re.search(_OF_A_KEY, name.text))):
            continue
        lead = text[max(0, name.start - _REACH) : name.start].rpartition("\n")[2]
        found = compiled(_LEAD).fullmatch(lead) and compiled(_SET_TO, re.MULTILINE).match(text, name.end)
        if found and found.lastindex and _is_secret(name, found[found.lastindex][:JUDGED], is_quoted=not found[3]):
            yield Span(*found.span(found.lastindex), name.text)


def _is_secret(name: Name, value: str, *, is_quoted: bool) -> bool:
    if look_of(value) < Look.WORDS or re.fullmatch(_OPTIONS, value) or re.fullmatch(_VARIABLE, value):
        return False
    if _letters(value) == _letters(name.text) or (" " in value and not name.strength.is_password):
        return False
    if re.search("[a-z](?:Secret|Key)$", name.text) and re.search("(?i)secret|passw|key|token|cred", value):
        return False  # Helm and Kubernetes refer to a secret so, as in `passwordSecret: db-password`
    return is_quoted or not (re.search(r"[.(\[]", value) and is_code(value))


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())
