"""Checks that a Cypher query only reads, and words it for LadybugDB."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from loregraph.model.errors import Denied, InvalidInput, did_you_mean, quoted

_TOKEN = re.compile(
    r"""(?P<gap>\s+|//[^\r\n]*|/\*.*?\*/)|(?P<text>'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")|(?P<quoted>(?:`[^`]*`)+)"""
    r"""|(?P<parameter>\$\w+)|(?P<number>\d+(?:[eE]\d+)?)|(?P<word>\w+)|(?P<open>['"`]|/\*)|.""",
    re.DOTALL,
)
_REFUSED = re.compile(
    "ALTER|ANALYZE|ATTACH|BEGIN|CALL|CHECKPOINT|COMMIT|COPY|CREATE|DELETE|DETACH|DROP|EXPORT|FOREACH|IMPORT|INSTALL|"
    "LOAD|MERGE|REMOVE|ROLLBACK|SET|UNINSTALL|UPDATE|USE"
)
_FIRST = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "EXPLAIN")
_FUNCTIONS = {
    "type": "label",
    "tostring": "string",
    "tointeger": "to_int64",
    "tofloat": "to_double",
    "split": "string_split",
}


class Token(NamedTuple):
    type: str | None
    text: str


class Worded(NamedTuple):
    query: str
    labels: set[str]
    relations: set[str]
    parameters: set[str]


def worded(query: str, labels: Mapping[str, Sequence[str]], relations: Sequence[str], limit: int) -> Worded:
    """`labels` has those that each one stands for. Comments are taken out, so that only what was checked is run."""
    tokens = [Token(found.lastgroup, found[0]) for found in _TOKEN.finditer(query)]
    places = [at for at, token in enumerate(tokens) if token.type != "gap"]
    while places and tokens[places[-1]].text == ";":
        places.pop()
    solid = [tokens[at] for at in places]
    _check(solid)
    texts = [re.sub(r"[^\n]", " ", token.text) if token.type == "gap" else token.text for token in tokens]
    found = Worded("", set(), set(), {token.text[1:] for token in solid if token.type == "parameter"})
    brackets, outer, in_names = [""], list[str](), False
    for at, (type, text) in enumerate(solid):
        before, after = solid[at - 1].text, solid[at + 1].text if solid[at + 1 :] else ""
        naming = type in ("word", "quoted") and (before == ":" or (before == "|" and in_names))
        if naming and brackets[-1] == "(":
            found.labels.update(meant := labels[_known("label", text, labels)])
            texts[places[at]] = ":".join(f"`{label}`" for label in meant)
        elif naming and brackets[-1] == "-[":
            found.relations.add(relation := _known("relation", text, relations))
            texts[places[at]] = f"`{relation}`"
        elif type == "word" and after == "(" and before != ".":
            texts[places[at]] = _FUNCTIONS.get(text.lower(), text)
        elif type == "word" and len(brackets) == 1 and before != ".":
            outer.append(text.upper())
        if naming and before == "|" and brackets[-1] == "(":
            texts[places[at - 1]] = ":"
        in_names = naming or (in_names and text == "|")
        if type is None and text in "([{":
            brackets.append("-[" if (before, text) == ("-", "[") else text)
        elif type is None and text in ")]}" and len(brackets) > 1:
            brackets.pop()
    last_clause = outer[len(outer) - outer[::-1].index("RETURN") :] if "RETURN" in outer else ["LIMIT"]
    cut = f" LIMIT {limit + 1}" * ("LIMIT" not in last_clause and "UNION" not in outer and len(brackets) == 1)
    return found._replace(query="".join(texts[: places[-1] + 1]) + cut)


def _check(tokens: Sequence[Token]) -> None:
    if any(token.type == "open" for token in tokens):
        raise InvalidInput("the query has a string, name or comment that is never closed")
    for at, (type, text) in enumerate(tokens):
        around = [token.text for token in (*tokens[at - 1 : at], *tokens[at + 1 : at + 2])]
        is_name = (
            at > 0 and (around[0] in (".", ":") or around[1:] == [":"]) and tokens[max(0, at - 2)].type != "number"
        )
        if type == "word" and _REFUSED.fullmatch(text.upper()) and not is_name:
            raise Denied(
                f"{text.upper()} is refused: a query may only read this graph; put a name like it in backticks"
            )
    if any(token.text == ";" for token in tokens):
        raise InvalidInput("give one query at a time")
    if not tokens or tokens[0].text.upper() not in _FIRST:
        raise InvalidInput(f"a query must start with one of {', '.join(_FIRST)}")


def _known(what: str, written: str, names: Mapping[str, object] | Sequence[str]) -> str:
    name = written.strip("`")
    for known in names:
        if known.lower() == name.lower():
            return known
    advice = did_you_mean(name, names) or '; "loregraph cypher --schema" lists them'
    raise InvalidInput(f"no {what} {quoted(name)}{advice}")
