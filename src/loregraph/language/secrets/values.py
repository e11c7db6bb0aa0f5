"""Judges how much a value looks like a secret, whatever stands beside it."""

import re
from enum import IntEnum
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

MASK = "[masked]"
JUDGED = 120
"""How many characters of a value are looked at."""
UUID = r"\w{8}(?:-\w{4}){3}-\w{12}"
TYPE_NAME = r"[A-Z]{0,5}(?:[A-Z][a-z]{2,}+[A-Z]{0,4}?\d{0,3}|\d{1,4}(?=[A-Z])){1,6}[A-Z][a-z]{2,}+"


class Span(NamedTuple):
    start: int
    end: int
    label: str
    """What showed it to be a secret, in words that are safe to print."""


class Look(IntEnum):
    HARMLESS = 0
    """A placeholder, a path or a technical term."""
    WORDS = 1
    MIXED = 2
    """Words with digits or symbols, as people make passwords."""
    RANDOM = 3
    LONG_RANDOM = 4


# Each letter and those that often follow it. These are 98% of the pairs in the words of source code and its
# documentation, and under half of those in random letters.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baceilorsuy cacehiklorstuy dabcdegilorstuy eabcdefghilmnopqrstuvwxy faefilortuy "
    "gaeghilmnorsu haeimortuy iabcdefgklmnoprstvxz jaeosu kaeilsu lacdefilopstuvy mabeilmopsuy nacdefghijklmnoprstuvy "
    "oabcdfgijklmnoprstuvwxy padehiloprstuy qu rabcdefgiklmnoprstuvwy sacefhiklmopqrstuwy tacefhilmoprstuwy "
    "uabcdefgilmnoprst vaeio waehinors xaceipt yeimnopst zaei"
)
_SHORT_WORDS = "a an as at be by db do go id if in io is it js me my no of ok on or os pw to ui up us v"
_PIECE = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\w ./:-]"
_SHORT_CODE = r"[A-Za-z][a-z\d]{0,5}|\d{1,8}|\d{1,4}[A-Za-z]{1,2}|[A-Z]{2,5}\d{0,3}"  # cl100k, 20241022, 8B, GPT4
_RANDOM_SHARE = 0.36  # of odd points to characters; fitted on the tuning half of benchmarks/masking.py

_PLACEHOLDER = (
    r"(?i)\$\{.*\}|\$\{[a-z_]+(?::.*)?|\$\([a-z_ ./-]+\)?|\$\(.* .*|\$[a-z_]+(?:[.:][a-z_]+)*|(?-i:\$[A-Z_\d]+)|\$\d"
    r"|[#%]?\{[\w .:!()\[\]'\"|-]*\}|\$?\{[{%].*|<[\w ./|:-]*>?|<%.*|\[[a-z_ -]*\]?|%\w+%|%(?:\(\w+\))?[a-z]|@\w+@"
    r"|</?[a-z]+>.*|[a-z]+'[a-z]{1,2}|__\w+__|\*[a-z]+\*|\W+|.{0,12}(?:x{4,}|\*{3,}|•+)|.{0,16}(?:\.\.\.|…)"
    r"|[^{]*[$#]\{[\w. ]+\}.*|[\w ./:-]*\{[a-z_.]+\}[\w ./:-]*"
    r"|(?:[a-z]+[-_ ])*(?:your|example|placeholder|redacted|insert|replace)[a-z_ -]*|(?-i:\[[a-z ]{3,}\].*)"
)
_LOCATION = (
    r"(?i)(?:.*\(|<)?[a-z]+://.*|(?:~|\.\.?|[a-z]:)[/\\][\w./\\-]*|[\w./-]+\.(?:pem|key|json|txt|ya?ml|md|py|[jt]s)"
    r"|[\w./-]+\.(?:png|jpe?g|pdf|csv|html|zip)"
)
_PATH = r"(?:/[a-z_.-][a-z\d_.-]*){2,}/?|/[a-z/]*\?\w+=.*|(?:arn|urn|magnet):.*|0x[\da-fA-F]{40}|sha\d+[:-].*"
_TERM = (
    r"(?i)(?:(?:base|b|sha3?|hmac|aes|argon|pbkdf|md|[rhep]s|rsa|ecdsa|ed|secp|x|erc|bep|trc|eip|bip|rfc|iso|utf|pkcs"
    r"|oauth|saml|fido|tls|ipv|uuidv?|u?int|float|blake|crc|chacha|poly|scram-sha|cve|latin|n?varchar|v|s|ec)[-_]?\d{1,5}"
    r"(?:[a-z]|id|k1|url|encoded|(?-i:[A-Z][a-z]{3,}){1,3})?(?:[-_+/.](?:[a-z]{3,}\d{0,3}|\d+))*)"
    r"|\d+(?:[-+]?(?:bits?|bytes?|char(?:acter)?s?|digits?|days?|hours?|min(?:ute)?s?|ms|[smhd])(?:-[a-z]+)*)"
    r"|\d+(?:[-.:/]\d+)+(?:T[\d:.+-]+Z?)?|[a-z]{2,10}-\d{1,5}(?:-[a-z]+)+"
    r"|\(?0x[\da-f]{1,16}[ul]{0,3}\)?(?:,.*)?|\(rfc ?\d+\)|\(#\d+\)"
    # a version, or a range of them
    r"|(?:workspace:)?(?:[~^v]|[<>=~!]=?)?\d+(?:\.(?:\d+|[x*]))+(?:[-+.]?[a-z]+[.-]?\d*)*(?:,[<>=!]+[\d.]+)*"
)
_ORDINARY = """
    none null nil undefined true false yes no on off empty blank unset default required optional hidden masked
    str string bytes byte text char varchar int integer number bool boolean any object unknown array list dict
    value val input data env self this new await async function lambda not var let const
    bcrypt scrypt plain plaintext hashed encrypted incorrect invalid correct wrong missing expired changed reset
    enabled disabled allowed denied ignored unchanged generated random prompt ask stdin todo tbd see same
    weak strong mismatch latest
    """
_FUNCTION_WORDS = """
    a an the is are was be been must should can cannot not no of to for with in on at or and your you has have if
    it this that de le la too please enter short long weak required invalid incorrect minimum maximum min max least
    characters chars match missing empty confirm
    """


@cache
def _tables() -> tuple[frozenset[tuple[str, str]], frozenset[str], frozenset[str], frozenset[str]]:
    pairs = frozenset((letters[0], after) for letters in _FOLLOWERS.split() for after in letters[1:])
    return pairs, frozenset(_SHORT_WORDS.split()), frozenset(_ORDINARY.split()), frozenset(_FUNCTION_WORDS.split())


@lru_cache(maxsize=4096)  # code repeats its names
def look_of(value: str) -> Look:
    value = value[:JUDGED]
    if (
        len(value) < 3
        or value.startswith(MASK[:-1])
        or value.lower().rstrip("?[]") in _tables()[2]
        or is_placeholder(value)
    ):
        return Look.HARMLESS
    if " " in value:
        return _look_of_phrase(value)
    if re.fullmatch(_LOCATION, value) or re.fullmatch(_PATH, value) or (len(value) < 30 and re.fullmatch(_TERM, value)):
        return Look.HARMLESS
    if is_random(value) and not (is_wordy(value) and re.fullmatch(TYPE_NAME, value)):
        return Look.LONG_RANDOM if len(value) >= 16 else Look.RANDOM
    if value.isdigit():
        return Look.RANDOM if len(value) >= 16 else Look.MIXED if len(value) >= 4 else Look.HARMLESS
    if len(value) >= 6 and re.search(r"\d|[!@#$%^&*+=~?]", value):
        return Look.MIXED
    if value.count("-") >= 3 and _tables()[3].isdisjoint(value.lower().split("-")):  # a passphrase
        return Look.MIXED
    return Look.WORDS if value.isascii() else Look.HARMLESS


def _look_of_phrase(value: str) -> Look:
    """A passphrase is a few words that make no sentence."""
    words = value.lower().split()
    if value[0] == " " or value[-1] in " .:?" or not value.isascii() or not _tables()[3].isdisjoint(words):
        return Look.HARMLESS
    is_message = re.fullmatch(r"[A-Z][a-z]+(?: [a-z\d'-]+){1,2}!?", value)  # a longer one has a function word
    if is_message or MASK in value or re.search(r"[(){}<>=,|]", value):
        return Look.HARMLESS
    return Look.WORDS


def is_placeholder(value: str) -> bool:
    if not re.fullmatch(_PLACEHOLDER, value):
        return False
    return not (re.fullmatch(r"[$<\[][A-Za-z\d]{7,}", value) and not value.isupper() and is_random(value[1:]))


def is_random(value: str) -> bool:
    """Whether it is made of scraps and unusual pairs of letters, as no name or word is."""
    if len(value) < 6 or not value.isascii():
        return False
    pairs, short_words, _, _ = _tables()
    pieces = re.findall(_PIECE, value[:JUDGED])
    odd = 0.0
    for piece in map(str.lower, pieces):
        if piece.isdigit():
            odd += 1 + len(piece) / 4 * (len(pieces) > 2)
        elif len(piece) <= 2:
            odd += 0.5 if piece in short_words else 1.5
        else:
            odd += 1.5 * sum(pair not in pairs for pair in pairwise(piece))
    if value.isalnum() and not (value.islower() or value.isupper()) and not is_wordy(value):
        odd += 0.75 * sum((len(piece) > 2 and piece.isupper()) or len(piece) == 3 for piece in pieces)
    return odd >= max(3.5, _RANDOM_SHARE * min(len(value), JUDGED))


def is_wordy(value: str) -> bool:
    """Whether most of its letters and digits make up words."""
    pieces = [piece.lower() for piece in re.findall(_PIECE, value[:JUDGED]) if piece.isalnum()]
    words = [piece for piece in pieces if len(piece) > 2 and _tables()[0].issuperset(pairwise(piece))]
    return sum(map(len, words)) >= 0.65 * sum(map(len, pieces))


def is_identifier(value: str) -> bool:
    """Whether it is a word joined with other words, numbers and short codes, such as `gpt-4o-mini-2024-07-18`."""
    parts = re.split(r"[-_./:]", value[:JUDGED])
    words = [part for part in parts if re.fullmatch(r"[A-Za-z][a-z]{3,}(?:\d\dn)?", part) and is_wordy(part)]
    others = (part for part in parts if part not in words)
    return len(parts) > 1 and bool(words) and all(re.fullmatch(_SHORT_CODE, part) for part in others)


def is_slug(value: str) -> bool:
    """Whether it is words and numbers with dashes between, as the name of a branch or of a CSS class is."""
    parts = re.split(r"[-_.]+", value[:JUDGED])
    words = [part for part in parts if re.fullmatch("[A-Z]?[a-z]{2,}|[A-Z]{2,}|(?:[A-Z]?[a-z]{3,}+)+", part)]
    return len(words) >= 2 and not any(len(part) > 8 and (is_random(part) or not part.isalpha()) for part in parts)
