"""What an English sentence of a prompt says of the text around it: whether it stands alone, or is about that text.

A sentence stands alone only on evidence, so a word that is missing from the lists of work costs a lesson and teaches
no wrong one.
"""

import re
from collections.abc import Sequence


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_WORK_VERB = _any_of(
    "add fix implement refactor migrate update upgrade remove delete rename replace deploy document run rerun build"
    " create write set configure install merge revert debug investigate finish bump commit push rebase test ship move"
    " make clean speed optimi[sz]e handle port split drop enable disable start continue release rotate open"
)
_OF_WORK = (
    r"(?i)`|\w[/_]\w|\w\(\)|\w\.(?:py|[jt]sx?|go|rs|java|rb|cs|cpp|sql|ya?ml|toml)\b|(?-i:\b[A-Z]{2,}-\d)|\b"
    + _any_of(
        "test build ci lint linter compiler commit branch pr merge rebase push release deploy deployment bug crash"
        " broke broken fail failure flaky code codebase repo repository project function method class module package"
        " dependency dependencies import api endpoint route server service database db schema migration query queries"
        " cache config script pipeline parser login signup auth button component form modal app frontend backend ui"
        " cli feature diff changes changed version implement refactor migrate upgrade debug install handler job worker"
        " queue logging timeout leak staging production docker git python typescript node coverage fixture webhook"
        " dashboard checkout pagination validation middleware hook lockfile monorepo"
    )
    + r"(?:e?s|e?d|ing)?\b"
)
_WRITING = (
    _any_of(
        "e-?mail mail message msg letter memo text ticket readme doc document guide article post tweet thread chat"
        " conversation transcript dm prompt paragraph passage excerpt quote reply response feedback review note page"
        " announcement policy instruction guideline minute bio draft handbook wiki cv resume essay sentence snippet"
        " rule comment description report checklist standard input output sample example string content wording typo"
        " grammar spelling tone advice"
    )
    + "s?"
)
_TEXT = rf"(?i)\b{_WRITING}\b|\w\.(?:md|txt|rst)\b"
# These only look like a text that could be pasted.
_PART_OF_THE_WORK = (
    rf"(?i)\b(?:commit messages?(?= (?:is|was|are|were)\b)|(?:login|signup|settings|home|landing|checkout) pages?"
    rf"|{_WRITING}(?= (?:service|parser|validation|handler|endpoint|component|form|button|queue)))"
)
_PROJECT_DOCUMENT = r"(?i)\b(?:the (?:readme|docs)|and docs)\b"
_OTHERS = (
    r"(?i)\b(?:he|she|him|his|her|their|someone|somebody|(?:a|one) user|(?:my|our|an?|the|this) (?:\w+ )?"
    + _any_of(
        "customer colleague co-?worker teammate boss manager vendor recruiter landlord friend candidate competitor"
    )
    + r"|slack|jira)\b"
)
_THIS = (
    r"\b(?:this|these)\b(?! (?:repo|repository|project|codebase|branch|function|method|class|module|test|bug|machine"
    r"|time|week|days|rule|applies|goes|holds|is (?:very |really )?important)s?\b)"
)
_LEAD = (
    r"(?i)\W*(?:(?:ok|okay|also|and|but|so|now|then|next|first|please|pls|let's|(?:can|could|would) you"
    r"|(?:hi|hey|hello)(?: claude| codex| gemini| there)?)\b[,!]? *)*"
)
_RULES = r"(?:rules?|conventions?|preferences?|guidelines|instructions|constraints|requirements)"
_HEADING = (
    r"(?i)\W*(?:here(?:'s| is| are) (?=my|our|the plan|a few|some))?"
    r"(?:(?:my|our|the|some|a|few|couple|of|two|three|one|more|new|ground|house|general|other|next|quick|open|also|and"
    r"|standing|project|coding) )*"
    r"(?:to-? ?do(?: later)?|task|action item|plan|step|rule|preference|convention|thing|note|reminder|important"
    r"|btw|p\.?s\.?|also|update|correction|for future reference|for later|later|follow-?up|actually"
    r"|context|background|goal|requirement|constraint|from now on|going forward"
    r"|(?:in|for|across) (?:all|every|each|any|this)(?: \w+){1,3})s?"
    r"(?: (?:for|in) (?:you|later|today|(?:this|all|every)(?: \w+){1,3})| to (?:remember|follow)| going forward)?"
    r"[*_]*(?::[*_]*|\.?$)\s*"
    # The person adopts what follows.
    rf"|\W*(?:please )?(?:(?:follow|obey|stick to) (?:these|my|our|the following) (?:\w+ )?{_RULES}"
    rf"|(?:remember|note|keep)(?: this| these| the following)?(?: {_RULES})?(?: in mind)?)"
    r"(?: for (?:later|next time|the future)| from now on| going forward| (?:in|for) this \w+)?(?::|\.?$)\s*"
)
_STANDING = (
    r"(?i)(?:(?:you|we|i) (?:should |must )?)?(?:always|never)\b|(?:from now on|going forward|in (?:the )?future)\b"
    r"|keep (?:your|answers|replies)\b|remind me to\b|we(?:'re| are) (?:using|on)\b"
    r"|i(?: \w+)? prefer\b|i(?:'m| am) (?:an?|new to)\b|i work\b|my (?:name|time ?zone|preferred|favou?rite)\b"
    r"|(?:we|i) (?:\w+ )?(?:need to|have to|should|must) (?!\w+ (?:it|this|these|that)\b)|we (?:use|moved|switched)\b"
    r"|(?:in|for|across) (?:all|every|this) |(?:this|that) (?:applies|goes|holds)\b"
)
_DIRECTION = r"(?i)(?:don't|do not|use|prefer|avoid|keep) (?!(?:it|this|these|the following)\b)"
_COURTESY = (
    r"(?i)(?:(?:thanks|thank you)(?: for .*| a lot)?|yes|no|nope|great|good|nice|perfect|cool|sorry|good (?:job|work)"
    r"|(?:that |it )?(?:works|worked|looks good)(?: now)?|lgtm|go ahead|as i said(?: before)?"
    r"|this is (?:\w+ )?important"
    r"|(?:does that )?makes? sense|(?:is that )?(?:clear|ok|okay|understood)|got it|(?:do you )?understand"
    r"|can you do that|any questions|what's next|good morning|stop|wait|ugh|not like that"
    r"|(?:that's|that is) (?:not right|wrong)|(?:revert|undo|don't do) that(?: again)?|\W)*"
)
_TO_THE_LISTENER = (
    r"(?i)(?:why|what) (?:did|do|would|are|have)(?:n't)? you (?!think|make of)"
    r"|you (?:keep|just|forgot|broke|did|didn't|\w+ed)\b|your (?:\w+ ){1,3}(?:is|was|are|were) \w"
)
_FINITE_VERB = (
    r"(?i)\w (?:is|are|was|were|has|have|will|broke|keeps|fails|breaks|passes|works|crashes|takes|looks|needs|uses|runs"
    r"|(?<=s )(?:keep|fail|break|pass|work|crash|take|look|need)|(?<!the )\w{2,}ed)\b"
    r"|n't\b|'re\b|\b(?:it|that|there)'s\b"
)
_QUESTION = r"(?i)\?\W{0,5}$|^(?:why|what|how|who|is|are|does|should)\b"
_REQUEST_OF_WORK = rf"(?i){_WORK_VERB} |(?:explain|tell me|show me|summari[sz]e|check) (?:how|why|what|where) "
_NO_OBJECT = (
    r"(?i)\w+(?: up)?(?: (?:it|them|that(?! \w)|to|into|in|as|for|with|from)\b|\W*$)"
    r"|.*\b(?:to|with|as|like|it|them|following|below|above|follows|here)\W*$"
)
_REWRITES = r"(?i)(?:shorten|simplify|rewrite|convert|explain|improve|analy[sz]e)(?: (?:in)?to | as |\W*$)"
# The rest of the text is the thing that such a sentence names.
_NAMES_A_TEXT = rf"""(?ix)\b(?:this|these|attached|pasted|forwarded|following|his|her|their|\w+(?<!let)(?<!it)'s)
            \ (?:[\w-]+\ )?{_WRITING}\b
      | \b(?:the\ following|as\ follows|below\W*$|(?:see|text|one)\ below|below\ (?:is|are))
      | \b(?:got|received|found|saw|copied|pasted|pasting|paste|forwarding)
            \ (?:this|these|(?:an?|the)\ (?:\w+\ )?{_WRITING})\b
      | \b{_WRITING}\ (?:below|from\ (?!now)|(?:that\ )?(?:i|we)\ (?:just\ )?(?:got|received|found|saw|read))
      | ^(?:translate|summari[sz]e|proofread|rephrase|reword|paraphrase|tl;?dr|(?:reply|respond)\ to\ (?!me))\b
            (?!\ (?:what\ you|your|the\ (?:diff|changes))\b)
      | \b(?:read|look\ at|check(?:\ out)?|see)\ this(?:\ out)?\W{{0,5}}$ | \b(?:if|whether)\ this\ (?:is|sounds)\b
      | ^(?:quoting|copied|pasting)\b | \bwhat\ does\ (?:it|that)\ mean\b | ^here(?:'s|\ is|\ are)\ (?!my|how)
    """
_REPORTED = (
    r"(?i)\b(?!(?:i|we|you|ve|have|just|that|already|as|is|are|be|been|the)\b)(?P<who>\w+) (?:just )?(?:says|said|wrote"
    r"|told (?:me|us)|sent (?:me|us|this)|e-?mailed|messaged|posted|replied|commented on|forwarded)\b(?P<what> \w+ \w)?"
    r"|^according to\b|\bto (?:read|say) (?-i:[A-Z])"
)
_POINTS_BACK = (
    rf"(?i){_THIS}|\b(?:he|she|they|him|her|their|thoughts|opinions?|above|rude|polite|legit|phishing|scam)\b"
    rf"|\bthat {_WRITING}\b|\bthe {_WRITING}\b.*\?|\b(?:is|does|was|of) (?:that|it)\b|\bdo you (?:think|agree)\b"
    r"|\b(?:i|me) (?:\w+ )?(?:reply|respond|answer|say)\b|\bwhat (?:should|do) i\b|\ban? (?:\w+ )?(?:reply|response)\b"
    r"|^(?:translate|summari[sz]e|proofread|rephrase|reword)\b"
    r"|^(?:that's|that is|that was|is what|source:|from (?!now))"
)
_RESUMES = r"(?i)\s*(?:also|and|btw|by the way|oh|one more thing|unrelated|separately)\b"


def is_own_heading(line: str) -> bool:
    """Whether it starts with a label or heading under which people write their own words, such as "My rules:"."""
    found = re.match(_HEADING, line)
    return bool(found and (":" in found[0] or found.end() == len(line)))


def resumes(line: str) -> bool:
    return bool(re.match(_RESUMES, line))


def is_order(sentence: str) -> bool:
    """Whether it asks for work on something that it names itself, and that is no text."""
    bare = _bare(sentence)
    asks_for_work = re.match(_REQUEST_OF_WORK, bare) or re.match(r"(?i)help me \w+ an? ", bare)
    return bool(asks_for_work) and not re.match(_NO_OBJECT, bare) and not _looks_elsewhere(bare)


def is_direction(sentence: str) -> bool:
    """Such as "Use pnpm" or "Use simpler words", which may be a rule or a request about a text."""
    return bool(re.match(_DIRECTION, _bare(sentence)))


def stands_alone(line: Sequence[str]) -> bool:
    """Whether the sentences of a line are complete without any other text."""
    said = [bare for bare in map(_bare, line) if not re.fullmatch(_COURTESY, bare)]
    if not said:
        return True
    if any(_asks(bare) and not _is_complete(bare) for bare in said[:-1] if not re.match(_STANDING, bare)):
        return bool(re.match(_STANDING, said[-1]))
    return _is_complete(said[-1])


def needs_a_text(sentence: str) -> bool:
    """Whether it is a request, a question or a fragment that has no subject matter of its own."""
    bare = _bare(sentence)
    if re.fullmatch(_COURTESY, bare) or re.match(_DIRECTION, bare) or _is_complete(bare):
        return False
    if re.search(_OTHERS, bare) or (re.match(_REQUEST_OF_WORK, bare) and re.match(_NO_OBJECT, bare)):
        return True
    names_its_object = re.search(_OF_WORK, bare) and not re.match(_NO_OBJECT, bare) and not re.search(_TEXT, bare)
    return _asks(bare) and not names_its_object and not is_order(bare)


def names_a_text(sentence: str) -> bool:
    return bool(re.search(_NAMES_A_TEXT, _bare(sentence)))


def asks_about_a_text(sentence: str) -> bool:
    return bool(re.search(_QUESTION, sentence)) and names_a_text(sentence)


def introduces(sentence: str, after: str) -> bool:
    """Whether even the rest of its line may be what the sentence speaks of."""
    bare = _bare(sentence)
    if re.search(_NAMES_A_TEXT, bare):
        return True
    if resumes(after) or re.match(_STANDING, bare) or re.match(_TO_THE_LISTENER, bare) or re.fullmatch(_COURTESY, bare):
        return False
    if re.search(_OTHERS, bare):
        return True
    if re.search(_QUESTION, bare) and re.search(rf"(?i){_THIS}|\b(?:they|thoughts|opinions?)\b", bare):
        return True
    if not _asks(bare) or re.search(_OF_WORK, bare):
        return False
    # People give their own name before a request, and somebody else's after it.
    if after.lower().startswith("my name is") and " " in bare:
        return True
    return bool(re.search(_TEXT, re.sub(_PROJECT_DOCUMENT, "", bare)) or re.match(_REWRITES, bare))


def quotes(sentence: str) -> bool:
    """Whether it passes on other words. A tool's finding, as in "CI says lint failed", is no quotation."""
    reported = re.search(_REPORTED, sentence)
    if reported and not (reported["what"] and re.match(_OF_WORK, reported["who"]) and ":" not in sentence):
        return True
    lead, colon, rest = _bare(sentence).partition(": ") if ": " in sentence else ("", "", "")
    if not colon or re.match(_STANDING, lead) or is_own_heading(f"{lead}:") or re.fullmatch(_COURTESY, lead):
        return False
    if re.search(r"(?i)(?:^|[,;-] |^another )(?:to-?do|note to self)(?: later| for [\w -]{3,20})?$", lead):
        return False
    return not (rest[:1].islower() and (is_order(lead) or _is_complete(lead)))


def casts_a_role(sentence: str) -> bool:
    """A prompt for some other model starts so."""
    return bool(re.match(r"You(?: are|'re) (?:an?|[A-Z]\w+,) ", sentence))


def points_back(line: str) -> bool:
    """Whether a line plainly speaks of the lines before it."""
    bare = _bare(line)
    if re.fullmatch(_COURTESY, bare) or re.match(_STANDING, bare):
        return False
    return line.startswith("^") or bool(re.search(_POINTS_BACK, bare))


def _bare(sentence: str) -> str:
    """Without its label and its opening words."""
    label = re.match(_HEADING, sentence)
    rest = sentence[label.end() :] if label else sentence
    return re.sub(_PART_OF_THE_WORK, "feature", re.sub(_LEAD, "", rest, count=1))


def _asks(bare: str) -> bool:
    """Whatever is no statement counts: an order has no mark of its own, nor has a title or another language."""
    return bool(re.search(_QUESTION, bare) or re.match(_REQUEST_OF_WORK, bare)) or not re.search(_FINITE_VERB, bare)


def _looks_elsewhere(bare: str) -> bool:
    return bool(re.search(_TEXT, bare) or re.search(_OTHERS, bare) or re.search(rf"(?i)(?<=.){_THIS}", bare))


def _is_complete(bare: str) -> bool:
    """A rule, a word to the listener, or a whole sentence about the work."""
    if re.match(_STANDING, bare) or re.match(_TO_THE_LISTENER, bare):
        return True
    if _looks_elsewhere(bare) or not re.search(_OF_WORK, bare):
        return False
    if re.match(_REQUEST_OF_WORK, bare):
        return not re.match(_NO_OBJECT, bare) and bool(
            re.search(_OF_WORK, re.sub(r"(?i)^(?:build|test) an? ", "", bare))
        )
    if re.search(_QUESTION, bare):  # "Does the code comply?" leaves out with what
        return bool(re.match(r"(?i)(?:why|how|where)\b", bare))
    return bool(re.search(_FINITE_VERB, bare) or re.match(_DIRECTION, bare))
