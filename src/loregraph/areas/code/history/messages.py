"""Turns a commit into a node, and tells the commits that explain nothing."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

from loregraph.areas.code import COMMIT
from loregraph.areas.code.history.hiding import without_paths
from loregraph.areas.code.identity import commit_id
from loregraph.engine.write.entries import safe
from loregraph.model import limits
from loregraph.model.ids import digest_of
from loregraph.model.nodes import EPOCH, Node, Source
from loregraph.system.git_log import Commit

_REF_LENGTH = 10
_BOT = re.compile(r"(?i)\[bot\]|[-_ .]bot$|^(?:bot|dependabot|renovate|github[- ]actions?|greenkeeper|weblate)\b")
_FORMATTER = r"(?:black|isort|yapf|ruff format|prettier|biome|go ?fmt|gofumpt|(?:rust|cargo )fmt|clang-format)"
_REFORMATTING = re.compile(
    rf"(?i)^style(?:\(.*\))?: (?:re)?(?:format|lint|indent)|^(?:[\w()/-]+: )?(?:"
    rf"(?:re-?)?(?:run|ran|apply|applied) [`'\"]?{_FORMATTER}(?![\w ]*\b(?:in|on) ci\b)"
    rf"|(?:re-?)?format(?:ted)?\b.* (?:with|using|by) [`'\"]?{_FORMATTER}"
    rf"|(?:{_FORMATTER}|blacken(?:ed)?|(?:re-?|auto-?|fix |apply |code )?(?:format(?:ted|ting)?|indent(?:ation)?))"
    r"(?: (?:the |all )?(?:code(?:base)?|files|sources?|everything))?\.?(?: \(#\d+\))?$"
    r"|(?:fix|remove|strip|trim)(?:e?d)? (?:all )?trailing white ?spaces?\.?$"
    r"|(?:normali[sz]e|convert|fix)(?:e?d)? (?:all )?line endings\.?$)"
)
_TIDYING = re.compile(r"(?i)^(?:style|lint|\w+\((?:lint|style|format)\))\W|^(?:\S+: )?(?:re-?)?format(?:ted|ting)?\b")
_MANY_FILES = 20
_BOILERPLATE = re.compile(
    r"(?im)^[ \t]*(?:(?:[\w-]{1,40}-(?:by|to|on|id|with)|cc|author|reviewers?|differential revision):.*"
    r"|\(cherry picked from commit \w+\)|-{3,}|\W{0,3}Generated with \[.*)$\n?"
)
_DOT = r"(?: dot | ?[\[(]dot[\])] ?)"
_DOMAIN = rf"(?:[\w-]{{1,63}}(?:\.|{_DOT})){{1,9}}(?:xn--[\w-]+|[^\W\d_]{{2,}}\b)"
_ADDRESS = re.compile(  # people also spell it out, against spam
    rf"(?i) ?<[^<>@\s]{{0,100}}\w(?:@[^<>@\s]{{1,200}}| at {_DOMAIN})>"
    rf"|(?<![\w.+%-])(?:\w')?[\w.+%\[\]-]{{1,100}}"
    rf"(?:[@\uff20]|%40| ?[\[({{]at[\])}}] ?| at (?=[\w.-]{{1,99}}{_DOT})){_DOMAIN}"
)
_AT = re.compile(r"(?i)[@\uff20]|%40|\bat\b")
_NO_ADDRESS = re.compile(  # an image's scale, a package's version, a unit of systemd, a remote
    r"@\dx\.(?:png|jpe?g|gif|webp|svg|avif)$|@v?\d+\.\d+\.\d+-|\.(?:service|socket|timer)$|^git@"
)
_REVERTED_HASH = re.compile(r"(?i)\bthis reverts\s+commit\s+([0-9a-f]{7,64})\b")
_SQUASHED_REVERT = re.compile(r'\n\* Revert "')  # a step within a pull request
_REVERTED_SUBJECT = re.compile(r'(?i)^revert:? "(.+)"(?: \(#\d+\))?$')


def is_noise(commit: Commit) -> bool:
    """Whether a bot made it, or it says that it only reformats. With many files, a vaguer subject is enough."""
    subject = subject_of(commit.message)[:200]
    if len(commit.changes or ()) >= _MANY_FILES and _TIDYING.match(subject):
        return True
    return bool(_BOT.search(commit.author) or _REFORMATTING.match(subject))


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0].strip()


def reverted_by(message: str) -> str:
    """The hash of the commit that it reverts, or else the subject that it quotes, or nothing."""
    own = _SQUASHED_REVERT.split(message)[0]
    found = _REVERTED_HASH.search(own) or _REVERTED_SUBJECT.match(subject_of(message))
    return found[1] if found else ""


def as_node(commit: Commit, source: Source, hidden: Collection[str]) -> Node:
    """Its digest does not depend on the hash, so that notes and forgetting follow it through a rebase.

    `hidden` has the keys of the paths that it must not name.
    """
    subject, _, rest = commit.message[: 10 * limits.MESSAGE_CHARACTERS].replace("\r\n", "\n").strip().partition("\n")
    message = f"{subject}\n{_BOILERPLATE.sub('', rest)}"  # a subject may look like a trailer: "request-id: add it"
    message = without_paths(source.root, hidden, message, {change.path for change in commit.changes or ()})
    message = _without_addresses(safe(message))  # a password in a URL looks like an address
    title, _, body = message.strip().partition("\n")
    props = {"ref": commit.hash[:_REF_LENGTH], "commit": commit.hash, "files": len(commit.changes or ())}
    if reverted := reverted_by(message):
        props["reverts"] = reverted[: limits.TITLE_CHARACTERS]
    author = _without_addresses(commit.author, "").strip() or commit.author
    return Node(
        commit_id(source.root, commit.hash),
        COMMIT,
        title[: limits.TITLE_CHARACTERS],
        re.sub(r"\n\s*\n", "\n\n", body).strip()[: limits.MESSAGE_CHARACTERS],
        props=props,
        origin="extracted",
        author=unicodedata.normalize("NFC", author.partition("@")[0])[: limits.NAME_CHARACTERS],
        source=source,
        occurred_at=_date(commit.seconds),
        digest=digest_of(commit.author, str(commit.seconds), commit.message),
    )


def _without_addresses(text: str, stand_in: str = "[address]") -> str:
    def replacement(found: re.Match[str]) -> str:
        if found[0].endswith(">"):
            return ""
        return found[0] if _NO_ADDRESS.search(found[0]) else stand_in

    return _ADDRESS.sub(replacement, text) if _AT.search(text) else text


def _date(seconds: int) -> datetime:
    with suppress(OverflowError, ValueError, OSError):
        return datetime.fromtimestamp(seconds, UTC)
    return EPOCH
