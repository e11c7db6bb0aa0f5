"""Finds keys and passwords in text and masks them.

Each rule needs a known prefix or a telling name, so hashes, ids and placeholders are left alone.
"""

import re
from fnmatch import fnmatch
from typing import NamedTuple

MASK = "[masked]"

_SECRET_FILES = (
    ".env",
    ".env.*",
    "*.env",
    "*.pem",
    "*.key",
    "*.p12",
    "id_rsa",
    "id_ed25519",
    ".netrc",
    ".pgpass",
)
_NAMES = (
    "password",
    "passwd",
    "pwd",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "_key",
    "accountkey",
)


class _Rule(NamedTuple):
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
    _Rule(("://",), r"://[^\s:/@]{0,128}:(?![$<{*])([^\s/]{1,256})@[\w\[]"),
    _Rule(("sk-",), r"\b(sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,})"),
    _Rule(("k_live_", "k_test_", "whsec_"), r"\b((?:[sr]k_(?:live|test)|whsec)_\w{16,})"),
    _Rule(("akia", "asia"), r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b"),
    _Rule(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b((?:gh[pousr]|github_pat)_\w{20,})"),
    _Rule(("glpat-", "xox", "xapp-", "pypi-"), r"\b((?:glpat|xox[abeprs]|xapp|pypi(?=-AgE))-[\w-]{16,})"),
    _Rule(("hf_", "npm_", "gsk_"), r"\b((?:hf|npm|gsk)_[A-Za-z0-9]{30,})"),
    _Rule(("aiza",), r"\b(AIza[\w-]{30,})"),
    _Rule(("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    _Rule(("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})"),
    _Rule(("bearer ",), r"(?i)\bbearer (?=[\w.~+/=-]{0,200}\d)([\w.~+/=-]{16,})"),
    _Rule(("basic ",), r"(?i)\bauthorization[\"']?: ?[\"']?basic ([\w+/=]{8,})"),
    # In a connection string or an environment variable, whatever follows the name is the password.
    _Rule(
        ("password=", "pwd="),
        r"(?i)(?:[;?&]|(?:user|dbname|host)=\S{1,128} )(?:password|pwd)=(?![$<{*%])([^\s;&\"']+)",
    ),
    _Rule(("password=", "secret="), r"(?:PASSWORD|SECRET)=[\"']?(?![$<{*%\[]|your|YOUR)([^\s;&\"'`()]{4,}+)(?!\()"),
    # Elsewhere a value counts when it looks made up: it has a letter and a digit, and is no call or path.
    _Rule(
        _NAMES,
        r"(?i)(?:password|passwd|secret|token|api[_-]?key|(?:secret|access|private|account)_?key)"
        r"(?:[\"']? {0,4}[:=] {0,4}| is )[\"'`]?(?![$<{*%/\[])(?=[^\s\"'`]{0,200}\d)(?=[^\s\"'`]{0,200}[a-z])"
        r"((?:[^\s\"'`,;()\[\].]|\.(?=\w)){7,}+)(?![(\[])",
    ),
)


def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`. Line numbers stay as they were."""
    lower = text.lower()
    for rule in _RULES:
        for hint in rule.hints:
            if hint in lower:
                text = re.sub(rule.pattern, _masked, text)
                break
    return text


def _masked(found: re.Match[str]) -> str:
    secret = found[1]
    if not secret.strip():
        return found[0]
    before, after = found.string[found.start() : found.start(1)], found.string[found.end(1) : found.end()]
    return before + MASK + "\n" * secret.count("\n") + after


def is_secret_file(name: str) -> bool:
    return any(fnmatch(name.lower(), pattern) for pattern in _SECRET_FILES)
