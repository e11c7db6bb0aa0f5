"""Lists of what the conversations hold, and a report on them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from loregraph.areas.memory.results import Conversation, Report, Topic
from loregraph.areas.memory.tasks import OPEN
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write.refs import resolve_kind
from loregraph.language.names import title_from
from loregraph.model import checks, limits
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Ref
from loregraph.store.protocol import Transaction

_REPORTED = 15
_SAMPLED_TURNS = 5000


def conversations(engine: Engine, limit: int) -> list[Conversation]:
    checks.whole("limit", limit, 1, limits.RELATED_NODES)
    with engine.store.read() as tx:
        counts = tx.edges.busiest("part_of", Filter(kinds=("conversation",), lifecycles=LIVING))
        ends = {id: _turn_at(tx, id, tx.nodes.last_position(id)) for id in counts}
        nodes = tx.nodes.get(counts)
        latest = sorted(counts, key=lambda id: (ends[id] or nodes[id]).date, reverse=True)[:limit]
        return [Conversation(nodes[id], counts[id], _opening(tx, id), (ends[id] or nodes[id]).date) for id in latest]


def turns(engine: Engine, ref: Ref, offset: int, limit: int) -> list[Node]:
    checks.whole("offset", offset, 0, 2**31)
    checks.whole("limit", limit, 1, limits.PAGE)
    with engine.store.read() as tx:
        conversation = resolve_kind(tx, ref, "conversation")
        found = tx.nodes.get(tx.nodes.ids(Filter(kinds=("turn",), parents=(conversation.id,), lifecycles=LIVING)))
    return sorted(found.values(), key=lambda turn: turn.position or 0)[offset : offset + limit]


def _turn_at(tx: Transaction, conversation: str, position: int | None) -> Node | None:
    found = tx.passages.at([(conversation, position or 0)], Filter(lifecycles=None))
    return next(iter(tx.nodes.get([passage.node_id for passage in found]).values()), None)


def _opening(tx: Transaction, conversation: str) -> str:
    first = tx.nodes.page(Filter(parents=(conversation,), lifecycles=None), 0, 1).values()
    return next((title_from(turn.body) for turn in first), "")


def topics(engine: Engine, limit: int, kinds: tuple[str, ...] = ("topic", "entity")) -> list[Topic]:
    checks.whole("limit", limit, 1, limits.RELATED_NODES)
    with engine.store.read() as tx:
        counts = tx.edges.busiest("mentions", Filter(kinds=kinds), limit)
        nodes = tx.nodes.get(counts)
    return [Topic(nodes[id], count) for id, count in counts.items()]


def tasks(engine: Engine, status: str, limit: int) -> list[Node]:
    checks.whole("limit", limit, 1, limits.RELATED_NODES)
    wanted = checks.one_of("status", status, (*engine.schema.kinds["task"].statuses, "all"))
    with engine.store.read() as tx:
        return nodes_in(tx, Filter(kinds=("task",), status=None if wanted == "all" else wanted), limit)


def report(engine: Engine) -> Report:
    with engine.store.read() as tx:
        kinds = tx.totals().kinds
        archived = len(tx.nodes.ids(Filter(kinds=("turn",), lifecycles=("archived",))))
        still_open = len(tx.nodes.ids(OPEN))
        turns = tx.nodes.get(tx.nodes.ids(Filter(kinds=("turn",), lifecycles=LIVING), _SAMPLED_TURNS)).values()
    overview = [
        *((f"{kind.capitalize()} nodes", count) for kind, count in kinds.items()),
        ("Archived turns", archived),
        ("Open tasks", still_open),
    ]
    talks = [(c.last_at.date(), c.node.title, c.turn_count, c.opening) for c in conversations(engine, _REPORTED)]
    sampled = f", in the last {_SAMPLED_TURNS:,} turns" * (kinds.get("turn", 0) > _SAMPLED_TURNS)
    sections = [
        _section("Overview", ("What", "Count"), overview),
        _section("Latest conversations", ("Last turn", "Title", "Turns", "Opening"), talks),
        *(
            _section(
                title, ("Name", "Turns"), ((t.node.title, t.turn_count) for t in topics(engine, _REPORTED, (kind,)))
            )
            for title, kind in (("Topics", "topic"), ("Entities", "entity"))
        ),
        _section(
            "Open tasks",
            ("Since", "Task", "Id"),
            ((t.date.date(), t.title, t.id) for t in tasks(engine, "open", _REPORTED)),
        ),
        _section(f"Speakers{sampled}", ("Speaker", "Turns"), Counter(t.author for t in turns).most_common(_REPORTED)),
        _section(f"Intents{sampled}", ("Intent", "Turns"), Counter(t.props.get("intent") for t in turns).most_common()),
    ]
    return Report("\n\n".join(["# Conversation memory", *sections]) + "\n")


def _section(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(_as_text, row)) + " |" for row in rows]
    table = [f"| {' | '.join(columns)} |", "|---" * len(columns) + "|", *lines] if lines else ["None."]
    return "\n".join([f"## {title}", "", *table])


def _as_text(cell: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~!])", r"\\\1", " ".join(str(cell).split()))
