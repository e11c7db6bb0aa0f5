"""Reads a source file as a node for itself and one for each of its symbols."""

import re

from loregraph.areas.code import LANGUAGES, VERSION
from loregraph.areas.code.facts import as_stored
from loregraph.areas.code.identity import code_id, file_key
from loregraph.areas.code.languages import language_named
from loregraph.areas.code.masking import without_secrets
from loregraph.areas.code.parsing.fingerprints import NO_CODE
from loregraph.areas.code.parsing.parse import Parsed, parse
from loregraph.areas.code.parsing.symbols import Symbol
from loregraph.areas.code.roles import inline_tests
from loregraph.areas.code.texts import reading as texts
from loregraph.engine.ingest.reading import ending
from loregraph.engine.manifest import File, Parts
from loregraph.language import exclusions, secrets
from loregraph.language.roles import FILE_ROLE, TEST, file_role, role_props
from loregraph.model import limits
from loregraph.model.errors import InvalidInput
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node

_SHEBANG = r"#! ?\S*/(?:env +(?:-\S+ +|\w+=\S* +)*)?([a-z]+)"
_INTERPRETERS = {
    "sh": ".sh",
    "bash": ".sh",
    "dash": ".sh",
    "ksh": ".ksh",
    "zsh": ".zsh",
    "bats": ".bats",
    "python": ".py",
    "node": ".js",
    "ruby": ".rb",
    "php": ".php",
}
_DESCRIBING = ("qualname", "signature", "signature_digest", "summary", "decorators")


def read(file: File) -> Parts:
    """Reads a file that has no grammar here, or is minified, as plain text."""
    text = texts.text_of(file)
    if language_of(file.source.path, text) and not exclusions.is_minified(text):
        return _read_code(file, text)
    return texts.read(file, text)


def language_of(path: str, text: str) -> str:
    """Returns the name of a class in `languages`, or nothing. A script without a suffix names its interpreter."""
    suffix = ending(path)
    if not suffix.startswith(".") and (found := re.match(_SHEBANG, text)):
        suffix = _INTERPRETERS.get(found[1], "")
    return LANGUAGES.get(suffix, "")


def _read_code(file: File, text: str) -> Parts:
    language = language_named(language_of(file.source.path, text))
    if exclusions.says_it_is_generated(text):
        file.leave_out(exclusions.GENERATED)
    try:
        symbols, facts, error_line = parsed(file.source.path, text)
    except (LookupError, ValueError, RecursionError) as error:
        raise InvalidInput(f"it could not be parsed, through a fault in Loregraph ({error!r})") from error
    file.facts = {"code": as_stored(facts)}
    if error_line and language.reports_errors:
        file.warnings.append(f"a syntax error at line {error_line}; what follows it may be misread")
    source, key = file.source, file_key(file.source)
    props = {"root": source.root, "path": source.path, "language": language.title, **role_props(source.path)}
    shared = Node("", "file", source.path[-limits.TITLE_CHARACTERS :], props=props, origin="extracted", source=source)
    nodes = [_node(shared, key, symbol) for symbol in symbols]
    tests = inline_tests(nodes) if language.title == "rust" else ()
    return [[replace(node, props={**node.props, FILE_ROLE: TEST}) if node.id in tests else node for node in nodes]]


def parsed(path: str, text: str, *, own_code: bool = False) -> Parsed:
    if exclusions.is_minified(text):
        raise InvalidInput(exclusions.MINIFIED)
    language = language_named(language_of(path, text))
    digest = digest_of(f"{VERSION} {secrets.VERSION}", text)
    return without_secrets(parse(language, text, digest, is_test=file_role(path) == TEST, own_code=own_code), text)


def _node(file: Node, key: str, symbol: Symbol) -> Node:
    """`file` has what all of its nodes share."""
    props = {**file.props, "line": symbol.line, "first_line": symbol.first_line, "end_line": symbol.end_line}
    props |= {name: value for name in _DESCRIBING if (value := getattr(symbol, name))}
    return replace(
        file,
        id=code_id(key, symbol.qualname),
        kind=symbol.kind,
        title=symbol.qualname or file.title,
        body=symbol.body,
        props=props,
        parent=code_id(key, symbol.parent) if symbol.qualname else None,
        digest=digest_of(symbol.body or key) if symbol.digest == NO_CODE else symbol.digest,
    )
