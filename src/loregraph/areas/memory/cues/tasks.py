"""Sentences that say how a task has fared."""

import re
from functools import lru_cache

from loregraph.language.terms import index_terms
from loregraph.model.frozen import frozen

# Some go into verbose patterns, which pass over a bare space.
WORK = (
    "add|fix|implement|write|rewrite|create|build|refactor|migrate|update|upgrade|remove|delete|rename|replace|deploy"
    "|document|set[ ]up|configure|install|port|merge|release|rotate|clean[ ]up|review|investigate"
)
CHORES = (
    f"{WORK}|test|check|finish|send|email|call|book|buy|pay|renew|schedule|submit|prepare|order"
    "|cancel|publish|move|bump|handle|drop|convert|ship|back[ ]up|export|import|look[ ]into|follow[ ]up|speed[ ]up|run"
)
_DID = (
    "added|fixed|implemented|wrote|written|rewrote|rewritten|created|built|refactored|migrated|updated|upgraded|removed"
    "|deleted|renamed|replaced|deployed|documented|configured|installed|ported|merged|released|rotated|finished"
    "|reviewed|completed|shipped|resolved|sent|paid|renewed|submitted|booked|dropped|moved|bumped|converted|handled"
)
_LEAD = r"(?:(?:ok|okay|also|and|then|next|now|so|oh|but|later|first|finally|tomorrow)\b,?\ )*"
_CLOSES = rf"""(?ix){_LEAD}(?:(?:done|good\ news|great|yes)\W+)?(?:
        (?P<subject>.{{2,100}}?)(?:'s|\ is|\ are|\ was|\ were|\ has\ been|\ have\ been)(?:\ (?:now|all|finally))*
            \ (?P<state>done|complete|in\ place|{_DID})(?:\ now)?(?:\W*$|[,;]|\ (?:and|in|on|by)\b)
      | (?:(?:i|we)(?:'ve|\ have)?\ )?(?:(?:just|finally|now|also|already)\ )?(?P<verb>{_DID})\ (?P<object>.+)
    )"""
_CANCELS = r"(?:^|, )(?:(?:we|i|you) (?:don't|do not|no longer)|no) need to (.+)"
_REOPENS = (
    r"([^,]+?) (?:is |are )?still (?:there|broken|fail|happen|crash|not (?:fixed|done|work)|(?:doesn't|does not) work)"
)
_CLOSING_WORDS = frozenset(f"done|complete|place|{_DID}".split("|"))
_DOUBT = (
    r"(?i)n't\b|\?|(?<!-)\b(?:not|never|no|none|nothing|neither|yet|if|when|once|until|unless|whether|before|after|almost|nearly"
    r"|half|part|partly|partially|mostly|some|maybe|think|thought|hope|wish|assum\w+|suppos\w+|should|will|sure|ensure|but|except"
    r"|to-?do|later|follow-?up|backlog|reminder)\b(?!-)"
)
_PUT_OFF = r" (?:\(put off|later\b|tomorrow\b|next \w+$|in a (?:follow|separate|later))"
_ANY_VERB = ("done", "complete", "completed", "in place", "finished", "resolved", "shipped", "merged", "implemented")
_MAKING = frozenset(index_terms("add write create build implement set configure")[0])
_VERBS = frozenset(index_terms(CHORES.replace("|", " "))[0]) - {"export", "import", "test", "email", "order"}


@frozen
class Outcome:
    status: str
    terms: frozenset[str]
    """What it is said of."""
    verb: str = ""
    """The term of what was done to it, or nothing for a verb such as "finished"."""

    @staticmethod
    def of(task: str) -> "Outcome":
        """Returns what it means that a task with these words is done."""
        verb, *rest = _terms(task)
        return Outcome("done", frozenset(rest), verb) if verb in _VERBS else Outcome("done", frozenset([verb, *rest]))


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
    hinted = not _CLOSING_WORDS.isdisjoint(lower.replace(",", " ").replace(";", " ").rstrip(".! ").split())
    if not hinted or re.search(_DOUBT, sentence) or not (found := re.match(_CLOSES, sentence)):
        return None
    verb = (found["state"] or found["verb"]).lower()
    return Outcome("done", _subject(found["subject"] or found["object"]), "" if verb in _ANY_VERB else _terms(verb)[0])


def _subject(words: str) -> frozenset[str]:
    return frozenset(index_terms(re.split(r"[,;:(]| (?:and|so|by|because|which|with|any ?more)\b", words)[0])[0])


@lru_cache(maxsize=2000)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(index_terms(text)[0]) or ("",)


def _same_work(outcome: Outcome, task: str) -> bool:
    """To have deployed something is not to have documented it."""
    verb = _terms(task)[0]
    return outcome.verb in ("", verb) or verb not in _VERBS or {verb, outcome.verb} <= _MAKING


def fit(outcome: Outcome, task: str) -> float:
    """How surely an outcome is that of a task, from 0 to 1."""
    task = re.split(_PUT_OFF, task)[0]
    verb, *rest = _terms(task)
    said = outcome.terms - {verb}
    wanted = set(rest) if verb in _VERBS else {verb, *rest}
    shared = len(outcome.terms & wanted)
    if not shared or (shared < 2 and len(said) > 1) or shared < min(len(said), len(wanted)) * 0.6:
        return 0.0
    thing = re.split(r" (?:for|of|to|in|on|from|before) ", task)[0]  # the export job is not "tests for the export job"
    # "The export is done" may be of another export, and to have added the parser is not to have added parser tests.
    if shared == 1 < len(wanted) and (outcome.verb != verb or _terms(thing)[-1] not in outcome.terms):
        return 0.0
    is_same = _same_work(outcome, task) and outcome.terms & wanted & set(_terms(thing))
    return shared / len(said | wanted) if is_same else 0.0
