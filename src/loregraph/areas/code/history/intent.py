"""Tells from a question's wording what it wants of the commits, if anything."""

import re

from loregraph.engine.retrieval.question import Question
from loregraph.model.frozen import frozen

_WHY = r"why|how come|rationale|motivation|reasons? (?:for|behind|that|we)|what(?:'s| is) .*(?<! used) for\W*$"
_COMMITS = r"(?:commits?|prs?|pull requests?)"
_WHEN = (
    r"when (?:was|were|did)|since when|who (?:\w+ed|wrote|made|broke|put|built|set|took)|(?:history|origin) of"
    r"|(?:i|we|it|this|they) used to|used to (?:be|have|work)"
    rf"|(?:which|what|the|any|a) (?:{_COMMITS}|change) (?:that |which )?(?:\w+ed|made|broke|for|about|is|was|has)"
    rf"|^{_COMMITS} (?:that|which|for|about|on)|git (?:log|history|blame)"
)
_CHANGED = (
    r"(?:changed?|changing|modified|touched|edited|updated|committed"
    r"|commit(?= (?:in|on|since|last|lately|recently|yesterday|today))|landed|merged|shipped|new)"
)
_ACTIVE = r"going on|happened|happening|worked on|been fixed"
_LATELY = r"lately|recently|of late|(?:last|past) (?:few|\d+) (?:day|week|month)s?"
_EXPERTS = r"who (?:knows|maintains)"
_LATEST = (
    r"(?:recent|latest|last|newest) (?:\w+ )?(?:changes|commits?|fixes|prs|pull requests|change (?:to|in))"
    rf"|recent (?:work|activity) (?:on|in)|{_EXPERTS}|(?:last|recently) {_CHANGED}"
    r"|(?:commit|change|git) history (?:of|for)"
)
_UNDATED = (
    r"^(?:show |list )?(?:me )?(?:the )?history (?:of|for)|^what(?:'s| has| is)? (?:changed|new) in"
    r"|^how (?:has|have) .* (?:changed|evolved)"
)
_REQUEST = (
    r"^(?:what|which|who|when|any|anything|has|have|did|list|show|tell|give|summari[sz]e|recent|recently|last|latest"
    r"|newest|(?:\w+ )?history)"
)
_REVERTED = r"reverted|reverts|rolled back|backed out|undone|did we (?:revert|roll back)"
_VERSION = r"v\d+|\d+\.\d+"
# These describe what a program does, as in "what happens if a file was recently changed?" or "the last modified date".
_CONDITION = r"(?<!^)(?<!me )(?:if|when|whenever|unless)"
_AS_ADJECTIVE = (
    rf"(?<!who )(?<!\bwe )(?<!\bi )(?<!you )(?:last|recently) {_CHANGED} "
    rf"(?!(?:in|on|by|to|under|around|and|the|this|{_COMMITS})\b|files?(?:\W*$| in\b| under\b))\w+"
)


@frozen
class Intent:
    why: bool
    when: bool
    """Whether it asks when, by whom or in which commit something was done."""
    latest: bool = False
    """Whether it asks for a list of the newest commits."""
    changes: bool = False
    """Whether it asks what changed in something, with no time. That is a list only if the something is code."""
    reverts: bool = False
    activity: bool = False
    """Whether it asks what was done at some time, and names no subject."""
    names_commits: bool = False
    is_personal: bool = False
    """Whether a note or a conversation may know better than git: what we did, who maintains it, when it was."""

    @property
    def wants_commits(self) -> bool:
        return self.why or self.when or self.latest or self.changes


def intent_of(question: Question) -> Intent:
    why, when = question.requests(_WHY), question.requests(_WHEN)
    if not question.periods and not question.asks(rf"{_REQUEST}|^how"):  # spares a hook the other patterns
        return Intent(why, when)
    may_list = question.is_only_headline and not why and not question.asks(f"{_CONDITION}|{_AS_ADJECTIVE}")
    is_timed = bool(question.periods) or question.asks(_LATELY)
    verbs = _CHANGED if question.only_when else f"{_CHANGED}|{_ACTIVE}"  # "what happened today?" is not only of git
    is_about_changes = question.requests(f"{_LATEST}|{_REVERTED}") or (is_timed and question.requests(verbs))
    return Intent(
        why=why,
        when=when,
        latest=may_list and is_about_changes and question.asks(_REQUEST),
        changes=may_list and question.requests(_UNDATED) and not question.asks(_VERSION),
        reverts=question.asks(_REVERTED),
        activity=question.only_when and question.requests(r"happened|happening|done|do|work(?:ed)? on"),
        names_commits=question.asks(f"{_COMMITS}|git"),
        is_personal=question.asks(f"i|we|you|{_EXPERTS}|^when"),
    )


def without_cues(text: str) -> str:
    """Returns the text without the words that only ask for history."""
    return re.sub(r"(?i)\b(?:commits?|git|history|blame|reasons?|rationale|motivation)\b", " ", text)
