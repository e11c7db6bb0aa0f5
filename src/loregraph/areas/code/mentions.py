"""Finds the files, symbols and routes that a question names: in prose, in pasted code and in stack traces."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from loregraph.engine.lookups import read_from
from loregraph.engine.retrieval.question import Question
from loregraph.engine.symbols import answers_to, paths_in, split_name, symbol_key
from loregraph.engine.write.refs import symbol_at
from loregraph.language.names import name_key
from loregraph.language.patterns import lazy_pattern
from loregraph.language.roles import FILE_ROLE
from loregraph.language.terms import word_terms
from loregraph.language.traces import Frame, Trace, installed_package, read_trace
from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node, Source
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

if TYPE_CHECKING:
    from loregraph.areas.code.routes.handlers import Route

_WORD = r"[^\W\d][\w$]{0,99}"
_NAME = lazy_pattern(rf"(?<![\w$]){_WORD}(?:(?:::|\.|->|#){_WORD}){{0,9}}")
_CODED = lazy_pattern(r"\w[_.#]\w|^_|::|->|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_ROUTE = (
    r"(?:\b(?P<method>GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|^(?i:get|post|put|patch|delete))`? "
    r"(?:requests? |to |on |for |at ){0,2}`?|(?<![^\s`'\"(]))(?P<host>https?://[^\s/]+)?"
    r"(?P<path>/[^\s`'\"?#,]*|[\w-]+/[^\s`'\"?#,]*)"
)
_ON_DISK = r"/(?:home|Users|tmp|usr|etc|var|opt|mnt|dev)/|.*\.(?!json$|html$|xml$|txt$)\w{1,4}(?::\d+)*$"
_WITHOUT_SUFFIX = lazy_pattern(  # Makefile, Dockerfile.production, .prettierrc, LICENSE, bin/deploy
    r"(?<![\w./@+-])(?:(?:[\w.-]{1,99}/){1,9}\.?[\w-]+|\.[a-z][\w-]+"
    r"|(?:[A-Z][A-Za-z]{2,20}|make|docker|just)file(?:\.\w+)?|LICEN[CS]E|CODEOWNERS)(?![\w/-]|\.\w)"
)
_COMPILED_FROM = {"js": ("ts", "tsx"), "mjs": ("mts", "ts", "tsx"), "cjs": ("cts", "ts", "tsx")}
_MOST_NAMES, _MOST_PATHS = 60, 40
_MOST_PARTS = 8
_COMMON = 3000  # passages: so many symbols may have such a name that it would take long to read them
_MOST_NAMESAKES = 30
_MOST_FRAMES = 6
_OUTER_FRAME = 0.5  # what a frame counts for beside the one that it calls
SURELY_NAMED = 0.5
_PLAIN = 0.3  # how surely a word with a capital names a class or a constant


@frozen
class Mentions:
    """Each has, by id, how surely the question names it, from 0 to 1."""

    symbols: dict[str, float]
    headline_symbols: dict[str, float]
    files: dict[str, float]
    """Without those that are named only to point at a symbol in them."""
    paths: dict[str, float]
    """All the named files, by path."""
    frames: dict[str, float]
    """The symbols of a stack trace, from 1 for the innermost outside tests. Each whose line prose names has 1."""
    lines: dict[str, list[int]]
    """By id, the lines that the question names in a symbol or file."""
    trace_share: float
    """How much of the question is a stack trace."""
    labels: dict[str, Label]
    named: list[list[str]]
    """For each name in the headline that is plainly one of code, in their order, the symbols that have it."""
    routes: list["Route"]
    """Those that the headline names. Their handlers count as named."""


def find_mentions(tx: Transaction, question: Question) -> Mentions:
    routes, text = _find_routes(tx, question)
    names = dict(list(_names(question, text).items())[:_MOST_NAMES])
    paths = {path: _suffix_keys(path, 2) for path in list(dict.fromkeys(_paths(text, names)))[:_MOST_PATHS]}
    found = tx.nodes.named({*map(symbol_key, names), *(key for keys in paths.values() for key in keys)})
    trace = read_trace(question.text)
    mentions = Mentions({}, {}, {}, {}, {}, {}, trace.share, {}, [], routes)
    is_prose = not trace.is_printed and not question.is_report
    placed = _follow_frames(tx, trace, mentions, is_prose=is_prose)
    for name, certainty in names.items():
        labels, exactness = _symbols_called(name, found.get(symbol_key(name), []))
        for label in labels if len(labels) <= _MOST_NAMESAKES else ():
            strength = certainty * exactness / len(labels) ** 0.5
            for among in (mentions.symbols, mentions.headline_symbols)[: 2 if name in question.headline else 1]:
                among[label.id] = max(among.get(label.id, 0.0), strength)
            mentions.labels[label.id] = label
        if certainty * exactness == 1 and name in question.headline and 0 < len(labels) <= _MOST_NAMESAKES:
            mentions.named.append([label.id for label in labels])
    for handler, lines, _ in routes:
        for among in (mentions.symbols, mentions.headline_symbols) if handler.parent else (mentions.files,):
            among[handler.id] = 1.0
        mentions.labels[handler.id] = Label.of(handler)
        if lines:
            mentions.lines.setdefault(handler.id, []).append(lines.start)
    for path, keys in paths.items():
        files = ([label for label in found.get(key, ()) if label.origin == "extracted"] for key in keys)
        labels = [one for one in next(filter(None, files), []) if one.source in placed or not _is_foreign(path, one)]
        for label in labels if len(labels) <= _MOST_NAMESAKES else ():
            if label.source:
                mentions.paths[label.source.path] = max(mentions.paths.get(label.source.path, 0.0), 1 / len(labels))
            if not (is_prose and label.source in placed):
                mentions.files[label.id] = max(mentions.files.get(label.id, 0.0), 1 / len(labels))
                mentions.labels[label.id] = label
    return mentions


def _find_routes(tx: Transaction, question: Question) -> tuple[list["Route"], str]:
    """Returns the routes of the first path in the headline that may be one, and the question's text without it."""
    if question.is_unasked or "/" not in question.headline:
        return [], question.text
    for found in re.finditer(_ROUTE, question.headline):
        method, host, path = (found["method"] or "").upper(), found["host"], found["path"].rstrip(".:;!)")
        if not method:
            is_local = not host or re.search(r"//(?:localhost|127\.0\.0\.1)\b", host)
            is_route = re.match(r"/\w|.*/[<{:]", path) and not re.match(_ON_DISK, path)
            is_command = found.start() == 0 and path.count("/") == 1 and path != question.text  # as `/review this`
            if not is_local or not is_route or is_command:
                continue
        from loregraph.areas.code.routes import find_routes  # few questions need it, and a hook must start quickly

        routes = find_routes(tx, method, path)
        return routes, question.text.replace(found[0], " ") if routes else question.text
    return [], question.text


def _follow_frames(tx: Transaction, trace: Trace, mentions: Mentions, *, is_prose: bool) -> set[Source | None]:
    """Fills in `frames` and `lines`, and returns the files that the frames' symbols are in."""
    frames = trace.frames[:_MOST_PATHS]
    keys = {frame.path: _source_keys(frame.path) for frame in frames}
    named = tx.nodes.named({key for its in keys.values() for key in its}) if frames else {}
    nodes_of = cache(partial(read_from, tx))
    reached: dict[str, Node] = {}
    for frame in frames:
        key = next((key for key in keys[frame.path] if key in named), "")
        files = [label for label in named.get(key, ()) if label.origin == "extracted"]
        if not 0 < len(files) <= _MOST_FRAMES or len(reached) == _MOST_FRAMES:
            continue
        own = [file for file in files if not _is_foreign(frame.path, file)]
        if not own and (package := installed_package(frame.path)) and package.is_folder:
            continue
        nodes = [node for file in own or files for node in nodes_of(file.source)]
        symbols = [node for node in nodes if node.parent and "end_line" in node.props]
        is_compiled = not name_key(frame.path).endswith(key)
        # A bare file name in a trace may be anyone's, and so may a file that lacks the frame's function.
        is_known = ("/" in key or not frame.words or is_prose) and any(frame.function in node.body for node in nodes)
        is_placed = bool(own) and is_known and not is_compiled
        at_line = symbol_at(symbols, frame.line) if is_placed else None
        if symbol := at_line if is_prose and is_placed else _symbol_of_frame(frame, symbols, at_line):
            reached.setdefault(symbol.id, symbol)
            at = symbol.id if not is_compiled and not _distance(symbol, frame.line) else None
        else:
            at = own[0].id if is_placed else None
        # Of a printed trace, only the innermost line is shown.
        if at and frame.line not in mentions.lines.get(at, ()) and not (trace.is_printed and at in mentions.lines):
            mentions.lines.setdefault(at, []).append(frame.line)
    for depth, symbol in enumerate(sorted(reached.values(), key=lambda symbol: FILE_ROLE in symbol.props)):
        mentions.frames[symbol.id] = 1.0 if is_prose else _OUTER_FRAME**depth
    return {symbol.source for symbol in reached.values()}


def _is_foreign(path: str, file: Label) -> bool:
    """Whether the path is in an installed package, whose name neither the file's project nor a folder of it has."""
    package = installed_package(path)
    if not package or not file.source:
        return False
    return name_key(package.name) not in name_key(f"{file.source.root}/{file.source.path}").split("/")


def _symbol_of_frame(frame: Frame, symbols: Sequence[Node], at_line: Node | None) -> Node | None:
    """The trace may be of another version, so a function's name counts before a line."""

    def remoteness(symbol: Node) -> tuple[bool, int, int]:
        is_qualified = "." in symbol.title and frame.words.issuperset(split_name(symbol.title)[1])
        return not is_qualified, _distance(symbol, frame.line), symbol.props["end_line"] - symbol.props["first_line"]

    called = sorted((symbol for symbol in symbols if split_name(symbol.title)[1][-1] in frame.words), key=remoteness)
    return next((symbol for symbol in called if symbol.kind != "class"), at_line) or next(iter(called), None)


def _distance(node: Node, line: int) -> int:
    return int(max(node.props["first_line"] - line, line - node.props["end_line"], 0))


def _source_keys(path: str) -> list[str]:
    """As `_suffix_keys`, each followed by those of the TypeScript that it may have been compiled from."""
    stem, _, ending = path.rpartition(".")
    paths = [path, *(f"{stem}.{source}" for source in _COMPILED_FROM.get(ending, ()))]
    return [key for keys in zip(*(_suffix_keys(one, 1) for one in paths), strict=True) for key in keys]


def _names(question: Question, text: str) -> dict[str, float]:
    """The words that may be names in code, each with how surely it is one."""
    names: dict[str, float] = {}
    for found in _NAME.finditer(text):
        name, start, end = found[0], *found.span()
        marked = text[end : end + 1] == "(" or (start and text[start - 1] in "`@") or name == text
        if marked or _CODED.search(name) or re.search(r"\d,? in $", text[max(0, start - 6) : start]):
            names[name] = 1.0
            for owner in re.findall(r"([A-Z]\w+)(?:::|\.|#)", name):
                names.setdefault(owner, _PLAIN)
        elif name[0].isupper() and len(name) > 2 and (start > 0 or question.verbosity):
            names.setdefault(name, _PLAIN)
    return {name: certainty for name, certainty in names.items() if not _is_common(question, name)}


def _is_common(question: Question, name: str) -> bool:
    parts = split_name(name)[1]
    term = word_terms(parts[-1]).partition(" ")[0]
    return len(parts) == 1 and sum(counts.get(term, 0) for counts in question.frequencies.values()) > _COMMON


def _symbols_called(name: str, labels: list[Label]) -> tuple[list[Label], float]:
    """Those that have the whole name. Failing that, as for `variable.method`, those that have its last part."""
    parts = split_name(name)[1]
    living = [label for label in labels if label.lifecycle == "active"]
    for start, exactness in ((0, 1.0), (max(0, len(parts) - 2), 1.0), (len(parts) - 1, 0.6)):
        found = [label for label in living if answers_to(label, "", parts[start:])]
        found = found or [label for label in living if _with_package(label) == parts[start:]]
        if found:
            return [label for label in found if label.title == ".".join(parts[start:])] or found, exactness
    return [], 0.0


def _with_package(label: Label) -> list[str]:
    """Go qualifies a name by its folder, and not by its file."""
    path = label.source.path if label.source else ""
    return [*path.split("/")[-2:-1], *label.title.split(".")] if path.endswith(".go") else []


def _paths(text: str, names: dict[str, float]) -> Iterator[str]:
    """The last first, since a long stack trace ends where it matters; then modules, as in `shop.tax.rate`."""
    yield from paths_in(" ".join(reversed(text.replace("\\", "/").replace("::", " ").split())))
    for name in names:
        if name.count(".") > 1:
            yield f"{name.rpartition('.')[0].replace('.', '/')}.py"
        if "." in name:
            yield f"{name.replace('.', '/')}.py"
    yield from _WITHOUT_SUFFIX.findall(text)


def _suffix_keys(path: str, fewest_parts: int) -> list[str]:
    """The longest first. A path from another machine shares only its end with the project's."""
    parts = name_key(path).split("/")[-_MOST_PARTS:]
    return ["/".join(parts[start:]) for start in range(max(1, len(parts) - fewest_parts + 1))]
