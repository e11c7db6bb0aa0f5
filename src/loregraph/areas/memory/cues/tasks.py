"""Sentences that open a task, and those that say how one has fared."""

import re
from functools import lru_cache
from typing import NamedTuple

from loregraph.language.terms import index_terms

# These go into verbose patterns, which pass over a bare space.
WORK = (
    "add|fix|implement|write|rewrite|create|build|refactor|migrate|update|upgrade|remove|delete|rename|replace|deploy"
    "|document|set[ ]up|configure|install|port|merge|release|rotate|clean[ ]up|review|investigate"
)
_CHORES = (
    f"{WORK}|test|check|finish|send|email|call|book|buy|pay|renew|schedule|submit|prepare|order"
    "|cancel|publish|move|bump|handle|drop|convert|ship|back[ ]up|export|import|look[ ]into|follow[ ]up|speed[ ]up|run"
)
_DID = (
    "added|fixed|implemented|wrote|written|rewrote|rewritten|created|built|refactored|migrated|updated|upgraded|removed"
    "|deleted|renamed|replaced|deployed|documented|configured|installed|ported|merged|released|rotated|finished"
    "|reviewed|completed|shipped|resolved|sent|paid|renewed|submitted|booked"
)
_LEAD = r"(?:(?:ok|okay|also|and|then|next|now|so|oh|but|later|first|finally|tomorrow)\b,?\ )*"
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
_WITHOUT_OBJECT = r"(?i)\w+(?: up| into)? (?:it|one|that|those|them|things?|something|stuff|\w+ly)\b(?!-)"
_AFTERTHOUGHT = r",? (?:but|please$|(?:can|could) you)\b"
_CLOSES = rf"""(?ix){_LEAD}(?:(?:done|good\ news|great|yes)\W+)?(?:
        (?P<subject>.{{2,100}}?)(?:'s|\ is|\ are|\ was|\ were|\ has\ been|\ have\ been)(?:\ (?:now|all|finally))*
            \ (?P<state>done|complete|{_DID})(?:\ now)?(?:\W*$|[,;]|\ (?:and|in|on|by)\b)
      | (?:(?:i|we)(?:'ve|\ have)?\ )?(?:(?:just|finally|now|also|already)\ )?(?P<verb>{_DID})(?:\ (?P<object>.+)|\W*$)
      | (?:all\ )?done\W*$
    )"""
_CANCELS = r"(?:^|, )(?:(?:we|i|you) (?:don't|do not|no longer)|no) need to (.+)"
_REOPENS = (
    r"([^,]+?) (?:is |are )?still (?:there|broken|fail|happen|crash|not (?:fixed|done|work)|(?:doesn't|does not) work)"
)
_CLOSING_WORDS = frozenset(f"done|complete|{_DID}".split("|"))
_DOUBT = (
    r"(?i)n't\b|\?|(?<!-)\b(?:not|never|no|none|nothing|neither|yet|if|when|once|until|unless|whether|before|after|almost|nearly"
    r"|half|part|partly|partially|mostly|some|maybe|think|thought|hope|wish|assum\w+|suppos\w+|should|will|sure|ensure|but|except)\b(?!-)"
)
_ANY_VERB = frozenset({"done", "complete", "completed", "finished", "resolved", "shipped", "merged", "implemented"})
_MAKING = frozenset(index_terms("add write create build implement set configure")[0])
_VERBS = frozenset(index_terms(_CHORES.replace("|", " "))[0]) - {"export", "import", "test", "email", "order"}


class Outcome(NamedTuple):
    status: str
    terms: frozenset[str]
    """What it is said of. Empty for a bare "Done"."""
    verb: str = ""
    """The term of what was done to it, or nothing for a verb such as "finished"."""


class Opening(NamedTuple):
    text: str
    ordered: bool
    """Whether the listener is told to do it now, so that their "Done" is about the work."""


def opened(sentences: list[str]) -> list[Opening]:
    tasks, listing = [], False
    for sentence in sentences:
        if listing and re.match(rf"(?i)(?:{_CHORES}) ", sentence):  # an item below "TODO:"
            sentence = f"TODO: {sentence}"
        else:
            listing = sentence.lower() in ("todo:", "todos:", "to do:", "tasks:")
        hinted = sentence.partition(" ")[0].rstrip(":,").lower() in _FIRST_WORDS
        found = re.match(_OPENS, sentence) if hinted or any(map(sentence.__contains__, _OF_NEED)) else None
        if not found or re.search(_STANDING, sentence) or "“…”" in sentence:
            continue
        task = re.split(_AFTERTHOUGHT, found[found.lastgroup or 0])[0].rstrip(".!?: ")
        asked = sentence.endswith("?") and not re.search(r"(?i)\b(?:can|could) you\b", sentence)
        vague = len(index_terms(task)[0]) < 2 or re.match(_WITHOUT_OBJECT, task)
        if not asked and not vague and not (found["order"] and re.match(_NOT_AN_ORDER, task)):
            tasks.append(Opening(task[0].upper() + task[1:], bool(found["order"])))
    return tasks


def outcomes(sentences: list[str]) -> list[Outcome]:
    return list(filter(None, map(_outcome, sentences)))


def _outcome(sentence: str) -> Outcome | None:
    lower = sentence.lower()
    if lower.endswith("?"):
        return None
    if "need to" in lower and (found := re.search(_CANCELS, lower)):
        return Outcome("cancelled", _subject(found[1]))
    if " still " in lower and (found := re.search(_REOPENS, lower)):
        return Outcome("open", _subject(found[1]))
    if lower.startswith(("here it is", "here's ", "here is ", "here you go")):
        return Outcome("done", frozenset(), "write")
    hinted = not _CLOSING_WORDS.isdisjoint(lower.replace(",", " ").replace(";", " ").rstrip(".! ").split())
    if not hinted or re.search(_DOUBT, sentence) or not (found := re.match(_CLOSES, sentence)):
        return None
    verb = (found["state"] or found["verb"] or "done").lower()
    return Outcome(
        "done", _subject(found["subject"] or found["object"] or ""), "" if verb in _ANY_VERB else _terms(verb)[0]
    )


def _subject(words: str) -> frozenset[str]:
    return frozenset(index_terms(re.split(r"[,;:(]| (?:and|so|by|because|which|with|any ?more)\b", words)[0])[0])


@lru_cache(maxsize=2000)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(index_terms(text)[0]) or ("",)


def same_work(outcome: Outcome, task: str) -> bool:
    """To have deployed something is not to have documented it."""
    verb = _terms(task)[0]
    return outcome.verb in ("", verb) or verb not in _VERBS or {verb, outcome.verb} <= _MAKING


def fit(outcome: Outcome, task: str) -> float:
    """How surely an outcome is that of a task, from 0 to 1."""
    verb, *rest = _terms(task)
    said = outcome.terms - {verb}
    wanted = set(rest) if verb in _VERBS else {verb, *rest}
    shared = len(outcome.terms & wanted)
    if not shared or (shared < 2 and len(said) > 1) or shared < min(len(said), len(wanted)) * 0.6:
        return 0.0
    thing = re.split(r" (?:for|of|to|in|on|from) ", task)[0]  # the export job is not "tests for the export job"
    return (
        shared / len(said | wanted) if same_work(outcome, task) and outcome.terms & wanted & set(_terms(thing)) else 0.0
    )
