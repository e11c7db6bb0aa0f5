"""What an agent is given with a prompt."""

from collections.abc import Collection

from loregraph.areas.memory.cues.intents import intent
from loregraph.areas.memory.turns import checked_conversation_id, episodes_of
from loregraph.areas.memory.windows import Window, try_to_note_given, window_of
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write.entries import safe_body
from loregraph.language.prompts import names_nothing
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING
from loregraph.model.results import Context
from loregraph.store.protocol import Transaction

_PROMPT_ENDS = 1500  # characters; between them is usually something pasted
_LAST_PROMPTS = 4


def recall(engine: Engine, prompt: str, conversation: str, budget: int) -> Context:
    id, text = checked_conversation_id(conversation), safe_body(prompt)
    with engine.store.read() as tx:
        window, is_follow_up = window_of(tx, id), _is_follow_up(tx, id, text)
    found = relevant(engine, text, id, window, budget, is_follow_up=is_follow_up)
    try_to_note_given(engine, id, found.sources)
    return found


def relevant(
    engine: Engine, prompt: str, conversation: str, window: Window, budget: int, *, is_follow_up: bool = False
) -> Context:
    text = safe_body(prompt)
    query = text if len(text) <= 2 * _PROMPT_ENDS else f"{text[:_PROMPT_ENDS]}\n{text[-_PROMPT_ENDS:]}"
    if intent(query) in ("pleasantry", "confirmation") or names_nothing(query, is_follow_up=is_follow_up):
        return Context("", 0, [], [])
    # Many prompts end above, and a hook must start quickly.
    from loregraph.engine.retrieval.context import context
    from loregraph.engine.retrieval.question import Unasked
    from loregraph.engine.retrieval.request import filter_for

    files: Collection[str] = ()
    if is_follow_up:
        with engine.store.read() as tx:
            files = _files_held(tx, conversation, window)
    where = filter_for(engine.schema, None, (), None, None, None, False)
    unreviewed = (kind.name for kind in engine.schema.kinds.values() if kind.retrieval.authority < 0)
    where = replace(where, outside=(conversation, window.since), without_kinds=(*where.without_kinds, *unreviewed))
    return context(engine, query, budget, where, "keyword", set(window.given), unasked=Unasked(is_follow_up, files))


def _is_follow_up(tx: Transaction, conversation: str, prompt: str) -> bool:
    """A hook stores the prompt before it asks. A greeting begins nothing.

    A conversation that a plan or a slash command began has replies, but no prompt yet.
    """
    turns = Filter(kinds=("turn",), parents=(conversation,), lifecycles=LIVING)
    earlier = nodes_in(tx, replace(turns, authors=("user",)), _LAST_PROMPTS)
    if earlier and earlier[0].body == prompt:
        del earlier[0]
    if not earlier:
        return bool(nodes_in(tx, replace(turns, authors=("assistant",)), 1))
    return any(turn.props.get("intent") != "pleasantry" for turn in earlier)


def _files_held(tx: Transaction, conversation: str, window: Window) -> set[str]:
    """Returns the paths of the files that the agent has read or edited within its window."""
    prompts = Filter(kinds=("turn",), authors=("user",), parents=(conversation,), lifecycles=LIVING)
    held = set(tx.nodes.ids(prompts)) - set(tx.nodes.ids(replace(prompts, outside=(conversation, window.since))))
    episodes = episodes_of(tx, held)
    return {path for node in episodes for path in (*node.props.get("read", ()), *node.props.get("edited", ()))}
