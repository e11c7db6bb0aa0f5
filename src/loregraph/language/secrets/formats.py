"""Secrets that their own format, or that of a URL, a header or a command, gives away."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from loregraph.language.patterns import compiled
from loregraph.language.secrets.values import MASK, UUID, Look, Span, is_identifier, is_placeholder, is_slug, look_of


def _is_no_slug(value: str) -> bool:
    return not is_slug(re.split("[-_]", value, maxsplit=1)[-1]) and not re.search(r"(?i)[-_]x{8,}$", value)


def _is_filled_in(value: str) -> bool:
    stands_for_one = len(value) < 2 or value.lower() in ("password", "pass", "passwd", "pwd", "pw", "token")
    return not (stands_for_one or value.startswith(MASK) or is_placeholder(value[:200]))


def _is_password(value: str) -> bool:
    return _is_filled_in(value) and look_of(value) >= Look.WORDS


def _is_made_up(value: str) -> bool:
    return look_of(value) >= Look.MIXED and not value.isdigit()


def _is_token(value: str) -> bool:
    return _is_random(value) or (_is_made_up(value) and not re.fullmatch(r"(?:[a-z]+-)+v\d", value))


def _is_random(value: str) -> bool:
    return look_of(value) >= Look.RANDOM


class _Format(NamedTuple):
    label: str
    hints: str
    """Lower-case texts, with `|` between them, at one of which the pattern starts."""
    pattern: str
    """The last of its groups that matches is the secret."""
    holds: Callable[[str], bool] = _is_no_slug
    reach: int = 0
    """How far before the hint the pattern may start, if it ends there."""


def _prefixed(prefixes: str, rest: str, holds: Callable[[str], bool] = _is_no_slug) -> _Format:
    """An escaped line end may stand before the prefix, but no other part of a word."""
    start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D)|(?<=%20))"
    return _Format("an API key", prefixes.lower(), rf"{start}((?:{prefixes.replace('.', '[.]')}){rest})", holds)


_ARGUMENT = r"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|([^\s'"`-][^\s`]{0,200}))"""
_SAME_COMMAND = r"[^\n|;&]{0,200}?"
_USER = r"""[^\s:%,'"]{1,100}"""
_DIRECTIVES = "requirepass|masterauth|auth_pass|bindpw|rootpw"
# The command, and what stands before the secret.
_COMMANDS = (
    ("redis-cli ", "-a "),
    ("gh secret set ", "(?:--body|-b)[ =]"),
    ("keyvault secret set ", "--value[ =]"),
    ("http |https |xh ", f"(?:-a|--auth)[ =]{_USER}:"),
    ("smbclient |rpcclient ", f"-U ?{_USER}%"),
    ("twine |docker login |podman login |registry login |az login |oc login |cf login |mongosh ", "-p "),
    ("keytool |jarsigner ", "-storepass "),
    ("keytool |jarsigner ", "-keypass "),
    ("openssl ", "-pass(?:in|out)? pass:"),
    ("aws configure set |npm config set |yarn config set ", r"\S{0,200}(?i:secret\w*|token|password|_auth) "),
    ("create secret ", r"--from-literal[ =][\w.-]{1,100}="),
    ("doctl ", "-t "),
    ("net use ", r"/user:\S{1,100} (?!/)"),
    ("lftp ", f"-u ?{_USER},"),
    ("ldapsearch |ldapadd |ldapmodify |ldapwhoami ", "-w "),
    ("zip |mosquitto_pub |mosquitto_sub |ipmitool |sqlcmd ", "-P "),
    ("htpasswd ", r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} \S{1,200} \S{1,100} "),
    ("rabbitmqctl ", r"(?:add_user|change_password) \S{1,100} "),
)
# The function, and how many arguments come before the password.
_CALLS = (
    ("getConnection(|mysqli_connect(|mysql_connect(|new mysqli(|new PDO(|PlainAuth(|new Sequelize(", 2),
    ("Credentials.basic(|.authenticate(|simple_bind_s(|UserPassword(|AuthenticationToken(", 1),
)


def _in_command(commands: str, before: str) -> _Format:
    pattern = rf"(?:(?<![A-Za-z])|(?<=un))(?:{commands})(?:{_SAME_COMMAND} )??{before}{_ARGUMENT}"
    return _Format("a password in a command", commands, pattern, _is_filled_in)


def _in_call(functions: str, place: int) -> _Format:
    argument = r"""\s*+(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|[\w.$]{1,60}),"""
    pattern = rf"""[\w. ]+\((?:{argument}){{{place}}}\s*+(?:"([^"\n]{{1,200}})"|'([^'\n]{{1,200}})')"""
    return _Format("a password in a call", functions.lower(), pattern, _is_password)


_FORMATS = (
    _Format(
        "a private key",
        "-----begin",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"((?:[\s>]|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|[A-Za-z0-9+/=]{16,}"
        r"|[\"'][\s+,]*+[\"'](?=[A-Za-z0-9+/=]{16}|[A-Za-z0-9+/=]*+(?:\\n)?[\"'][\s+,]*+[\"']-----END)"
        r"|(?:#|\*)(?= [A-Za-z0-9+/=]{16})"
        r"|[A-Za-z0-9+/=]{1,15}(?=(?:[\s\"'+,]|\\n){0,80}(?:=\S{4}\s+)?-----END))++)",
        lambda value: bool(re.search(r"[A-Za-z0-9+/]{8}", value)),
    ),
    _Format(  # a port is no password, whatever follows it
        "a password in a URL",
        "://",
        r"://[^\s:/?#\[\"'<>]{0,128}:(?!(?:\d{2,5}|port|PORT)[/?#,;\"'`)\]>|\\])"
        r"([^\s/\"]{1,256}|[^\s@\"]{1,256})@(?!sha256:)[\w\[${<]",
        _is_filled_in,
    ),
    _Format("a password in a URL", "@tcp(", r"\w:([^\s\"`:]+)$", _is_filled_in, reach=100),
    _Format("a token in a URL", "://", r"(?<!ssh)://([\w-]{16,256})(?::(?:x-oauth-basic)?)?@\w", _is_random),
    _Format(
        "a webhook's address",
        "hooks.slack.com/|discord.com/api/webhooks/|discordapp.com/api/webhooks/|api.telegram.org/bot",
        r"[\w.]+/(?:services/|workflows/|api/webhooks/|bot)([\w/:-]{20,})",
        lambda value: not is_placeholder(value),
    ),
    _prefixed("sk-", r"[\w-]{20,}", lambda value: _is_no_slug(value) and not re.fullmatch("[a-z-]+", value)),
    _prefixed("sk_live_|sk_test_|rk_live_|rk_test_|whsec_", r"\w{16,}"),
    _prefixed("AKIA|ASIA", r"[0-9A-Z]{16}\b"),
    _prefixed("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"\w{20,}"),
    _prefixed("glpat-|glrt-|gldt-|xoxa-|xoxb-|xoxe-|xoxp-|xoxr-|xoxs-|xapp-|pypi-AgE|GOCSPX-", r"[\w-]{16,}"),
    _prefixed("hf_|npm_|gsk_|lore_|r8_|sbp_|dop_v1_|shpat_|shpss_|lin_api_|ntn_|pplx-|xai-|tvly-", r"[A-Za-z0-9]{30,}"),
    _prefixed("AIza|ya29.|hvs.|dckr_pat_|ATATT3|sq0atp-|sq0csp-|AGE-SECRET-KEY-", r"[\w-]{24,}"),
    _prefixed("SG.", r"[\w-]{20,24}\.[\w-]{40,}"),
    _Format("a JSON web token", "eyj", r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})", bool),
    _Format("a bearer token", "bearer", r"(?i)\bbearer[ \t]+([\w.~+/|-]{12,}+=*)(?<!\.)", _is_token),
    _Format(
        "an Authorization header",
        "authorization",
        r"(?i)authorization[\\\"'`*\] \t]*+(?:=>|[:=,]|(?<= ['\"])(?=bearer |basic ))"
        r"[\\\"'`* \t]*+(?:[a-z][\w-]{1,20}[ \t]+)?"
        r"(?:(?:token|key)=\\?\"?)?+([^\s\"'`\\]{6,4000}+)(?<![(,])",
        lambda value: (
            _is_made_up(value)
            and not is_identifier(value)
            and not re.match(r"[\w.]*[(\[]|[A-Za-z]+=(?:\w|$)(?<!\w{16}=)|[$#]?\{|AWS4-", value)
        ),
    ),
    _Format(
        "a cookie",
        "session=|sessionid=|session_id=|sessid=|sid=",
        r"(?i)\w+=([\w.%+/:-]{20,}+=*)",
        lambda value: _is_random(value) and not re.fullmatch(UUID, value),  # a log names sessions by theirs
    ),
    _Format(
        "a cookie",
        "cookie:|cookie\"|cookie'|--cookie ",
        r"(?i)[^\n]{0,300}?(?:sess(?:ion)?_?(?:id)?|sid|auth|jwt)=([^\s;\"'`]{8,4000})",
        _is_random,
    ),
    _Format("a URL's signature", "&sig=|?sig=|signature=", r"(?i)[&?]?\w+=([\w%+/-]{20,}+=*)", _is_random),
    _Format(
        "a password in a command",
        "curl ",
        rf"curl{_SAME_COMMAND}(?:\\\n{_SAME_COMMAND}){{0,3}} (?:-u ?|--user[ =])"
        r"""(?:'[^\s:']*:([^'\n]{1,200})'|"[^\s:"]*:([^"\n]{1,200})"|[^\s:]{0,100}:([^\s`]{1,200}))""",
        _is_filled_in,
    ),
    _Format(
        "a password in a command",
        "mysql|mariadb",
        rf"\w{{1,20}}+(?= ){_SAME_COMMAND} -p(?!\d+:\d){_ARGUMENT}",
        _is_filled_in,
    ),
    _Format(
        "a password in a command",
        "echo |printf ",
        rf"\w+ (?:-n )?{_ARGUMENT} ?\|{_SAME_COMMAND}(?:-stdin|--with-token|sudo -S)\b",
        _is_made_up,
    ),
    _Format(
        "a password in a command",
        " login -|mongo|sqlcmd ",
        rf" ?\w{{1,20}}+(?= ){_SAME_COMMAND} -[pP] {_ARGUMENT}",
        lambda value: _is_made_up(value) and not re.fullmatch(r"[\d.:]+", value),
    ),
    _Format("a password in a command", "sshpass ", rf"sshpass -p ?{_ARGUMENT}", _is_filled_in),
    _Format(
        "a password in a command", "chpasswd", r"""\w:([^\s'"]+)['"]? ?\| ?(?:sudo )?$""", _is_filled_in, reach=100
    ),
    *(_in_command(*row) for row in _COMMANDS),
    *(_in_call(*row) for row in _CALLS),
    _Format(
        "a login",
        "login |log in |sign in |logged in |signed in ",
        r"(?i)[a-z]+ ?in(?: [\w./:-]{1,60}+){0,3}? (?:with|as|using):? "
        r"`?[\w.@-]{1,60}+`?(?: ?/ ?|:| and )`?([^\s`]{1,200})(?<![.,;])",
        lambda value: _is_made_up(value) and not is_identifier(value),
    ),
    _Format(
        "a line of .pgpass",
        ":543|:6432:|:*:",
        r":(?:\d{4}|\*):[\w*-]{1,63}:[\w*.@-]{1,63}:([^\s\"'`]{1,200})",
        lambda value: _is_filled_in(value) and not re.fullmatch(r"(?i)[\da-f]{0,4}(?:[:/.\]].*)?|\*.*", value),  # IPv6
    ),
    _Format(
        "a password for Oracle",
        "jdbc:oracle:|sqlplus |expdp |impdp ",
        r"(?:jdbc:oracle:\w+:|\w+ (?:-\w+ )*)\w{1,60}/(\S{1,200}(?=@)|[^\s@]{1,200})",
        _is_filled_in,
    ),
    _Format(
        "a password in SQL",
        "identified by |crypt(",
        r"(?:IDENTIFIED BY (?!PASSWORD|RANDOM|VALUES)([\w$#]{1,200})(?=;| [A-Z]{4})"
        r"|crypt\('([^'\n]{1,200})', *gen_salt)",
        _is_filled_in,
    ),
    _Format(
        "a password in a setting",
        _DIRECTIVES,
        rf"(?m)(?<!\w)(?:(?<![a-z,.] )|(?<=set ))(?:{_DIRECTIVES})[ \t]++{_ARGUMENT}(?=[ \t\r]*$| --)",
        lambda value: _is_password(value) and value.rstrip(".") not in ("directive", "option", "setting"),
    ),
    _Format(
        "a password in a setting",
        "neo4j_auth|stats auth ",
        r"""(?:NEO4J_AUTH[:=] ?["']?neo4j/|stats auth \w+:)([^\s"']{1,200})""",
        _is_password,
    ),
    _Format(
        "a password in SQL",
        "identified ",
        r"""(?i)identified (?:with \w+ )?by (?:'([^'\n]{1,200})'|"([^"\n]{1,200})")(?=[ \t]*(?:[;"]|$|\n|with))""",
        _is_filled_in,
    ),
)
BY_HINT: dict[str, list[_Format]] = {}
for _format in _FORMATS:
    for _hint in _format.hints.split("|"):
        BY_HINT.setdefault(_hint, []).append(_format)


def secrets_at(text: str, hints: Iterable[tuple[str, int]]) -> Iterator[Span]:
    """`hints` has each hint that the text holds, and where."""
    matched: dict[str, int] = {}  # no pattern reads the same stretch twice
    for hint, start in hints:
        for label, _, pattern, holds, reach in BY_HINT[hint]:
            if start < matched.get(pattern, 0):
                continue
            regex = compiled(pattern)
            found = regex.search(text, max(0, start - reach), start) if reach else regex.match(text, start)
            if found and found.lastindex:
                matched[pattern] = found.end()
                if holds(found[found.lastindex]):
                    yield Span(*found.span(found.lastindex), label)
