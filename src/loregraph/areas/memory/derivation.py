"""What is read from a turn when it is written: its intent, dates and subjects, and what it does to other nodes."""

from datetime import timedelta
from typing import TYPE_CHECKING

from loregraph.areas.memory import LANE
from loregraph.areas.memory.cues import changes, subjects
from loregraph.areas.memory.cues.deferrals import opened
from loregraph.areas.memory.cues.intents import intent
from loregraph.areas.memory.cues.tasks import outcomes
from loregraph.areas.memory.turns import CANCELLED, is_void
from loregraph.engine.manifest import Derived
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import relative_periods
from loregraph.language.sentences import sentences
from loregraph.language.terms import query_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.lazy import lazy
from loregraph.model.nodes import INGESTED, LIVING, Node
from loregraph.model.schema import DEFAULT_LANE
from loregraph.store.protocol import Transaction

if TYPE_CHECKING:
    import loregraph.language.authorship

IMPORTED = "imported"
"""The prop that holds all that another tool knew of a node."""

_MOST_DATES = 5
_MOST_OUTDATED = 20
# Few prompts need these, and a hook must start quickly.
_own_words = lazy(lambda: loregraph.language.authorship.own_words)
_before_quotation = lazy(lambda: loregraph.language.authorship.before_quotation)


def derive(turn: Node) -> Derived:
    said = sentences(turn.body)
    periods = relative_periods(" ".join(said), turn.occurred_at) if turn.occurred_at else {}
    dates = {words: str(period) for words, period in list(periods.items())[:_MOST_DATES]}
    mentions = [("entity", name) for name in subjects.entities(said)] + [("topic", t) for t in subjects.topics(said)]
    props = {"intent": intent(turn.body), "dates": dates or None}
    if isinstance(imported := turn.props.get(IMPORTED), dict):  # it brings its own tasks
        return Derived(props, mentions + [(kind, title) for kind, title in imported.get("mentions", ())], None)

    if is_void(turn):
        from loregraph.areas.memory.cancelling import take_back

        return Derived(props, mentions, take_back, effect_props=(CANCELLED, "role"))

    role = turn.props.get("role", "user")
    is_reply = role == "assistant" and INGESTED not in turn.props
    if INGESTED in turn.props:  # it opens and closes no task
        openings, reports = [], []
        replacements = changes.changes(_own_words(turn.body)) if role == "user" and changes.changes(said) else []
    elif role == "user":
        has_cue = opened(said) or outcomes(said) or changes.changes(said)
        own = _own_words(turn.body) if has_cue else []  # to tell whose words they are is slow
        openings, reports, replacements = opened(own), outcomes(own), changes.changes(own)
    else:
        openings, replacements = [], []
        reports = outcomes(_before_quotation(turn.body)) if role == "assistant" else []

    def effect(writer: Writer, tx: Transaction, stored: Node) -> None:
        from loregraph.areas.memory import tasks

        if is_reply:
            tasks.withdraw_needs(writer, tx, stored)
        for outcome in reports:
            tasks.settle(writer, tx, stored, outcome)
        for opening in openings:
            tasks.open(writer, tx, stored, opening)
        for change in replacements:
            _supersede(writer, tx, stored, change)

    has_effect = is_reply or openings or reports or replacements
    return Derived(props, mentions, effect if has_effect else None, effect_props=(CANCELLED,))


def _supersede(writer: Writer, tx: Transaction, turn: Node, change: changes.Change) -> None:
    """The edges are stated ones, so that a wrong one can be unlinked. An ingested turn outdates only its like."""
    where = Filter(kinds=("turn", "note", "fact", "decision"), lifecycles=LIVING)
    if turn.date.year < 9999:
        where = replace(where, before=turn.date + timedelta(microseconds=1))
    terms = query_terms(change.old)
    ids: list[int] = []
    for lane in (LANE, DEFAULT_LANE):
        ids += tx.passages.matching(terms, where, 10 * _MOST_OUTDATED, lane, every=True, newest=True)
    passages = tx.passages.get(ids)
    outdated = [
        passage.node_id
        for passage in passages
        if changes.is_outdated(passage.text, change)
        and (passage.parent != turn.parent or (passage.position or 0) < (turn.position or 0))
    ]
    for old in tx.nodes.get(set(outdated[-_MOST_OUTDATED:]) - {turn.id}).values():
        if INGESTED not in turn.props or INGESTED in old.props:
            writer.link(tx, turn, "supersedes", old)
