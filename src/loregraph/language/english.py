"""English word lists that the terms and the ranking signals rest on."""

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are aren't as at be because been before being
    below between both but by can can't cannot could couldn't did didn't do does doesn't doing don't done
    down during each few for from further had hadn't has hasn't have haven't having he he'd he'll her here
    hers herself him himself his how i i'd i'll i'm i've if in into is isn't it its itself just me might
    more most must my myself no nor not of off on once only or other ought our ours ourselves out over own
    same shall she she'd she'll should shouldn't so some such than that the their theirs them themselves
    then there these they they'd they'll they're they've this those through to too under until up us very
    was wasn't we we'd we'll we're we've were weren't what when where which while who whom whose why will
    with won't would wouldn't you you'd you'll you're you've your yours yourself yourselves
    """.split()  # noqa: SIM905
)

# Forms that no stemmer reaches. Those that are also common words of their own (left, saw, found, lead)
# are here only where the verb is by far the usual reading.
_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn drink:drank
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
    fly:flew,flown foot:feet forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held index:indices keep:kept
    know:knew,known lead:led learn:learnt lend:lent lose:lost make:made man:men mean:meant meet:met
    mouse:mice pay:paid ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent
    shoot:shot show:shown sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood
    steal:stole,stolen swim:swam take:took,taken teach:taught tell:told think:thought throw:threw,thrown
    tooth:teeth understand:understood wake:woke,woken wear:wore,worn win:won woman:women
    write:wrote,written
"""
BASE_FORMS = {
    form: base for base, forms in (entry.split(":") for entry in _IRREGULAR.split()) for form in forms.split(",")
}

ROLES = frozenset(
    {"user", "assistant", "system", "developer", "tool", "function", "human", "ai", "model", "agent", "bot", "log"}
)
"""What a speaker is called when a message gives no name."""

NOT_NAMES = frozenset({"may", "mark", "bill", "pat", "max", "art", "rob", "grant", "page", "root", "admin", "test"})
"""Words that are taken for a speaker's name only when they have a capital in the middle of a sentence."""

PLEASANTRY = r"(?:hi|hello|hey|bye|good|morning|night|thanks|thank|you|cheers|great|nice|cool|perfect|a|lot|there)"
ASSENT = (
    r"(?:yes|yep|yeah|ok|okay|sure|agreed|right|lgtm|go|ahead|on|continue|proceed|do|it|please|sounds|looks|that|fine)"
)
ASKS = r"(?:who|what|when|where|which|why|how)s?\b"
GOINGS_ON = frozenset({"happen", "say", "talk", "discuss", "work", "go", "chang", "decid", "new", "tell", "learn"})
"""The stems that ask what went on, and name no subject."""
LISTING = frozenset(
    {"open", "known", "list", "show", "current", "still", "right", "now", "unresolv", "outstand", "pend", "make", "far"}
)
"""The stems that ask for a list, and name no subject."""
LAST_TALK = (
    r"\b(?:(?:last|previous|latest) (?:session|conversation|chat|time)|(?:leave|left) off|where were we)\b"
    r"(?: (?:last time|again))?"
)
"""How a question names the latest conversation."""
RECOUNTING = frozenset({"recap", "summar", "summari", "remind", "explain", "done", "get", "pick", "continu", "pleas"})
"""The stems that ask for it to be retold."""
VERDICT = r"(?i)(?:no|yes|ok|okay|agreed|let's|go with|we(?:'ll| will| decided))\b"
"""How a prompt starts that takes or turns down what was proposed."""
ASKS_WHEN = r"^(?:since )?when\b|\bhow long\b|\b(?:what|which) (?:year|month|week|day|date|time)\b"
TIME_WORDS = frozenset(
    """
    yesterday today tomorrow tonight ago recent week weekend month year
    monday tuesday wednesday thursday friday saturday sunday
    """.split()  # noqa: SIM905
)
FIRST_PERSON = frozenset({"i", "i'm", "i've", "i'll", "i'd", "my", "me", "we", "we're", "we've", "our"})
SECOND_PERSON = frozenset({"you", "you're", "you've", "you'll", "you'd", "your"})

NOT_ENTITIES = frozenset(
    """
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday mondays fridays ok okay todo asap lol omg
    """.split()  # noqa: SIM905
)
FILLER_WORDS = frozenset(
    """
    able ago almost already always amazing another anyone anything away awesome back bad beautiful better big bit
    bunch came cool couple current day days different done easy else end enough entire even ever every everything
    exciting fact favorite fine first full fun future get gets getting give gives go goes going gone good got great
    hard high huge idea important interesting keep kind last let like likes little long look looking looks lot lots
    love made main make makes making many means moment much must need needs never new next nice now number often old
    one ones open part past people perfect pic picture place point pretty previous quick real reason rest right said
    second see seems set several shows simple since small something sometimes soon sort sounds special still strong
    stuff super sure take takes thing things think third three time times today together ton took tough true try
    two use uses using want way ways week well went whole within without works world wrong year years yesterday yet
    """.split()  # noqa: SIM905
)
"""Words that follow an article or end a phrase, and name no topic."""
