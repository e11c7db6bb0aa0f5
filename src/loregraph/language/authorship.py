"""Tells a person's own sentences from what they have pasted. What could be either does not count as theirs.

A paste has no sign where it begins or ends, unless it is fenced. So the person has the word only for as long as each
line stands alone: after "Fix the login bug" they go on, while "Make it shorter" needs a text, which is what follows.
A last line that needs a text claims what came before. Within one line, it takes a plain sign to begin a paste.
"""

from typing import NamedTuple

from loregraph.language import framing
from loregraph.language.patterns import lazy_pattern
from loregraph.language.sentences import LONGEST_TEXT, is_sentence, prose_of, sentences, split_sentences

_FENCED = "\0"
_LONGEST_LINE = 400  # characters that are searched for a sign

_INTRODUCTION = lazy_pattern(
    r"(?im)\b(?:says?|said|wrote|writes|reads|states|sent(?: me)?|pasted?|following|below|e-?mail|readme|message|output"
    r"|log|error|text|this|guide|doc|docs|file|review|comment|ticket|fwd|from (?!now)\w+)\b[^:\n]{0,40}:(?=\s)|^-{3,}"
)
_LIST_ITEM = lazy_pattern(r"\s*(?:[-*•]|\d{1,2}[.)]) ")
# A header or a speaker; a time; a greeting; markup; a ticket's number or a program's output.
_FOREIGN_LINE = lazy_pattern(
    r"""(?x)\s*(?:
        [*_@]*[^\W\d][\w.'-]{0,30}(?:\ [A-Z][\w.'-]{0,30}){0,2}(?:\ \([^)]{1,30}\))?[*_]*:[*_]*(?:\s|$)
      | [^.!?]{0,40}?\b\d\d?:\d\d\b(?:\ ?[AaPp][Mm]|[:\]]|\s*$|\ -) | [\[(]?\d{4}-\d\d-\d\d
      | (?i:hi|hello|hey|dear|good\ morning|greetings|bonjour|hallo|hola)\b
            (?!\W+(?i:claude|codex|gemini|there|always|never)\b)
            (?:[^.!?,]{0,40}[,!]?\s*$|\ (?:[A-Z]\w+|all|team|everyone|folks)\b)
      | (?i:team|all|everyone|folks), | (?!Claude|Codex|Gemini|Thanks|Also|Ok)[A-Z][a-z]+,$
      | \#{1,6}\ | [=_*-]{3,} | \[?!\[ | </?[A-Za-z!] | /[/*] | \[[^\]]{2,40}\]
      | [A-Z][A-Z0-9]+-\d+\b(?!\ (?:is|was|has)\b) | [$%❯]\  | Traceback | npm\ (?:ERR|WARN|error|warn)
      | (?:ERROR|WARN|WARNING|FATAL|INFO)\b | (?:error|warning)\[ | \S+:\d+:
    )"""
)
_SIGNATURE = lazy_pattern(
    r"(?m)^[ \t]*(?:(?i:(?:best|kind|warm|many) (?:regards|wishes|thanks)|regards|sincerely|yours \w+)\b.{0,30}$"
    r"|(?i:thanks|thank you|cheers|best)(?:[,!.]?[ \t\r]*\n\s*|, )[A-Z][a-z]+(?: [A-Z][\w.]*)?\s*$"
    r"|(?:--|[—–])[ \t]*(?:[A-Z]\w+ ?){0,3}\r?$|-[ \t]*[A-Z][a-z]+\s*\Z|Sent from my )"
)


class _Line(NamedTuple):
    text: str
    sentences: list[str]
    starts_paragraph: bool


def own_words(text: str) -> list[str]:
    """The sentences of a person's message that are surely their own."""
    typed = text.replace(_FENCED, " ").replace("[Pasted text", "<pasted")  # Claude Code's mark before a paste
    prose = prose_of(typed, fenced=_FENCED).partition("<pasted")[0]
    lines = _lines(prose)
    own, is_whole = _before_a_paste(lines)
    # A signature belongs to the paste that began above it, if one did.
    is_signed = _SIGNATURE.search(prose if is_whole else "\n".join(line.text for line in lines[: len(own)]))
    if "</pasted" in prose or is_signed:
        return []
    if len(text) > LONGEST_TEXT and framing.points_back(text.rstrip().rpartition("\n")[2][:_LONGEST_LINE]):
        return []
    said = [sentence for line in own[_closing_remark(lines, is_whole) :] for sentence in line]
    if is_whole and len(said) > 1 and _FENCED not in prose and framing.asks_about_a_text(said[-1][:_LONGEST_LINE]):
        said = said[-1:]  # the text does not follow, so it came before
    return list(filter(is_sentence, said))


def before_quotation(text: str) -> list[str]:
    """The sentences up to one such as "The README says:". It suits an agent's reply, which has headings of its own."""
    found = _INTRODUCTION.search(text[:LONGEST_TEXT])
    return sentences(text[: found.end()])[:-1] if found else sentences(text)


def _lines(prose: str) -> list[_Line]:
    rows = [row.rstrip() for row in prose.splitlines()]
    return [_Line(row, split_sentences(row), not above) for above, row in zip(["", *rows], rows, strict=False) if row]


def _before_a_paste(lines: list[_Line]) -> tuple[list[list[str]], bool]:
    """The sentences of each line up to where a paste may begin, and whether that is all of them."""
    own: list[list[str]] = []
    has_sections = len(lines) > 1 and framing.is_own_heading(lines[0].text)
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if _is_foreign(line):
            return own, False
        is_before_fence = following is not None and following.text == _FENCED
        said: list[str] = []
        own.append(said)
        for number, sentence in enumerate(line.sentences, 1):
            is_last = number == len(line.sentences)
            start = sentence[:_LONGEST_LINE]
            if framing.quotes(start) or (len(own) + number > 2 and framing.casts_a_role(start)):
                if is_last and is_before_fence:
                    break
                return own, False
            said.append(sentence)
            if not is_last and framing.introduces(start, line.sentences[number]):
                return own, False
        if following is None or is_before_fence or (has_sections and framing.is_own_heading(following.text)):
            continue
        if _leads_into(line, following):
            return own, False
    return own, True


def _is_foreign(line: _Line) -> bool:
    return bool(_FOREIGN_LINE.match(line.text[:_LONGEST_LINE])) and not framing.is_own_heading(line.text)


def _leads_into(line: _Line, following: _Line) -> bool:
    """Whether the next line may be what this one speaks of."""
    said = [sentence[:_LONGEST_LINE] for sentence in line.sentences]
    if line.text == _FENCED or not said:
        return False
    if line.text.endswith(":"):
        return not framing.is_own_heading(said[-1])
    after = following.text[:_LONGEST_LINE]
    if framing.introduces(said[-1], after):
        return True
    if framing.resumes(after) or (_LIST_ITEM.match(line.text) and not framing.names_a_text(said[-1])):
        return False
    is_listed = framing.is_direction(said[-1]) or (framing.is_order(said[-1]) and framing.is_order(after))
    if is_listed and not following.starts_paragraph:
        return False  # a list without bullets
    return not framing.stands_alone(said)


def _closing_remark(lines: list[_Line], is_whole: bool) -> int:
    """The number of the line at which a remark on all the lines before it begins, or 0."""
    start = max((number for number, line in enumerate(lines) if line.starts_paragraph), default=0)
    if start == 0 or any(map(_is_foreign, lines[start:])):
        start = len(lines) - 1
    if start <= 0 or any(line.text == _FENCED for line in lines[start - 1 :]):
        return 0
    remark = [line for line in lines[start:] if not _LIST_ITEM.match(line.text) and not framing.resumes(line.text)]
    if any(framing.points_back(line.text[:_LONGEST_LINE]) for line in remark):
        return start
    if is_whole and remark and framing.needs_a_text(remark[-1].sentences[-1][:_LONGEST_LINE]):
        return start
    return 0
