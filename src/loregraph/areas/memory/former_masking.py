"""The masking rules of format 1. They must never change.

A turn without an id of its own is known by its masked words. These rules give the words under which a graph of that
format has stored it, or has noted that it was forgotten.
"""

import re

from ahocorasick_rs import AhoCorasick

from loregraph.model.frozen import frozen

MASK = "[masked]"

_PASSWORDS = ("password", "passwd", "passphrase", "pwd")
_KEYS = ("secret", "token", "apikey", "api_key", "api-key", "access_key", "private_key", "accountkey")
_DECLARING = r":=|(?:: ?[\w\[\].|&' ]{1,40}|string) = "  # as code does, with a type between
# A name, and what it is set to: in quotes, which JSON inside JSON escapes, or bare.
_ASSIGNMENT = (
    rf"(?i)(?P<name>{'|'.join(_PASSWORDS + _KEYS)})(?:_?key)?"
    rf"(?P<sign>\\?[\"']? {{0,4}}(?:{_DECLARING}|:|=>?) {{0,4}}| is )"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>[^\n]{1,2000}?)\\?(?P=quote)|(?P<bare>[^\s\"'`;,]{1,2000}))"
)
_PLACEHOLDER = (
    r"(?i)^[$<{*%\[=.]|your|example|password$|passwd$"
    r"|^(?:none|null|nil|true|false|str|string|bytes|required|optional)\b"
)
_CODE = r"[\w.]+(?:[(\[][^\d]*|\(.*\)|\[-?\d\d?\])|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+\W*|[A-Za-z]+(?:_[A-Za-z]+)+\W*"


@frozen
class _Rule:
    hints: tuple[str, ...]
    """Lower-case text without which the pattern cannot match, so that most texts meet no pattern."""
    pattern: str
    """Its group is the secret."""


_RULES = (
    _Rule(
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"((?:[\s>]|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|[A-Za-z0-9+/=]{16,}"
        r"|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\n)*(?:=\S{4}\s+)?-----END))++)",
    ),
    _Rule(("://",), r"://[^\s:/@]{0,128}:(?![$<{*]|\d+/)([^\s/]{1,256}|[^\s@]{1,256})@[\w\[]"),
    _Rule(("sk-",), r"\b(sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,})"),
    _Rule(("k_live_", "k_test_", "whsec_"), r"\b((?:[sr]k_(?:live|test)|whsec)_\w{16,})"),
    _Rule(("akia", "asia"), r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b"),
    _Rule(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b((?:gh[pousr]|github_pat)_\w{20,})"),
    _Rule(("glpat-", "xox", "xapp-", "pypi-"), r"\b((?:glpat|xox[abeprs]|xapp|pypi(?=-AgE))-[\w-]{16,})"),
    _Rule(("hf_", "npm_", "gsk_", "lore_"), r"\b((?:hf|npm|gsk|lore)_[A-Za-z0-9]{30,})"),
    _Rule(("aiza",), r"\b(AIza[\w-]{30,})"),
    _Rule(("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    _Rule(("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})"),
    _Rule(("bearer ",), r"(?i)\bbearer (?=[\w.~+/=-]{0,200}\d)([\w.~+/=-]{16,})"),
    _Rule(("basic ",), r"(?i)\bauthorization[\"']?: ?[\"']?basic ([\w+/=]{8,})"),
)


_HINTS = AhoCorasick([*(hint for rule in _RULES for hint in rule.hints), *_PASSWORDS, *_KEYS])


def mask(text: str) -> str:
    """The clean text with each secret replaced by `MASK`. Line numbers stay as they were."""
    hints = set(_HINTS.find_matches_as_strings(text.lower(), overlapping=True))
    if not hints:
        return text
    for rule in _RULES:
        if hints.intersection(rule.hints):
            text = re.sub(rule.pattern, _masked, text)
    return _masked_assignments(text) if hints.intersection(_PASSWORDS + _KEYS) else text


def _masked_assignments(text: str) -> str:
    """The pattern is tried only where a telling name starts, since to search for it is slow."""
    if len(lowered := text.lower()) != len(text):
        return re.sub(_ASSIGNMENT, _masked_value, text)
    pieces, done, match = [], 0, re.compile(_ASSIGNMENT).match
    for start in sorted(start for _, start, _ in _HINTS.find_matches_as_indexes(lowered, overlapping=True)):
        if start >= done and (found := match(text, start)):
            pieces += [text[done:start], _masked_value(found)]
            done = found.end()
    return "".join([*pieces, text[done:]])


def _masked_value(found: re.Match[str]) -> str:
    group = "quoted" if found["quoted"] else "bare"
    value = found["quoted"] or re.split(r"&(?=\w+=)", found["bare"])[0].rstrip(".)}")
    if not value or re.search(_PLACEHOLDER, value) or not _is_secret(found, value):
        return found[0]
    start = found.start(group) - found.start()
    return found[0][:start] + MASK + found[0][start + len(value) :]


def _is_secret(found: re.Match[str], value: str) -> bool:
    """A password can be any word, so its setting must show that it is one. A key must look made up."""
    name, sign, quoted = found["name"], found["sign"], found["quoted"]
    if not quoted and re.fullmatch(_CODE, value):
        return False
    made_up = len(value) >= 7 and re.search(r"\d", value) and re.search("[A-Za-z]", value) and " " not in value
    if sign == " is ":  # "is argon2-hashed" and "is base64" describe it
        return bool(made_up and not re.search(r"(?i)-[a-z]{3,}$|^(?:base|sha|aes|argon|[rhe]s)-?\d+$", value))
    if name.lower() not in _PASSWORDS and name != "SECRET":
        return bool(made_up)
    if name.lower() == "pwd" and value.startswith(("/", "~")):  # the shell's working folder
        return False
    ends_line = found.string[found.end() : found.end() + 1] in ("", "\n") and not found[0].endswith(".")
    return bool(made_up or quoted or sign == "=" or name.isupper() or (ends_line and len(value) >= 6))


def _masked(found: re.Match[str]) -> str:
    secret = found[1]
    if not secret.strip():
        return found[0]
    before, after = found.string[found.start() : found.start(1)], found.string[found.end(1) : found.end()]
    return before + MASK + "\n" * secret.count("\n") + after
