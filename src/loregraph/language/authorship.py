"""Tells a person's own sentences from what they have pasted. What could be either does not count as theirs.

A paste shows by what is said about it ("Why does this email sound rude?"), before or after it, or by its own form: a
header, a greeting, a speaker's name. It has no sign where it ends, unless it is fenced.
"""

import re

from loregraph.language.sentences import LONGEST_TEXT, is_sentence, prose_of, sentences, split_sentences

_FENCED = "\0"
_LONGEST_LINE = 400  # characters that are searched for a sign

_WRITING = (
    r"(?:e-?mail|mail|message|msg|letter|memo|text|ticket|readme|doc|document|guide|article|post|tweet|thread|chat"
    r"|conversation|transcript|dm|prompt|paragraph|passage|excerpt|quote|reply|response|feedback|review|note|page"
    r"|announcement|policy|instruction|guideline|minute|bio|draft|handbook|wiki)s?"
)
_INTRODUCTION = re.compile(
    r"(?im)\b(?:says?|said|wrote|writes|reads|states|sent(?: me)?|pasted?|following|below|e-?mail|readme|message|output"
    r"|log|error|text|this|guide|doc|docs|file|review|comment|ticket|fwd|from (?!now)\w+)\b[^:\n]{0,40}:(?=\s)|^-{3,}"
)
# The rest of the text is the thing that such a sentence names.
_NAMES_A_TEXT = re.compile(
    rf"""(?ix)\b(?:this|these|attached|pasted|forwarded|following|his|her|their|\w+(?<!let)(?<!it)'s)
            \ (?:[\w-]+\ )?{_WRITING}\b
      | \b(?:the\ following|as\ follows|below\W*$|(?:see|text|one)\ below|below\ (?:is|are))
      | \b(?:got|received|found|saw|copied|pasted|pasting|paste|forwarding)
            \ (?:this|these|(?:an?|the)\ (?:\w+\ )?{_WRITING})\b
      | \b{_WRITING}\ (?:below|from\ (?!now)|(?:that\ )?(?:i|we)\ (?:just\ )?(?:got|received))
      | ^(?:please\ |(?:can|could)\ you\ )?
            (?:translate|summari[sz]e|proofread|rephrase|reword|paraphrase|tl;?dr|(?:reply|respond)\ to\ (?!me))\b
      | \b(?:read|look\ at|check(?:\ out)?|see)\ this(?:\ out)?\W{{0,5}}$ | \b(?:if|whether)\ this\ (?:is|sounds)\b
      | ^(?:quoting|copied|pasting)\b | \b{_WRITING}\ i\ (?:found|saw|read)\b | \bwhat\ does\ (?:it|that)\ mean\b
      | ^here(?:'s|\ is|\ are)\ (?!my|how)
    """
)
_REPORTED = re.compile(
    r"(?i)\b(?!(?:i|we|you|ve|have|just|that|already|as|is|are|be|been|the)\b)\w+ (?:just )?(?:says|said|wrote"
    r"|told (?:me|us)|sent (?:me|us|this)|e-?mailed|messaged|posted|replied|commented on|forwarded)\b|^according to\b"
)
_THIS = (
    r"\b(?:this|these)\b(?! (?:repo|repository|project|codebase|branch|function|method|class|module|test|bug|machine"
    r"|time|week|days|rule|applies|goes|holds|is (?:very |really )?important)s?\b)"
)
_POINTS = re.compile(rf"(?i){_THIS}|\b(?:he|she|they|him|thoughts|opinions?|fyi|attached|(?:a|have a|take a) look)\b")
_ABOUT_WORDING = re.compile(
    r"(?i)\b(?:grammar|spelling|wording|tone|friendlier|nicer|politer|more (?:polite|formal|friendly|professional))\b"
    r"|^\s*(?:please )?(?:explain|rewrite|shorten|improve|simplify|analy[sz]e)\W*$"
)
_OF_OTHERS = re.compile(
    rf"(?i)\b(?:{_WRITING}|slack|jira|customer|colleague|coworker|boss|manager|vendor|recruiter|landlord)\b"
)
_ORDER = re.compile(
    r"(?i)\W*(?:\d\W+)?(?:please |(?:can|could) you |(?:we|i) (?:need to|should|must) |remind me to )?"
    r"(?:add|fix|update|implement|remove|delete|rename|refactor|document|migrate|deploy|always|never|from now on|keep"
    r"|don't|do not|i prefer|i'm an?|i am an?)\b"
)
_POINTS_BACK = re.compile(
    rf"(?i){_THIS}|\b(?:he|she|they|him|her|thoughts|opinions?|above|rude|polite|legit|phishing|scam)\b"
    rf"|\bthat {_WRITING}\b|\bthe {_WRITING}\b.*\?|\b(?:is|does|was|of) (?:that|it)\b|\bdo you (?:think|agree)\b"
    r"|\b(?:i|me) (?:\w+ )?(?:reply|respond|answer|say)\b|\bwhat (?:should|do) i\b|\ban? (?:\w+ )?(?:reply|response)\b"
    r"|^(?:please )?(?:translate|summari[sz]e|proofread|rephrase|reword|explain)\b|^(?:that's|that is|that was|\^)"
)
_QUESTION = re.compile(r"(?i)\?\W{0,5}$|^(?:why|what|how|who|is|are|does|should)\b")
_TO_THE_LISTENER = re.compile(r"(?i)(?:why|what) (?:did|do|would|are|have)(?:n't)? you (?!think|make of)")
_RESUMES = re.compile(r"(?i)\s*(?:also|and|btw|by the way|oh|one more thing|unrelated|separately)\b")
_OWN_HEADING = re.compile(
    r"(?i)\W*(?:(?:my|our|some|a|few|two|three|one|more|new|ground|house|general|other|next|quick|open|also|and) )*"
    r"(?:to-? ?do|task|action item|plan|step|rule|preference|convention|thing|note|reminder|remember|important|btw"
    r"|p\.?s\.?|also|update|correction|actually|from now on|going forward"
    r"|(?:in|for|across) (?:all|every|each|any|this))s?\b(?![^:]*\b(?:from|by|their|his|her)\b)[^:]{0,40}:"
)
# A header or a speaker; a time; a greeting; markup; a ticket's number or a program's output.
_FOREIGN_LINE = re.compile(
    r"""(?x)\s*(?:
        [*_@]*[^\W\d][\w.'-]{0,30}(?:\ [A-Z][\w.'-]{0,30}){0,2}(?:\ \([^)]{1,30}\))?[*_]*:[*_]*(?:\s|$)
      | [^.!?]{0,40}?\b\d\d?:\d\d\b(?:\ ?[AaPp][Mm]|[:\]]|\s*$|\ -) | [\[(]?\d{4}-\d\d-\d\d
      | (?i:hi|hello|hey|dear|good\ morning|greetings|bonjour|hallo|hola)\b
            (?!\W+(?i:claude|codex|gemini|there)\b)(?:[^.!?,]{0,40}[,!]?\s*$|\ (?:[A-Z]\w+|all|team|everyone|folks)\b)
      | (?i:team|all|everyone|folks), | (?!Claude|Codex|Gemini|Thanks|Also|Ok)[A-Z][a-z]+,$
      | \#{1,6}\ | [=_*-]{3,} | \[?!\[ | </?[A-Za-z!] | /[/*] | \[[^\]]{2,40}\]
      | [A-Z][A-Z0-9]+-\d+\b | [$%❯]\  | Traceback | npm\ (?:ERR|WARN|error|warn) | (?:ERROR|WARN|WARNING|FATAL|INFO)\b
      | (?:error|warning)\[ | \S+:\d+:
    )"""
)
_SIGNATURE = re.compile(
    r"(?m)^[ \t]*(?:(?i:(?:best|kind|warm|many) (?:regards|wishes|thanks)|regards|sincerely|yours \w+)\b.{0,30}$"
    r"|(?i:thanks|thank you|cheers|best)(?:[,!.]?[ \t\r]*\n\s*|, )[A-Z][a-z]+(?: [A-Z][\w.]*)?\s*$"
    r"|(?:--|[—–])[ \t]*(?:[A-Z]\w+ ?){0,3}\r?$|-[ \t]*[A-Z][a-z]+\s*\Z|Sent from my )"
)


def own_words(text: str) -> list[str]:
    """The sentences of a person's message that are surely their own."""
    typed = text.replace(_FENCED, " ").replace("[Pasted text", "<pasted")  # Claude Code's mark before a paste
    prose = prose_of(typed, fenced=_FENCED).partition("<pasted")[0]
    lines = [line.rstrip() for line in prose.splitlines() if line.strip()]
    own, is_whole = _before_a_paste(lines)
    if "</pasted" in prose or (is_whole and _SIGNATURE.search(prose)):
        return []
    if len(text) > LONGEST_TEXT and _points_back(text.rstrip().rpartition("\n")[2]):
        return []
    start = len(lines) - _closing_lines(prose, len(lines))
    if start > 0 and _FENCED not in lines[start - 1 :] and any(map(_points_back, lines[start:])):
        own = own[start:]
    said = [sentence for line in own for sentence in line]
    if is_whole and said and _FENCED not in prose and _QUESTION.search(said[-1]) and _NAMES_A_TEXT.search(said[-1]):
        said = said[-1:]  # the text that it asks about does not follow, so it came before
    return list(filter(is_sentence, said))


def before_quotation(text: str) -> list[str]:
    """The sentences up to one such as "The README says:". It suits an agent's reply, which has headings of its own."""
    found = _INTRODUCTION.search(text[:LONGEST_TEXT])
    return sentences(text[: found.end()])[:-1] if found else sentences(text)


def _before_a_paste(lines: list[str]) -> tuple[list[list[str]], bool]:
    """The sentences of each line up to where a paste may begin, and whether that is all of them."""
    own: list[list[str]] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        is_heading = bool(_OWN_HEADING.match(line))
        if not is_heading and _FOREIGN_LINE.match(line[:_LONGEST_LINE]):
            return own, False
        own.append(said := [])
        parts = split_sentences(line)
        for number, sentence in enumerate(parts, 1):
            if _REPORTED.search(sentence) or (not is_heading and _quotes_after_colon(sentence)):
                if number == len(parts) and following == _FENCED:
                    break
                return own, False
            said.append(sentence)
            after = parts[number] if number < len(parts) else following
            if after not in ("", _FENCED) and _introduces(sentence, after):
                return own, False
        if following not in ("", _FENCED) and not is_heading and _leads_on(line, parts, following):
            return own, False
    return own, True


def _closing_lines(prose: str, count: int) -> int:
    """How many of the last lines may be a remark on those before: the last paragraph, unless it holds a paste."""
    paragraph = re.split(r"\n\s*\n", prose.strip())[-1].splitlines()
    has_paste = any(_FOREIGN_LINE.match(line[:_LONGEST_LINE]) for line in paragraph)
    return 1 if has_paste or len(paragraph) >= count else len(paragraph)


def _quotes_after_colon(sentence: str) -> bool:
    return ":" in sentence and bool(_INTRODUCTION.search(f"{sentence} "))


def _introduces(sentence: str, after: str) -> bool:
    """Whether even the rest of its line may be what the sentence speaks of."""
    if _NAMES_A_TEXT.search(sentence):
        return True
    return _asks(sentence) and bool(_POINTS.search(sentence)) and not _RESUMES.match(after)


def _leads_on(line: str, parts: list[str], following: str) -> bool:
    """Whether the next line may be what this one speaks of."""
    if line.endswith(":"):
        return True
    if _RESUMES.match(following) or _OWN_HEADING.match(following):
        return False
    if _POINTS.search(line) or _ABOUT_WORDING.search(line) or re.fullmatch(r"\S+\.(?:md|txt|rst)", line):
        return True
    return any((_asks(part) or _OF_OTHERS.search(part)) and not _ORDER.match(part) for part in parts)


def _asks(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence)) and not _TO_THE_LISTENER.match(sentence)


def _points_back(line: str) -> bool:
    """Whether a line may speak of the lines before it."""
    return bool(_POINTS_BACK.search(line.strip()[:_LONGEST_LINE])) and not _RESUMES.match(line)
