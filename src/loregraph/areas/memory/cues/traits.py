"""What a person says about themselves and how they want things done, and which such statements clash."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from loregraph.areas.memory.cues.tasks import WORK
from loregraph.areas.memory.results import Category
from loregraph.language.names import slug
from loregraph.language.patterns import lazy_pattern
from loregraph.language.terms import index_terms
from loregraph.model.frozen import frozen

_LONGEST = 200
_DO = (
    f"{WORK}|use|run|ask|commit|push|force|put|keep|include|check|test|answer|reply|respond|explain|show|prefer|format|sort"
    "|pin|sign|squash|rebase|amend|touch|edit|modify|change|store|log|print|hard-?code|mock|skip|call|name|cite|prefix"
    "|indent|validate|return|import|open|confirm|wrap|type|annotate|end|mention|apologi[sz]e|lint"
    "|make sure|tell me|give me"
)
_LEAD = (
    r"(?:(?:ok|okay|also|and|but|so|oh|no|actually|btw|by the way|in general|generally|personally|now"
    r"|these days|remember to|remember this(?=:)|remember|reminder|pls|note|important|rule|please"
    r"|one more thing|(?:hi|hey|hello)(?: claude| codex| gemini)?)\b[,:]? )*"
)
_JOB = (
    r"(?:developer|engineer|programmer|scientist|designer|architect|researcher|analyst|manager|student"
    r"|teacher|writer|sre)"
)
_RULES: tuple[tuple[Category, str], ...] = (
    ("rule", rf"(?:(?:you|we) (?:should|must) )?(?:always|never) (?:{_DO})\b"),
    (
        "rule",
        r"(?:from now on|going forward|in (?:the )?future),? (?:please )?(?:always |never |don't "
        rf"|do not )?(?:{_DO})\b",
    ),
    ("rule", rf"(?:don't|do not) (?:ever (?:{_DO})\b|(?:{_DO})\b.*\b(?:ever|again)\W*$)"),
    ("rule", rf"(?:you (?:can|may) |don't |do not )?(?:{_DO})\b.* (?:from now on|going forward)$"),
    ("preference", r"i (?:no longer (?:prefer|use) |(?:don't|do not) (?:prefer|use) .* any ?more$)"),
    ("rule", rf"i (?:want|need|would like) you to (?:always|never) (?:{_DO})\b"),
    (
        "preference",
        r"i (?:(?:really|much|strongly|generally|usually|always|now|still|actually) )?prefer (?!(?:it|that"
        r"|this|these|those|the (?:first|second|last|other|former|latter)|your|option)\b)",
    ),
    ("preference", r"i (?:always|never) (?:use|write|indent|format|commit|rebase|squash)\b"),
    (
        "preference",
        r"my (?:preferred|favou?rite) (?:\w+ )?(?:language|editor|shell|framework|library|database|tool|ide|os) is\b",
    ),
    ("style", r"keep (?:your |all )?(?:answers|replies|responses|explanations|comments|commit messages) \w"),
    (
        "expertise",
        r"i(?:'m| am) (?:an expert|(?:very |quite )?(?:experienced|proficient|fluent)|new(?= to)"
        r"|a beginner) (?:in|with|at|to) (?!(?:this|that|it|the|all|here)\b)",
    ),
    ("expertise", r"i(?: have|'ve got) (?:\w+ ){1,2}years of (?:\w+ )?experience\b"),
    (
        "education",
        r"i (?:have|hold|earned|got) (?:an?|my) (?:ph\.?d|doctorate|master'?s|bachelor'?s|[bm]sc|mba"
        r"|degree)(?: degree)? (?:in|from)\b",
    ),
    ("education", r"i (?:studied \w+(?: \w+)? at|majored in|graduated from) "),
    ("context", rf"i(?:'m| am) an? (?:[\w-]+ ){{0,3}}{_JOB}\b"),
    (
        "context",
        r"(?:i work (?:as an?|at) (?!(?:it|night|home|the)\b)|my name is |my time ?zone is |i (?:develop"
        r"|work) on (?:an? )?(?:mac|linux|windows|ubuntu))",
    ),
    (
        "interest",
        r"(?:my hobbies (?:are|include)|i(?:'m| am) (?:really |very )?passionate about) (?!(?:it|this|that)\b)",
    ),
)
_HINTS = (
    *("always", "ever", "again", "now on", "forward", "future", "no longer", "anymore", "any more", "prefer", "favo"),
    *("keep ", "i'm ", "i am ", "years of", "phd", "ph.d", "doctorate", "master", "bachelor", "bsc", "msc", "mba"),
    *("degree", "studied", "majored", "graduated", "i work", "i develop", "my name", "my time", "hobbies"),
)
"""No rule above matches a text without one of these. Most prompts are thus spared the time to compile the rules."""
_PLACES = ("project", "repo", "codebase", "code base", "workspace")
_PASSING = lazy_pattern(r"(?i)\?|“…”|\b(?:for now|today|right now|here|this|these|kidding|never mind|if you want)\b")
_PROJECT = r"(?:project|repo|repository|repositories|code ?base|monorepo|workspace)s?"
_HERE = lazy_pattern(
    rf"(?i)\b(?:only )?(?:(?:everywhere )?(?:in|for|on|within|throughout) (?:this|our) {_PROJECT}"
    r"|(?:around |in )?(?<!from )here)\b(?: only)?"
)
_REPOSITORY = r"(?:project|repo|repository|repositories|code ?base)s?"
# "Each project in the solution" and "all project files" are parts of one repository.
_EVERYWHERE = lazy_pattern(
    rf"""(?ix)\b(?:
        (?:in|for|on|across|to|with)\ (?:all|every|each|any)(?:\ one)?(?:\ of)?
            (?:\ my(?:\ other|\ future)?\ {_REPOSITORY}|\ {_REPOSITORY}\ (?:of\ mine|i\ work\ on))
      | (?:in|for|on|across)\ (?:all|every|any)(?:(?:\ of)?\ our)?(?:\ other|\ future)?\ {_REPOSITORY}
      | across\ my\ {_REPOSITORY} | ^globally
      | (?:whatever\ the|no\ matter\ (?:the|which|what)|regardless\ of(?:\ the)?)\ {_REPOSITORY}
    )(?=\W*$|[,:](?!\ (?:except|but|apart|unless))
        |\ (?:always|never|i|we|you|use|please|don't|from\ now|going|too)\b)"""
)
_FOR_EACH_PART = lazy_pattern(r"(?i)\b(?:run|build|test)\b.* (?:for|on|across) (?:all|every) projects?\W*$")
_NOT_EVERYWHERE = lazy_pattern(r"(?i)(?:\bnot|n't)(?: apply| hold)? (?:(?:in|for|to) (?:all|every)|everywhere)\b")
_OF_THE_LAST = lazy_pattern(r"(?i)(?:and )?(?:this|that|it)(?: rule)?(?: applies| goes| holds| is|'s)\b")
# A choice of a tool is a standing one when it says where it holds.
_CHOICE = lazy_pattern(r"(?i)(?:(?:i|we) (?:always |never )?)?use (?!(?:a|an|the|it|that)\b)")
# These say what the program is to do, not the agent.
_OF_THE_CODE_AT_HAND = (
    r"(?i)\bprefer (?:an?|the|to) .*\bhere\b|^always (?:write|return|print|store) (?:[\"`]|an? empty|nil|null|none|\d)"
    r"|^(?:always|never) (?:return|print|log|show|store|call|validate|sort) .*\b(?:while \w+ing|(?:when|if) (?:an?|the"
    r"|there|it|no|nothing)|in (?:the|that) (?:\w+ )?(?:handler|function|method|loop|case|dialog|list|output))\b"
)
# What follows such a sentence is material to work on, or is said of something else.
_FOR_ANOTHER = (
    r"(?i)(?:please |(?:can|could) you )?(?:draft|pretend|imagine|role-?play"
    r"|(?:re)?(?:write|create)\b.*\b(?:prompt|rules|instructions|guidelines|guide|bio|email|letter|story|post|dialogue)\b)"
)
_FILLERS = r"(?i)\b(?:really|much|strongly|generally|usually|still|actually|please|now|everywhere)\b"
_OF_STYLE = lazy_pattern(
    r"(?i)\b(?:docstrings?|answers?|replies|responses|explanations|concise|verbose|emojis?|tone|bullet)\b"
)
_CLAUSE = lazy_pattern(
    r",? (?:and|but|so) (?=(?:i|always|never|can|could|please|need|want|would|let's|currently)\b)|; "
    r"|, (?=(?:can|could|please)\b)",
    re.IGNORECASE,
)

# Choices of which a person makes one. Words joined by a slash are the same choice.
_RIVALS = (
    "tabs spaces",
    "pytest unittest nose",
    "jest vitest mocha",
    "npm yarn pnpm bun",
    "pip poetry uv conda pipenv",
    "vim/neovim emacs vscode",
    "bash zsh fish",
    "rebase merge",
    "camelcase snakecase",
    "concise/short/brief/terse verbose/long/detailed/thorough",
    "british american",
)
_CHOICES = {
    index_terms(word)[0][0]: (group, choice)
    for group in _RIVALS
    for choice in group.split()
    for word in choice.split("/")
}
_ONE_KIND_OF = frozenset(index_terms("quotes mode theme docstrings imports indentation case spelling units")[0])
_ABOUT_LIKING = frozenset(
    index_terms(
        "prefer preferred favorite favourite always never ever use using really much strongly generally"
        " usually now still actually please keep want like forward future anymore longer everywhere"
    )[0]
)


Reach = Literal["here", "everywhere"]


class Claim(NamedTuple):
    category: Category
    text: str
    reach: Reach | None = None
    """Where it holds, if the person has said so."""


def may_claim(text: str) -> bool:
    lower = " ".join(text.lower().replace("’", "'").split())
    is_choice = "use " in lower and any(place in lower for place in _PLACES)
    return is_choice or any(hint in lower for hint in _HINTS)


def claims(sentences: list[str]) -> list[Claim]:
    found: list[Claim] = []
    last: list[Claim] = []
    for sentence in takewhile(lambda sentence: not re.match(_FOR_ANOTHER, sentence), sentences):
        if last and _OF_THE_LAST.match(sentence):  # "That goes for all my projects."
            found[-len(last) :] = [claim._replace(reach=claim.reach or reach_in(sentence)) for claim in last]
        clauses = _CLAUSE.split(sentence) if may_claim(sentence) else []
        last = list(filter(None, map(_claim, clauses)))
        found += last
    return found


def _claim(clause: str) -> Claim | None:
    text = _without_lead(clause)
    reach, bare = reach_in(text), _without_reach(text)
    category = next((name for name, pattern in _RULES if re.match(pattern, bare, re.IGNORECASE)), None)
    if not category and reach and _CHOICE.match(bare) and re.search(rf"(?i)\b{_PROJECT}\b", text):
        category = "rule"
    if not category or len(text) > _LONGEST or _PASSING.search(bare) or re.search(_OF_THE_CODE_AT_HAND, text):
        return None
    if not _stance(text).wanted | _stance(text).refused:
        return None
    if category == "preference" and _OF_STYLE.search(text):
        category = "style"
    return Claim(category, text[0].upper() + text[1:], reach)


@lru_cache(maxsize=5000)
def reach_in(text: str) -> Reach | None:
    """Where a sentence says that it holds."""
    widened = re.sub(r"(?i),? not (?:just|only) .*", "", text)
    if _HERE.search(widened):
        return "here"
    if _NOT_EVERYWHERE.search(widened) or _FOR_EACH_PART.search(widened):
        return None
    if _EVERYWHERE.search(widened) or re.fullmatch(rf"{_OF_THE_LAST.pattern} everywhere\W*", widened):
        return "everywhere"
    return None


def _without_lead(text: str) -> str:
    return re.sub(rf"(?i)^{_LEAD}", "", text).rstrip(".!, ")


def _without_reach(text: str) -> str:
    bare = _EVERYWHERE.sub("", _HERE.sub("", re.sub(r"(?i),? not (?:just|only) (?:here|(?:in )?this \w+)", "", text)))
    return _without_lead(" ".join(bare.split()).replace(", ,", ",").lstrip(",: "))


@frozen
class _Stance:
    wanted: frozenset[str]
    refused: frozenset[str]
    scope: frozenset[str]
    """What it is for: "Go" in "tabs in Go"."""
    noun: str
    """The last of two words that are wanted: "quotes" in "single quotes"."""


@lru_cache(maxsize=5000)
def _stance(text: str) -> _Stance:
    def terms(part: str) -> list[str]:
        return [term for term in index_terms(part.replace("going forward", ""))[0] if term not in _ABOUT_LIKING]

    stated = re.split(r" because | since ", _without_reach(text))[0]
    choice, *scope = re.split(r" (?:for|in|when|while) ", stated, maxsplit=1)
    against = r" (?:over|instead of|rather than|not) |, not " + r"|(?<!prefer) to (?=\w+$)" * ("prefer" in choice)
    first, *second = re.split(against, choice, maxsplit=1)
    wanted, refused = terms(first), terms("".join(second))
    if re.search(r"(?i)\b(?:never|don't|do not|no)\b", first):
        wanted, refused = refused, wanted
    return _Stance(
        frozenset(wanted), frozenset(refused), frozenset(terms("".join(scope))), wanted[1] if len(wanted) == 2 else ""
    )


@lru_cache(maxsize=5000)
def gist(text: str) -> str:
    """Equal for two wordings of one claim."""
    return slug(re.sub(_FILLERS, "", _without_reach(text)))


def clash(one: Claim, other: Claim) -> bool:
    """Whether a person cannot mean both."""
    if one.category == other.category == "expertise":
        levels = [re.fullmatch(r"(.*?) (?:in|with|at|to) (.+)", claim.text.lower()) for claim in (one, other)]
        return bool(levels[0] and levels[1] and levels[0][2] == levels[1][2])
    if not {one.category, other.category} <= {"rule", "preference", "style"}:
        return any(
            all(t.text.lower().startswith(fact) for t in (one, other))
            for fact in ("my name is", "i work at", "my time")
        )
    a, b = _stance(one.text), _stance(other.text)
    if a.scope and b.scope and not a.scope & b.scope:
        return False
    if (a.wanted and a.wanted == b.refused) or (b.wanted and b.wanted == a.refused):
        return True
    if not a.wanted or not b.wanted or a.wanted <= b.wanted or b.wanted <= a.wanted:
        return False
    choosing = "rule" not in (one.category, other.category)
    return _rivals(a.wanted, b.wanted) or (
        choosing and (a.noun == b.noun in _ONE_KIND_OF or _same_slot(one, other, a, b))
    )


def _same_slot(one: Claim, other: Claim, a: _Stance, b: _Stance) -> bool:
    """Two favourite editors; or Redis for caching, and Valkey for caching."""
    slots = [re.match(r"(?i)my (?:preferred|favou?rite) (.+?) is", claim.text) for claim in (one, other)]
    if slots[0] and slots[1]:
        return slots[0][1] == slots[1][1]
    purpose = re.search(r" for (?:\w+ing|the \w+|[a-z]+s)$", one.text)  # "for Python" leaves room for many tools
    return bool(purpose) and a.scope == b.scope and len(a.wanted) == len(b.wanted) == 1


def _rivals(one: frozenset[str], other: frozenset[str]) -> bool:
    picks = [{_CHOICES[term] for term in wanted & _CHOICES.keys()} for wanted in (one, other)]
    # "Short functions" and "long answers" are about different things.
    subjects = [wanted - _CHOICES.keys() for wanted in (one, other)]
    differ = {group for group, _ in picks[0]} & {group for group, _ in picks[1]} and not picks[0] & picks[1]
    return bool(differ) and (not all(subjects) or bool(subjects[0] & subjects[1]))
