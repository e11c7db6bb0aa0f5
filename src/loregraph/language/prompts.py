"""What a prompt is after, as far as its words alone can tell."""

import re
from itertools import pairwise

from loregraph.language.english import ASKS, LAST_TALK
from loregraph.language.everyday_words import EVERYDAY_STEMS
from loregraph.language.terms import index_terms

# The stems of a prompt that is about what is on the screen, or about the chores around any change.
_ROUTINE = frozenset(
    """
    add ahead anoth anyth back branch bug build chang check ci class code comment commit conflict continu creat current
    debug diff doubl draft els error explain fail failur feedback file fine first fix format function get git give go
    good great handl help idea implement investig issu keep know last latest let like line lint local look main make
    master mayb mean merg method name need new next now ok okay one open option pass plan pleas pr problem proceed pull
    push rebas recommend refactor remov renam rerun resolv rest retri revert review right run second see show someth
    sound squash start stash step still suggest sure take tell test thank thing think tri type undo updat want way work
    write wrong yeah yep yes
    """.split()  # noqa: SIM905
)
# Everyday words, but for acts that reach beyond the checkout, and that a team therefore has rules about.
_FAR_REACHING = frozenset({"deploy", "releas", "publish", "migrat", "upgrad"})
_LEAD = r"(?:(?:ok|okay|also|and|so|oh|but|btw|hmm|hey|wait|now|q|(?:quick )?question)\b\W+)*"
_QUESTION = rf"{_LEAD}(?:{ASKS}|(?:is|are|was|were|does|did|has|do (?:we|i|you)|have (?:we|i|you)) )"
_REQUEST = rf"{_LEAD}(?:please|let'?s|(?:can|could|would|will) you|(?:can|could|shall) we|how about|what if)\b"
_TELL_ME = rf"{_LEAD}(?:(?:can|could|would) you )?(?:please )?(?:tell me|explain)\b"
_HOW_TO_CHECK = r"\bhow (?:to|\w+ (?:we|i|you)) (?:run|test|build|lint|format)\b"
_CLOSING_REQUEST = r"[,.;] +(?:so )?(?:can|could|would) (?:you|we) (?!tell|remind)"
_PAST = (
    r"\b(?:(?:what|why|when|where|how|which|who)\b[^.?!]{0,40}\b(?:did (?:i|we|you)|happened)\b|remind me (?!to)"
    r"|(?:did(?:n't)?|have(?:n't)?) we|do you (?:remember|recall)|(?:was|were) (?:decided|agreed|said|tried)"
    rf"|(?:what|anything) (?:i|we|you) (?:said|discussed|decided|agreed|tried))|{LAST_TALK}"
)
_EARLIER_WORD = r"\b(?:i|we|you) (?:suggested|recommended|proposed|discussed|agreed|decided|picked|chose|mentioned)\b"
_POINTING = r"\b(?:this|these|those|it|its|them|they|he|she|now|still|above|same|both|else|too|that(?! \w+ed\b))\b"
_RELATIVE = r"\ban? (?:\w+ ){1,2}that\b"  # as in "a migration that adds"
_REMOTE = r"https?://\S+|\b(?:origin|upstream)/\S+"  # a link, or a branch
_NO_SUBJECT = rf"{_REMOTE}|^/[\w:-]+(?= )|(?<!\S)\S*/(?=[\w-]+\.\w)"  # also a command, and a file's folders
_CODE = r"`|\w[_./\\]\w|\w\(|::|[a-z][A-Z]|(?<!\S)--?[a-z]"


def subject_terms(prompt: str) -> set[str]:
    """Returns its terms, without those that any prompt may have and the numbers of a list."""
    terms = index_terms(re.sub(_NO_SUBJECT, " ", prompt))[0]
    return {term for term in terms if term not in _ROUTINE and not (term.isascii() and len(term) == 1)}


def without_links(prompt: str) -> str:
    """Returns it without its links and the names of remote branches."""
    return re.sub(_REMOTE, " ", prompt)


def is_distinctive(term: str) -> bool:
    """Whether it is more likely a name or a project's own word than one of any engineer's."""
    return term not in EVERYDAY_STEMS and len(term) > 1 and not (term.isdigit() and len(term) < 3)


def is_subject(term: str) -> bool:
    """Whether this one word can say what a prompt is about."""
    return is_distinctive(term) or term in _FAR_REACHING


def asks_about_the_past(prompt: str) -> bool:
    return re.search(_PAST, _start(prompt)) is not None


def cites_earlier_talk(prompt: str) -> bool:
    """Whether it has such words as "the library that you suggested"."""
    return re.search(_EARLIER_WORD, _start(prompt)) is not None


def shares_a_phrase(prompt: str, text: str) -> bool:
    """Whether two neighbouring words of its subject are neighbours in the text too, as in "staging server"."""
    subject, theirs = subject_terms(prompt), _phrases(text)
    return any(phrase in theirs and subject.issuperset(phrase) for phrase in _phrases(prompt))


def _phrases(text: str) -> set[tuple[str, str]]:
    words = [index_terms(word)[0] for word in text.split()]
    return {(first[0], second[0]) for first, second in pairwise(words) if len(first) == len(second) == 1}


def is_request(text: str) -> bool:
    """Whether it starts as "can you" and "let's" do."""
    return re.match(_REQUEST, _start(text)) is not None


def is_question(text: str) -> bool:
    """Whether it asks to be told something, and not for work to be done."""
    asks = text.rstrip().endswith(("?", "？")) or re.match(_QUESTION, _start(text)) is not None
    is_to_be_told = (asks and not is_request(text)) or re.match(_TELL_ME, _start(text)) is not None
    return is_to_be_told and not re.search(_CLOSING_REQUEST, _start(text))


def points_back(prompt: str) -> bool:
    """Whether it leans on what came before it, as "why does it fail now?" and "and in the client?" do.

    After an opening question that names its subject, "it" and "them" most likely mean that subject.
    """
    text = re.sub(_RELATIVE, " ", _start(prompt))
    question = re.match(rf"{ASKS}[^.?!]*\?", text)
    if question and len(subject_terms(question[0])) > 1:
        text = question[0]
    return re.search(rf"{_POINTING}|^(?:yes|yeah|yep|no|but|and(?! {ASKS}))\b|\bright\?", text) is not None


def names_code(prompt: str) -> bool:
    """Whether it has a path, an identifier or a flag, other than in a link or the name of a remote branch."""
    return re.search(_CODE, without_links(prompt)) is not None


def names_nothing(prompt: str, *, is_follow_up: bool) -> bool:
    """Whether nothing from outside its conversation could bear on it."""
    if prompt.startswith("!"):  # a command for the shell
        return True
    if asks_about_the_past(prompt) or (re.search(_HOW_TO_CHECK, _start(prompt)) and not points_back(prompt)):
        return False
    subject = subject_terms(prompt)
    if not subject or not is_follow_up:
        return not subject and not names_code(prompt)
    if any(map(is_subject, subject)) or names_code(prompt):
        return False
    return points_back(prompt) or (len(subject) < 2 and not is_question(prompt))


def _start(text: str) -> str:
    return text[:300].lower().replace("’", "'").strip()
