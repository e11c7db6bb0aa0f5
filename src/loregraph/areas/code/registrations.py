"""Reads the statements of one file that register HTTP routes, or put a prefix before a group of them.

Frameworks differ little here: a call or annotation with a telling name has the path as its first argument.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate

from loregraph.areas.code.excerpts import source_lines
from loregraph.areas.code.route_patterns import METHODS, PARAMETER, Segments, segments
from loregraph.engine.write.refs import symbol_at
from loregraph.model.nodes import Node

_VERB = rf"(?:http|map)?(?P<verb>{METHODS})(?:mapping)?"
_ANY_METHOD = (
    r"all|any|match|on|method(?:func)?|handle(?:func|r)?|(?:add_)?(?:api_)?route|(?:re_)?path|url|add_url_rule"
    r"|requestmapping|websocket|resources?|register"
)
_GROUP = r"(?:map)?group|(?:path|url_)?prefix|basepath|mount|use|nest|scope|namespace|controller"
_METHOD_ARGUMENT = rf"""(?:\[?(?:["'](?:{METHODS})["'],? ?)+\]?|http\.Method\w+),\s*"""
_CALL = re.compile(
    rf"\b(?P<word>{_VERB}|{_ANY_METHOD}|(?P<group>{_GROUP}))(?:<[^()\n]*>)?"
    rf"(?:(?P<opening>\(\s*|\s*[=:]\s*| )(?:{_METHOD_ARGUMENT})?(?:(?:value|path)\s*=\s*)?(?:[{{\[]\s*)?"
    rf"""r?(?P<quote>["'`])(?:(?P<method>{METHODS}) +)?(?P<path>[^\s"'`]{{0,200}})(?P=quote)| :(?P<symbol>\w+))""",
    re.IGNORECASE,
)
_BARE_ANNOTATION = re.compile(rf"(?m)^[ \t]*[@\[](?P<word>{_VERB})\b(?!\.)", re.IGNORECASE)
_CHAINED = re.compile(rf"""(?i)\s*\.\s*(?:{METHODS}|methods|handler(?:func)?|name|to)\((?!\s*["'`]/)""")
_FOR_METHOD = re.compile(rf"(?i)\b({METHODS})\((?!\s*[\"'`])")
_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|[(){}\[\]]""")
_INLINE = re.compile(r"=>|->|\bfunc(?:tion)?\b|\blambda\b|\|[^|\n]*\|")
_COMMENT = re.compile(r"\s*(?://|/?\*|#(?!\[))")
_CLIENT = re.compile(r"(?i)(?:\bawait [\w.]*|(?:axios|client|request|agent|session|fetch|\$|\bhttps?)(?:\(\w*\))?\.)$")
ROUTER = re.compile(r"(?i)(?:app|router?|routes|mux|server|fastify|group)$")
_DECLARED_CLIENT = re.compile(r"@FeignClient|@RegisterRestClient|import retrofit2|using Refit")
_LONGEST_STATEMENT = 20_000  # characters
ACTIONS = (  # of a resource, as Rails and Django REST framework call them
    ("GET", "", ("index", "list")),
    ("POST", "", ("create",)),
    ("GET", "new", ("new",)),
    ("GET", ":id", ("show", "retrieve")),
    ("GET", ":id/edit", ("edit",)),
    ("PUT", ":id", ("update",)),
    ("PATCH", ":id", ("partial_update", "update")),
    ("DELETE", ":id", ("destroy",)),
)


@dataclass(frozen=True)
class Registration:
    holder: Node
    """The symbol or file that has the statement."""
    line: int
    """That of the path, or of the handler for one of several methods."""
    lines: range
    """Those of the whole statement."""
    own: Segments
    prefix: Segments = ()
    """What the groups of the same file put before it."""
    methods: frozenset[str] = field(default_factory=frozenset)
    """Empty for any."""
    word: str = ""
    """The name of the call or annotation, in lower case."""
    receiver: str = ""
    """The variable that it is called on."""
    assigned: str = ""
    """The variable that gets its result."""
    arguments: str = ""
    """The text that may name a handler or a router, up to the start of any inline function."""
    is_inline: bool = False
    is_annotation: bool = False
    is_group: bool = False
    controller: str = ""
    """As `admin/users`, where a convention finds the handler."""
    actions: tuple[str, ...] = ()
    """The names that the handler may have in its controller or class."""

    @property
    def pattern(self) -> Segments:
        return self.prefix + self.own


def registers(text: str, words: Collection[str]) -> bool:
    """Returns whether some code seems to register a path with one of these segments, or without any, the root."""
    paths = (segments(_spellings(found)[-1]) for found in _CALL.finditer(text))
    return any(not set(path).isdisjoint(words) if words else not path for path in paths)


def registrations(nodes: Collection[Node]) -> list[Registration]:
    """Returns those of a file, given all its nodes."""
    file = next((node for node in nodes if node.parent is None and "end_line" in node.props), None)
    if file is None:
        return []
    source = _Source(file, nodes)
    if _DECLARED_CLIENT.search(source.text):
        return []
    found = [one for match in _CALL.finditer(source.text) for one in source.statement(match)]
    annotated = {one.holder.id for one in found if one.is_annotation}
    found += [one for one in source.bare_annotations() if one.holder.id not in annotated]
    placed: list[Registration] = []
    for one in sorted(found, key=lambda one: one.lines.start):
        placed.append(source.within(one, _group_of(one, placed)))
    return [each for one in placed for each in _with_actions(one)]


class _Source:
    def __init__(self, file: Node, nodes: Collection[Node]) -> None:
        self._file, self._nodes = file, nodes
        self._is_ruby = file.props.get("language", "").lower() == "ruby"
        known = {number: text for node in nodes for number, text in source_lines(node).items()}
        lines = [known.get(number, "") for number in range(1, max(known, default=0) + 1)]
        self._lines = ["" if _COMMENT.match(line) else line for line in lines]
        self.text = "\n".join(self._lines)
        self._starts = [0, *(found.end() for found in re.finditer("\n", self.text))]

    def statement(self, found: re.Match[str]) -> list[Registration]:
        """Several if it has optional parts, or a handler for each method, as `get(show).put(update)` does."""
        word, extent = found["word"].lower(), self._extent(found)
        if extent is None:
            return []
        start, end, arguments = extent
        line = self._line_at(start)
        before = self.text[self._starts[line - 1] : start]
        holder = symbol_at(self._nodes, line) or self._file
        is_annotation = bool(holder.parent and re.match(r"\s*(?:@|#?\[)", before) and line <= holder.props["line"])
        receiver = _first(r"(\w+)\.(?:\w+\(.*\)\.)?\w*$", before)
        if _CLIENT.search(before) or not (is_annotation or _is_plausible(found, receiver, arguments)):
            return []
        inline = None if self._is_ruby else _INLINE.search(arguments)
        head = arguments[: inline.start()] if inline else arguments
        methods = _methods_in(f"{found[0]} {self._annotations(holder) if is_annotation else head}")
        if found["verb"]:
            methods = frozenset([found["verb"].upper()])
        elif word == "route" and is_annotation and receiver and not methods and holder.kind != "class":
            methods = frozenset(["GET"])  # as in Flask
        is_controller = is_annotation and holder.kind == "class" and not receiver
        has_routes = "include(" in head or (word == "route" and "Router)" in arguments[:40])
        path, *longer = _spellings(found)
        one = Registration(
            holder,
            self._line_at(found.end() - 1),
            range(line, (holder.props["end_line"] if is_annotation else self._line_at(end)) + 1),
            segments(path),
            methods=methods,
            word=word,
            receiver=receiver,
            assigned=_first(r"(\w+)(?:: [\w.<>]+)? :?= ", before),
            arguments=head,
            is_inline=bool(inline or (self._is_ruby and found["verb"] and arguments.endswith(" do"))),
            is_annotation=is_annotation,
            is_group=bool(found["group"]) or is_controller or has_routes,
        )
        if word == "route" and not one.is_group and not is_annotation:
            return list(self._by_method(one, found.end(), end)) or [one]
        return [one, *(replace(one, own=segments(other)) for other in longer)]

    def _extent(self, found: re.Match[str]) -> tuple[int, int, str] | None:
        """Returns where the statement starts and ends, and its other arguments, if it is a call."""
        if _is_keyed(found):
            if not found["word"].lower().endswith(("prefix", "url", "path")):
                return None
            start = self._opening_around(found.start())
            end = self._end_of_call(start)
            return start, end, self.text[start : found.start()] + self.text[found.end() : end]
        if "(" in (found["opening"] or ""):
            end = self._end_of_call(found.start())
            return found.start(), end, self.text[found.end() : end]
        if not self._is_ruby:
            return None
        end = self._end_of_block(self._line_at(found.start()))
        return found.start(), end, _first(r"^((?:.*,\n)*.*)", self.text[found.end() : end])

    def bare_annotations(self) -> Iterator[Registration]:
        """Such as `@GetMapping`, which has the path of its class."""
        for found in _BARE_ANNOTATION.finditer(self.text):
            line = self._line_at(found.end() - 1)
            holder = symbol_at(self._nodes, line)
            if holder and holder.kind == "method" and line <= holder.props["line"]:
                methods = frozenset([found["verb"].upper()])
                yield Registration(holder, line, range(line, line + 1), (), methods=methods, is_annotation=True)

    def within(self, one: Registration, group: Registration | None) -> Registration:
        """Returns it with the group's prefix, and in Ruby with the controller and action that Rails would choose."""
        prefix = group.pattern if group else ()
        if not self._is_ruby:
            return replace(one, prefix=prefix)
        folder = group.controller if group else ""
        controller = "/".join(one.pattern[:-1]) if not group else folder
        if group and group.word.startswith("resource"):
            folder = folder.rpartition("/")[0]
            if group.word == "resources" and not self._is_of_collection(one):
                prefix += (PARAMETER,)
        name = one.own[-1] if one.own else ""
        if one.word == "scope":
            return replace(one, prefix=prefix, controller=folder)
        if one.word.startswith(("namespace", "resource")):
            plural = "s" if one.word == "resource" else ""
            name = _first(r"""controller: [:"']([\w/]+)""", one.arguments) or name + plural
            return replace(one, prefix=prefix, controller=f"{folder}/{name}".strip("/"))
        if target := re.search(r"""["']([\w/]+)#(\w+)["']""", one.arguments):
            controller, name = f"{folder}/{target[1]}".strip("/"), target[2]
        return replace(one, prefix=prefix, controller=controller, actions=(name,))

    def _is_of_collection(self, one: Registration) -> bool:
        line = self._lines[one.lines.start - 1]
        above = (text for text in reversed(self._lines[: one.lines.start]) if text and _indent(text) < _indent(line))
        return "collection" in f"{one.arguments} {next(above, '')}"

    def _by_method(self, one: Registration, start: int, end: int) -> Iterator[Registration]:
        while found := _FOR_METHOD.search(self.text, start, end):
            if _INLINE.search(self.text, start, found.start()):
                return
            start = self._closing(found.start())
            head, *inline = _INLINE.split(self.text[found.end() : start], maxsplit=1)
            lines = range(self._line_at(found.start()), self._line_at(start) + 1)
            methods = frozenset([found[1].upper()])
            yield replace(one, line=lines.start, lines=lines, methods=methods, arguments=head, is_inline=bool(inline))

    def _annotations(self, symbol: Node) -> str:
        return " ".join(self._lines[symbol.props["first_line"] - 1 : symbol.props["line"] - 1])

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def _closing(self, start: int) -> int:
        """Returns the offset after the bracket that closes the first one from `start` on."""
        depth = 0
        for token in _TOKEN.finditer(self.text, start, start + _LONGEST_STATEMENT):
            if token[0] in "({[":
                depth += 1
            elif token[0] in ")}]":
                depth -= 1
                if depth <= 0:
                    return token.end()
        return min(len(self.text), start + _LONGEST_STATEMENT)

    def _end_of_call(self, start: int) -> int:
        end = self._closing(start)
        while _CHAINED.match(self.text, end):
            end = self._closing(end)
        return end

    def _opening_around(self, offset: int) -> int:
        """Returns where the call starts that has a keyword or an object's key among its arguments."""
        opened = []
        for token in _TOKEN.finditer(self.text, self._starts[max(0, self._line_at(offset) - 10)], offset):
            if token[0] in "({[":
                opened.append(token.start())
            elif token[0] in ")}]" and opened:
                opened.pop()
        if len(opened) > 1 and self.text[opened[-2]] + self.text[opened[-1]] == "({":
            return opened[-2]
        return opened[-1] if opened else offset

    def _end_of_block(self, line: int) -> int:
        """By indentation, for Ruby."""
        indent, last = _indent(self._lines[line - 1]), line
        while last < len(self._lines) and (not self._lines[last] or _indent(self._lines[last]) > indent):
            last += 1
        return self._starts[last - 1] + len(self._lines[last - 1])


def _is_keyed(found: re.Match[str]) -> bool:
    """Whether the path is a keyword argument or an object's value, as in `prefix="/v1"`."""
    return (found["opening"] or "").strip() in ("=", ":")


def _is_plausible(found: re.Match[str], receiver: str, arguments: str) -> bool:
    """`get("page")`, `slog.Any("error")` and `{url: "/a"}` are more likely something else."""
    if found["group"] or found["opening"] in (None, " "):
        return True
    if _is_keyed(found):
        return "handler" in arguments
    is_of_django = found["word"] in ("path", "re_path", "url") and not receiver
    return is_of_django or (found["path"] or "/").startswith(("/", "^", "*")) or bool(ROUTER.search(receiver))


def _spellings(found: re.Match[str]) -> list[str]:
    """Returns its path without and then with each optional part, as in Rails's `/top(/:length)`."""
    path = (found["path"] or found["symbol"] or "").replace("(.:format)", "")
    first, *optional = re.split(r"\((?=[/:])", path)
    return list(accumulate([first, *(part.replace(")", "") for part in optional)]))


def _group_of(one: Registration, earlier: list[Registration]) -> Registration | None:
    """Returns the nearest that made the variable which it is called on, or else the innermost that encloses it."""
    for other in reversed(earlier):
        is_visible = other.holder.parent is None or other.holder.id in (one.holder.id, one.holder.parent)
        if one.receiver and one.receiver == other.assigned and other.is_group and is_visible:
            return other
    for other in reversed(earlier):
        is_around = other.lines.start < one.lines.start < other.lines.stop
        if is_around and (other.is_group or other.word.startswith("resource")):
            return other
    return None


def _with_actions(one: Registration) -> Iterator[Registration]:
    """A resource stands for the routes of its usual actions."""
    if not (one.word.startswith("resource") and one.controller) and not re.search(r"ViewSet\b(?!\.)", one.arguments):
        yield one
        return
    only, left_out = (_first(rf"{key}: (%i\[.*?\]|\[.*?\]|:\w+)", one.arguments) for key in ("only", "except"))
    for method, path, actions in ACTIONS:
        is_single = one.word == "resource"
        if any(name in left_out for name in actions) or (only and not any(name in only for name in actions)):
            continue
        if not (is_single and "index" in actions):
            own = one.own + segments(path.removeprefix(":id") if is_single else path)
            yield replace(one, own=own, methods=frozenset([method]), actions=actions)


def _methods_in(text: str) -> frozenset[str]:
    found = re.findall(rf"\b({METHODS})\b|(?:\bMethod|[\[ ]:)((?i:{METHODS}))\b", text)
    return frozenset((upper or other).upper() for upper, other in found)


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
