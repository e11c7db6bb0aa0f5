"""What an agent is given with a prompt."""

from contextlib import suppress
from dataclasses import replace

from loregraph.areas.memory.cues.intents import intent
from loregraph.areas.memory.turns import checked_conversation_id
from loregraph.areas.memory.windows import Window, note_given, window_of
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.context import context
from loregraph.engine.retrieval.request import filter_for
from loregraph.engine.write.entries import safe_body
from loregraph.language.terms import index_terms
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.results import Context

_PROMPT_ENDS = 1500  # characters; between them is usually something pasted
# A prompt made of these words alone is about what is on the screen, not about the past.
_ROUTINE = frozenset(
    index_terms(
        """
        run rerun test tests commit push pull build pass fail fix error bug issue problem explain function method class
        code file line change diff lint format let know look check try work continue make show tell see mean think go
        ahead please thanks ok okay yes now next step undo revert retry help need want get good still one thing way
        add remove handle handling write update refactor rename comment type name
        """
    )[0]
)


def recall(engine: Engine, prompt: str, conversation: str, budget: int) -> Context:
    id = checked_conversation_id(conversation)
    with engine.store.read() as tx:
        window = window_of(tx, id)
    found = relevant(engine, prompt, id, window, budget)
    if found.sources:
        with suppress(Denied, Unavailable), engine.store.write() as tx:  # at worst, something is given twice
            note_given(tx, id, found.sources)
    return found


def relevant(engine: Engine, prompt: str, conversation: str, window: Window, budget: int) -> Context:
    text = safe_body(prompt)
    query = text if len(text) <= 2 * _PROMPT_ENDS else f"{text[:_PROMPT_ENDS]}\n{text[-_PROMPT_ENDS:]}"
    if intent(query) in ("pleasantry", "confirmation") or _ROUTINE.issuperset(index_terms(query)[0]):
        return Context("", 0, [], [])
    where = filter_for(engine.schema, None, (), None, None, None, False)
    unreviewed = (kind.name for kind in engine.schema.kinds.values() if kind.retrieval.authority < 0)
    where = replace(where, outside=(conversation, window.since), without_kinds=(*where.without_kinds, *unreviewed))
    return context(engine, query, budget, where, "keyword", set(window.given), unasked=True)
