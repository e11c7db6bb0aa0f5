"""Sentences that open a task, and those that say that one is done."""

import re
from functools import lru_cache
from typing import NamedTuple

from loregraph.language.terms import index_terms

WORK = (
    "add|fix|implement|write|rewrite|create|build|refactor|migrate|update|upgrade|remove|delete|rename|replace|deploy"
    "|document|set up|configure|install|port|merge|release|rotate|clean up|review|investigate"
)
_CHORES = (
    f"{WORK}|test|check|finish|send|email|call|book|buy|pay|renew|schedule|submit|prepare|order"
    "|cancel|publish|move|bump|handle|drop|convert|ship|back up|export|import|look into|follow up|speed up|run"
)
_DID = (
    "added|fixed|implemented|wrote|written|rewrote|rewritten|created|built|refactored|migrated|updated|upgraded|removed"
    "|deleted|renamed|replaced|deployed|documented|configured|installed|ported|merged|released|rotated|finished"
    "|reviewed|completed|shipped|resolved|sent|paid|renewed|submitted|booked"
)
_LEAD = r"(?:(?:ok|okay|also|and|then|next|now|so|oh|but|later|first|finally|tomorrow)\b,? )*"
_OPENS = re.compile(
    rf"""{_LEAD}(?:
        (?:(?:to-?do|task|action\ item):|todo|[-*]\ \[\ \])\s+(?P<listed>.+)
      | (?:please\ )?(?:remind\ me|(?:don't|do\ not)\ (?:let\ me\ )?forget)\ to\ (?P<chore>(?:{_CHORES})\ .+)
      | (?:we|i)(?:'ll|\ will)?(?:\ (?:still|also|really))*\ (?:need\ to|have\ to|must|should)(?:\ also)?
            \ (?P<need>(?:{_CHORES})\ .+)
      | (?:please\ |(?:can|could)\ you\ (?:please\ |also\ )?|let's\ |i\ need\ you\ to\ )?(?P<order>(?:{WORK})\ .+)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENING_HINT = re.compile(rf"(?i)\b(?:{WORK}|to-?do|task|action|remind|forget|need|have to|must|should)\b|\[ \]")
_STANDING = re.compile(r"(?i)\b(?:always|never|every time|whenever|from now on|sometime|someday|one day)\b")
# "Build failed" and "Update is slow" start with a noun.
_NOT_AN_ORDER = re.compile(
    r"(?i)\w+(?: up)? (?:\w+ )?(?:is|was|are|were|has|of|fails?|failed|takes|took|works|looks|went|done)\b|\w+ me\b"
)
_WITHOUT_OBJECT = re.compile(r"(?i)\w+(?: up)? (?:it|one|that|those|them|things?|something|stuff|\w+ly)\b(?!-)")
_AFTERTHOUGHT = r",? (?:but|please$|(?:can|could) you)\b"
_CLOSES = re.compile(
    rf"""{_LEAD}(?:(?:done|good\ news|great|yes)\W+)?(?:
        (?P<subject>.{{2,100}}?)(?:'s|\ is|\ are|\ was|\ were|\ has\ been|\ have\ been)(?:\ (?:now|all|finally))*
            \ (?P<state>done|complete|{_DID})(?:\ now)?(?:\W*$|[,;]|\ (?:and|in|on|by)\b)
      | (?:(?:i|we)(?:'ve|\ have)?\ )?(?:(?:just|finally|now|also|already)\ )?(?P<verb>{_DID})\ (?P<object>.+)
      | (?:all\ )?done\W*$
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSING_HINT = re.compile(rf"(?i)\b(?:done|complete|{_DID})\b")
_DOUBT = re.compile(
    r"(?i)n't\b|\?|\b(?:not|never|no|none|nothing|neither|yet|if|when|once|until|unless|whether|before|after|almost|nearly"
    r"|half|part|partly|partially|mostly|some|maybe|think|thought|hope|wish|assum\w+|suppos\w+|should|will|sure|ensure|but|except)\b"
)
_ANY_VERB = frozenset({"done", "complete", "completed", "finished", "resolved", "shipped", "merged", "implemented"})
_MAKING = frozenset(index_terms("add write create build implement set configure")[0])
_VERBS = frozenset(index_terms(_CHORES.replace("|", " "))[0]) - {"export", "import", "test", "email", "order"}


class Completion(NamedTuple):
    terms: frozenset[str]
    """What is said to be done. Empty for a bare "Done"."""
    verb: str
    """The term of what was done to it, or nothing for a verb such as "finished"."""


class Opening(NamedTuple):
    text: str
    ordered: bool
    """Whether the listener is told to do it now, so that their "Done" is about the work."""


def opened(sentences: list[str]) -> list[Opening]:
    tasks = []
    for sentence in sentences:
        found = _OPENS.match(sentence) if _OPENING_HINT.search(sentence) else None
        if not found or _STANDING.search(sentence) or "“…”" in sentence:
            continue
        task = re.split(_AFTERTHOUGHT, found[found.lastgroup or 0])[0].rstrip(".!?: ")
        asked = sentence.endswith("?") and not re.search(r"(?i)\b(?:can|could) you\b", sentence)
        vague = len(index_terms(task)[0]) < 2 or _WITHOUT_OBJECT.match(task)
        if not asked and not vague and not (found["order"] and _NOT_AN_ORDER.match(task)):
            tasks.append(Opening(task[0].upper() + task[1:], bool(found["order"])))
    return tasks


def completed(sentences: list[str]) -> list[Completion]:
    done = []
    for sentence in sentences:
        found = _CLOSES.match(sentence) if _CLOSING_HINT.search(sentence) and not _DOUBT.search(sentence) else None
        if found:
            what = re.split(r"[,;:(]| (?:and|so|by|because|which|with) ", found["subject"] or found["object"] or "")[0]
            verb = (found["state"] or found["verb"] or "done").lower()
            done.append(
                Completion(frozenset(index_terms(what)[0]), "" if verb in _ANY_VERB else index_terms(verb)[0][0])
            )
    return done


@lru_cache(maxsize=1000)
def _terms(task: str) -> tuple[str, ...]:
    return tuple(index_terms(task)[0]) or ("",)


def fit(completion: Completion, task: str) -> float:
    """How surely a completion is that of a task, from 0 to 1."""
    verb, *rest = _terms(task)
    said = completion.terms - {verb}
    wanted = set(rest) if verb in _VERBS else {verb, *rest}
    shared = len(completion.terms & wanted)
    if completion.verb and verb in _VERBS and completion.verb != verb and not {verb, completion.verb} <= _MAKING:
        return 0.0  # to have deployed something is not to have documented it
    if not shared or (shared < 2 and len(said) > 1) or shared < min(len(said), len(wanted)) * 0.6:
        return 0.0
    return shared / len(said | wanted)
