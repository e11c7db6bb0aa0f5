"""Finds the names that a secret may stand beside, such as `DB_PASS`, `apiKey` or "access token"."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from loregraph.language.patterns import lazy_pattern

TRANSLATIONS = (
    *("passwort", "kennwort", "wachtwoord", "senha", "contrasena", "mot de passe", "parola", "salasana", "heslo"),
    *("contraseña", "hasło", "lösenord", "şifre", "пароль", "密码", "密碼", "口令", "パスワード", "비밀번호"),
)
"""Of "password"."""
HINTS = (
    *("pass", "pw", "psk", "secret", "token", "key", "auth", "cred", "login", "_pat", "_sk", "salt", "pepper"),
    *(word for word in TRANSLATIONS if word.isascii() and "pass" not in word),
)
FALSE_HINTS = ("author", "authentic", "passed", "passes", "passing", "keyword", "_path", "_patt", "_patch", "_skip")
"""Common words that start with a hint. To pass over them at once saves time."""
_NOT_ASCII = [
    spelling for word in TRANSLATIONS if not word.isascii() for spelling in {word, word.title(), word.upper()}
]


class Strength(Enum):
    PASSWORD = "any word may be one"
    LIKELY_PASSWORD = "a plain word beside it means something else, or is in a language that is not judged"
    KEY = "it is made up"
    LIKELY_KEY = "it may as well be a name"
    VAGUE = "it may as well be an id or a word"

    def __init__(self, _: str) -> None:
        self.is_password = self.name.endswith("PASSWORD")
        self.is_plain = self.name not in ("LIKELY_KEY", "VAGUE")
        """Whether it says enough for a value that stands further off, in a sentence or a column."""


class Name(NamedTuple):
    start: int
    end: int
    text: str
    strength: Strength


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD = r"\w*pass(?:word|wd|phrase|code)|(?:db|ssh|user|admin|root|store|key|require|master|smtp)(?:pass|pwd?)"
_KEY = r"\w*(?:token|secret)|(?:api|access|secret|private|account|auth|app|master|license)key|credentials?|creds"
_VAGUE = _words("key keys tokens secrets passwords auth login pat salt pepper")
_SERVICES = _words(
    """db database mysql pg postgres redis mongo smtp mail email ftp ssh ldap proxy user admin root wifi vpn auth my
    login account keystore store sql rabbitmq mariadb mssql oracle elastic amqp mqtt imap sftp git docker
    registry basic sudo"""
)
_OTHER_PASSES = _words(
    """first second third last next final single multi one two per each render shadow depth lighting compile compiler
    optimization forward backward low high band test tests must"""
)
_SECRET_KEYS = _words(
    """api access secret private priv account auth app master license licence encryption signing sign hmac jwt aes
    client service subscription admin deploy session consumer shared webhook crypto root write recovery unseal
    cookie oauth preshared openai anthropic claude gemini groq mistral openrouter stripe sendgrid mailgun twilio
    datadog"""
)
_OTHER_KEYS = _words(
    """public pub publishable primary foreign sort partition cache idempotency object row map routing lookup unique
    issue project hash host s3 storage translation i18n dedup group ssh gpg pgp websocket page recv"""
)
_OTHER_SECRETS = _words("existing pull tls external sealed")  # Kubernetes gives the name of a secret
_POINTING = _words("the my your our this new")
_STAGES = _words("prod production staging stage dev development test qa local live old new admin root value plain")
_DESCRIBING = _words(
    """file filename path dir url uri endpoint name names id ids arn ref type kind length len size count limit min max
    field label prompt hint policy pattern regex regexp format header param prefix suffix env var error message msg
    text title hash digest fingerprint checksum address addr contract algorithm alg method mode version expiry expires
    ttl at time timeout class provider store manager helper template index column usage scope symbol commit sha
    encryption encoding scheme hasher strength backend source location body request response identifier
    chars alphabet with date sentinel"""
)
_ABOUT_ONE = _words("invalid wrong forgot missing show hide has is use no require reset change enter ask allow err")
_ABOUT_A_FIELD = _words("errors error messages labels hints placeholders rules forgot todo fix fixme invalid wrong")
_LONGEST = 64
_REST = lazy_pattern(rf"[A-Za-z0-9]{{0,{_LONGEST}}}+(?:[_-]{{1,2}}[A-Za-z0-9]{{1,{_LONGEST}}}+){{0,8}}+")
_BACKWARDS = lazy_pattern(r"([A-Za-z0-9_-]*+)(?:[ .]([A-Za-z0-9]++))?")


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
                if text[start:end] == "key" and text.endswith(("?", "&"), 0, start):  # in a URL
                    strength = Strength.LIKELY_KEY
                yield Name(start, end, text[start:end], strength)


def names_beyond_ascii(text: str) -> Iterator[Name]:
    """In order."""
    if spellings := [spelling for spelling in _NOT_ASCII if spelling in text]:
        for found in re.finditer("|".join(spellings), text):
            yield Name(*found.span(), found[0], Strength.LIKELY_PASSWORD)


@lru_cache(maxsize=4096)
def _strength_of(name: str, word_before: str) -> Strength | None:
    """The last telling word decides, unless one after it shows that the name is of a path, a length or the like."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    for place in reversed(range(len(words))):
        before, after = words[:place] or [word_before], words[place + 1 :]
        strength = _strength_of_word(words[place], before, name)
        if not strength:
            continue
        if not _DESCRIBING.isdisjoint(after) or "public" in words:
            return None
        if strength is Strength.PASSWORD and word_before in _ABOUT_A_FIELD and len(words) == 1:
            return Strength.LIKELY_PASSWORD
        if _STAGES.issuperset(after) and _ABOUT_ONE.isdisjoint(words[:place]):
            return strength
        if not strength.is_plain or (words[place] == "token" and not name.isupper()):
            return Strength.VAGUE
        return Strength.KEY
    return None


def _strength_of_word(word: str, words_before: list[str], name: str) -> Strength | None:
    before, is_variable = words_before[-1], name.isupper() and "_" in name
    is_of_a_service = before in _SECRET_KEYS or before in _SERVICES
    if word in TRANSLATIONS or (before, word) == ("de", "passe"):
        return Strength.LIKELY_PASSWORD
    if re.fullmatch(_PASSWORD, word) or word in ("pwd", "pw") or name == "psk":
        return Strength.PASSWORD
    if word == "psk":
        return None if before in ("dhe", "ecdhe", "rsa") else Strength.LIKELY_PASSWORD
    if word == "pass":
        return _strength_of_pass(words_before, name)
    if (word in ("key", "keys", "token") and before in _OTHER_KEYS) or (word == "secret" and before in _OTHER_SECRETS):
        return None
    if word == "secret" and (name.isupper() or name == "--secret" or (name.lower() != word and is_of_a_service)):
        return Strength.PASSWORD
    if word == "key" and before == "secret" and name.isupper():
        return Strength.PASSWORD
    if re.fullmatch(_KEY, word) or (word == "key" and (before in _SECRET_KEYS or is_variable)):
        return Strength.KEY
    if (name.lower() == "key" and before in _POINTING) or (word == "sk" and is_variable) or name == "bearer_auth":
        return Strength.LIKELY_KEY
    return Strength.VAGUE if word in _VAGUE else None


def _strength_of_pass(words_before: list[str], name: str) -> Strength:
    """It is also a verb, the result of a test, and a stage of a compiler or a renderer."""
    if words_before[-1] in _OTHER_PASSES:
        return Strength.VAGUE
    if not _SERVICES.isdisjoint(words_before) or name == "--pass":
        return Strength.PASSWORD
    if "_" in name or name.startswith("--"):
        return Strength.LIKELY_PASSWORD
    return Strength.KEY if name in ("pass", "Pass") else Strength.VAGUE
