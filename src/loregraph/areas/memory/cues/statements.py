"""What kind of thing a sentence says: a person's rule, fact or order, or an agent's cause, deed or verdict."""

import re

from loregraph.areas.memory.cues.tasks import WORK
from loregraph.language import prompts
from loregraph.language.terms import index_terms

_RULE = (
    r"(?i)(?:^|[,:;] |\b(?:we|i|you|is|are|should|please|and|but) )(?:always|never)\b"
    r"|\b(?:must|instead of|rather than|from now on|we (?:don'?t|do not|can'?t|cannot|only)|prefer"
    r"|(?:i|we) (?:(?:already )?tried|chose|went with)|decided|agreed"
    r"|(?:let'?s|we(?:'ll| will)?) (?:use|go with|keep|stick|store))\b"
    r"|^(?:use|make (?:\w+ ){1,3}use|keep|remember(?! to)|don'?t|do not)\b"
)
_FORBIDDEN = (
    r"(?i)(?:\b(?:never|don'?t|do not|can'?t|cannot|must not) (?:use|add|touch|call|edit|run)|, not)"
    r" (?:the |any )?(\S+)"
)
_NEXT_CLAUSE = r"[,;:.] | (?:because|since|so|and) "
_ORDER = (
    rf"(?ix)(?:\w+,\ |(?:now|then|and|also|ok|please|let'?s)\ )*"
    rf"(?:{WORK}|run|open|commit|push|check|look|read|show|explain|find|make|try|do|give|take|start|help|test)\b"
)
_PERSONAL = r"(?i)\b(?:i|me|you|let'?s|maybe|perhaps|(?:can|could|should) we)\b"
_CAUSE = r"(?i)\b(?:because|caused by|root cause|due to|turn(?:s|ed) out|only works)\b"
_DEED = r"(?i)\W*(?:i(?:'ve| have)? )?(?:\w+ly )?(?:added|fixed|implemented|updated)\b"
_CHECKS_PASS = (
    r"(?i)\b(?:tests?|checks?|lint\w*|builds?|ci|everything)\b[^.]{0,30}\b(?:pass(?:e[sd]|ing)?|green|clean)\b"
)
_FINISHED = (
    r"(?i)^\W*(?:done|perfect|excellent|all set)\b|[✅✓]"
    r"|\b(?:is|are|been)(?: now| already| all| \w+ly)* (?:implemented|completed?|done|finished|fixed|merged|ready)\b"
)


def is_rule(sentence: str) -> bool:
    """Whether it holds beyond its own job, as a rule, a decision and a failed try do."""
    return re.search(_RULE, sentence) is not None


def forbidden_terms(sentence: str) -> list[str]:
    """Returns those of Redis for "never use Redis" and "use Valkey, not Redis"."""
    return index_terms(" ".join(re.findall(_FORBIDDEN, sentence)))[0]


def is_plain_fact(text: str) -> bool:
    """Whether it can be read outside its conversation, and is no wish, guess or word to the agent.

    After its first clause, "it" and "them" most likely mean what that clause has named.
    """
    opening = re.split(_NEXT_CLAUSE, text, maxsplit=1)[0]
    leans_back = prompts.points_back(opening if len(prompts.subject_terms(opening)) > 1 else text)
    return not leans_back and not prompts.is_request(text) and not re.search(_PERSONAL, text)


def is_order(sentence: str) -> bool:
    return re.match(_ORDER, sentence) is not None


def asks_a_favour(sentence: str) -> bool:
    return re.match(r"(?i)(?:can|could) (?:you|we) ", sentence) is not None


def asks_for_a_reason(question: str) -> bool:
    return re.search(r"(?i)\b(?:why|should)\b", question) is not None


def is_refusal(prompt: str) -> bool:
    return re.match(r"(?i)no\b", prompt) is not None


def gives_a_cause(text: str) -> bool:
    return re.search(_CAUSE, text) is not None


def is_deed(sentence: str) -> bool:
    """As "I added a token bucket" is."""
    return re.match(_DEED, sentence) is not None


def is_verdict(sentence: str) -> bool:
    """Whether it says that a job is done, or that its checks pass."""
    return bool(re.search(_FINISHED, sentence) or re.search(_CHECKS_PASS, sentence))


def explains_its_verdict(sentence: str) -> bool:
    """As "It is fixed: the key was hashed twice" does. How the checks stood then says nothing of today."""
    return (gives_a_cause(sentence) or ": " in sentence) and not re.search(_CHECKS_PASS, sentence)
