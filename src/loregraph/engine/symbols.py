"""Symbols: the named parts of a file, such as `path::Class.method`, and the ways in which a text names one."""

import posixpath
import re
from collections.abc import Iterable

from loregraph.language.names import exact_key
from loregraph.language.patterns import lazy_pattern
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_PREFIX = exact_key("::")
_JOINT = lazy_pattern(r"::|\.|->|(?<=\w)#")
_NAME = r"[#~]?[^\W\d][\w$]*[?!]?"
_QUALIFIED = rf"{_NAME}(?:(?:::|\.|->|#){_NAME}){{0,9}}"
_PATH = r"(?:[\w.-]+:)?[\w./@+\[\]-]{1,300}\.\w{1,5}"
_FENCED = r"(?ms:^ {0,3}```.*?(?:^ {0,3}```|\Z))"
_NAMING = lazy_pattern(
    rf"{_FENCED}|`((?:{_PATH}::)?{_QUALIFIED})(?:\([^`\n]{{0,200}}\)| = [^`\n]{{1,200}})?`"
    rf"|(?<![\w./@+-])(?!\[)({_PATH}::{_QUALIFIED})(?<![?!])"
)
_LOOSE_PATH = lazy_pattern(r"(?<![\w./@+-])[\w./@+-]{1,300}\.[a-z]\w{0,8}\b(?!::)")
_MOST_NAMED = 50


def symbol_key(name: str) -> str:
    """A symbol is filed under the last part of its name alone, apart from every title and path."""
    return _PREFIX + _JOINT.split(name)[-1].casefold()


def is_symbol_key(key: str) -> bool:
    return key.startswith(_PREFIX)


def named_in(text: str) -> list[str]:
    """What a text gives as `path::name`, or as a name in backticks outside a block of code."""
    if "`" not in text and "::" not in text:
        return []
    return list(dict.fromkeys(filter(None, (ticked or bare for ticked, bare in _NAMING.findall(text)))))[:_MOST_NAMED]


def paths_in(text: str) -> list[str]:
    """The words of a text that may be the paths of files."""
    return list(dict.fromkeys(_LOOSE_PATH.findall(text)))[:_MOST_NAMED]


def without_code(text: str) -> str:
    return re.sub(_FENCED, "\n", text)


def symbols_named(tx: Transaction, name: str, *, any_case: bool = False) -> list[Label]:
    """Those whose names end so. The name may start with a module, or with the end of a path and `::`."""
    path, parts = split_name(name)
    key = symbol_key(parts[-1])
    found = [label for label in tx.nodes.named([key]).get(key, ()) if answers_to(label, path, parts, any_case)]
    found = [label for label in found if label.lifecycle != "gone"] or found
    if not path:
        return found
    found = whole_names(found, name)
    return [label for label in found if label.source and path in (label.source.path, str(label.source))] or found


def sole_symbols(tx: Transaction, names: Iterable[str]) -> dict[str, Label]:
    """For each of the names that only one symbol has, that symbol."""
    return {name: found[0] for name in names if len(found := symbols_named(tx, name)) == 1}


def whole_names(found: list[Label], name: str) -> list[Label]:
    """`load` means the function of that name before any method `load`."""
    return [label for label in found if label.title == ".".join(split_name(name)[1])] or found


def split_name(name: str) -> tuple[str, list[str]]:
    """Its path, if it has one, and the parts of its qualified name."""
    path, joint, rest = name.removesuffix("()").partition("::")
    if not joint or not re.search(r"\.\w+$|/[\w-]+$", path):
        path, rest = "", path + joint + rest
    return path.removeprefix("./"), _JOINT.split(re.sub(r"^(?:self|this|cls)\.|(?<=\.)prototype\.", "", rest))


def answers_to(label: Label, path: str, parts: list[str], any_case: bool = False) -> bool:
    if label.source is None:
        return False
    place = f"/{label.source.root}/{label.source.path}"
    if path and not place.endswith(f"/{path}") and path != str(label.source):
        return False
    module = [] if path else posixpath.splitext(place)[0].removesuffix("/__init__").split("/")
    ending = [*module, *_JOINT.split(label.title)][-len(parts) :]
    return ending == parts or (any_case and ".".join(ending).casefold() == ".".join(parts).casefold())
