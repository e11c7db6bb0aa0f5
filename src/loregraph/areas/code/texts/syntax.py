"""The little that must be known of each format's syntax to cut it into sections and to see past its comments."""

from typing import NamedTuple

_HASH, _DASHES, _MARKUP = r"(?<!\S)#.*", r"--.*", r"<!--(?s:.*?)(?:-->|\Z)"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_SLASHES = rf"(?<![:\w])//.*|{_BLOCK}"
_KEY = r"""(?:- +(?:name|id|uses): +(\S.*)|(?:- +)?["']?([^\s"':=#][^"':=]*)["']? *[:=](?:\s|$))"""
_OPENING = r"([^{=]*[^\s{=$]) *(?:= *)?\{"
_DEFINITION = (
    r"(?:(?:pub|local|export|static|private|public) +)*\(?"
    r"(?:def(?:p|n|un|ine|macrop?|module|impl|protocol)?"
    r"|function|func|fn|sub|proc|class|module|data|type|struct|contract|let|describe|test) +([\w.:?!'\"$-]+)"
    r"|([\w.']+) *(?:::|<- *function|\(.*(?:\{|->)$)"
)
_SQL_NAME = r"((?:[`\"\[]?\w+[`\"\]]?\.?)+)"


class Syntax(NamedTuple):
    comment: str = ""
    """One that is never closed matches to the end of the text."""
    label: str = _DEFINITION
    """Its first group that matches names the block which the line opens."""
    starts: tuple[str, ...] = ()
    """For each level of sections, what begins one. Its groups are as in `label`. Indentation gives further levels."""
    is_indented: bool = False
    """Whether indentation means something."""


SYNTAXES = {
    "yaml": Syntax(_HASH, _KEY, (r"^---(?:(?:\n(?!---).*){0,8}?\nkind: *(\w+))?",), is_indented=True),
    "json": Syntax(_SLASHES, r'"([^"]+)" *:'),
    "toml": Syntax(_HASH, _KEY, (r"^\[+([^\]\n]+)\]+ *(?:#.*)?$",)),
    "ini": Syntax(r"^[ \t]*+[#;].*", _KEY, (r"^\[([^\n]+)\] *$",)),
    "properties": Syntax(r"^[ \t]*+[#!].*", r"(?:export )?([\w.-]+) *[=:]"),
    "conf": Syntax(_HASH, _OPENING),
    "xml": Syntax(_MARKUP, r"""<[\w:.-]+ [^>]*?\b(?:name|id)=["']([^"']+)|<([\w:.-]+)"""),
    "html": Syntax(
        rf"{_MARKUP}|\{{#.{{0,500}}?#\}}",
        r"""\{[{%]-? *(?:define|block|macro) +"?([\w.-]+)|<[^>]*\bid=["']([\w-]+)["']|<(form|table|nav|script)\b""",
    ),
    "sql": Syntax(
        f"{_DASHES}|{_BLOCK}",
        "(?!)",
        (
            rf"(?i)^(?:create|drop)\s[^;(]{{0,80}}?\b(?:index|trigger|policy)\b[^;(]{{0,200}}?\son\s+{_SQL_NAME}"
            r"|^(?:(?:create|alter|drop)\s(?:[\w ]{0,30}? )??(?:table|view|function|procedure|type|index|user|role)"
            rf"|insert into|update|delete from)\s+(?:if (?:not )?exists\s+|only\s+)?{_SQL_NAME}"
            r"|^-- name: (\w+)|^(?:create|alter|drop|grant)\b",
        ),
    ),
    "prisma": Syntax(_SLASHES, _OPENING),
    "graphql": Syntax(_HASH, _OPENING),
    "protobuf": Syntax(_SLASHES, _OPENING),
    "hcl": Syntax(f"{_HASH}|{_SLASHES}", _OPENING),
    "gradle": Syntax(_SLASHES, _OPENING),
    "css": Syntax(_BLOCK, r"([^{]*[^\s{,]) *(?:\{|,$)"),
    "make": Syntax(_HASH, "(?!)", (r"^(?!\.PHONY)([^\s#:=][^#:=\n]*):(?!:?=)",), is_indented=True),
    "cmake": Syntax(_HASH, r"(\w+ *\( *[\w-]*)"),
    "starlark": Syntax(_HASH, r"(?:def )?(\w+)\(", is_indented=True),
    "dockerfile": Syntax(
        r"^[ \t]*+#(?! *(?:syntax|escape)=).*", "(?!)", (r"(?i)^FROM +(?:--\S+ +)*(?:\S+ +AS +)?(\S+)",)
    ),
    "man": Syntax(r'^\.\\".*', "(?!)", (r'^\.S[Hh] +"?([^"\n]+)', r'^\.(?:SS|TP.*\n\.[BI]R?|It) +"?([^"\n]+)')),
    "markup": Syntax("", "(?!)", (r"^(?:=+|\*+|=head\d) +(.+)|^\\(?:sub)*section\{(.+)\}",), is_indented=True),
    "elixir": Syntax(r"(?<!\S)#(?!\{).*"),
    "erlang": Syntax(r"%.*"),
    "haskell": Syntax(r"(?<!\S)--(?!\S).*", is_indented=True),
    "lua": Syntax(_DASHES),
    "lisp": Syntax(r"(?<!\\);.*"),
    "ocaml": Syntax(r"\(\*(?!\))(?s:.*?)(?:\*\)|\Z)", is_indented=True),
    "perl": Syntax(r"(?<!\S)#(?!!).*", is_indented=True),
    "shell": Syntax(r"(?<!\S)#(?!!).*"),
    "c-like": Syntax(_SLASHES),
    "text": Syntax(is_indented=True),
}
