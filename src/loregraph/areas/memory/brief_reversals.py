"""Puts under a line of the brief what was said later about the same thing."""

import re

from loregraph.areas.memory.results import Trait
from loregraph.engine.manifest import Section
from loregraph.engine.retrieval.reversals import likeliest_reversal, possible_reversals
from loregraph.engine.retrieval.statements import Statements
from loregraph.language.names import one_line
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import INGESTED, LIVING, Node
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LABEL = r"^[\w, ]{1,20}: "
_LONGEST = 200  # characters
_LAST_TURNS = 60
_LIVING = Filter(lifecycles=LIVING)


class Reversals:
    """The later statement is a second line of the text, so that the first is never given without it."""

    def __init__(self, tx: Transaction, schema: Schema) -> None:
        unreviewed = tuple(kind.name for kind in schema.kinds.values() if kind.retrieval.authority < 0)
        self._statements = Statements(tx, schema, Filter(archived_kinds=("turn",), without_kinds=unreviewed), {})
        self._tx = tx

    def with_trait(self, trait: Trait) -> str:
        """Returns its line. No commit or file may pass for the person's word on a rule."""
        line = f"{trait.category}: {trait.text}"
        if trait.category not in ("rule", "preference"):
            return line
        own = self._tx.passages.opening([trait.turn], _LIVING) if trait.turn else []
        return line + self._later(own[0] if own else _as_passage(trait), trait.text, only_said=True)

    def after(self, id: str, line: str) -> str:
        """Returns what to append to a line that tells of this node."""
        origin = self._origin(id, line) if id else None
        return self._later(origin, line, only_said=False) if origin else ""

    def with_section(self, section: Section) -> Section:
        """Leaves out a line if an earlier one has the same reversal, or has that line for its reversal."""
        lines, quoted = [], list[str]()
        for id, line in section.lines:
            said = re.sub(_LABEL, "", line)
            later = self.after(id, said)
            if not any(one == later or said in one for one in quoted):
                lines.append((id, line + later))
                quoted += [later] if later else []
        return replace(section, lines=lines)

    def _origin(self, id: str, line: str) -> Candidate | None:
        """Returns the statement itself, or else the likeliest turn of a conversation, a summary or a task."""
        tx = self._tx
        own = tx.passages.opening([id], _LIVING)
        if own and own[0].kind in self._statements.kinds:
            return own[0]
        ids = [edge.to_id for edge in tx.edges.of([id], "out", relations=["derived_from"])]
        ids = ids or tx.nodes.ids(Filter(kinds=("turn",), parents=(id,), lifecycles=LIVING), _LAST_TURNS)
        terms = set(index_terms(line)[0])
        turns = sorted(tx.passages.opening(ids, _LIVING), key=lambda turn: turn.position or 0)
        return max(turns or own, key=lambda turn: len(terms.intersection(turn.terms.split(" "))), default=None)

    def _later(self, origin: Candidate, line: str, *, only_said: bool) -> str:
        later = possible_reversals(self._statements, origin._replace(text=line, heading=""))
        nodes = self._tx.nodes.get([one.passage.node_id for one in later])
        found = likeliest_reversal(one for one in later if _may_speak(nodes[one.passage.node_id], only_said))
        if found is None:
            return ""
        node = nodes[found.passage.node_id]
        who = node.author if node.kind == "turn" else node.kind
        return f"\n  {node.date.date()} {who} ({found.tie}): {one_line(found.excerpt, _LONGEST)}"


def _may_speak(node: Node, only_said: bool) -> bool:
    is_said = node.kind == "turn" or node.origin == "stated"
    return INGESTED not in node.props and (is_said or not only_said)


def _as_passage(trait: Trait) -> Candidate:
    """For one that was set by hand, or learned in another project."""
    terms, text = index_terms(trait.text)[0], trait.text
    seconds = trait.date.timestamp()
    return Candidate(
        0, trait.id, "trait", None, None, None, None, seconds, " ".join(terms), len(terms), text, "", 0, "", 0, ""
    )
