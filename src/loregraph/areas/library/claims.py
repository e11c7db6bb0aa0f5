"""Finds by rule the sentences of a document that assert something."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from loregraph.language.markdown import outline
from loregraph.model.ids import digest_of

Type = Literal["citation", "assertion", "conclusion", "example", "link", "fact", "premise"]

_NAME = r"[A-ZÀ-Þ][\w'’-]+"
_AUTHORS = rf"({_NAME})(?: et al\.?| (?:and|&) {_NAME})?"
_CITATION = re.compile(
    rf"[(;] ?(?:see |e\.g\.,? )?{_AUTHORS},? ((?:19|20)\d\d)[a-z]?(?=[),;])|{_AUTHORS} \(((?:19|20)\d\d)[a-z]?\)"
)
_NOT_AUTHORS = re.compile(
    r"(?:Jan|Febr)uary|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber|Copyright|In"
)
_SIGNS: tuple[tuple[Type, re.Pattern[str]], ...] = (
    ("conclusion", re.compile(r"(?i)^(?:therefore|thus|hence|consequently|it follows|as a result)\b")),
    ("example", re.compile(r"(?i)^for (?:example|instance)\b")),
    ("assertion", re.compile(r"(?i)\b(?:must|should|shall|recommend(?:s|ed)?|never|always|we (?:show|find|found))\b")),
    ("link", re.compile(r"\[\[[^\[\]]+\]\]")),
    (
        "fact",
        re.compile(
            r"^(?!(?:This|That|It|There|These|Those|Here|If|When|They)\b)[A-Z*`][^,;:]{1,60}? "
            r"(?:(?:is|are) (?:not |an? |the |\d)|(?:has|have|holds?|takes?|defaults? to|costs?) (?:about )?\d|"
            r"(?:(?:do|does) not |cannot )?(?:cause|prevent|increase|reduce|require|support|inhibit)s? )"
        ),
    ),
)
_HEDGE = re.compile(r"(?i)\b(?:may|might|could|perhaps|possibly|probably|suggests?|appears?|seems?|likely)\b")
_FENCED = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)")
_PARAGRAPH = re.compile(r"^(?![ \t]{4}|\s*[|#\\])[^\n]+(?:\n(?!\s*(?:[-*+•|#]|\d+[.)]) |\s*$)[^\n]+)*", re.MULTILINE)
_SENTENCE = re.compile(r"\S.*?(?:(?<!\bal)(?<!e\.g)(?<!i\.e)(?<!\b[A-Z])[.!?](?=\s+[A-Z\[*`]|\s*\Z)|\Z)", re.DOTALL)
_WORDS = range(5, 61)


class Claim(NamedTuple):
    text: str
    type: Type
    certainty: float
    """Of its wording: lower when it hedges, higher when it cites."""
    line: int
    heading: str
    cites: list[str]
    rests_on: str | None
    """The sentence before it, if it concludes from that or gives an example of it."""


def prose_of(body: str) -> Iterator[tuple[str, int, str]]:
    """Each paragraph outside code and tables, with its heading and its line, counted from 0."""
    for headings, line, text in outline(body).sections:
        text, at = _FENCED.sub(lambda code: "\n" * code[0].count("\n"), text), 0
        for paragraph in _PARAGRAPH.finditer(text):
            line, at = line + text.count("\n", at, paragraph.start()), paragraph.start()
            yield "".join(headings[-1:]), line, paragraph[0]


def sentences_of(paragraph: str) -> Iterator[tuple[int, str]]:
    """The whole ones of a usual length, each with its line in the paragraph."""
    for found in _SENTENCE.finditer(paragraph[:20_000]):
        text = re.sub(r"^(?:[-*+•>]|\d+[.)]) ", "", " ".join(found[0].split()))
        whole = text.count(" ") + 1 in _WORDS and text.endswith(".") and not text[0].islower() and "…" not in text
        yield paragraph.count("\n", 0, found.start()), text * whole


def claims_in(body: str, most: int) -> tuple[list[Claim], int]:
    """With how many were left out. Those that cite are kept first and facts last, evenly over the document."""
    found: dict[str, Claim] = {}
    for heading, start, paragraph in prose_of(body):
        before: Claim | None = None
        for line, text in sentences_of(paragraph):
            claim = _claim(text, start + line, heading) if text else None
            if claim and claim.type in ("conclusion", "example") and before:
                claim = claim._replace(rests_on=found.setdefault(before.text, before).text)
            if claim and claim.type != "premise":
                found.setdefault(text, claim)
            before = claim
    premises = {claim.rests_on for claim in found.values()}
    shuffled = sorted(found.values(), key=lambda claim: digest_of(claim.text))
    best = sorted(shuffled, key=lambda c: (not c.cites, not (c.rests_on or c.text in premises), c.type == "fact"))
    return sorted(best[:most], key=lambda claim: claim.line), len(best[most:])


def _claim(text: str, line: int, heading: str) -> Claim:
    pairs = (
        ((inner or outer, year or later) for inner, year, outer, later in _CITATION.findall(text))
        if "(" in text
        else ()
    )
    cites = [f"{name} {year}" for name, year in pairs if not _NOT_AUTHORS.fullmatch(name)]
    type: Type = next((type for type, sign in _SIGNS if sign.search(text)), "premise")
    type = "citation" if cites and type not in ("conclusion", "example") else type
    certainty = round((0.4 if _HEDGE.search(text) else 0.7) + 0.2 * bool(cites), 1)
    return Claim(text, type, certainty, line, heading, cites, None)
