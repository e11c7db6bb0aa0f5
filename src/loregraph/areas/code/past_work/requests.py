"""Tells a request for work from a question about the code, whose answer does not depend on what was done lately."""

import re

from loregraph.engine.retrieval.question import Question
from loregraph.language.prompts import is_question, is_request

_LOOKUP = (
    r"^(?:what|which|who|where|how)(?! about| if)|^when did|^why (?:do|did|don.t) we"
    r"|where(?:.s)?(?: \S+){0,4} (?:is|are|do|does|lives?|defined)"
    r"|(?:which|what|the) (?:files?|functions?|methods?|class(?:es)?|modules?) (?:that|which|is|has|does|defines?)"
    r"|(?:definition|callers?|usages?) of"
)
_ORDER = (
    r"^/[\w:-]+(?= |$)|^(?:(?:ok|okay|now|also|and|next),? )*(?:fix|implement|refactor|review|continue|finish|address"
    r"|investigate|debug|add|make|change|update|remove|rename|improve|extend|rework|carry on|keep going|pick up"
    r"|resume work|go on|work on|look (?:at|into)|clean up|speed up)\b"
    r"|\b(?:i|we|you|our|my|please|let.?s|should|still|again|this branch|(?:is|are) (?:broken|failing|wrong|flaky))\b"
)


def is_lookup(question: Question) -> bool:
    """Whether it only asks where something is, what it does or why."""
    return _is_one_sentence(question) and question.asks(_LOOKUP)


def asks_for_work(question: Question) -> bool:
    """Whether it is worded as a prompt to an agent or as a report, and not as a search."""
    if is_lookup(question):
        return False
    if is_request(question.text) or re.search(_ORDER, question.headline.lower()):
        return True
    is_long = not _is_one_sentence(question) or (question.verbosity > 0 and not is_question(question.text))
    return is_long and bool(question.weights)


def _is_one_sentence(question: Question) -> bool:
    return question.is_only_headline and not re.search(r"[.?!]\s+\S", question.text)
