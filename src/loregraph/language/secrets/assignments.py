"""Finds the value that belongs to a name, in code, settings, commands, tables and sentences."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from loregraph.language.secrets.joints import AFTER_USER, JOINTS, SAID_BEFORE, SAID_LATER, Tie
from loregraph.language.secrets.names import Name, Strength
from loregraph.language.secrets.values import JUDGED, TYPE_NAME, Look, Span, is_random, is_wordy, look_of

# The least that a value must look like. The closer its tie and the plainer the name, the less is needed.
_NEEDED = {
    Strength.PASSWORD: {Tie.SET: Look.WORDS, Tie.SAID: Look.MIXED, Tie.NEAR: Look.MIXED},
    Strength.KEY: {Tie.SET: Look.MIXED, Tie.SAID: Look.RANDOM, Tie.NEAR: Look.RANDOM},
    Strength.VAGUE: dict.fromkeys(Tie, Look.LONG_RANDOM),
}
# What must come soon after a name. It spares most texts the joints, and most hooks the time to compile them.
_WORTH_A_LOOK = {
    Strength.PASSWORD: r"(?s)\s*+.{0,200}?(?:[^a-z .,?]|[a-z]{12}|[^aeiou\W]{4})",
    Strength.KEY: r"(?s)\s*+.{0,200}?(?:[^\s]{16}|\d[^\s]{3}|[^\s]{3}\d|[a-z][A-Z][^\s]{3})",
    Strength.VAGUE: r"(?s)\s*+.{0,60}?[\w+/-]{16}",
}

_QUOTED = (
    r"(?:[bruf]{1,2}|[@$LN])?(?P<quote>\"{3}|'{3}|\\{0,3}[\"']|`|\*\*)(?P<value>[^\n]{1,4000}?)(?<!\\)(?P=quote)(?!\w)"
    r"|[“‘](?P<curled>[^\n“”‘’]{1,200})[”’]"
)
# Where a bare value ends without a space: at the next setting of a URL or a connection string, a tag, or an escape.
_NEXT_SETTING = (
    r"[&;,](?:[A-Za-z][a-z_]+(?:[A-Z][a-z]+|ID)*\d?|[A-Z_]{3,})(?:=|$)|</[a-z]|\]\]>|\\[nr\"]|[\"'`][,:;)\]}>]|[，。、]"
)
_CODE = (
    r"[&*@:!(\[{]{0,2}(?P<head>[A-Za-z_$][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+)(?:(?<!\d)[!?])?"
    r"(?P<tail>(?:[(\[<{][\w.,:'\"()\[\]<>{}&*=/?!+-]*)?)"
)
_USED_IN_CODE = r"\.\w|\([^\"'\s@bruf]|[);]\n"  # what follows a name that is given no value
_LABEL = r"(?i)passw|passphrase|kennwort|senha|(?<![a-z])(?:pass|pwd?)(?![a-z])|[_ .-](?:secret|key|token)|secret[_ .-]"
_LOOKED_BACK = 1500
_LONGEST_ROW = 1000
_compiled = cache(re.compile)  # on first use, since a hook needs few of them


def secrets_after(text: str, names: Iterable[Name]) -> Iterator[Span]:
    done, columns = 0, _Columns(text)
    for name in names:
        if name.start < done or _compiled(_USED_IN_CODE).match(text, name.end):
            continue
        if span := next(filter(None, _candidates(text, name)), None):
            done = span.end
            yield span
        else:
            yield from columns.under(name)


def _candidates(text: str, name: Name) -> Iterator[Span | None]:
    if text.endswith(" ", 0, name.start) and name.strength is not Strength.VAGUE:
        yield _said_before(text, name)
    is_login = name.text.lower().endswith(("auth", "login", "creds", "credential", "credentials"))
    if is_login and (found := _compiled(AFTER_USER).match(text, name.end)):
        yield _secret(text, name._replace(strength=Strength.PASSWORD), found.end(), Tie.NEAR)
    if not _compiled(_WORTH_A_LOOK[name.strength]).match(text, name.end):
        return
    is_flag = name.text.startswith("--") or text.endswith(("ENV ", "#define "), 0, name.start)
    for tie, pattern, after in JOINTS:
        found = _compiled(pattern).match(text, name.end)
        if found and (not after or _compiled(after).search(text, max(0, name.start - 60), name.start)):
            yield _secret(text, name, found.end(), Tie.SET if is_flag and found[0].isspace() else tie)
    if name.strength is not Strength.VAGUE and (found := _compiled(SAID_LATER).match(text, name.end)):
        yield _secret(text, name._replace(strength=Strength.KEY), found.end(), Tie.NEAR)


def _said_before(text: str, name: Name) -> Span | None:
    """As in "use … as the password"."""
    start = max(0, name.start - 60)
    if not any(word in text[start : name.start] for word in (" is ", " as ", " into ", " for ")):
        return None
    if not (found := _compiled(SAID_BEFORE).search(text, start, name.start)):
        return None
    if not _compiled(r"[.,;!)]|\n|$| (?:for|of|to|on|in|and|when|field|box)\b").match(text, name.end):
        return None
    value = re.split(r"\s", text[max(0, found.start() - 2 * JUDGED) : found.start()])[-1].lstrip("`\"'*")
    needed = Look.RANDOM if " is " in found[0] or " as " in found[0] else Look.LONG_RANDOM
    if look_of(value) < needed or _is_code(value[:JUDGED]) or re.fullmatch(r"[\da-f]{7,12}|[\da-f]{40}", value):
        return None
    return Span(found.start() - len(value), found.start(), name.text)


def _secret(text: str, name: Name, start: int, tie: Tie) -> Span | None:
    if found := _compiled(_QUOTED).match(text, start):
        group = "value" if found["quote"] else "curled"
        (start, end), literal = found.span(group), found["quote"] != "`"
        if re.match(r"[+,.;)].*[ +(.]", found[group][:JUDGED]) and not re.search(r"\d.*[A-Z]|[A-Z].*\d", found[group]):
            return None  # the quote closed a text, and this is the code after it
    else:
        (start, end), literal = _bare(text, start), False
        if text.endswith(("?", "&"), 0, name.start):  # in a URL
            end = start + len(re.split(r"&\w+(?:=|$)", text[start:end])[0])
    value = text[start : min(end, start + JUDGED)]
    look, needed = look_of(value), _NEEDED[name.strength][tie]
    if literal and tie is Tie.SAID and name.strength is Strength.PASSWORD:
        needed = Look.WORDS
    if name.strength is Strength.KEY and tie is Tie.SET and name.text.isupper() and len(value) >= 16:
        needed = Look.WORDS if value.isalpha() else needed
    if look < needed or (not literal and _is_code(value)) or _is_harmless(name, value, look, tie):
        return None
    if not literal and re.fullmatch(TYPE_NAME, value) and text.startswith((",", ")", " =", ";"), end):
        return None
    if look is Look.WORDS and not literal and not _is_setting(text, name, start, end):
        return None
    if end - start >= JUDGED and not found:
        start, end = _bare(text, start, None)
    return Span(start, end, name.text)


def _bare(text: str, start: int, most: int | None = 2 * JUDGED) -> tuple[int, int]:
    """The place of a value that has no quotes, or whose closing quote has been cut off."""
    found = _compiled(r"[\"'`]?+(\S*)").match(text, start, start + most if most else len(text))
    assert found
    value = re.split(_NEXT_SETTING, found[1], maxsplit=1)[0].rstrip(".,;:\"'`…")
    while value.endswith((")", "]", "}")) and not any(opening in value for opening in "([{") and len(value) < JUDGED:
        value = value[:-1].rstrip(".,;\"'`")
    if value[:-1].isalpha() and value.endswith(("?", "!", "*")) and not is_random(value[:-1]):
        value = value[:-1]
    return found.start(1), found.start(1) + len(value)


def _is_code(value: str) -> bool:
    """Whether it is an expression, such as `settings.token2`, `parts[1]` or `Option<String>`."""
    if re.match(r"[A-Za-z_.:\[\]]*[(\[{][\"']", value):
        return True
    if re.fullmatch(r"[\w.]*\D\d{2,}(?<!32)(?<!64)(?<!256)", value):  # variables are numbered from 1
        return False
    if re.search(r"[(\[{]|[\])]\.|/\*", value) and is_wordy(value):
        return True
    found = re.fullmatch(_CODE, value)
    if not found or (found["head"] == value and value.isalnum()):
        return False
    parts = re.findall(r"[A-Za-z\d]+", value)
    if found["head"] == value and "." not in value and ":" not in value and value[-1].isdigit():
        return not is_random(value) and bool(re.search(r"(?i)pass|pw|secret|token|key", value))
    scraps = [part for part in parts if is_random(part) or re.search(r"\d[A-Za-z].*\d|[a-z][A-Z]\d|^\d+[A-Za-z]", part)]
    return not scraps and (not is_random("_".join(parts)) or value.islower() or value.isupper())


def _is_harmless(name: Name, value: str, look: Look, tie: Tie) -> bool:
    if name.text.lower().endswith("pwd") and value.startswith(("/", "~")) and look < Look.RANDOM:  # the working folder
        return True
    if tie is not Tie.SET and re.fullmatch(r"[a-z\d.+-]+@[a-z\d-]+(?:\.[a-z]+)+|[a-z]+=\w*,[a-z]+=.*", value):
        return True
    if look is Look.WORDS:
        return value in (name.text, name.text.upper(), "Secret") or bool(re.search(_LABEL, value))
    if name.strength is not Strength.PASSWORD:
        return len(value) < 8 or (look is Look.MIXED and value.isdigit()) or _is_name(value, look, name)
    if tie is Tie.NEAR and look is Look.MIXED:
        return value.isdigit() or not re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]{3}", value) or "=" in value
    return False


def _is_name(value: str, look: Look, name: Name) -> bool:
    """Whether it is an id, or words joined as in `user_2fa_token`, which no generated key is."""
    if name.strength is Strength.VAGUE:
        return not re.fullmatch(r"[\w+/.-]+=*", value) or bool(re.fullmatch(r"\w{8}(?:-\w{4}){3}-\w{12}", value))
    if name.text.lower() not in ("token", "secret", "pass") and re.search(r"\d{3}", value):
        return False
    joined = r"(?:[A-Za-z]++(?:\d{1,3}[a-z]?)?[-_.:/])+(?:[A-Za-z]+\d{0,2}|\d{1,4})|[a-z]+(?:[A-Z][a-z]+)+\d"
    return look is Look.MIXED and bool(re.fullmatch(joined, value) or re.fullmatch(TYPE_NAME, value))


def _is_setting(text: str, name: Name, start: int, end: int) -> bool:
    """Whether plain words without quotes are a password, and not a variable, a type or the start of a sentence."""
    value, sign, after = text[start:end], text[name.end : start], text[end : end + 1]
    if sign.isspace():  # after a flag
        return value.islower() and value.isalpha() and len(value) >= 8 and not _is_verb(value)
    is_camel_case = re.search("[a-z][A-Z]", value) and is_wordy(value)
    if is_camel_case or re.fullmatch(r"[A-Z_]+|\W.*|.*[(\[<.].*", value):
        return name.text.isupper() and sign == "=" and value.isalpha() and not value.isupper()
    if after in (",", ")") or ">" in sign[1:] or "==" in sign:
        return False
    if sign.endswith(">") or (sign == "=" and (name.text.isupper() or not _is_used_before(text, name, value))):
        return True
    if name.text.isupper() and len(value) >= 6 and (sign == ": " and "_" in name.text):
        return True
    ends_line = bool(_compiled(r"[ \t\r]*+(?:\n|$|(?<= )#)").match(text, end))
    return ends_line and len(value) >= 6 and not _is_verb(value) and not _is_used_before(text, name, value)


def _is_verb(word: str) -> bool:
    return word.endswith(("ed", "ing", "ly", "able", "tion", "ment")) or word in ("parameter", "instead", "supports")


def _is_used_before(text: str, name: Name, word: str) -> bool:
    """Whether the code above has a variable of that name."""
    before = text[max(0, name.start - _LOOKED_BACK) : name.start]
    return any(f"{word}{mark}" in before for mark in (" =", ",", ")", ":", " :="))


class _Columns:
    """Finds the cells under a heading such as "Password", in a table of Markdown, commas or tabs."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._read: dict[int, int] = {}  # by column, so that no row is read twice for it

    def under(self, name: Name) -> Iterator[Span]:
        text = self._text
        if name.strength is Strength.VAGUE or not _compiled(r"[*`\"]{0,2} *+[|,\t\r\n]").match(text, name.end):
            return
        line_start = text.rfind("\n", max(0, name.start - _LONGEST_ROW), name.start) + 1
        line_end = text.find("\n", name.end, name.end + _LONGEST_ROW)
        if line_end < 0 or line_end - line_start > _LONGEST_ROW:
            return
        heading = text[line_start:line_end].rstrip("\r ")
        separator = next((mark for mark in "|\t," if mark in heading.strip()), None)
        if not separator or (separator != "|" and not re.fullmatch(r"[\w\"][\w \t,\"/-]+[\w\"]", heading)):
            return
        column, start = text.count(separator, line_start, name.start), line_end + 1
        if start < self._read.get(column, 0) or column > 30:
            return
        while start < len(text):
            end = text.find("\n", start) if text.find("\n", start) >= 0 else len(text)
            cells = text[start:end].split(separator)
            if len(cells) != heading.count(separator) + 1:
                break
            value = cells[column].strip().strip('`"')
            look = look_of(value)
            enough = look >= _NEEDED[name.strength][Tie.SAID]
            if enough and not _is_code(value[:JUDGED]) and not _is_harmless(name, value[:JUDGED], look, Tie.NEAR):
                at = text.index(value, start + sum(len(cell) + 1 for cell in cells[:column]))
                yield Span(at, at + len(value), name.text)
            self._read[column] = start = end + 1
