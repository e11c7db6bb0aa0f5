"""Lists what the graph knows can be called, and records what is said about that."""

from collections import Counter
from collections.abc import Iterator, Sequence

from loregraph.areas.tools import SERVER, USE
from loregraph.areas.tools.results import Entry, Server
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write import editing
from loregraph.engine.write.entries import safe_body
from loregraph.engine.write.refs import resolve, resolve_kind
from loregraph.engine.write.writer import Writer
from loregraph.model import checks, limits
from loregraph.model.errors import NotFound, did_you_mean, quoted
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node, Ref
from loregraph.store.protocol import Transaction

_LONGEST_REQUEST = 2000


def ref_of(node: Node) -> str:
    return str(node.props.get("ref") or node.props.get("slug") or node.title or node.id)


def callable_at(tx: Transaction, ref: Ref, kinds: Sequence[str]) -> Node:
    node = resolve_kind(tx, ref, *kinds)
    if node.lifecycle == "gone":
        raise NotFound(f"{quoted(node.title)} is no longer in the catalogue")
    return node


def entry_of(node: Node, *, whole: bool) -> Entry:
    """Unless `whole`, it has only the first line of its description, and no schema."""
    props = node.props
    about = str(props.get("summary") or node.body).strip()
    version = props.get("version") or (node.revision if node.kind == "prompt" else None)
    return Entry(
        *(ref_of(node), node.kind, about[:_LONGEST_REQUEST] if whole else about.partition("\n")[0][:200]),
        type=props.get("type"),
        version=str(version) if version else None,
        needs_approval=props.get("needs_approval") is True,
        schema=props.get("schema") if whole else None,
    )


def entries(engine: Engine, kinds: tuple[str, ...], server: str | None) -> Iterator[Entry]:
    where = Filter(kinds=kinds)
    if server is not None:
        with engine.store.read() as tx:
            known = tx.nodes.labels(Filter(kinds=(SERVER,)))
        if not (ids := tuple(label.id for label in known if label.title == server)):
            raise NotFound(f"no server {quoted(server)}{did_you_mean(str(server), (label.title for label in known))}")
        where = Filter(kinds=kinds, parents=ids)
    return (entry_of(node, whole=False) for page in engine.pages(where) for node in page)


def servers(engine: Engine) -> list[Server]:
    with engine.store.read() as tx:
        nodes = nodes_in(tx, Filter(kinds=(SERVER,)))
        tools = Counter(label.parent for label in tx.nodes.labels(Filter(kinds=("tool",))))
    return [
        Server(
            node.title,
            tools[node.id],
            transport=node.props.get("transport"),
            reachable=node.props.get("reachable"),
            error=node.props.get("error"),
            configuration=node.props.get("configuration"),
            synonyms=list(node.props.get("synonyms", ())),
        )
        for node in sorted(nodes, key=lambda node: node.title)
    ]


def record(engine: Engine, request: str, ref: Ref) -> Node:
    """The same request for the same tool is kept once."""
    text = safe_body(checks.text("the request", request, limits.QUERY_CHARACTERS)).strip()[:_LONGEST_REQUEST]
    checks.text("the request", text, _LONGEST_REQUEST)
    with engine.store.read() as tx:
        tool = callable_at(tx, ref, ("tool", "agent", "skill", "prompt"))
    use, writer = Node(digest_of(USE, tool.id, text), USE, body=text, props={"tool": tool.id}), Writer(engine)
    draft = writer.new(use).without_links()
    with engine.store.write() as tx:
        if earlier := tx.nodes.get([use.id]).get(use.id):
            return earlier
        writer.save(tx, [draft])
        writer.link(tx, draft.node, "served_by", resolve(tx, tool))
    return draft.node


def add_agent(engine: Engine, name: str, description: str, prompt: str, tools: Sequence[Ref]) -> Node:
    checks.text("name", name, limits.NAME_CHARACTERS)
    props = {"type": "spawned", "prompt": checks.text("prompt", prompt, limits.QUERY_CHARACTERS, blank=True) or None}
    with engine.store.read() as tx:
        used = [callable_at(tx, ref, ("tool", "skill", "agent")) for ref in checks.several("tools", tools)]
    fields = {"title": name, "body": checks.text("description", description, limits.BODY_CHARACTERS), "props": props}
    return editing.add(engine, "agent", fields, (), None, [("uses", node, {}) for node in used])
