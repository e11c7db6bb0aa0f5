"""Shows the author of a new note the few earlier ones that it may replace. The author decides."""

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.statements import Statements
from loregraph.language.names import one_line
from loregraph.language.quoting import defuse
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node

_MOST = 3
_LONGEST = 160  # characters
_ADVICE = "if it does, add the same text again with supersedes and that id, which stores no copy"


def with_replaceable(engine: Engine, node: Node) -> Node:
    """Returns the node with a warning for each, and one that says how to supersede them."""
    kinds = engine.schema.with_subkinds(["note"])
    if node.kind not in kinds:
        return node
    try:
        notes = _replaceable(engine, node, kinds)
    except Unavailable as error:  # the note is stored, and a retry would store it twice
        return replace(node, warnings=[*node.warnings, f"the notes that it may replace were not looked up: {error}"])
    warnings = [_described(old) for old in notes if old.digest != node.digest][:_MOST]
    return replace(node, warnings=[*node.warnings, *warnings, _ADVICE]) if warnings else node


def _replaceable(engine: Engine, node: Node, kinds: tuple[str, ...]) -> list[Node]:
    with engine.store.read() as tx:
        statements = Statements(tx, engine.schema, Filter(kinds=kinds), {})
        found = [one for opening in tx.passages.opening([node.id], Filter()) for one in statements.replaceable(opening)]
        stored = tx.nodes.get([one.passage.node_id for one in found])
    return [stored[one.passage.node_id] for one in found]


def _described(old: Node) -> str:
    start = one_line(defuse(old.body or old.title).replace('"', "'"), _LONGEST)
    return f'this may replace {old.id} ({old.date.date()}): "{start}"'
