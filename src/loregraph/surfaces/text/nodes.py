"""Presents nodes and hits."""

import json
from collections.abc import Iterable

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.quoter import quoter_for
from loregraph.language.names import title_from
from loregraph.model.nodes import Node
from loregraph.model.results import SearchResult
from loregraph.model.schema import Schema
from loregraph.surfaces.text import Output
from loregraph.surfaces.text.wording import label

_CITED_LINES = 40
_EXCERPT = 320


def whole(output: Output, node: Node, schema: Schema, ref: str) -> None:
    """A document is shown from the line that `ref` cites, if it cites one."""
    body, cited = node.body, quoter_for(schema, node).text_from(node, ref)
    if cited is not None:
        body = "\n".join(cited.split("\n")[:_CITED_LINES])
    facts = {
        "id": node.id,
        "kind": f"{node.kind} ({node.origin}, {node.lifecycle}, revision {node.revision})",
        "title": node.title,
        "aliases": ", ".join(node.aliases),
        "tags": ", ".join(node.tags),
        "status": node.status,
        "author": node.author,
        "date": node.own_date and f"{node.own_date:%Y-%m-%d %H:%M} UTC",
        "source": f"{node.source}:{node.props['first_line']}"
        if node.source and "first_line" in node.props
        else node.source,
        "part of": node.parent,
        "props": node.props and node.origin == "stated" and json.dumps(node.props, ensure_ascii=False),
    }
    for name, value in facts.items():
        if value:
            output.fact(name, str(value))
    if body:
        output.say(f"\n{body}")
    if cited and cited[len(body) :].strip():
        output.tell(f"these are {_CITED_LINES} lines; get a later line for more")


def revised(output: Output, node: Node) -> None:
    output.say(f"{node.id} is at revision {node.revision}")


def remarks(output: Output, engine: Engine, node: Node, *, with_duplicates: bool = True) -> None:
    """Tells what a node is about, and what is amiss with it."""
    from loregraph.engine.remarks import remarks_on

    about, cautions, unanchored, duplicates = remarks_on(engine, node)
    if about:
        output.tell(f"about: {', '.join(about)}")
    for caution in cautions:
        output.tell(f"caution: {caution}")
    for advice in unanchored:
        output.tell(f"note: {advice}")
    for id in duplicates if with_duplicates else ():
        output.tell(f"note: {id} says the same")


def hit_rows(result: SearchResult, *, explain: bool = False) -> list[tuple[str, ...]]:
    """Returns each hit's ref, score, kind, date and passage, followed by any notes on it."""
    rows = []
    for hit in result.hits:
        node, passage = hit.node, hit.passage
        lead = passage.heading or (node.author if node.parent else "")
        text = " ".join((f"{lead}: {passage.text}" if lead else passage.text).split())
        notes = [*(f"caution: {caution}" for caution in hit.cautions), *hit.ties]
        if explain:
            reasons = (f"{name} {part:+.3f}" for name, part in hit.why.items() if abs(part) >= hit.score / 100)
            notes.append("  ".join(reasons))
        facts = (hit.ref, f"{hit.score:.3f}", node.kind, str(node.own_date.date()) if node.own_date else "")
        rows.append((*facts, text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…", *notes))
    return rows


def history(output: Output, revisions: list[Node]) -> None:
    rows = (
        (n.revision, f"{n.updated_at:%Y-%m-%d %H:%M}", n.updated_by, n.lifecycle, title_from(n.body)) for n in revisions
    )
    output.table(("revision", "time (UTC)", "by", "lifecycle", "body"), rows)


def listing(output: Output, listed: Iterable[Node]) -> None:
    rows = ((n.id, n.kind, n.own_date.date() if n.own_date else "", label(n)) for n in listed)
    output.table(("id", "kind", "date", "title"), rows)
