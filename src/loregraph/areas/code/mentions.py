"""Finds the files and symbols that a question names: in prose, in pasted code and in stack traces."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loregraph.engine.retrieval.question import Question
from loregraph.engine.symbols import answers_to, split_name, symbol_key
from loregraph.language.names import name_key
from loregraph.language.terms import word_terms
from loregraph.language.traces import Frame, read_trace
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_WORD = r"[^\W\d][\w$]{0,99}"
_NAME = re.compile(rf"(?<![\w$]){_WORD}(?:(?:::|\.|->|#){_WORD}){{0,9}}")
_CODED = re.compile(r"\w[_.#]\w|^_|::|->|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_PATH = re.compile(r"(?<![\w./\\@+-])[\w./\\@+-]{1,300}\.[a-z]\w{0,8}\b")
_MOST_NAMES, _MOST_PATHS = 60, 40
_MOST_PARTS = 8
_COMMON = 3000  # passages: so many symbols may have such a name that it would take long to read them
_MOST_NAMESAKES = 30
_MOST_FRAMES = 6
_OUTER_FRAME = 0.5  # what a frame counts for beside the one that it calls
_PLAIN = 0.3  # how surely a word with a capital names a class or a constant


class Mentions(NamedTuple):
    """Each has, by id, how surely the question names it, from 0 to 1."""

    symbols: dict[str, float]
    headline_symbols: dict[str, float]
    files: dict[str, float]
    frames: dict[str, float]
    """The symbols of a stack trace, from 1 for the innermost."""
    trace_share: float
    """How much of the question is a stack trace."""
    labels: dict[str, Label]


def find_mentions(tx: Transaction, question: Question) -> Mentions:
    names = dict(list(_names(question).items())[:_MOST_NAMES])
    paths = {path: _suffix_keys(path, 2) for path in list(dict.fromkeys(_paths(question.text, names)))[:_MOST_PATHS]}
    found = tx.nodes.named({*map(symbol_key, names), *(key for keys in paths.values() for key in keys)})
    trace = read_trace(question.text)
    mentions = Mentions({}, {}, {}, _symbols_of_frames(tx, trace.frames), trace.share, {})
    for name, certainty in names.items():
        labels, exactness = _symbols_called(name, found.get(symbol_key(name), []))
        for label in labels if len(labels) <= _MOST_NAMESAKES else ():
            strength = certainty * exactness / len(labels) ** 0.5
            for among in (mentions.symbols, mentions.headline_symbols)[: 2 if name in question.headline else 1]:
                among[label.id] = max(among.get(label.id, 0.0), strength)
            mentions.labels[label.id] = label
    for keys in paths.values():
        files = ([label for label in found.get(key, ()) if label.origin == "extracted"] for key in keys)
        labels = next(filter(None, files), [])
        for label in labels if len(labels) <= _MOST_NAMESAKES else ():
            mentions.files[label.id] = max(mentions.files.get(label.id, 0.0), 1 / len(labels))
            mentions.labels[label.id] = label
    return mentions


def _symbols_of_frames(tx: Transaction, frames: Sequence[Frame]) -> dict[str, float]:
    frames = frames[:_MOST_PATHS]
    keys = {frame.path: _suffix_keys(frame.path, 1) for frame in frames}
    named = tx.nodes.named({key for its in keys.values() for key in its}) if frames else {}
    strengths: dict[str, float] = {}
    for frame in frames:
        key = next((key for key in keys[frame.path] if key in named), "")
        files = [label for label in named.get(key, ()) if label.origin == "extracted"]
        symbol = _symbol_of_frame(tx, frame, files, is_sure="/" in key) if 0 < len(files) <= _MOST_FRAMES else None
        if symbol:
            strengths.setdefault(symbol, _OUTER_FRAME ** len(strengths))
        if len(strengths) == _MOST_FRAMES:
            break
    return strengths


def _symbol_of_frame(tx: Transaction, frame: Frame, files: Sequence[Label], *, is_sure: bool) -> str | None:
    """The trace may be of another version, so a name counts before a line. A bare file name may be anyone's."""
    ids = [id for file in files for id in tx.nodes.ids(Filter(origin="extracted", source=file.source))]
    symbols = [node for node in tx.nodes.get(ids).values() if node.parent and "end_line" in node.props]

    def distance(symbol: Node) -> tuple[int, int]:
        first, last = symbol.props["first_line"], symbol.props["end_line"]
        return max(first - frame.line, frame.line - last, 0), last - first

    called = [symbol for symbol in symbols if split_name(symbol.title)[1][-1] in frame.words]
    around = [symbol for symbol in symbols if is_sure and not distance(symbol)[0]]
    found = [symbol for symbol in called if symbol.kind != "class"] or around or called
    return min(found, key=distance).id if found else None


def _names(question: Question) -> dict[str, float]:
    """The words that may be names in code, each with how surely it is one."""
    text, names = question.text, dict[str, float]()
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
        if found := [label for label in living if answers_to(label, "", parts[start:])]:
            return [label for label in found if label.title == ".".join(parts[start:])] or found, exactness
    return [], 0.0


def _paths(text: str, names: dict[str, float]) -> Iterator[str]:
    """The last first, since a long stack trace ends where it matters; then modules, as in `shop.tax.rate`."""
    yield from reversed(_PATH.findall(text))
    for name in names:
        if name.count(".") > 1:
            yield f"{name.rpartition('.')[0].replace('.', '/')}.py"
        if "." in name:
            yield f"{name.replace('.', '/')}.py"


def _suffix_keys(path: str, fewest_parts: int) -> list[str]:
    """The longest first. A path from another machine shares only its end with the project's."""
    parts = name_key(path).split("/")[-_MOST_PARTS:]
    return ["/".join(parts[start:]) for start in range(max(1, len(parts) - fewest_parts + 1))]
