"""Patterns of what may stand between a name and its value."""

from enum import Enum
from typing import NamedTuple


class Tie(Enum):
    SET = "the name is set to it"
    SAID = "a sentence or a table joins the two"
    NEAR = "it only stands close by"


LEAD = 60
"""How many characters before a name are looked at: about a clause."""
_CLOSED = r"[\\\"'`*_\]]{0,4}+"  # the quotes, brackets or emphasis around a name
_EMPHASIS = r"(?:[*_]{1,3}(?=\s)|</\w{1,6}>)?"
_SIGN = r"(?::=|=>|[=!]==?|[?|]{1,2}=|=|(?<!\s):(?!:)|:(?=[\s\"'])|：)"
_TYPE = r"(?:\??:[ \t]*+[\w\[\].|&'<>?, ]{1,40}?|[ \t]++(?:string|\[\]byte|\{ get;[\w ;]{0,20}\})|\[\w{0,20}\])"
_WHICH = (  # "for the staging database", "(read only)", "I use"
    r"(?:[ \t]\([^()\n]{1,40}\)|[ \t](?i:for|of|on|to|in|at|from|that|I|we|you|für|vom?|pour|para|d[eoua]l?|voor)"
    r"(?:[ \t][\w'’`\"*@/-]{1,40}+(?:\.[\w/-]{1,40}+){0,4}){1,6}?(?:[ \t]\([^()\n]{1,40}\))?"
    r"|[ \t](?i:prod|production|staging|dev|value|here|below)|[ \t]#?\d{1,2}(?=:))"
)
_VERB = (
    r"(?i:[ \t](?:is|was|are|(?:will|should|must) be|(?:is|was|has been) (?:set|changed|reset) to"
    r"|ist|lautet|est?|é|è|är|jest)|['’]s|(?<=')s)"
)
_NEXT_LINE = r"[ \t]*+(?:[|>][-+]?)?\r?\n\s{0,200}+(?:```\w*\r?\n[ \t]*+)?"
_WRAPPER = r"(?:[(\[]|(?:new )?[\w.:\[\]]{0,30}(?i:secret|str|string|some|from|byte)\()"
_ANOTHER_SETTING = r"[\w-]{1,60}+(?::\s| =)|[A-Za-z_]{4,60}+[=(]"
_LAST_ARGUMENT = r".{1,3}?[^\n\"']{1,200}+[\"'](?:,?\s*+\)|, *+[^\s\"'])"  # a list of names would go on
_STRING_AHEAD = r"(?=[A-Za-z@]{0,2}\\?[\"'])"


class _Joint(NamedTuple):
    """What may stand between a name and its value."""

    tie: Tie
    pattern: str
    after: str = ""
    """What must be found in the name and the `LEAD` before it."""


JOINTS = (
    _Joint(Tie.SET, rf"{_CLOSED}{_TYPE}[ \t]*+=[ \t]*+{_STRING_AHEAD}"),
    _Joint(Tie.SET, rf"{_CLOSED}(?:</\w{{1,6}}>)?[ \t]*+{_SIGN}{_EMPHASIS}[ \t\xa0]*+"),
    _Joint(Tie.SET, r"(?:[ \t][\w:]{1,20}=\"[^\"\n]{0,60}\"){0,3}>(?:<!\[CDATA\[)?(?=[^\s<]{1,2000}+(?:</|$))"),
    _Joint(Tie.SET, r"[\"']?,?\s{1,80}+[\"']?(?i:value)[\"']?[ \t]*+[:=][ \t]*+|\"[ \t]*+>(?=[^\s<]{1,2000}+</)"),
    _Joint(Tie.SAID, rf"{_CLOSED}{_WHICH}??(?:{_VERB}(?: now| still| just)?:?[ \t]|[:=](?!=){_EMPHASIS}| = )[ \t]*+"),
    _Joint(Tie.SAID, r"[ ]?(?:是|为|為|は|는|은)[:：]?[ ]?"),
    _Joint(Tie.SAID, rf"{_CLOSED}{_WHICH}?? (?:to|as):? ", r"(?i)\b(?:(?:re)?set|chang|updat|rotat|enter)"),
    _Joint(Tie.SAID, rf"{_CLOSED}{_WHICH}?[ \t]++(?:[-–—→|]|->|<-)[ \t]++"),
    _Joint(Tie.SAID, rf"{_CLOSED}\|", r"(?m)^[ \t]*\|"),
    _Joint(Tie.SET, r"[\"']? (?:--body|-b|--value)[ =]"),
    _Joint(Tie.NEAR, rf"{_CLOSED}{_WHICH}?(?:{_VERB}:?|[ \t]*+[:=]){_EMPHASIS}{_NEXT_LINE}(?!{_ANOTHER_SETTING})"),
    _Joint(Tie.NEAR, rf"{_CLOSED}[ \t]++(?![a-z]{{3,20}}=[\"'])|[ \t]\\\n[ \t]*+"),
    _Joint(Tie.NEAR, r"(?:[,?!]| below[.:]?)\s{1,4}+(?=`?[\w+/-]{12})(?![\da-f]{40}\b)", r"(?: [\w-]+){3}$"),
    # An argument or a default: setPassword("…"), getenv("DB_PASS", "…"), env.DB_PASS || "…", password = Secret("…")
    _Joint(Tie.NEAR, rf"[\"'],\s*+{_STRING_AHEAD}(?={_LAST_ARGUMENT})", r"\(\s*[\"'][\w.:/#-]*$"),
    _Joint(Tie.NEAR, rf"[\"'],\s*+{_STRING_AHEAD}", r"[\"']--?[\w-]*$"),
    _Joint(Tie.NEAR, rf"(?:[({{]|[\"']?[)\]]?[ \t]*+(?:\|\||\?\?|or\b)|\"\)\.\w{{1,20}}\()\s*+{_STRING_AHEAD}"),
    _Joint(Tie.NEAR, rf"{_CLOSED}{_TYPE}?[ \t]*+{_SIGN}[ \t]*+{_WRAPPER}\s*+{_STRING_AHEAD}"),
    _Joint(Tie.NEAR, r":-|\" \{[^{}]{0,200}?default[ \t]*+=[ \t]*+"),
    _Joint(Tie.NEAR, rf"\**{_NEXT_LINE}(?=\S{{1,2000}}+[ \r]*+(?:\n|$))", r"(?:#|\*\*)[\w -]*$"),
    _Joint(Tie.NEAR, r"\r?\n[-=~]{3,80}+\s{1,8}+(?=\S{1,2000}+[ \r]*+(?:\n|$))"),
)
# A user's name and then the password: auth=("bob", "…"), login: bob / …
AFTER_USER = (
    r"[ \t]?=?[ \t]?\([ \t]?(?:[\"'][\w.@-]{0,60}[\"']|[\w.]{1,30}),[ \t]*+(?=[\"'])"
    rf"|{_CLOSED}{_WHICH}?(?::|{_VERB}){_EMPHASIS}[ \t]++[\w.@-]{{1,60}}+(?::| ?/ ?)"
    r"|[ =][\"']?[\w.@-]{1,60}+:(?!/)"
)
SAID_BEFORE = r"[`\"'*]{0,2} (?:is|as|into|for) (?:the|my|our|your|an?) (?:[\w-]{1,20} ){0,2}$"
END_OF_PHRASE = r"[.,;!)]|\n|$| (?:for|of|to|on|in|and|when|field|box)\b"
# Further on in a sentence: "I rotated the API key, and the new one is …". A commit's hash is no key.
SAID_LATER = (
    r"(?:[ ,.;!?'’]++(?!(?i:commit|hash|sha|checksum|digest|id|request|trace|branch|fix|bug|model|named|called))"
    r"[A-Za-z-]{1,20}+){1,14}?(?:(?<= is)|(?<= was)|(?<=['’]s)|(?<= use)|:):?\s{1,4}+"
    r"(?:(?=[`\"']?[\w+/-]{16})|(?i:(?<=one is )|(?<=mine is )))(?![`\"']?[\da-f]{40}\b)"
)
