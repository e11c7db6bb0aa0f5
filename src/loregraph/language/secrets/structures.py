"""Finds the values that the structure of a configuration file ties to a name: blocks, records, elements and rows."""

import re
from collections.abc import Iterator

from loregraph.language.patterns import compiled
from loregraph.language.secrets.joints import Tie
from loregraph.language.secrets.judging import Candidate, is_code, is_secret
from loregraph.language.secrets.names import Name, Strength
from loregraph.language.secrets.values import JUDGED, MASK, Span, is_placeholder, look_of

_REACH = 300  # characters between a name and its value
_IN_PROSE = r" [a-z]+(?: [a-z]|[.,?!])|[.;?!]"
_QUOTED = r"""(?:"(?P<double>[^"\n]{1,4000})"|'(?P<single>[^'\n]{1,4000})')"""
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>[^\s"'|>&*!#{{\[][^\s;]{{0,4000}}+)(?=;?[ \t\r]*+(?:$|#)))"""
_TEXT = r"\s*+(?:<!\[CDATA\[)?(?P<double>[^\s<]{1,4000}?)(?:\]\]>)?\s*+</"
_IS = r"""["']?[ \t]*+[:=][ \t]*+"""
_NAMED = rf"""(?i:name|key){_IS}["']?[\w./:-]*$"""
_FIELD = r"""[ \t]*+(?!- )["']?\w+["']?[ \t]*+[:=][^\n{}]*+\n"""  # another line of the same record
_GIVES = rf"""[ \t]*+["']?(?i:(?:parameter)?value|default){_IS}"""
_FIRST = r"""^[ \t]*+(?:- |\{)?["']?[\w.-]*$"""

_FORMS = (  # what the line has before the name, and what follows the name
    (_NAMED, rf"""["']?,?[ \t\r]*+\n(?:{_FIELD}){{0,3}}?{_GIVES}{_VALUE}"""),
    (_NAMED, rf"""["'][^<>\n]{{0,100}}?[ :]value={_QUOTED}"""),
    (r"""<(?:property|entry|param\w*|env\w*) [^<>]*["'][\w.-]*$""", rf"""["']>{_TEXT}"""),
    (r"<[\w:-]*(?i:name|key)>[\w.-]*$", rf"</[\w:-]+>\s*+<[\w:-]*(?i:value|string)>{_TEXT}"),
    (r"<(?:\w+:)?$", rf">{_TEXT}"),
    (rf'{_FIRST}|^variable "$', rf"""["']?:?(?: \{{)?\s*?\n(?:{_FIELD}){{0,4}}?{_GIVES}{_VALUE}"""),
    (_FIRST, rf"""["']?:(?: (?:&[\w-]+|!!\w+))++ {_VALUE}"""),
    (_FIRST, rf"""["']?:[ \t\r]*+\n[ \t]++(?!- ){_VALUE}(?<!:)"""),
    (r"\$\{$", r":[-=]?(?P<double>[^\s${}?+\"'-][^\s${}\"']{0,200})\}"),
    (r"^\s*+(?:ENV|SetEnv|\w+_param|\w+_header|set(?: -\w+)?) \$?$", rf"[ \t]++{_VALUE}"),
    (r"^\s*+(?:[a-z]+\.){2,}$", rf"[ \t]++{_VALUE}"),
    (r"^\s*+(?:store|key)?$|[{ ]:$|^\s*+set\($", rf"[ \t]++{_QUOTED}[ \t]*+(?:$|[)}}])"),
    (r"""\bdefine\( ?["']$""", rf"""["'], ?{_QUOTED}"""),
    (r"(?i)\b(?:(?:create|alter) (?:user|role|login)|set password|options)\b", rf"[ (]{_QUOTED}"),
)
_AFTER_FLAG = rf"""["']?(?:\r?\n[ \t]*+- |, ?(?=["']))(?!["']?-){_VALUE}"""
_BLOCK = r"""["']?[ \t]*+[:=][ \t]*+(?:(?P<indented>[|>][-+\d]{0,2})|\"\"\"|'''|<<[-~]?['"]?\w+['"]?)[ \t\r]*+\n"""
_LISTS = (
    ("passwords", Strength.LIKELY_PASSWORD),
    ("(?:api|access|secret)[_-]?keys", Strength.KEY),
    ("secrets|tokens", Strength.LIKELY_KEY),
)
_OF_A_SECRET = r"""^([ -]{0,40})kind: ["']?Secret["']?[ \t\r]*(?:#.*)?$|"kind": *"Secret\""""
_SQL_VALUE = r"\s*+(?:[EN]?'(?P<single>(?:[^']|'')*+)'|(?:[^,()']|\((?:[^()']|'[^']*+'|\([^()]*+\))*+\))*+)\s*+([,)])"


def secrets_under(text: str, name: Name) -> Iterator[Span]:
    if compiled(_IN_PROSE).match(text, name.end):
        return
    lead = text[max(0, name.start - _REACH) : name.start].rpartition("\n")[2]
    if name.text.endswith(("s", "S")) and compiled(_FIRST).match(lead):
        yield from _in_list(text, name, lead)
    if not name.strength.is_plain:
        return
    yield from _in_block(text, name, lead)
    yield from _in_record_above(text, name, lead)
    yield from _in_rows(text, name)
    if name.text.startswith("--") and (found := compiled(_AFTER_FLAG, re.MULTILINE).match(text, name.end)):
        yield from _judged(text, name, found)
    for before, after in _FORMS:
        if compiled(before).search(lead) and (found := compiled(after, re.MULTILINE).match(text, name.end)):
            yield from _judged(text, name, found)


def _judged(text: str, name: Name, found: re.Match[str]) -> Iterator[Span]:
    """A plain word counts as it would in quotes, unless the name is a string in code, where it may be a variable."""
    group = next(group for group in ("double", "single", "bare") if found.groupdict().get(group))
    start, end = found.span(group)
    value = text[start : min(end, start + JUDGED)]
    if group == "bare" and (is_code(value.rstrip(",")) or value.endswith(",") or text.startswith(",", name.end + 1)):
        return
    if is_secret(Candidate(text, name, Tie.SET, start, end, '"', value, look_of(value))):
        yield Span(start, end, name.text)


def _in_block(text: str, name: Name, lead: str) -> Iterator[Span]:
    """A block scalar, a string in triple quotes or a here-document. One with spaces is a message or a script."""
    opening = compiled(_BLOCK).match(text, name.end)
    if not opening:
        return
    deeper = rf"[ \t]{{{len(lead) - len(lead.lstrip(' -')) + 1},}}+" if opening["indented"] else r"[ \t]*+"
    line = compiled(rf"""{deeper}(?P<double>(?:[^\s"'<]|<(?!<))++)\r?(?:\n|$|(?=\"\"\"|'''))""")
    found = line.match(text, opening.end())
    if found and any(_judged(text, name, found)):
        while found and (opening["indented"] or not re.fullmatch("[A-Z_]{2,12}", found["double"])):
            yield Span(*found.span("double"), name.text)
            found = line.match(text, found.end())


def _in_list(text: str, name: Name, lead: str) -> Iterator[Span]:
    """The items or fields under a name such as `api_keys`."""
    strength = next((strength for names, strength in _LISTS if re.search(f"(?i)(?:{names})$", name.text)), None)
    opening = compiled(r":[ \t\r]*+$", re.MULTILINE).match(text, name.end)
    item = compiled(rf"\s*?\n(?:[ \t]{{{len(lead)},}}+- |[ \t]{{{len(lead) + 1},}}+[\w.-]+: ){_VALUE}", re.MULTILINE)
    found = item.match(text, opening.end()) if strength and opening else None
    while found and strength:
        yield from _judged(text, name._replace(strength=strength), found)
        found = item.match(text, found.end())


def _in_record_above(text: str, name: Name, lead: str) -> Iterator[Span]:
    """The value may stand before the name, as where keys are sorted backward or a tag has its attributes so."""
    if not compiled(_NAMED).search(lead):
        return
    above = rf"""(?:(?:- |\{{\s*+)["']?value{_IS}| value=(?=["'])){_VALUE},?\s++"""
    pattern = compiled(rf"""{above}["']?\w+{_IS}["']?[\w./:-]*\Z""", re.MULTILINE)
    if found := pattern.search(text, max(0, name.start - _REACH), name.start):
        yield from _judged(text, name, found)


def _in_rows(text: str, name: Name) -> Iterator[Span]:
    """The column of an `INSERT`."""
    rest = compiled(r"(?i)[\w\s,`\"\[\]]{0,500}\)\s*+values\s*+\(").match(text, name.end)
    before = text[max(0, name.start - 2 * _REACH) : name.start] if rest else ""
    columns = re.search(r"\(([\w\s,`\"\[\]]*)$", before)
    if not rest or not columns:
        return
    at, column, wanted = rest.end(), 0, columns[1].count(",")
    while found := compiled(_SQL_VALUE).match(text, at):
        if column == wanted and found["single"]:
            yield from _judged(text, name, found)
        at, column = found.end(), column + 1
        if found[2] == ")":
            if not (row := compiled(r"\s*+,\s*+\(").match(text, at)):
                return
            at, column = row.end(), 0


def in_kubernetes_secrets(text: str) -> Iterator[Span]:
    """Every value under `data` and `stringData`, in each document whose `kind` is `Secret`."""
    start = 0
    for document in text.split("\n---"):
        if kind := compiled(_OF_A_SECRET, re.MULTILINE).search(document):
            yield from (Span(start + a, start + b, "a Kubernetes secret") for a, b in _data_in(document, kind[1]))
        start += len(document) + len("\n---")


def _data_in(document: str, indent: str | None) -> Iterator[tuple[int, int]]:
    """A document in JSON has no `indent`."""
    if indent is None:
        blocks = r'"(?:data|stringData)": *\{((?:[^{}"]|"(?:[^"\\]|\\.)*+")*+)'
        values = r'"[^"]*+"\s*+:\s*+"((?:[^"\\]|\\.)++)"'
    else:
        deep = rf"[ -]{{{len(indent)}}}"
        blocks = rf"^{deep}(?:data|stringData):.*((?:\n(?:{deep}[ \t].*|\{{\{{.*|\r?$))*+)"
        values = r"""^[ \t]++(?:[\w.-]++:(?:[ \t]++|$))?+(?![|>][-+]?(?:\s|$)|#)["']?+([^\s"'].*?)["']?\r?$"""
    for block in re.finditer(blocks, document, re.MULTILINE):
        for found in compiled(values, re.MULTILINE).finditer(document, *block.span(1)):
            if not (is_placeholder(found[1][:JUDGED]) or "{{" in found[1] or found[1].startswith(MASK)):
                yield found.span(1)
