"""A model's better version of what rules have made. The rules' own is stored first, and stays if the model fails."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from loregraph.areas.findings import NATIVE, ROLLUP
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report as Tell
from loregraph.engine.lookups import nodes_in
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.write.entries import vetted
from loregraph.engine.write.writer import Writer
from loregraph.language.models import Unusable
from loregraph.model.errors import Conflict, InvalidInput, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import RECORDED, Node
from loregraph.workflows import reading
from loregraph.workflows.citing import Citations
from loregraph.workflows.improving import told_of
from loregraph.workflows.naming import named
from loregraph.workflows.processed_nodes import note, seen
from loregraph.workflows.results import Report
from loregraph.workflows.runs import Done, Run, shown

What = Literal["summaries", "rollups", "articles", "episodes"]
_AT_ONCE, _MOST_TRIPLES = 20, 10


@dataclass(frozen=True)
class _Prose:
    text: str


@dataclass(frozen=True)
class _Triple:
    subject: str
    relation: Literal["depends_on", "uses", "part_of", "resulted_in", "related_to"]
    object: str


@dataclass(frozen=True)
class _Triples:
    triples: list[_Triple]


def _summary(run: Run, summary: Node) -> Done:
    with run.engine.store.read() as tx:
        covered = tx.nodes.get([edge.to_id for edge in tx.edges.of([summary.id], "out", relations=["derived_from"])])
    parts = [
        {"by": node.author, "text": node.body[:1500], "status": node.status}
        for node in sorted(covered.values(), key=lambda node: (node.position or 0, node.date))
    ]
    task = "Sum these up in a few sentences. Keep the decisions, facts, names, numbers and open questions."
    text = _prose(run.ask(task, {"parts": parts}, _Prose))
    run.graph.update(summary, text, title=summary.title, expected_revision=summary.revision)
    return "rewritten", ""


def _rollup(run: Run, rollup: Node) -> Done:
    """Its words go above the plain list, which is all that stays if they cite anything else."""
    with run.engine.store.read() as tx:
        sources = tx.nodes.get(rollup.props["sources"])
    task = "Say in a paragraph what these findings show together. Cite each one by its id in square brackets."
    text = _prose(run.ask(task, {"findings": [shown(node, 1000) for node in sources.values()]}, _Prose))
    (cited := Citations(run.engine)).checked(text, is_last=True)
    if cited.invented or not cited.sources or not cited.sources.keys() <= sources.keys():
        raise Unusable("the language model cited no finding, or one that it was not given, so the plain list stays")
    listed, (title, _, rest) = rollup.body[: rollup.props["written_characters"]], rollup.body.partition("\n\n")
    new = vetted(replace(rollup, body=f"{title}\n\n{text}\n\n{rest}"), rollup)
    own = {"explains": digest_of(listed), "written_characters": len(listed) + len(new.body) - len(rollup.body)}
    writer = Writer(run.engine, automatic=True)
    draft = writer.edit(rollup, replace(new, props={**new.props, **own}))
    with run.engine.store.write() as tx:
        if not writer.save(tx, [draft]):
            raise Conflict("the rollup has changed meanwhile")
    return "rewritten", ""


def _triples(run: Run, episode: Node) -> Done:
    """A name that the episode does not have is dropped."""
    told, count = told_of(run, episode), 0
    task = "List what this run shows about lasting things, such as systems and libraries, in its names for them."
    for one in run.ask(task, told, _Triples).triples[:_MOST_TRIPLES]:
        names = one.subject.strip(), one.object.strip()
        if all(1 < len(name) < 100 and name.casefold() in str(told).casefold() for name in names):
            start, end = (named(run, name, "entity", "", ("derived_from", episode))[0] for name in names)
            with suppress(InvalidInput):  # the two are one
                run.graph.link(start, one.relation, end, confidence=0.7, props={"episode": episode.id})
                count += 1
    return "read", f"{count} relations"


class _Enrichment(NamedTuple):
    where: Filter
    improve: Callable[[Run, Node], Done]
    is_raw: Callable[[Node], bool] = lambda _: True


_ENRICHMENTS: dict[str, _Enrichment] = {
    "summaries": _Enrichment(Filter(kinds=("summary",)), _summary, lambda node: node.updated_by == SYSTEM),
    "rollups": _Enrichment(
        Filter(kinds=(NATIVE,), props=(("type", (ROLLUP,)),)), _rollup, lambda node: "explains" not in node.props
    ),
    "articles": _Enrichment(Filter(kinds=("article",)), reading.read),
    "episodes": _Enrichment(Filter(kinds=("episode",), without_statuses=("running",), without_prop=RECORDED), _triples),
}


def enrich(
    run: Run, what: Collection[str], limit: int, tell: Tell | None, ids: Collection[str] | None = None
) -> Report:
    due = dict(list(_due(run.engine, what, ids).items())[:limit])

    def improve(node: Node) -> Done:
        try:
            done = due[node](run, node)
        except Unusable:
            note(run.engine, "enrich", {node.id: node.digest})
            raise
        note(run.engine, "enrich", {node.id: node.digest})
        return done

    return run.each(list(due), improve, tell)


def after_rules(engine: Engine, what: str, ids: Collection[str]) -> list[str]:
    try:
        report = enrich(Run(engine, "enricher"), [what], len(ids), None, ids)
    except Unavailable as error:
        return [f'the {what} were made by rules alone, until "loregraph agents enrich" is run: {error}']
    return _notes(report)


def as_chore(engine: Engine, orders: Orders) -> Outcome:
    """Articles are read only on request, since a library can be long."""
    what = [name for name in _ENRICHMENTS if name != "articles"]
    if not engine.language_model:
        return Outcome()
    if orders.dry_run:
        return Outcome(min(_AT_ONCE, len(_due(engine, what, None))))
    report = enrich(Run(engine, "enricher"), what, _AT_ONCE, lambda _: orders.go_on())
    return Outcome(sum(item.action not in ("failed", "refused") for item in report.items), notes=_notes(report))


def _due(engine: Engine, what: Collection[str], ids: Collection[str] | None) -> dict[Node, Callable[[Run, Node], Done]]:
    """The newest first."""
    due: dict[Node, Callable[[Run, Node], Done]] = {}
    with engine.store.read() as tx:
        had = seen(tx, "enrich")
        for where, improve, is_raw in map(_ENRICHMENTS.__getitem__, what):
            nodes = nodes_in(tx, replace(where, ids=None if ids is None else tuple(ids)))
            due |= {node: improve for node in nodes if had.get(node.id) != node.digest and is_raw(node)}
    return due


def _notes(report: Report) -> list[str]:
    failed = [item for item in report.items if item.action in ("failed", "refused")]
    return [f"{item.title}: {item.detail}" for item in failed] + report.warnings


def _prose(answer: _Prose) -> str:
    if not 0 < len(text := answer.text.strip()) < 10_000:
        raise Unusable("the language model wrote nothing, or far too much")
    return text
