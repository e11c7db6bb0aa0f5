"""Rewrites the valid TypeScript that the grammar rejects. No byte moves."""

import re

_COMMENTS = rb"(?:\s|//.*+|/\*(?s:.*?)(?:\*/|\Z))*+"
_REJECTED = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|(?s:\\.))*+`"""
    rb"|\bexport\s+(?P<star>type)\s*\*"
    rb"|[<,]" + _COMMENTS + rb"(?P<variance>in\s+out|in|out)(?=\s+[\w$]+\s*(?:[,>=]|extends\b))"
    rb"|(?P<gap>\s)(?=<" + _COMMENTS + rb"(?:const\s+)?[\w$]+\s*(?:,|=|extends\b|>\s*\())"
)
_TYPE_END = re.compile(rb"""(?:[\w$\])}'"`]|(?<!=)>)\Z""")
_BEFORE_A_TYPE = re.compile(rb"\b(?:async|new|return|default|extends|(?:class|interface|type|function)\s+[\w$]+)\Z")
_LONGEST_LOOK_BACK = 200


def respelled(source: bytes) -> bytes:
    """Mends `export type *`, `<in T>`, and a generic call signature that follows another without a semicolon."""
    text, last_code, done = bytearray(source), b"", 0
    for found in _REJECTED.finditer(source):
        is_comment = found[0].startswith(b"/")
        code = source[done : found.start() if is_comment else found.end()].rstrip()
        last_code, done = code[-_LONGEST_LOOK_BACK:] or last_code, found.end()
        if found["star"]:
            text[slice(*found.span("star"))] = b"/**/"
        elif found["variance"]:
            text[slice(*found.span("variance"))] = b" " * len(found["variance"])
        elif found["gap"] and _starts_line(source, done) and _ends_member(last_code):
            text[found.start()] = ord(";")
    return bytes(text)


def _starts_line(source: bytes, at: int) -> bool:
    return not source[source.rfind(b"\n", 0, at) + 1 : at].strip()


def _ends_member(code: bytes) -> bool:
    return bool(_TYPE_END.search(code) and not _BEFORE_A_TYPE.search(code))
