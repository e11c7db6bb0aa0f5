"""Words a query for LadybugDB, so that it means there what it does in openCypher."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from loregraph.areas.mirrors.guard import Token, checked_tokens
from loregraph.model.errors import InvalidInput, did_you_mean, quoted

MACROS = {
    "labels": "(x) AS [label(x)]",
    "head": "(x) AS CASE WHEN size(x) > 0 THEN list_extract(x, 1) END",
    "last": "(x) AS CASE WHEN size(x) > 0 THEN list_extract(x, size(x)) END",
    "tointeger": "(x) AS CAST(sign(to_double(x)) * floor(abs(to_double(x))) AS INT64)",
    "substring": "(x, y, z := 100000000) AS substring(x, y + 1, z)",
}
"""Each is defined under its name after `our_`."""
_FUNCTIONS = {"type": "label", "tostring": "string", "tofloat": "to_double", "split": "string_split"}
_CLAUSES = ("MATCH", "WHERE", "WITH", "UNWIND", "RETURN", "LIMIT", "UNION")
_BEFORE_A_LIST = (*_CLAUSES, "IN", "AND", "OR", "XOR", "NOT", "CASE", "WHEN", "THEN", "ELSE", "DISTINCT", "BY")
_OF_PATHS = ("SHORTEST", "ALL", "WSHORTEST", "TRAIL", "ACYCLIC")
_NOTHING = Token(None, "")


class Worded(NamedTuple):
    query: str
    labels: set[str]
    relations: set[str]
    parameters: dict[str, Any]


class Wording:
    """`labels` has those that each one stands for."""

    def __init__(self, query: str, labels: Mapping[str, Sequence[str]], relations: Collection[str]) -> None:
        self._tokens, self._labels, self._relations = checked_tokens(query), labels, relations
        self._texts = [token.text for token in self._tokens]
        self._open = [["", ""]]  # each bracket, with the clause that is under way in it
        self._bound: dict[str, Sequence[str]] = {}
        self._carried: set[str] | None = None
        self._found = Worded("", set(), set(), {})

    def worded(self, parameters: Mapping[str, Any], limit: int) -> Worded:
        for at, token in enumerate(self._tokens):
            if token.type == "word":
                self._word(at)
            elif token.type == "parameter":
                self._parameter(at, parameters)
            elif token.type is None and self._texts[at]:
                self._sign(at)
        has_union = any(token.text.upper() == "UNION" for token in self._tokens)
        cut = f" LIMIT {limit + 1}" * (self._open == [["", "RETURN"]] and not has_union)
        return self._found._replace(
            query="".join(t.gap + text for t, text in zip(self._tokens, self._texts, strict=True)) + cut
        )

    def _at(self, place: int) -> Token:
        return self._tokens[place] if 0 <= place < len(self._tokens) else _NOTHING

    def _word(self, at: int) -> None:
        text, before, after = self._tokens[at].text, self._at(at - 1).text.upper(), self._at(at + 1).text
        if before in (".", ":", "STARTS", "ENDS") or self._texts[at] != text:
            return
        if text.upper() in _CLAUSES and after != ":":
            self._open[-1][1] = text.upper()
            if self._carried is not None and "*" not in self._carried:
                self._bound = {name: held for name, held in self._bound.items() if name in self._carried}
            self._carried = set() if text.upper() in ("WITH", "UNION") else None
        elif after == "(":
            self._texts[at] = f"our_{text.lower()}" if text.lower() in MACROS else _FUNCTIONS.get(text.lower(), text)
        elif self._carried is not None and len(self._open) == 1 and after != ".":
            self._carried.add(text)
        elif before == "(" and after != ":" and self._open[-2][1] == "MATCH":
            self._bound.setdefault(text, ())

    def _parameter(self, at: int, given: Mapping[str, Any]) -> None:
        """LadybugDB would take a missing one for null, and guesses the types of null and of whole numbers badly."""
        if (name := self._tokens[at].text[1:]) not in given:
            raise InvalidInput(f"the query needs the parameter {quoted(name)}")
        if given[name] is None or type(given[name]) is int:
            self._texts[at] = " NULL " if given[name] is None else f" {given[name]} "
        else:
            self._found.parameters[name] = given[name]

    def _sign(self, at: int) -> None:
        text, before, after, (bracket, _) = self._tokens[at].text, self._at(at - 1), self._at(at + 1), self._open[-1]
        if text in ("(", "[", "{"):
            self._open.append(["-[" if (before.text, text) == ("-", "[") else text, ""])
            follows_a_value = before.text in (")", "]") or (before.type and before.text.upper() not in _BEFORE_A_LIST)
            if text == "[" and follows_a_value and after.type != "text" and after.text not in ("-", "."):
                self._texts[at] = "[1 + "  # it counts from 1
        elif text in (")", "]", "}") and len(self._open) > 1:
            self._open.pop()
        elif text == "*" and bracket == "-[" and after.text.upper() not in _OF_PATHS:
            self._texts[at] = "* TRAIL "  # or a path may take an edge twice
        elif text == ":" and after.type in ("word", "quoted") and (bracket in ("", "(", "-[") or self._open[-1][1]):
            self._names(at)
        elif text == "*" and self._carried is not None and before.text.upper() in ("WITH", "DISTINCT"):
            self._carried.add(text)
        elif text == "!=":
            self._texts[at] = "<>"

    def _names(self, at: int) -> None:
        """Labels or relations, from the colon at this place on."""
        groups, end = list[list[str]](), at
        while self._at(end).text in (":", "|"):
            skip = end + 1 + (self._at(end + 1).text == ":")
            if self._at(skip).type not in ("word", "quoted"):
                break
            groups += [[]] * (self._at(end).text == ":")
            groups[-1].append(self._at(skip).text)
            end = skip + 1
        self._texts[at:end] = [""] * (end - at)
        if self._open[-1][0] == "-[":
            self._found.relations.update(
                meant := [_known("relation", name, self._relations) for group in groups for name in group]
            )
            self._texts[at] = ":" + "|".join(f"`{name}`" for name in meant)
            return
        sets = [
            {one for name in group for one in self._labels[_known("label", name, self._labels)]} for group in groups
        ]
        meant, variable = sorted(set.intersection(*sets)), self._at(at - 1).text if self._at(at - 1).type else ""
        if not self._is_pattern(at - bool(variable) - 1, end):
            self._texts[at - 1] = f"(label({self._texts[at - 1]}) IN {meant})"
        elif not meant or (variable and self._bound.setdefault(variable, meant) != meant):
            raise InvalidInput(
                f"a node has one label, given where it first appears; test it with WHERE {variable or 'n'}:Label"
            )
        else:
            self._found.labels.update(meant)
            self._texts[at] = "".join(f":`{label}`" for label in meant)

    def _is_pattern(self, start: int, end: int) -> bool:
        if self._at(start).text != "(" or self._at(end).text not in (")", "{"):
            return False
        has_an_edge = self._at(start - 1).text in ("-", ">") or self._at(end + 1).text in ("-", "<")
        return self._open[-2][1] == "MATCH" or self._at(end).text == "{" or has_an_edge


def _known(what: str, written: str, names: Collection[str]) -> str:
    name = written.strip("`")
    for known in names:
        if known.lower() == name.lower():
            return known
    advice = did_you_mean(name, names) or '; "loregraph cypher --schema" lists them'
    raise InvalidInput(f"no {what} {quoted(name)}{advice}")
