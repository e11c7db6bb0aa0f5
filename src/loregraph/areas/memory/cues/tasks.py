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
_OPENS = rf"""(?ix){_LEAD}(?:
        (?:(?:to-?do|task|action\ item):|todo|[-*]\ \[\ \])\s+(?P<listed>.+)
      | (?:please\ )?(?:remind\ me|(?:don't|do\ not)\ (?:let\ me\ )?forget)\ to\ (?P<chore>(?:{_CHORES})\ .+)
      | (?:we|i)(?:'ll|\ will)?(?:\ (?:still|also|really))*\ (?:need\ to|have\ to|must|should)(?:\ also)?
            \ (?P<need>(?:{_CHORES})\ .+)
      | (?:please\ |(?:can|could)\ you\ (?:please\ |also\ )?|let's\ |i\ need\ you\ to\ )?(?P<order>(?:{WORK})\ .+)
    )"""
# Most sentences have none of these words where it would matter, and meet no pattern.
_FIRST_WORDS = frozenset(
    re.findall(r"[a-z']+", f"{WORK} todo task action remind don't please can could let's")
    + re.findall("[a-z]{2,}", _LEAD)
    + ["to-do", "do", "-", "*"]
)
_OF_NEED = ("need ", "have to ", "must ", "should ")
_STANDING = r"(?i)\b(?:always|never|every time|whenever|from now on|sometime|someday|one day)\b"
# "Build failed" and "Update is slow" start with a noun.
_NOT_AN_ORDER = (
    r"(?i)\w+(?: up)? (?:\w+ )?(?:is|was|are|were|has|of|fails?|failed|takes|took|works|looks|went|done)\b|\w+ me\b"
)
_WITHOUT_OBJECT = r"(?i)\w+(?: up)? (?:it|one|that|those|them|things?|something|stuff|\w+ly)\b(?!-)"
_AFTERTHOUGHT = r",? (?:but|please$|(?:can|could) you)\b"
_CLOSES = rf"""(?ix){_LEAD}(?:(?:done|good\ news|great|yes)\W+)?(?:
        (?P<subject>.{{2,100}}?)(?:'s|\ is|\ are|\ was|\ were|\ has\ been|\ have\ been)(?:\ (?:now|all|finally))*
            \ (?P<state>done|complete|{_DID})(?:\ now)?(?:\W*$|[,;]|\ (?:and|in|on|by)\b)
      | (?:(?:i|we)(?:'ve|\ have)?\ )?(?:(?:just|finally|now|also|already)\ )?(?P<verb>{_DID})\ (?P<object>.+)
      | (?:all\ )?done\W*$
    )"""
_CLOSING_WORDS = frozenset(f"done|complete|{_DID}".split("|"))
_DOUBT = (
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
        hinted = sentence.partition(" ")[0].rstrip(":,").lower() in _FIRST_WORDS or any(
            map(sentence.__contains__, _OF_NEED)
        )
        found = re.match(_OPENS, sentence) if hinted else None
        if not found or re.search(_STANDING, sentence) or "“…”" in sentence:
            continue
        task = re.split(_AFTERTHOUGHT, found[found.lastgroup or 0])[0].rstrip(".!?: ")
        asked = sentence.endswith("?") and not re.search(r"(?i)\b(?:can|could) you\b", sentence)
        vague = len(index_terms(task)[0]) < 2 or re.match(_WITHOUT_OBJECT, task)
        if not asked and not vague and not (found["order"] and re.match(_NOT_AN_ORDER, task)):
            tasks.append(Opening(task[0].upper() + task[1:], bool(found["order"])))
    return tasks


def completed(sentences: list[str]) -> list[Completion]:
    done = []
    for sentence in sentences:
        hinted = not _CLOSING_WORDS.isdisjoint(
            sentence.lower().replace(",", " ").replace(";", " ").rstrip(".! ").split()
        )
        found = re.match(_CLOSES, sentence) if hinted and not re.search(_DOUBT, sentence) else None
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
