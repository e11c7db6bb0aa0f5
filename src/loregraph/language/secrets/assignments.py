"""Finds the value that belongs to a name, in code, settings, commands, tables and sentences."""

import re
from collections.abc import Iterable, Iterator

from loregraph.language.patterns import compiled
from loregraph.language.secrets import joints, structures
from loregraph.language.secrets.columns import Columns
from loregraph.language.secrets.joints import Tie
from loregraph.language.secrets.judging import Candidate, is_code, is_secret
from loregraph.language.secrets.names import Name, Strength
from loregraph.language.secrets.values import JUDGED, Look, Span, is_random, look_of

# What must come soon after a name. It spares most texts the joints, and most hooks the time to compile them.
_ANY_PASSWORD = r"(?s)\s*+.{0,200}?(?:[^a-z .,?]|[a-z]{12}|[^aeiou\W]{4})"
_ANY_KEY = r"(?s)\s*+.{0,200}?(?:[^\s]{16}|\d[^\s]{3}|[^\s]{3}\d|[a-z][A-Z][^\s]{3})"
_WORTH_A_LOOK = {
    Strength.PASSWORD: _ANY_PASSWORD,
    Strength.LIKELY_PASSWORD: _ANY_PASSWORD,
    Strength.KEY: _ANY_KEY,
    Strength.LIKELY_KEY: _ANY_KEY,
    Strength.VAGUE: r"(?s)\s*+.{0,60}?[\w+/-]{16}",
}
_USED_IN_CODE = r"\.\w|\([^\"'\s@bruf](?![\w.]{0,30}+, ?[\"'])|[);]\n"  # what follows a name that is given no value
_LOGINS = ("auth", "login", "creds", "credential", "credentials", "authentication")
_QUOTED = (
    r"(?:[bruf]{1,2}|[@$LN])?(?P<quote>\"{3}|'{3}|\\{0,3}[\"']|`|\*\*)(?P<value>[^\n]{1,4000}?)(?<!\\)(?P=quote)(?!\w)"
    r"|[“‘「](?P<curled>[^\n“”‘’]{1,200})[”’」]"
)
_BARE = r"[\"'`]?+(\S*)"
_BARE_END = "|".join(  # where a value without quotes ends, short of a space
    (
        r"[&;,](?:[A-Za-z][a-z_]+(?:[A-Z][a-z]+|ID)*\d?|[A-Z_]{3,})(?:=|$)",  # the next setting of a URL or the like
        r",[a-z]{3,}(?:[A-Z][a-z]+)*:",  # the next field of an object
        r"</[a-z]|\]\]>",  # a closing tag
        r"\\[nr\"]",  # an escape
        r"[\"'`][,:;)\]}>]",  # the end of a string around it
        r"[\u3000-\u9fff\uac00-\ud7af，]",  # Chinese, Japanese or Korean, which need no space
    )
)
_COMMIT = r"[\da-f]{7,12}|[\da-f]{40}"


def secrets_after(text: str, names: Iterable[Name]) -> Iterator[Span]:
    done, columns = 0, Columns(text)
    for name in names:
        if name.start < done or compiled(_USED_IN_CODE).match(text, name.end):
            continue
        if span := _said_before(text, name) or _secret_after(text, name):
            done = span.end
            yield span
        else:
            yield from columns.under(name)
        yield from structures.secrets_under(text, name)


def _secret_after(text: str, name: Name) -> Span | None:
    for read_as, start, tie in _starts(text, name):
        candidate = _candidate(text, read_as, start, tie)
        if is_secret(candidate):
            if len(candidate.value) == JUDGED and not candidate.quote:  # only its start has been read
                return Span(*_bare(text, candidate.start, len(text)), name.text)
            return Span(candidate.start, candidate.end, name.text)
    return None


def _starts(text: str, name: Name) -> Iterator[tuple[Name, int, Tie]]:
    """Each place where the name's value may start, with the name as it is to be read there."""
    if name.text.lower().endswith(_LOGINS) and (found := compiled(joints.AFTER_USER).match(text, name.end)):
        yield name._replace(strength=Strength.PASSWORD), found.end(), Tie.NEAR
    if not compiled(_WORTH_A_LOOK[name.strength]).match(text, name.end):
        return
    is_flag = name.text.startswith("--") or text.endswith(("ENV ", "#define "), 0, name.start)
    lead = max(0, name.start - joints.LEAD)
    for tie, pattern, after in joints.JOINTS:
        found = compiled(pattern).match(text, name.end)
        if found and (not after or compiled(after).search(text, lead, name.end)):
            yield name, found.end(), Tie.SET if is_flag and found[0].isspace() else tie
    if name.strength.is_plain and (found := compiled(joints.SAID_LATER).match(text, name.end)):
        yield name._replace(strength=Strength.KEY), found.end(), Tie.NEAR


def _said_before(text: str, name: Name) -> Span | None:
    """As in "use … as the password"."""
    if not name.strength.is_plain or not text.endswith(" ", 0, name.start):
        return None
    lead = max(0, name.start - joints.LEAD)
    if not any(word in text[lead : name.start] for word in (" is ", " as ", " into ", " for ")):
        return None
    found = compiled(joints.SAID_BEFORE).search(text, lead, name.start)
    if not found or not compiled(joints.END_OF_PHRASE).match(text, name.end):
        return None
    value = re.split(r"\s", text[max(0, found.start() - 2 * JUDGED) : found.start()])[-1].lstrip("`\"'*")
    needed = Look.RANDOM if " is " in found[0] or " as " in found[0] else Look.LONG_RANDOM
    if look_of(value) < needed or is_code(value[:JUDGED]) or re.fullmatch(_COMMIT, value):
        return None
    return Span(found.start() - len(value), found.start(), name.text)


def _candidate(text: str, name: Name, start: int, tie: Tie) -> Candidate:
    quote = ""
    if found := compiled(_QUOTED).match(text, start):
        start, end = found.span("value" if found["quote"] else "curled")
        quote = found["quote"] or "“"
    else:
        start, end = _bare(text, start, start + 2 * JUDGED)  # more than is judged, to see where a shorter one ends
        if text.endswith(("?", "&"), 0, name.start):  # in a URL
            end = start + len(re.split(r"&\w+(?:=|$)", text[start:end])[0])
    value = text[start : min(end, start + JUDGED)]
    return Candidate(text, name, tie, start, end, quote, value, look_of(value))


def _bare(text: str, start: int, limit: int) -> tuple[int, int]:
    """The place of a value that has no quotes, or whose closing quote has been cut off."""
    found = compiled(_BARE).match(text, start, limit)
    assert found
    value = compiled(_BARE_END).split(found[1], maxsplit=1)[0].rstrip(".,;:\"'`…")
    while value.endswith((")", "]", "}")) and not any(opening in value for opening in "([{") and len(value) < JUDGED:
        value = value[:-1].rstrip(".,;\"'`")
    if value[:-1].isalpha() and value.endswith(("?", "!", "*")) and not is_random(value[:-1]):
        value = value[:-1]
    return found.start(1), found.start(1) + len(value)
