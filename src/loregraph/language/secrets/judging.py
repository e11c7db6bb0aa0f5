"""Decides whether the value beside a name is a secret: it must look enough like one, and be nothing else."""

import re
from typing import NamedTuple

from loregraph.language.patterns import compiled
from loregraph.language.secrets.joints import LEAD, Tie
from loregraph.language.secrets.names import TRANSLATIONS, Name, Strength
from loregraph.language.secrets.values import TYPE_NAME, UUID, Look, is_identifier, is_random, is_wordy


class Candidate(NamedTuple):
    text: str
    name: Name
    tie: Tie
    start: int
    end: int
    quote: str
    value: str
    """As much of it as is judged."""
    look: Look

    @property
    def is_literal(self) -> bool:
        """Whether it is a string. Backticks may as well hold code."""
        return self.quote not in ("", "`")


# The least that a value must look like. The closer its tie and the plainer the name, the less is needed.
_NEEDED = {
    Strength.PASSWORD: {Tie.SET: Look.WORDS, Tie.SAID: Look.MIXED, Tie.NEAR: Look.MIXED},
    Strength.LIKELY_PASSWORD: dict.fromkeys(Tie, Look.MIXED),
    Strength.KEY: {Tie.SET: Look.MIXED, Tie.SAID: Look.RANDOM, Tie.NEAR: Look.RANDOM},
    Strength.LIKELY_KEY: dict.fromkeys(Tie, Look.RANDOM),
    Strength.VAGUE: dict.fromkeys(Tie, Look.LONG_RANDOM),
}
_SHORTEST_KEY = {Strength.KEY: 8, Strength.LIKELY_KEY: 10}  # shorter ones are mostly ids; a password may be any length
_LONG_WORD = 16  # more letters than an ordinary word has
_SHORTEST_WORD = 6  # the least that most systems take as a password
_SHORTEST_WORD_AFTER_FLAG = 8  # longer than "option" or "flag"
_CODE_ABOVE = 1500  # characters, about a screen

_EXPRESSION = (
    r"[&*@:!(\[{]{0,2}(?P<head>[A-Za-z_$][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+)(?:(?<!\d)[!?])?"
    r"(?P<tail>(?:[(\[<{][\w.,:'\"()\[\]<>{}&*=/?!+-]*)?)"
)
_PLAINLY_CODE = "|".join(
    (
        r"[A-Za-z_.:\[\]]*[(\[{][rbf]{0,2}[\"']",  # a call or an index with a string
        r"(?:_[A-Za-z]{3,}|[a-z_]{2,}+(?:\.[A-Za-z_]{3,}+)+|[a-z_]{4,})\((?:[a-z_]{3}|\d+$)",  # a call
        r"\*?_*[A-Za-z\d]{1,12}+(?:_[A-Za-z\d]{1,12}+){2,}\(|[a-z]{4,}\(\$|\W{0,2}[A-Za-z]\w+::\w{4}",  # in C or Perl
        r"\([a-z_]+\)(?:\.[a-z]|$)",  # a cast, or a remark
        r"[\w.]*(?:(?:Private|Public|Secret)Key|Token)(?:\(\)?)?$",  # a class
        r"[rbf]?(?:\"\"|''|``)|\"?\.join\(",  # the start of a docstring or of a fenced block, or an empty string
    )
)
_PATTERN = "|".join(
    (
        r"\[\^?[^\]]*(?:a-[fz]|A-[FZ]|0-9|\\[wdsnxW])[^\]]*\]|\(\?:|\\[wd][+*{]",  # a regular expression
        r"\{[a-z_][a-z_.]{2,}[\[}]",  # a field of a format string
        r"^(?:[a-z_]{3,}[\d_]*|\W+)?%[sd](?:\W|_|$)",  # the same for printf
    )
)
_LABEL = (
    r"(?i)passw|passphrase|(?<![a-z])(?:pass|pwd?)(?![a-z])|[_ .-](?:secret|key|token|creds|credentials)|secret[_ .-]"
)
_ADDRESS = r"[a-z\d.+-]+@[a-z\d-]+(?:\.[a-z]+)+|[a-z]+=\w*,[a-z]+=.*"  # of mail, or in LDAP
_JOINED_WORDS = r"(?:[A-Za-z]++(?:\d{1,3}[a-z]?)?[-_.:/])+(?:[A-Za-z]+\d{0,2}|\d{1,4})|[a-z]+(?:[A-Z][a-z]+)+\d"
_CAMEL_CASE = r"[a-z]*(?:[A-Z][a-z]{2,}){2,}"
_PROSE_ENDINGS = ("ed", "ing", "ly", "able", "tion", "ment", "ires", "ides", "ects", "epts", "ifies", "orts")
_PROSE_WORDS = ("parameter", "instead")


def is_secret(found: Candidate) -> bool:
    return found.look >= _needed(found) and not any(holds(found) for holds in _SOMETHING_ELSE)


def _needed(found: Candidate) -> Look:
    name, value = found.name, found.value
    if name.strength is Strength.PASSWORD and found.tie is Tie.SAID and found.is_literal:
        return Look.WORDS  # the password is "swordfish"
    is_variable = name.strength is Strength.KEY and found.tie is Tie.SET and name.text.isupper()
    if is_variable and len(value) >= _LONG_WORD and value.isalpha() and not re.fullmatch(_CAMEL_CASE, value):
        return Look.WORDS  # API_KEY=correcthorsebattery
    return _NEEDED[name.strength][found.tie]


def _is_expression(found: Candidate) -> bool:
    """`password = form.fields[1]`"""
    return not found.is_literal and is_code(found.value)


def _is_code_between_strings(found: Candidate) -> bool:
    """`"Password: " + typed + "!"`"""
    if found.text.endswith('"', 0, found.start) and re.fullmatch(r"\+[a-z]\w*(?:\.[A-Za-z]+)+", found.value):
        return True  # "Token: "+user.Token
    is_mixed = re.search(r"\d.*[A-Z]|[A-Z].*\d", found.value)
    return bool(found.quote and re.match(r"[+,.;)].*[ +(.]", found.value) and not is_mixed)


def _is_type(found: Candidate) -> bool:
    """`def login(password: SecretStr):`"""
    is_followed = found.text.startswith((",", ")", " =", ";", " |"), found.end)
    return not found.is_literal and is_followed and bool(re.fullmatch(TYPE_NAME, found.value))


def _is_declared_in_c(found: Candidate) -> bool:
    """`KeyInfo *pkcs8Key;`, or `#define GRE_KEY htons(8192)`. A string there has quotes."""
    text, name = found.text, found.name
    if found.quote or not text[name.end : found.start].isspace():
        return False
    if text.endswith(("#define ", "#define\t"), 0, name.start):
        return True
    return bool(re.search("[a-z][A-Z]", name.text) and compiled(r"\*?[a-z]\w*+[ \t]*+[;(]").match(text, found.start))


def _is_pattern(found: Candidate) -> bool:
    """`token = r"[a-z0-9]+"`"""
    return bool(compiled(_PATTERN).search(found.value))


def _is_label(found: Candidate) -> bool:
    """`"password": "Wachtwoord"`, or `CLIENT_SECRET: "clientSecret"`"""
    if found.look is not Look.WORDS:
        return False
    letters = [re.sub("[^a-z]", "", text.lower()) for text in (found.name.text, found.value)]
    if letters[0] == letters[1] or found.value == "Secret" or found.value.lower() in TRANSLATIONS:
        return True
    if found.name.text.isupper() and not found.quote and re.fullmatch("[a-z]{12,}", found.value):
        return False  # POSTGRES_PASSWORD=mysecretpassword
    return bool(re.search(_LABEL, found.value))


def _is_markup(found: Candidate) -> bool:
    """`${DB_PASSWORD:?not set}`, or a change of font in a man page."""
    is_expansion = found.text.endswith("${", 0, found.name.start) and found.value.startswith(("?", "+"))
    return is_expansion or found.value.startswith(("\\fB", "\\fI"))


def _is_route(found: Candidate) -> bool:
    """`get "/reset_password" => "login#reset"`"""
    return found.text.endswith("/", 0, found.name.start) and bool(re.fullmatch(r"[a-z_/]+#[a-z_]+", found.value))


def _is_working_folder(found: Candidate) -> bool:
    """`PWD=/srv2`"""
    return found.name.text.lower().endswith("pwd") and found.value.startswith(("/", "~")) and found.look < Look.RANDOM


def _is_address(found: Candidate) -> bool:
    """`Send the password to bob2@example.com`"""
    return found.tie is not Tie.SET and bool(re.fullmatch(_ADDRESS, found.value))


def _is_object_of_pass(found: Candidate) -> bool:
    """`Then pass asn1Spec to it`, unlike `user bob pass …`"""
    name = found.name
    if name.text.lower() != "pass" or found.tie is not Tie.NEAR:
        return False
    if found.look is Look.LONG_RANDOM and not re.match(r"-|[a-z_]+=", found.value):  # no flag, and no argument
        return False
    lead = found.text[max(0, name.start - LEAD) : name.start].lower()
    return found.text.startswith(" ", name.end) and "user" not in lead and "login" not in lead


def _is_number_or_setting(found: Candidate) -> bool:
    """`NUM_PASS=1200`, `password 2024`, or `password timeout=30`"""
    if found.name.strength is Strength.LIKELY_PASSWORD and found.name.text.lower().endswith("_pass"):
        return found.value.isdigit() or is_identifier(found.value)
    if not found.name.strength.is_password or found.tie is not Tie.NEAR or found.look is not Look.MIXED:
        return False
    return not re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]{3}", found.value) or "=" in found.value


def _is_id_or_name(found: Candidate) -> bool:
    """`token: user_2fa_token`, or "the token is cl100k_base". No generated key is made of words."""
    name, value = found.name, found.value
    if name.strength.is_password or found.look is Look.WORDS:
        return False
    if name.strength is Strength.VAGUE:
        return not re.fullmatch(r"[\w+/.-]+=*", value) or bool(re.fullmatch(UUID, value)) or is_identifier(value)
    if len(value) < _SHORTEST_KEY[name.strength] or (found.look is Look.MIXED and value.isdigit()):
        return True
    is_set_outright = found.tie is Tie.SET and name.text.lower() not in ("token", "secret", "pass", "key")
    if is_set_outright and re.search(r"\d{3}", value):  # API_KEY=test_key_123
        return False
    if found.look is Look.MIXED and (re.fullmatch(_JOINED_WORDS, value) or re.fullmatch(TYPE_NAME, value)):
        return True
    return is_identifier(value)


def _is_variable_or_prose(found: Candidate) -> bool:
    """`password=typed`, or "password: click the link". Only a setting gives a plain word without quotes."""
    if found.look is not Look.WORDS or found.is_literal:
        return False
    text, name, value = found.text, found.name, found.value
    sign = text[name.end : found.start]
    if sign.isspace():  # --password swordfish
        return not (value.islower() and value.isalpha() and len(value) >= _SHORTEST_WORD_AFTER_FLAG) or _is_prose(value)
    if _is_camel_case(value) or re.fullmatch(r"[A-Z_]+|\W.*|.*[(\[<.].*", value):  # only DB_PASSWORD=swordFish
        return not (name.text.isupper() and sign == "=" and value.isalpha() and not value.isupper())
    if text.startswith((",", ")"), found.end) or ">" in sign[1:] or "==" in sign:  # an argument, or a comparison
        return True
    if sign.endswith(">") or (sign == "=" and (name.text.isupper() or not _is_used_above(found))):
        return False  # <password>swordfish, Password=swordfish;
    if len(value) < _SHORTEST_WORD:
        return True
    if name.text.isupper() and "_" in name.text and sign == ": ":  # DB_PASSWORD: swordfish
        return text.endswith("@", 0, name.start)  # a comment that describes it
    ends_line = compiled(r"[ \t\r]*+(?:\n|$|(?<= )#)").match(text, found.end)
    return not ends_line or _is_prose(value) or _is_used_above(found)


_SOMETHING_ELSE = (
    _is_expression,
    _is_variable_or_prose,
    _is_id_or_name,
    _is_label,
    _is_type,
    _is_declared_in_c,
    _is_code_between_strings,
    _is_pattern,
    _is_number_or_setting,
    _is_address,
    _is_markup,
    _is_route,
    _is_working_folder,
    _is_object_of_pass,
)


def is_code(value: str) -> bool:
    """Whether it is an expression, such as `settings.token2`, `parts[1]` or `Option<String>`."""
    if compiled(_PLAINLY_CODE).match(value):
        return True
    if re.fullmatch(r"[\w.]*\D\d{2,}(?<!32)(?<!64)(?<!256)", value):  # variables are numbered from 1
        return False
    if re.search(r"[(\[{]|[\])]\.|/\*", value) and is_wordy(value):
        return True
    found = re.fullmatch(_EXPRESSION, value)
    if not found or (found["head"] == value and value.isalnum()):
        return False
    parts = re.findall(r"[A-Za-z\d]+", value)
    if found["head"] == value and "." not in value and ":" not in value and value[-1].isdigit():  # new_password2
        return not is_random(value) and bool(re.search(r"(?i)pass|pw|secret|token|key", value))
    scraps = [part for part in parts if is_random(part) or re.search(r"\d[A-Za-z].*\d|[a-z][A-Z]\d|^\d+[A-Za-z]", part)]
    return not scraps and (not is_random("_".join(parts)) or value.islower() or value.isupper())


def _is_camel_case(value: str) -> bool:
    return bool(re.search("[a-z][A-Z]", value)) and is_wordy(value)


def _is_prose(word: str) -> bool:
    return word.endswith(_PROSE_ENDINGS) or word in _PROSE_WORDS


def _is_used_above(found: Candidate) -> bool:
    """Whether the code above has a variable of that name."""
    above = found.text[max(0, found.name.start - _CODE_ABOVE) : found.name.start]
    return any(f"{found.value}{mark}" in above for mark in (" =", ",", ")", ":", " :="))
