"""Finds the node that a ref names, and names a node for citing."""

import re
from collections.abc import Iterable

from loregraph.engine.lookups import read_from
from loregraph.engine.symbols import is_symbol_key, paths_in, symbol_key, symbols_named, whole_names
from loregraph.language.decoding import clean
from loregraph.language.names import exact_key, name_key
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, NotFound, did_you_mean, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Ref, Source
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_LISTED = 8
_DEEPEST = 50
_SHORTEST_HASH = 7


def resolve(tx: Transaction, ref: Ref, *, symbols_first: bool = False, kind: str = "") -> Node:
    """Of several nodes with the name, one of the `kind` is preferred."""
    name = ref.id if isinstance(ref, Node) else clean(checks.text("ref", ref, limits.REF_CHARACTERS)).strip()
    if node := tx.nodes.get([name]).get(name):
        return node
    bare = _from_root(tx, _unwrapped(name))
    found = _candidates(tx, name) or _candidates(tx, bare)
    if all(label.origin == "inferred" for label in found):
        found = _cited(tx, bare) or found
    if symbols_first or all(label.origin == "inferred" for label in found):  # as a name that a turn has mentioned
        found = whole_names(symbols_named(tx, bare), bare) or found
    found = [label for label in found if label.kind == kind] or found
    if not found:
        raise NotFound(f"no node {quoted(name)}{_advice(tx, bare)}")
    if len(found) > 1:
        listed = ", ".join(f"{label.id} ({label.kind} {quoted(_described(label))})" for label in found[:_LISTED])
        raise InvalidInput(f"{quoted(name)} is ambiguous; it could be {listed}{', …' * (len(found) > _LISTED)}")
    return tx.nodes.get([found[0].id])[found[0].id]


def resolve_kind(tx: Transaction, ref: Ref, kind: str, *others: str) -> Node:
    """Refuses a node that has none of these kinds. The first is preferred, and named in the error."""
    node = resolve(tx, ref, kind=kind)
    if node.kind not in (kind, *others):
        article = "an" if kind[0] in "aeiou" else "a"
        raise InvalidInput(f"{quoted(node.title or node.id)} is not {article} {kind}; its kind is {node.kind}")
    return node


def cite(tx: Transaction, node: Node, place: str = "") -> str:
    """The most readable ref that finds this node alone: its path, with the root if need be, else its id.

    `place` follows the path, as `:12` does. The caller sees to it that no other node is at that place.
    """
    if node.source is None or node.origin != "extracted":
        return node.id
    if "ref" in node.props:  # it is known by a name of its own, as a tool is
        return str(node.props["ref"])
    path, rooted = node.source.path, str(node.source)
    known = tx.nodes.named([exact_key(path), name_key(path + place), name_key(rooted + place)])
    name = path if all(label.source == node.source for label in known.get(exact_key(path), ())) else rooted
    if not place:
        return f"{name}::{node.title}" if node.parent else name
    is_a_title = any(label.origin != "inferred" for label in known.get(name_key(name + place), ()))
    return node.id if is_a_title else name + place


def opens(tx: Transaction, ref: str, node: Node) -> bool:
    try:
        return resolve(tx, ref).id == node.id
    except (NotFound, InvalidInput):
        return False


def declared_at(tx: Transaction, source: Source, line: int) -> list[str]:
    """Returns the ids of the nodes whose names stand on that line. The file itself is at the first."""
    return tx.nodes.ids(Filter(origin="extracted", source=source, props=(("line", (line,)),), lifecycles=LIVING))


def symbol_at(nodes: Iterable[Node], line: int) -> Node | None:
    """Returns the symbol that a line opens, among nodes that span lines of a file."""
    around = [node for node in nodes if node.parent and node.props["first_line"] <= line <= node.props["end_line"]]
    return min(around, key=lambda node: _precedence(node, line), default=None)


def ref_of(source: Source, symbol: str, *, rooted: bool = False) -> str:
    return f"{source if rooted else source.path}{'::' * bool(symbol)}{symbol}"


def path_ref(node: Node | Label, *, rooted: bool = False) -> str:
    """`path` or `path::name` for an extracted node, and else its title."""
    if node.source is None or node.origin != "extracted":
        return node.title
    if isinstance(node, Node) and "ref" in node.props:
        return str(node.props["ref"])
    return ref_of(node.source, node.title if node.parent else "", rooted=rooted)


def _described(label: Label) -> str:
    return path_ref(label, rooted=True) or str(label.source)


def _unwrapped(name: str) -> str:
    """Without the marks around a citation. A path may start with a bracket of its own."""
    inner = name.strip("`")
    pairs = min(len(inner) - len(inner.lstrip("[")), len(inner) - len(inner.rstrip("]")))
    return inner[pairs : len(inner) - pairs].strip("`")


def _from_root(tx: Transaction, name: str) -> str:
    """An absolute path as `root:path`, if it leads through a folder with a root's name to one of its files."""
    if not (found := re.fullmatch(r"(?:[A-Za-z]:)?([/\\].*?)(::.+|:\d+)?", name)):
        return name
    parts = re.split(r"[/\\]", found[1])[-_DEEPEST:]
    paths = [f"{root}:{'/'.join(parts[at + 1 :])}" for at, root in enumerate(parts)]
    known = tx.nodes.named(list(map(exact_key, paths)))
    return next((path + (found[2] or "") for path in paths if exact_key(path) in known), name)


def _candidates(tx: Transaction, name: str) -> list[Label]:
    exact, loose = exact_key(name.removeprefix("./")), name_key(name)
    named = tx.nodes.named([exact, loose])
    found = named.get(exact) or named.get(loose, [])
    if not found and re.fullmatch("[0-9a-f]{6,}", name):
        found = tx.nodes.starting_with(name, _LISTED + 1) + _with_hash(tx, name)
    return [label for label in found if label.lifecycle != "gone" and label.origin != "inferred"] or found


def _with_hash(tx: Transaction, start: str) -> list[Label]:
    """The nodes that have a long hash as a name, if it starts so."""
    keys = tx.nodes.keys_from(exact_key(start), _LISTED + 1) if len(start) >= _SHORTEST_HASH else []
    hashes = [key for key in keys if re.fullmatch(exact_key("[0-9a-f]{40,}"), key)]
    return [label for labels in tx.nodes.named(hashes).values() for label in labels]


def _cited(tx: Transaction, name: str) -> list[Label]:
    """The file in `path:line` or `path#heading`, or the symbol at that line."""
    for path in dict.fromkeys([re.sub(r":\d+$", "", name), name.partition("#")[0], name.rpartition("#")[0]]):
        named = _candidates(tx, path) if path and path != name else []
        files = [label for label in named if label.origin == "extracted" and _is_path_of(path, label)]
        if files:
            break
    if len(files) != 1 or not re.fullmatch(r":\d{1,9}", name[len(path) :]):
        return files
    line = int(name[len(path) + 1 :])
    nodes = [node for node in read_from(tx, files[0].source) if "end_line" in node.props]
    if nodes and line > (last := max(node.props["end_line"] for node in nodes)):
        raise NotFound(f"{files[0].source} ends at line {last}")
    symbol = symbol_at(nodes, line)
    return [Label.of(symbol)] if symbol else files


def _precedence(symbol: Node, line: int) -> tuple[bool, bool, int, int, str]:
    """Of the symbols at a line, one that is declared there and goes on comes first. Then the innermost does."""
    is_declared, length = symbol.props["line"] == line, symbol.props["end_line"] - symbol.props["first_line"]
    goes_on = is_declared and symbol.props["end_line"] > line
    return not is_declared, not goes_on, length, -len(symbol.title), symbol.id


def _is_path_of(path: str, label: Label) -> bool:
    """A word with no ending is a file only to the letter, as `README` is."""
    return "." in path or (label.source is not None and path in (label.source.path, str(label.source)))


def _advice(tx: Transaction, name: str) -> str:
    """A symbol of that name in another place or case, or else a name that is close."""

    def shown(key: str) -> str:
        return path_ref(tx.nodes.named([key])[key][0]) if "." in name else key

    span = re.fullmatch(r"(.+?:\d{1,9})[-:]\d+", name)
    if span and _cited(tx, span[1]):
        return f"; name one line, as in {quoted(span[1])}"
    last = re.split(r"::|\.", name)[-1]
    if others := [label for label in symbols_named(tx, last, any_case=True) if label.lifecycle != "gone"]:
        return did_you_mean(name, map(_described, others), 0.0)
    if tx.nodes.keys_from(exact_key(name.removeprefix("./").rstrip("/") + "/"), 1):
        return "; it is a folder, so name a file in it"
    if "::" not in name and (advice := did_you_mean(key := name_key(name), _keys_like(tx, key), shown=shown)):
        return advice
    close = [key for key in _keys_like(tx, symbol_key(last), len(symbol_key(""))) if is_symbol_key(key)]
    names = {label.title.rpartition(".")[2] for labels in tx.nodes.named(close).values() for label in labels}
    return did_you_mean(last, names) or "; if it is a file, it has not been ingested" * (paths_in(name) == [name])


def _keys_like(tx: Transaction, key: str, fixed: int = 0) -> set[str]:
    starts = {key[: fixed + length] for length in (1, 3, (len(key) - fixed) // 2) if length and key[fixed:]}
    return {known for start in starts for known in tx.nodes.keys_from(start, 300)}
