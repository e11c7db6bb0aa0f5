"""Finds the names that a secret may stand beside, such as `DB_PASS`, `apiKey` or "access token"."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

HINTS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "login", "_pat", "salt", "pepper")


class Strength(Enum):
    PASSWORD = "any word may be one"
    KEY = "it is made up"
    VAGUE = "it may as well be an id or a word"


class Name(NamedTuple):
    start: int
    end: int
    text: str
    strength: Strength


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD = r"\w*pass(?:word|wd|phrase|code|wort)|(?:db|ssh|user|admin|root|store|key|require|master|smtp)(?:pass|pwd?)"
_KEY = r"\w*(?:token|secret)|(?:api|access|secret|private|account|auth|app|master|license)key|credentials?|creds"
_VAGUE = _words("key keys tokens secrets passwords auth login pat salt pepper")
_SERVICES = _words(
    """db database mysql pg postgres redis mongo smtp mail email ftp ssh ldap proxy user admin root wifi vpn auth my
    login account keystore store sql rabbitmq"""
)
_SECRET_KEYS = _words(
    """api access secret private priv account auth app master license licence encryption signing sign hmac jwt aes
    client service subscription admin deploy session consumer shared webhook crypto root write recovery"""
)
_OTHER_KEYS = _words(
    """public pub publishable primary foreign sort partition cache idempotency object row map routing lookup unique
    issue project hash host s3 storage translation i18n dedup group ssh gpg pgp websocket page"""
)
_STAGES = _words("prod production staging stage dev development test qa local live old new admin root value plain")
_DESCRIBING = _words(
    """file filename path dir url uri endpoint name names id ids arn ref type kind length len size count limit min max
    field label prompt hint policy pattern regex regexp format header param prefix suffix env var error message msg
    text title hash digest fingerprint checksum address addr contract algorithm alg method mode version expiry expires
    ttl at time timeout class provider store manager helper template index column usage scope symbol commit sha
    encryption encoding scheme hasher strength backend source location body request response"""
)
_ABOUT_ONE = _words("invalid wrong forgot missing show hide has is use no require reset change enter ask allow err")
_LONGEST = 64
_REST = re.compile(rf"[A-Za-z0-9]{{0,{_LONGEST}}}+(?:[_-]{{1,2}}[A-Za-z0-9]{{1,{_LONGEST}}}+){{0,8}}+")
_BACKWARDS = re.compile(r"([A-Za-z0-9_-]*+)(?:[ .]([A-Za-z0-9]++))?")


def names_at(text: str, hints: Iterable[int]) -> Iterator[Name]:
    """`hints` has where each hint starts, in order."""
    end = 0
    for at in hints:
        if at < end:
            continue
        rest = _REST.match(text, at + (text[at] == "_"))
        before = _BACKWARDS.match(text[max(0, at - _LONGEST) : at][::-1])
        if rest and before:
            start, end = at - len(before[1]), rest.end()
            if strength := _strength_of(text[start:end], (before[2] or "")[::-1].lower()):
                yield Name(start, end, text[start:end], strength)


@lru_cache(maxsize=4096)
def _strength_of(name: str, word_before: str) -> Strength | None:
    """The last telling word decides, unless one after it shows that the name is of a path, a length or the like."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    for place in reversed(range(len(words))):
        before, after = words[:place] or [word_before], words[place + 1 :]
        strength = _strength_of_word(words[place], before[-1], name)
        if not strength:
            continue
        if not _DESCRIBING.isdisjoint(after):
            return None
        if _STAGES.issuperset(after) and _ABOUT_ONE.isdisjoint(words[:place]):
            return strength
        if strength is Strength.VAGUE or (words[place] == "token" and not name.isupper()):
            return Strength.VAGUE
        return Strength.KEY
    return None


def _strength_of_word(word: str, before: str, name: str) -> Strength | None:
    is_variable = name.isupper() and "_" in name
    if re.fullmatch(_PASSWORD, word) or word == "pwd":
        return Strength.PASSWORD
    if word in ("pass", "pw"):  # also a verb, and the result of a test
        if before in _SERVICES or is_variable or name.startswith("--") or word == "pw":
            return Strength.PASSWORD
        return Strength.KEY if name == "pass" else Strength.VAGUE
    if word == "secret" and (name.isupper() or name.lower() != word):
        return Strength.PASSWORD
    if word == "key" and before == "secret" and name.isupper():
        return Strength.PASSWORD
    if word in ("key", "token") and before in _OTHER_KEYS:
        return None
    if re.fullmatch(_KEY, word) or (word == "key" and (before in _SECRET_KEYS or is_variable)):
        return Strength.KEY
    return Strength.VAGUE if word in _VAGUE else None
