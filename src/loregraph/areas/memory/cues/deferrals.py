"""Sentences in which a person puts work off. An order to do something now is none of them.

The patterns are compiled when first used, and only a sentence with one of their words meets them.
"""

import re
from typing import NamedTuple

from loregraph.areas.memory.cues.tasks import CHORES, WORK
from loregraph.language.terms import index_terms

_LEAD = (
    r"(?i)^(?:(?:ok|okay|also|and|then|next(?=,| we)|now|oh|but|so(?=,)|first|finally|please|just|yes|yeah|no(?=,| *$)"
    r"|hmm|btw|actually|i think|i guess|for now|not now|(?:can|could) you)\b,? *)*"
)
_WE = (
    r"(?i)(?:let'?s|let us|(?:we|i|you)(?:'ll| will| can| should| must|'re going to|'m going to|(?= (?:\w+ )?"
    r"(?:need|have|want|plan) to)))(?: (?:still|also|really|just|probably|then|definitely))*"
    r"(?: (?:need|have|want|plan) to)?(?: also)? "
)
_ATTEND = (
    r"do|handle|tackle|address|deal with|look (?:at|into)|revisit|(?:come|get|circle|go) back to|get to|return to"
    r"|(?:worry|think|talk) about|sort out|figure out|take care of|work on|pick up|finish|polish|tidy|optimi[sz]e"
)
_VERB = rf"(?i)(?:(?P<attend>{_ATTEND})|(?P<work>{WORK})|{CHORES}|switch|split|cover|improve|extract|get rid of) "
_NO_WORK = ("be", "have", "need", "want", "see", "know", "use", "get", "regret", "not", "never", "find", "hit", "tell")
_THE_PERSONS_PART = r"(?i)i(?:'ll| will| can) (?:review|merge|look|check|test|read|try|push|commit)\b"

_OF_A_NOTE = ("todo", "to-do", "action item", "note to self", "later", "remind", "let me forget", "backlog")
_NOTES = (
    r"(?:(?:one |another |a )?(?:to-?do|action item|note to self|(?:note |reminder |something |one )?for later)"
    r"(?: later| for [\w -]{3,20}| \([^)]{1,30}\))?(?::| [-–—])|later:) +(?P<what>.+)",
    r"(?:todo|(?:add|make|leave|note|keep) (?:an? )?(?:to-?do|reminder)(?: item)?(?: for later)?(?::| to))"
    r" (?P<work>.+)",
    r"(?:remind (?:me|us)(?: later| tomorrow| (?:next|on) \w+)?|(?:don't|do not) let me forget) to (?P<what>.+)",
    r"(?:add|make|leave) a to-?do (?:for|about) (?!each|every|all)(?P<what>.+?)(?:,? and .*)?$",
    r"(?:put|add) (?P<what>.+) (?:on|to|in) (?:the|my|our) (?:backlog|to-?do list)$",
)
_OF_A_NEED = ("task:", "up:", "reminder:", "forget to", "remember to", "[ ]", "need to", "have to", "must ", "should ")
_NEEDS = (
    r"(?:(?:task|follow[- ]?up|reminder):|(?:don't|do not) forget to|remember to|(?:we|i)(?:'ll| will)?"
    r"(?: (?:still|also|really))* (?:need to|have to|must|should)(?: also)?) (?P<work>.+)",
    r"[-*] \[ \] (?P<what>.+)",
)
_HEADINGS = ("todo:", "todos:", "to do:", "to-do:", "for later:", "todo for later:")

_OF_A_DEFERRAL = (
    r"(?i)\b(?:later|follow[- ]?up|wait|for now|yet|next|another|separate|future|own pr|\w+day|tomorrow|eventually"
    r"|some ?(?:time|point|other)|down the|after|once|until|postpone|defer|park|shelve|punt|off|back to|revisit)\b"
)
_TIME = (
    r"(?:(?:in|as|at|for|with|to|until|till|on) )?(?:later(?: on| today| this \w+)?|tomorrow(?: morning)?|eventually"
    r"|(?:next |this )?(?:mon|tues|wednes|thurs|fri|satur|sun)day|at some point|some ?(?:time|day)"
    r"|down the (?:road|line)|(?:after|once) (?:the |this |we |v(?=\d))(?:[\w.-]+ ){0,2}?"
    r"(?:release|launch|demo|freeze|merge|ship|land|holiday|weekend|is (?:out|in|merged|released))(?:e?s|e?d)?"
    r"|(?:(?:an?|the|some) )?(?:(?:fast[- ])?follow[- ]?up(?: (?:pr|mr|pull request|commit|change|patch|ticket|issue"
    r"|task|branch))?|(?:separate|different|its own) (?:pr|mr|pull request|ticket|session)|(?:another|(?<=some )other"
    r"|later|future|next) (?:pr|mr|pull request|ticket|session|release|version|sprint|milestone|phase|iteration|pass"
    r"|day|time|date|week|month|quarter|year)))"
)
_TIMED = (
    rf"(?i)(?:(?P<rest>.*?)(?:^| )(?P<when>{_TIME})(?: (?:though|instead|then|too|as well|please|anyway)"
    r"| (?:and|when|once|after|so|because|since) .*)?$)"
)
_TIME_FIRST = r"(?i)^(later(?: on)?|tomorrow|eventually|at some point|next \w+|in a (?:follow[- ]?up|later)(?: pr)?),? "
# The time belongs to something else: "a button to retry later", "Node 18 or later", "so that it runs later".
_OF_ANOTHER_TIME = (
    r"(?i)\b(?:so|that \w+ \w+|which|when|where|because|says?|can|will|should|is|are|was|we|gets?|runs?|happens?"
    r"|no|not|nothing)\b(?!-)|n't\b|\bthat \w+s$|\b(?:or|and|for|again|much|bit|little|slightly|than|from|of|by|to"
    r"|(?:second|minute|hour|day|week|line)s?|\dm?s|to (?:be \w+|(?-i:[a-z]+)(?: it| them)?))$"
)
# These need no time.
_SET_ASIDE = (
    r"(?:postpone|park(?= the| it| this)|shelve|punt on|put off|hold off(?: on| with)?|defer(?= .* for now$)"
    r"|(?:defer|leave(?= .* for now$))(?= .*\b(?:work|bugs?|fix|refactor\w*|clean-?up|migration|upgrade|rewrite)"
    r"(?: for now)?$)) (?P<what>.+?)"
    r"(?: for now| (?P<when>(?:until|till) .+))?$",
    r"(?:skip|(?:don't|do not) (?:worry about|bother with)) "
    r"(?P<what>(?!.*\b(?:tests?|lint\w*|checks?|hooks?|ci|step)\b).+?) (?:for now|yet)$",
    r"(?P<what>.+?) (?:can|could|will have to|has to|have to|will need to) wait(?: (?:for now|a bit|a while|though"
    r"|(?P<when>(?:until|till) (?:after|we|i|v\d|(?-i:[A-Z]\w*))\b.*)))?$",
)
# These are followed by "for", "to" or "until", and a time.
_LEFT = r"(?i)(?:leave|defer|postpone|push|punt(?: on)?|park|table|bump|hold off on|(?P<stores>save|keep)) (?P<what>.+)"
_NOUN_OF_WORK = r"(?i)(?:ing|ation|refactor|clean-?up|rename|rewrite|docs|tests|work|support)$"
_THING_FIRST = (
    r"(?i)(?P<what>.+?)(?: can (?:wait|come|follow|be (?:done|fixed|added|handled|left))| (?:will have to|has to) wait"
    r"| (?:we|i)(?:'ll| will| can) (?:do|fix|add|handle)|(?P<is>'s| is| are| (?:can|will|should) (?:be|go|come)))$"
)

_BETWEEN_CLAUSES = (
    r"(?i)(?:[,;]| [-–—]+) (?:but |and )?|—| but |(?:(?<= now)|(?<= first)|(?<= today)) and "
    r"| and (?=(?:we|i|let's|leave|postpone|park|hold off|defer|do)\b)"
)
_QUESTION = r"(?i)(?:(?:can|could|would) (?!you)|(?:should|shall|do|does|did|is|are|will|why|what|how|when|which) )"
_NOT_MEANT = r"(?i)\b(?:always|every time|whenever|from now on)\b|^never\b|(?:^|\s)(?://|/\*|#|<!--) *todo"
_SUPPOSING = r"(?i)\b(?:if|unless|in case|might)\b"
_POINTER = r"(?i)(?:it|that|this|them|those|these)(?: one| part| bit| up| out| properly)?$"
_BARE_THING = r"(?i)((?:the )?\S+(?: \S+)?) (later|in a follow-?up(?: pr)?|next (?:week|sprint))"
_NO_THING = rf"{_OF_ANOTHER_TIME}|\b(?:it|you|\w*try|talk)\b"
_PLAINLY_LATER = r"(?i)later|tomorrow|next|eventually|some|at some|in a (?:follow|later|fut)"
_PROVISIONAL = r"(?i)(?:let's )?(?:skip|ignore|leave|forget|don't|do not|not|no need)\b|.* for now$"
_OTHER_ORDER = r"(?i)(?:use|keep|log|make|put) "
_CONTENTMENT = r"(?i)\b(?:fine|good|great|ok|okay|enough|works?|pass(?:es)?)(?: for now)?$|\?$"
_DATE = r"^(?:on )?(?=next|tomorrow|\w+day)"
_EMPTY_WORDS = (
    "rest other others one ones thing things stuff something anything everything else part bit first second third last"
    " remaining item items point points option step number comment comments two three both now later please properly"
    " up more tomorrow"
)
_ACKNOWLEDGEMENT = (
    r"(?i)\W*(?:(?:ok|okay|sure|right|yes|agreed|understood|got it|thanks|will do|sounds good)\W*)*"
    r"(?:$|noted\b|(?:i(?:'ll| will) (?:remember|remind|keep (?:that|it) in mind)|i(?:'ve| have) noted)\b)"
)


class Opening(NamedTuple):
    text: str
    is_need: bool = False
    """Whether it only says that something is to be done, as "we need to…" does. An agent takes that for an order."""


class _Deferral(NamedTuple):
    what: str
    when: str = ""
    verb: str = ""


def opened(sentences: list[str]) -> list[Opening]:
    """Returns what these sentences of one message put off, each in words that stand alone."""
    openings, is_listing, before = list[Opening](), False, ""
    for sentence in sentences:
        item = sentence.removeprefix("- [ ] ")
        if is_listing and re.match(_VERB, item):
            sentence = f"TODO: {item}"
        else:
            is_listing = sentence.lower() in _HEADINGS
        found = _openings(sentence, before)
        openings += found
        before = "" if found else sentence
    return [one._replace(text=one.text[0].upper() + one.text[1:]) for one in openings if "“…”" not in one.text]


def is_acknowledgement(reply: str) -> bool:
    """Whether an agent merely takes note."""
    return bool(re.match(_ACKNOWLEDGEMENT, reply[:200].replace("’", "'")))


def _openings(sentence: str, before: str) -> list[Opening]:
    lower = sentence.lower()
    may_note, may_need = (any(map(lower.__contains__, words)) for words in (_OF_A_NOTE, _OF_A_NEED))
    may_defer = re.search(_OF_A_DEFERRAL, sentence)
    if not (may_note or may_need or may_defer) or re.search(_NOT_MEANT, sentence):
        return []
    said = _without_question(sentence)
    for start in _clause_starts(said) if may_note else ():
        if noted := _noted(_NOTES, said[start:]):
            return [Opening(noted)]
    if may_defer and (texts := _put_off(said, before)):
        return list(map(Opening, texts))
    needed = _noted(_NEEDS, said) if may_need else ""
    return [Opening(needed, is_need=True)] if needed else []


def _clause_starts(sentence: str) -> list[int]:
    return [0, *(gap.end() for gap in re.finditer(_BETWEEN_CLAUSES, sentence))]


def _without_question(sentence: str) -> str:
    """A request that starts with "can you" is no question."""
    if not sentence.endswith("?"):
        return sentence.rstrip(".!: ")
    for start in _clause_starts(sentence):
        if re.match(_QUESTION, sentence[start:]):
            return sentence[:start].rstrip(",;-–— ")
    return sentence.rstrip("? ") if re.search(r"(?i)\b(?:can|could) you\b", sentence) else ""


def _bare(clause: str) -> str:
    return re.sub(_LEAD, "", clause)


def _first_match(patterns: tuple[str, ...], text: str) -> re.Match[str] | None:
    return next(filter(None, (re.match(pattern, text, re.IGNORECASE) for pattern in patterns)), None)


def _noted(patterns: tuple[str, ...], text: str) -> str:
    """In a pattern, the group `work` must start with a verb, and `what` need not."""
    found = _first_match(patterns, _bare(text))
    if not found:
        return ""
    what = re.split(r",? (?:but|please$|(?:can|could) you)\b", found[found.lastgroup or 0])[0]
    verb = re.match(_VERB, what)
    if verb is None:
        return what if found.lastgroup == "what" and _content(what) and not what.startswith("never") else ""
    return what if _names_something(what[verb.end() :]) else ""


def _put_off(sentence: str, before: str) -> list[str]:
    texts, earlier = list[str](), _bare(before).rstrip(".! ")
    joined = re.sub(_TIME_FIRST, r"\1 ", _bare(sentence))
    for clause in filter(None, map(_bare, re.split(_BETWEEN_CLAUSES, joined))):
        if re.search(_SUPPOSING, clause):
            break
        deferral = _deferral(clause) or _contrast(clause, sentence)
        if deferral is None:
            earlier = clause
            continue
        if re.match(_POINTER, deferral.what):
            texts.append("" if re.match(_THE_PERSONS_PART, clause) else _with_antecedent(clause, earlier))
        elif _names_something(deferral.what):
            texts.append(_worded(deferral, earlier))
        earlier = ""
    return list(filter(None, texts))


def _deferral(clause: str) -> _Deferral | None:
    if first := re.match(_TIME_FIRST, clause):
        clause = f"{clause[first.end() :]} {first[1][0].lower()}{first[1][1:]}"
    we = re.match(_WE, clause)
    subject, rest = (we[0].lower(), clause[we.end() :]) if we else ("", clause)
    if timed := re.match(_TIMED, rest):
        return _timed_deferral(subject, timed["rest"], timed["when"])
    if back := re.match(r"(?i)(?:(?:come|get|circle) back to|revisit) (.+)", rest):
        return _Deferral(back[1], "", "come back to") if "ll " in subject else None
    found = _first_match(_SET_ASIDE, rest)
    return found and _Deferral(found["what"], found.groupdict().get("when") or "")


def _contrast(clause: str, sentence: str) -> _Deferral | None:
    """As in "CSV now, XLSX later", which has no verb."""
    found = re.fullmatch(_BARE_THING, clause)
    if not found or not re.search(r"(?i)\b(?:now|first|today)\b", sentence) or " but " in sentence:
        return None
    is_sentence = re.match(_VERB, clause) or re.search(_NO_THING, found[1])
    return None if is_sentence else _Deferral(found[1], found[2])


def _timed_deferral(subject: str, rest: str, when: str) -> _Deferral | None:
    """`subject` is such as "we'll ", and is empty for an order."""
    is_of_planning = re.search(r"(?i)follow|\b(?:pr|mr|request|sprint|ticket)$", when)
    if rest in ("", "maybe", "probably"):  # "not the caching now, maybe in a follow-up"
        return _Deferral("it", when) if is_of_planning or when == "later" else None
    if (left := re.match(_LEFT, rest)) and re.match(r"(?i)for |to |until |till ", when):
        is_of_data = left["stores"] and when == "for later" and not re.search(_NOUN_OF_WORK, rest)
        return None if is_of_data else _Deferral(left["what"], when)
    if thing := re.match(_THING_FIRST, rest):
        is_plain = not thing["is"] or is_of_planning or when.startswith("for ")
        return _Deferral(thing["what"], when) if is_plain else None
    verb = re.match(_VERB, rest)
    name, what = (verb[0].strip(), rest[verb.end() :]) if verb else rest.partition(" ")[::2]
    # In "migrate to vite later", the word before the time is no verb.
    has_target = re.match(r"(?i)migrate|upgrade|switch|port|move|bump|convert|rename|add (?!an? )", rest)
    if re.search(_OF_ANOTHER_TIME, re.sub(r"\bto (?=\S+$)", "", what) if has_target else what):
        return None
    if re.match(r"(?i)(?:for|with|to|until|till) (?!.*follow)", when):  # "the notes for the next release"
        return None
    if subject:  # "we can look it up later" only says what will be possible
        is_meant = bool(verb or (name.lower() not in _NO_WORK and (is_of_planning or " can " not in subject)))
    else:
        is_plainly_later = re.match(_PLAINLY_LATER, when)
        is_meant = bool(verb and (verb["attend"] or (is_plainly_later and (verb["work"] or is_of_planning))))
    return _Deferral(what, when, "" if name.lower() == "do" else name) if is_meant else None


def _worded(deferral: _Deferral, earlier: str) -> str:
    what, when, verb = deferral
    if verb:
        return f"{verb} {what} {when}".strip()
    sibling = re.search(r" [A-Z]\w+ ([a-z]+) (?:for now|first|today)\b", earlier)
    if sibling and re.fullmatch(r"[A-Z]\w+", what):  # "Only the CSV export for now; XLSX can wait"
        what = f"{what} {sibling[1]}"
    time = re.sub(r"^(?:(?:in|as|at|with) )?(?=an? )", "for ", re.sub(_DATE, "until ", when))
    time = "" if when.endswith("later") else time
    return re.sub(r"(?i)^the ", "", what) + (f" (put off {time})" if time else " (put off)")


def _with_antecedent(clause: str, remark: str) -> str:
    """Joins "we'll fix it later" to the remark that says what "it" is. After an order, it may be anything."""
    is_set_aside = re.match(_PROVISIONAL, remark)
    is_order = re.match(_WE, remark) or re.match(_VERB, remark) or re.match(_OTHER_ORDER, remark)
    is_complaint = re.search(r"(?i)\w(?: (?:is|are|has|have|need|still|never|keep|[a-z]+s)\b|n't )", remark)
    is_content = re.search(_CONTENTMENT, remark)
    if (is_set_aside or (is_complaint and not is_order)) and not is_content and len(_content(remark)) > 1:
        return f"{remark}; {clause if clause.startswith('I') else clause[0].lower() + clause[1:]}"
    return ""


def _names_something(what: str) -> bool:
    return bool(_content(what)) and not re.match(r"(?i)(?:it|that|them|those|i|we|you)\b(?!-)", what)


def _content(words: str) -> list[str]:
    empty = index_terms(_EMPTY_WORDS)[0]
    return [term for term in index_terms(words)[0] if term not in empty and len(term) > 1 and not term.isdigit()]
