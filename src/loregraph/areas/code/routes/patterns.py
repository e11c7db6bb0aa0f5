"""The paths of HTTP routes as lists of segments, whichever framework's syntax they are written in."""

import re

Segments = tuple[str, ...]
PARAMETER, REST = "*", "**"
METHODS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"

_BRACKETED = r"\(\?P?<(?:[^()]|\([^()]*\))*\)|\{(?:[^{}]|\{[^{}]*\})*\}|<[^<>]*>"
_IS_REST = r"^\*|\{\*|\.\.\.|<path:|:path\}"


def segments(path: str) -> Segments:
    """`/a/{id}`, `/a/:id`, `a/<int:id>/`, `^a/(?P<id>\\d+)$` and `/a/[id]` all give `("a", PARAMETER)`."""
    path = path.replace("{$}", "").removeprefix("^").removesuffix("$").removesuffix("/?").replace("\\.", ".")
    path = re.sub(_BRACKETED, lambda found: REST if re.search(_IS_REST, found[0]) else "{}", path)
    found = []
    for part in filter(None, path.split("/")):
        if re.search(_IS_REST, part):
            found.append(REST)
        else:
            found.append(PARAMETER if re.search(r"^[:$]|[{\[(]", part) else part.lower())
    return tuple(found)


def literals(path: Segments) -> list[str]:
    return [part for part in path if part not in (PARAMETER, REST)]


def split_off(asked: Segments, pattern: Segments) -> Segments | None:
    """Returns what is left of a path when the pattern has matched its end, or None if the pattern does not."""
    for start in range(len(asked) - len(pattern), -1, -1):
        tail = asked[start:]
        if pattern[-1:] == (REST,):
            tail = tail[: len(pattern)]
        if len(tail) == len(pattern) and all(
            wanted in (given, PARAMETER, REST) for given, wanted in zip(tail, pattern, strict=True)
        ):
            return asked[:start]
    return None
