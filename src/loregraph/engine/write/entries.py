"""Makes a node fit to store, and derives its passages, names and links. All of it runs before the lock is taken."""

import posixpath
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, cast

from loregraph.engine.manifest import handlers_of
from loregraph.engine.symbols import named_in, symbol_key
from loregraph.language import passages
from loregraph.language.decoding import clean
from loregraph.language.markdown import Outline, Section, outline
from loregraph.language.names import exact_key, name_key
from loregraph.language.quoting import without_blocks
from loregraph.language.roles import FILE_ROLE
from loregraph.language.secrets import MASK, Masked, is_secret, is_telling, mask, masked
from loregraph.language.terms import index_terms
from loregraph.model import checks, limits
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.masking import note
from loregraph.model.nodes import RECORDED, Edge, Node, Passage
from loregraph.model.schema import Kind, Schema
from loregraph.store.values import Entry, IndexedPassage

_LONGEST_TRAIL = 300
_VETTED = ("title", "body", "tags", "aliases", "props", "status", "author")
_BLANK = Node("", "")


def safe(text: str) -> str:
    """The text as it may be stored. The write that is under way will say what was masked."""
    text, secrets = _masked_short(text) if len(text) < 40 else _masked_long(text)
    if secrets:
        note(secrets)
    return text


@lru_cache(maxsize=1000)
def _masked_short(text: str) -> Masked:
    """Names and props repeat from node to node."""
    return masked(clean(text))


@lru_cache(maxsize=4)
def _masked_long(text: str) -> Masked:
    """An area may need the masked text just before the writer masks it."""
    return masked(clean(text))


def safe_body(body: object, *, stated: bool = True) -> str:
    text = checks.text("body", body, limits.BODY_CHARACTERS, blank=True)
    return safe(without_blocks(text) if stated else text)


def vetted(node: Node, old: Node | None = None) -> Node:
    """Returns the node within its limits, with secrets masked and without any context that we handed out.

    Fields that are as in `old` stay as they are, since what is stored is masked again only by `doctor --repair`.
    """
    if old:
        kept = {name: getattr(node, name) for name in _VETTED if getattr(node, name) == getattr(old, name)}
        changed = vetted(replace(node, **{name: getattr(_BLANK, name) for name in kept}))
        return replace(changed, **kept, digest=old.digest if "body" in kept else changed.digest)
    body = safe_body(node.body, stated=node.origin == "stated")
    return replace(
        node,
        title=safe(" ".join(checks.text("title", node.title, limits.TITLE_CHARACTERS, blank=True).split())),
        body=body,
        tags=tuple(map(safe, checks.names("tags", node.tags))),
        aliases=tuple(map(safe, checks.names("aliases", node.aliases, limits.TITLE_CHARACTERS))),
        props=safe_props(node.props),
        status=_safe_name("status", node.status),
        author=_safe_name("author", node.author),
        digest=(node.origin == "extracted" and node.digest) or digest_of(body),
    )


def remasked(node: Node) -> Node:
    """Returns a stored node masked by today's rules. It keeps its fingerprint, since no anchor should notice this."""
    return replace(
        node,
        title=safe(node.title),
        body=safe(node.body),
        tags=tuple(map(safe, node.tags)),
        aliases=tuple(map(safe, node.aliases)),
        props=safe_value(node.props),
    )


def vetted_edge(edge: Edge) -> Edge:
    props = edge.props if edge.props == {} else safe_props(edge.props)
    return replace(edge, props=props, author=_safe_name("author", edge.author))


def _safe_name(name: str, value: str | None) -> str | None:
    if value is None:
        return None
    return safe(" ".join(checks.text(name, value, limits.NAME_CHARACTERS, blank=True).split())) or None


def safe_props(given: object) -> Any:
    """Returns props as they may be stored. Most hold no secret, which one look at all of them shows."""
    props = checks.props(given)
    if {dict, list}.isdisjoint(map(type, props.values())) and not any(map(is_telling, props)):
        written = "\n".join([*props, *(value for value in props.values() if isinstance(value, str))])
        if mask(clean(written)) == written:
            return props
    return safe_value(props)


def safe_value(value: Any, name: str = "") -> Any:
    """A JSON value as it may be stored. Its name, or the flag before it, can be what shows that it is a secret."""
    if isinstance(value, dict):
        named = str(value.get("name") or value.get("key") or "")
        return {safe(key): safe_value(inner, named if key == "value" else key) for key, inner in value.items()}
    if isinstance(value, list):
        flags = (before if isinstance(before, str) and before.startswith("--") else name for before in [None, *value])
        return [safe_value(inner, flag) for inner, flag in zip(value, flags, strict=False)]
    if type(value) in (str, int) and is_secret(name, str(value)):
        note([(str(value), safe(name).strip("-_")[:40])])
        return MASK
    if isinstance(value, str) and is_telling(name):  # as in "Authorization": "Token …"
        return safe(f"{name}: {value}").removeprefix(f"{safe(name)}: ")
    return safe(value) if isinstance(value, str) else value


def lane_of(kind: Kind, role: object) -> str:
    """Returns the lane for a node of this kind, whose file may have a role."""
    return str(role) if role in kind.role_lanes else kind.lane


def entry_for(schema: Schema, node: Node) -> Entry:
    """A vetted node with all that follows from its text."""
    kind = schema.kinds[node.kind]
    if kind.recorded and RECORDED in node.props:
        return cast(Entry, kind.recorded.entry(node))
    lane, handlers = lane_of(kind, node.props.get(FILE_ROLE)), handlers_of(kind)
    if handlers.indexing:
        return handlers.indexing.entry(node, lane)
    shape = outline(node.body) if kind.markdown else Outline("", (Section((), 0, node.body),), (), ())
    indexed = _index(node, _passages(node, shape), lane) if kind.searchable and node.origin != "inferred" else []
    is_named = not schema.is_nameless(node)
    entry = Entry(node, indexed, _names(node) if is_named else [], _references(node, shape), versioned=kind.versioned)
    if not handlers.derive:
        return entry
    derived = handlers.derive(node)
    props = {name: value for name, value in {**node.props, **derived.props}.items() if value is not None}
    mentions = {(named := _mentioned(*mention)).node.id: named for mention in derived.mentions}
    node = replace(node, props=props, status=derived.status or node.status)
    names = list(dict.fromkeys(filter(None, [*entry.names, *derived.names]))) if is_named else []
    entry = entry._replace(effect=derived.effect, effect_props=derived.effect_props)
    return entry._replace(node=node, names=names, mentions=list(mentions.values()))


@lru_cache(maxsize=20_000)
def _mentioned(kind: str, title: str) -> Entry:
    """One node for each spelling of a name. It has no passage: search finds the texts that mention it."""
    key = name_key(title) or title
    return Entry(Node(digest_of(kind, key), kind, title, origin="inferred", digest=digest_of("")), names=[key])


def mentioned_id(kind: str, title: str) -> str:
    return _mentioned(kind, title).node.id


def _passages(node: Node, shape: Outline) -> list[Passage]:
    title = node.title
    first_line = node.props.get("line", 1) if node.origin == "extracted" else 1
    found: list[Passage] = []
    for headings, line, text in shape.sections:
        trail = " › ".join(dict.fromkeys(filter(None, (title, *headings))))
        found += passages.split(text, trail[-_LONGEST_TRAIL:], first_line + line)
    if found and not node.source and title and " ".join(found[0].text.split()).startswith(title.removesuffix("…")):
        found[0] = replace(found[0], heading="" if found[0].heading == title[-_LONGEST_TRAIL:] else found[0].heading)
    if isinstance(summary := node.props.get("summary"), str):
        found += passages.split(summary, title[-_LONGEST_TRAIL:])
    return found or ([Passage(node.title)] if node.title else [])


def _index(node: Node, found: Iterable[Passage], lane: str) -> list[IndexedPassage]:
    """Tags and aliases count in the first passage. A part's author finds it, but is not one of its words."""
    indexed = []
    labels = " ".join((*node.tags, *node.aliases))
    author = index_terms(node.author)[0] if node.author and node.parent else []
    for passage in found:
        words, rest = index_terms(f"{passage.heading} {passage.text} {labels}")
        indexed.append(IndexedPassage(passage, " ".join([*words, *rest, *author]), len(words), lane))
        labels = ""
    return indexed


@lru_cache(maxsize=4096)
def path_keys(path: str) -> tuple[str, ...]:
    """`docs/api/Search.md` answers to `search`, `api/search` and `docs/api/search`."""
    parts = name_key(path).split("/")
    return tuple("/".join(parts[start:]) for start in range(len(parts)))


def file_names(node: Node) -> list[str]:
    """The keys of a node that stands for its whole file."""
    if not node.source or node.origin != "extracted" or "ref" in node.props:
        return []
    typed_above = name_key(f"{node.source.root}/{node.source.path}")
    return [exact_key(str(node.source)), exact_key(node.source.path), *path_keys(node.source.path), typed_above]


def symbols_in(node: Node) -> list[str]:
    """The symbols that someone's text names."""
    if node.origin != "stated" or RECORDED in node.props:
        return []
    return list(dict.fromkeys([*named_in(node.title), *named_in(node.body)]))


def _names(node: Node) -> list[str]:
    return list(filter(None, (*(name_key(name) for name in (node.title, *node.aliases) if name), *file_names(node))))


def link_keys(node: Node, shape: Outline) -> dict[str, str]:
    """The key of each wikilink and relative link, by how it is written: `Page` or `(path)`."""
    keys = {name: name_key(name) for name in shape.wikilinks}
    for path in shape.paths:
        if node.source:
            target = posixpath.normpath(posixpath.join("/", posixpath.dirname(node.source.path), path))
            keys[f"({path})"] = exact_key(f"{node.source.root}:{target.lstrip('/')}")
        else:
            keys[f"({path})"] = exact_key(posixpath.normpath(path))
    return keys


def _references(node: Node, shape: Outline) -> list[str]:
    keys = [*link_keys(node, shape).values(), *map(symbol_key, symbols_in(node))]
    return list(filter(None, keys))
