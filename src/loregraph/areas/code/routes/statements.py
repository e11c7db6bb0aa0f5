"""Reads the statements of one file that register HTTP routes, or put a prefix before a group of them.

Frameworks differ little here: a call or annotation with a telling name has the path as its first argument.
"""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate

from loregraph.areas.code.routes.patterns import METHODS, segments
from loregraph.areas.code.routes.rails import in_rails_group, with_actions
from loregraph.areas.code.routes.registrations import Registration
from loregraph.areas.code.routes.source_text import SourceText, first_match, split_arguments
from loregraph.engine.write.refs import symbol_at
from loregraph.model.frozen import replace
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
_FOR_METHOD = re.compile(rf"(?i)\b({METHODS})\((?!\s*[\"'`])")
_CLASS_AND_ACTION = re.compile(r"""::class,\s*["'](\w+)["']""")
_INLINE = re.compile(r"=>|->|\bfunc(?:tion)?\b|\blambda\b|\|[^|\n]*\|")
_CLIENT = re.compile(r"(?i)(?:\bawait [\w.]*|(?:axios|client|request|agent|session|fetch|\$|\bhttps?)(?:\(\w*\))?\.)$")
ROUTER = re.compile(r"(?i)(?:app|router?|routes|mux|server|fastify|group)$")
_DECLARED_CLIENT = re.compile(r"@FeignClient|@RegisterRestClient|import retrofit2|using Refit")


def registers(text: str, words: Collection[str]) -> bool:
    """Returns whether some code seems to register a path with one of these segments, or without any, the root."""
    paths = (segments(_spellings(found)[-1]) for found in _CALL.finditer(text))
    return any(not set(path).isdisjoint(words) if words else not path for path in paths)


def registrations(nodes: Collection[Node]) -> list[Registration]:
    """Returns those of a file, given all its nodes."""
    file = next((node for node in nodes if node.parent is None and "end_line" in node.props), None)
    if file is None:
        return []
    source = SourceText(nodes)
    if _DECLARED_CLIENT.search(source.text):
        return []
    reader = _Reader(file, nodes, source)
    found = [one for match in _CALL.finditer(source.text) for one in reader.statement(match)]
    annotated = {one.holder.id for one in found if one.is_annotation}
    found += [one for one in reader.bare_annotations() if one.holder.id not in annotated]
    placed: list[Registration] = []
    for one in sorted(found, key=lambda one: one.lines.start):
        group = _group_of(one, placed)
        if reader.is_ruby:
            placed.append(in_rails_group(source, one, group))
        else:
            placed.append(replace(one, prefix=group.pattern if group else ()))
    return [each for one in placed for each in with_actions(one)]


class _Reader:
    def __init__(self, file: Node, nodes: Collection[Node], source: SourceText) -> None:
        self._file, self._nodes, self._source = file, nodes, source
        language = file.props.get("language", "").lower()
        self.is_ruby, self._takes_blocks = language == "ruby", language == "kotlin"
        self._has_handler_first = language == "go" and "labstack/echo" in source.text

    def statement(self, found: re.Match[str]) -> list[Registration]:
        """Several if it has optional parts, or a handler for each method, as `get(show).put(update)` does."""
        word, extent = found["word"].lower(), self._extent(found)
        if extent is None:
            return []
        start, end, arguments = extent
        line = self._source.line_at(start)
        before = self._source.text[self._source.starts[line - 1] : start]
        holder = symbol_at(self._nodes, line) or self._file
        is_annotation = bool(holder.parent and re.match(r"\s*(?:@|#?\[)", before) and line <= holder.props["line"])
        receiver = first_match(r"(\w+)\.(?:\w+\(.*\)\.)?\w*$", before)
        if _CLIENT.search(before) or not (is_annotation or _is_plausible(found, receiver, arguments)):
            return []
        if self._has_handler_first and not found["group"]:  # its middleware follows
            arguments = ",".join(split_arguments(arguments)[:2]) + ")"
        inline = None if self.is_ruby else _INLINE.search(arguments)
        head = arguments[: inline.start()] if inline else arguments
        has_block = self._takes_blocks and not is_annotation and arguments.endswith("}")
        head = head.partition("{")[0] if has_block else head
        methods = _methods_in(f"{found[0]} {self._source.annotations(holder) if is_annotation else head}")
        if found["verb"]:
            methods = frozenset([found["verb"].upper()])
        elif word == "route" and is_annotation and receiver and not methods and holder.kind != "class":
            methods = frozenset(["GET"])  # as in Flask
        is_controller = is_annotation and holder.kind == "class" and not receiver
        has_routes = "include(" in head or (word == "route" and "Router)" in arguments[:40])
        path, *longer = _spellings(found)
        one = Registration(
            holder,
            self._source.line_at(found.end() - 1),
            range(line, (holder.props["end_line"] if is_annotation else self._source.line_at(end)) + 1),
            segments(path),
            methods=methods,
            word=word,
            receiver=receiver,
            assigned=first_match(r"(\w+)(?:: [\w.<>]+)? :?= ", before),
            arguments=head,
            is_inline=bool(inline or has_block or (self.is_ruby and found["verb"] and arguments.endswith(" do"))),
            is_annotation=is_annotation,
            is_group=bool(found["group"]) or is_controller or has_routes or (word == "route" and has_block),
            actions=tuple(_CLASS_AND_ACTION.findall(head)[:1]),
        )
        if word == "route" and not one.is_group and not is_annotation:
            return list(self._by_method(one, found.end(), end)) or [one]
        return [one, *(replace(one, own=segments(other)) for other in longer)]

    def _extent(self, found: re.Match[str]) -> tuple[int, int, str] | None:
        """Returns where the statement starts and ends, and its other arguments, if it is a call."""
        if _is_keyed(found):
            if not found["word"].lower().endswith(("prefix", "url", "path")):
                return None
            start = self._source.opening_around(found.start())
            end = self._source.end_of_call(start)
            return start, end, self._source.text[start : found.start()] + self._source.text[found.end() : end]
        if "(" in (found["opening"] or ""):
            end = self._source.end_of_call(found.start())
            if self._takes_blocks and self._source.text.startswith(" {", end):
                end = self._source.closing(end)
            return found.start(), end, self._source.text[found.end() : end]
        if not self.is_ruby:
            return None
        end = self._source.end_of_block(self._source.line_at(found.start()))
        return found.start(), end, first_match(r"^((?:.*,\n)*.*)", self._source.text[found.end() : end])

    def bare_annotations(self) -> Iterator[Registration]:
        """Such as `@GetMapping`, which has the path of its class."""
        for found in _BARE_ANNOTATION.finditer(self._source.text):
            line = self._source.line_at(found.end() - 1)
            holder = symbol_at(self._nodes, line)
            if holder and holder.kind == "method" and line <= holder.props["line"]:
                methods = frozenset([found["verb"].upper()])
                yield Registration(holder, line, range(line, line + 1), (), methods=methods, is_annotation=True)

    def _by_method(self, one: Registration, start: int, end: int) -> Iterator[Registration]:
        while found := _FOR_METHOD.search(self._source.text, start, end):
            if _INLINE.search(self._source.text, start, found.start()):
                return
            start = self._source.closing(found.start())
            head, *inline = _INLINE.split(self._source.text[found.end() : start], maxsplit=1)
            lines = range(self._source.line_at(found.start()), self._source.line_at(start) + 1)
            methods = frozenset([found[1].upper()])
            yield replace(one, line=lines.start, lines=lines, methods=methods, arguments=head, is_inline=bool(inline))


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


def _methods_in(text: str) -> frozenset[str]:
    found = re.findall(rf"\b({METHODS})\b|(?:\bMethod|[\[ ]:)((?i:{METHODS}))\b", text)
    return frozenset((upper or other).upper() for upper, other in found)
