"""What the form of a request says, whatever its subject."""

import re

from loregraph.language.english import ASSENT, FILLER_WORDS, PLEASANTRY
from loregraph.language.terms import index_terms

_COMMAND = re.compile(r"\s*/([\w:.-]+)(?:\s|$)")  # not a path, such as /etc/hosts
_SMALL_TALK = re.compile(rf"(?i)\W*+(?:(?:{ASSENT}|{PLEASANTRY}|no|nope|so|very|much|all)\b\W*+)*+$")
_CLAUSE = re.compile(r"(?i)[.?!;]\s|\n|\b(?:and )?(?:then|after that|afterwards)\b")
_PLACE = re.compile(r"https?://\w|(?<![\w/])[\w.-]{1,80}/[\w/.-]{1,200}\.[a-z]{1,4}\b")
_FILLERS = frozenset(index_terms(" ".join([*FILLER_WORDS, *re.findall(r"\w+", PLEASANTRY + ASSENT)]))[0])
_LONG = 60  # words
_SHORT = 3


def command_in(request: str) -> str | None:
    return found[1] if (found := _COMMAND.match(request)) else None


def is_small_talk(request: str) -> bool:
    return _SMALL_TALK.match(request) is not None


def telling(text: str) -> set[str]:
    """The terms that could name a subject."""
    return set(index_terms(text)[0]) - _FILLERS


def is_slight(request: str) -> bool:
    """Whether it says too little for its meaning to be worth weighing."""
    subjects = len(telling(request))
    return subjects == 0 or (
        subjects == 1 and len(request.split()) <= _SHORT and request.isascii() and "?" not in request
    )


def names_a_place(request: str) -> bool:
    """A URL or a file, which no answer can see into without a tool."""
    return _PLACE.search(request) is not None


def has_several_steps(request: str) -> bool:
    return len(request.split()) > _LONG or sum(len(index_terms(part)[0]) > 1 for part in _CLAUSE.split(request)) > 1
