"""Finds keys and passwords in text and masks them.

A secret shows itself by its own format (`formats`), or by a name beside it (`names`, `assignments`) together with the
look of its value (`values`). Hashes, ids, code and placeholders are left alone (`judging`).
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from loregraph.language.secrets import formats, names
from loregraph.language.secrets.values import MASK, Span, is_random
from loregraph.model.lazy import lazy

if TYPE_CHECKING:
    from loregraph.language.secrets import assignments, settings, structures

__all__ = ["MASK", "VERSION", "Masked", "is_secret", "is_secret_file", "is_telling", "mask", "masked"]

VERSION = 2
"""Raised when the rules change, which makes `ingest` read every file again."""
_STAGE = r"(?:prod|production|staging|stage|dev|development|local|qa|live)"
_SECRET_FILES = (
    r"(?i)(?:/\.env(?:[._-][^/]*|rc)?|\.env(?:\.local)?|/env\.(?:local|prod\w*|dev\w*|staging)|/\.dev\.vars"
    r"|/\.(?:flaskenv|renviron)|/\.envs/.*"
    r"|\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|age|enc|ovpn|keytab|secrets?|token|kubeconfig|publishsettings)"
    r"|\.tfvars(?:\.json)?|\.tfstate(?:\.[^/]*)?|/id_(?:rsa|dsa|ecdsa|ed25519)\w*|/\.(?:ssh|gnupg|aws|kube)/.*"
    r"|/[._]netrc|/\.(?:npmrc|pypirc|yarnrc|dockercfg|git-credentials|s3cfg|boto|my\.cnf|terraformrc|\w+_history)"
    r"|/\.?(?:pgpass(?:\.conf)?|pg_service\.conf|htdigest|sentryclirc|rclone\.conf|key(?:store)?\.properties)"
    r"|/\.?(?:htpasswd|kubeconfig(?:\.ya?ml)?|vault[_-]?(?:pass\w*|token)(?:\.txt)?)|/\.docker/config\.json|/auth\.json"
    r"|/\.?(?:credentials|secrets?|passwords?)(?:\.(?:json|toml|ini|cfg|csv|xml|properties))?"
    rf"|/\.?(?:{_STAGE}[._-])?(?:credentials|secrets)(?:[._-]{_STAGE})?\.(?:ya?ml|json|toml|ini|properties|txt)"
    r"|[_-](?:credentials|secrets)\.json|/(?:(?:[\w-]*(?:api|access|auth|bot|secret)[_-]?(?:key|token)|token|cookies)\.txt)"
    r"|/(?:client_secret|service[_-]?account[_-]?key|[\w-]*adminsdk)[^/]*\.json|/service[_-]?account\.json"
    r"|/(?:\.?mcp|mcp_config|claude_desktop_config|\.claude)\.json"  # which give their servers' keys under any name
    r"|/\.?secrets/[^/.]+(?:\.(?:txt|json))?|[/_-]passwords?\.txt)(?:\.(?:bak|old|orig|backup|save)|~)?$"
)
_ONLY_NAMED_SO = (  # samples, translations, manuals, templates, workflows, scripts and screens
    r"(?i)[./_-](?:example|sample|template|dist)(?:\.env|\.tfvars)?$|/(?:locales?|i18n|lang|messages)/.*\.json$"
    r"|./docs?/.*\.txt$|/(?:templates|workflows)/[^/]*\.ya?ml$"
    r"|/(?:readme|makefile|dockerfile|(?:package|tsconfig)\.json)$"
    r"|/(?:bin|scripts)/(?:credentials|secrets?|passwords?)$|/res/layout/|\.d\.ts$"
)
_SOURCE_CODE = (".py", ".js", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".rb", ".php", ".cs", ".c", ".cpp")
_FORMAT_HINTS = list(formats.BY_HINT)
_FORMAT_FINDER = BytesAhoCorasick([hint.encode() for hint in _FORMAT_HINTS])
_NAME_FINDER = BytesAhoCorasick(
    [hint.encode() for hint in (*names.HINTS, *names.FALSE_HINTS)], MatchKind.LeftmostLongest
)
_MOST_PASSES = 4
# Most of the texts that a hook masks have no name of a secret, and so need none of these.
_assignments, _settings, _structures = lazy(lambda: assignments), lazy(lambda: settings), lazy(lambda: structures)


class Masked(NamedTuple):
    text: str
    secrets: tuple[tuple[str, str], ...]
    """Each value that was taken out, with what showed it to be a secret."""


def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`. Line numbers stay as they were."""
    return masked(text).text


def masked(text: str, *, is_configuration: bool = False) -> Masked:
    secrets: dict[str, str] = {}
    for _ in range(_MOST_PASSES):  # a mask can uncover another secret, and masking twice must change nothing
        if not (spans := _spans(text, is_configuration)):
            break
        pieces, done = [], 0
        for start, end, label in sorted(spans, key=lambda span: (span.start, -span.end)):
            if start >= done:
                secrets.setdefault(text[start:end], "a key" if is_random(label) else label.strip("-_")[:40])
                pieces += [text[done:start], MASK]
            pieces.append("\n" * text.count("\n", max(start, done), end))
            done = max(done, end)
        text = "".join([*pieces, text[done:]])
    return Masked(text, tuple(secrets.items()))


def _spans(text: str, is_configuration: bool) -> list[Span]:
    """Patterns are tried only where a hint stands, since to search for each is slow."""
    lowered = _lowered(text)
    spans: list[Span] = []
    if hints := _FORMAT_FINDER.find_matches_as_indexes(lowered, overlapping=True):
        spans += formats.secrets_at(text, ((_FORMAT_HINTS[hint], start) for hint, start, _ in hints))
    if hints := _NAME_FINDER.find_matches_as_indexes(lowered):
        starts = [start for hint, start, _ in hints if hint < len(names.HINTS)]
        if found := list(names.names_at(text, starts)):
            spans += _assignments.secrets_after(text, found)
            exported = (name for name in found if name.text.isupper() and text.endswith("export ", 0, name.start))
            spans += _settings.secrets_of(text, found if is_configuration else exported)
        if "Secret" in text and "kind" in text:
            spans += _structures.in_kubernetes_secrets(text)
    if not text.isascii() and (found := list(names.names_beyond_ascii(text))):
        spans += _assignments.secrets_after(text, found)
    return spans


def _lowered(text: str) -> bytes:
    """In ASCII, so that each character keeps its place."""
    return text.encode("ascii", "replace").lower()


@lru_cache(maxsize=1000)
def is_telling(name: str) -> bool:
    """Whether a field of this name may hold a secret that only the name gives away."""
    return bool(_NAME_FINDER.find_matches_as_indexes(_lowered(name))) or any(names.names_beyond_ascii(name))


def is_secret(name: str, value: str) -> bool:
    """Whether all of a field's value is a secret."""
    if not is_telling(name) or "\n" in value or value == MASK:
        return False
    escaped = value.replace("\\", "/").replace('"', "'")
    return mask(f'{name} = "{escaped}"').endswith(f' = "{MASK}"')


def is_secret_file(path: str) -> bool:
    """Whether files at such a path hold little but secrets. A sample, such as `.env.example`, is none."""
    if path.endswith(_SOURCE_CODE) and "/." not in f"/{path}" and ".tfstate" not in path.casefold():
        return False  # which spares the hook after an edit the time to compile the pattern
    return re.search(_SECRET_FILES, f"/{path}") is not None and not re.search(_ONLY_NAMED_SO, f"/{path}")
