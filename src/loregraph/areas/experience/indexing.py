"""How recorded episodes and their parts are found. Their words are an agent's, so they name and link to nothing."""

from typing import get_args

from loregraph.areas.experience import WORK
from loregraph.areas.experience.commands import working_steps
from loregraph.areas.experience.lookups import Listing, key_of, listed_in, paths_now
from loregraph.language.terms import index_terms
from loregraph.model.nodes import Node, Passage
from loregraph.model.work import Action
from loregraph.store.values import Entry, IndexedPassage

_MOST_NAMED = 20
_LONGEST_PASSAGE = 1500


def entry(node: Node) -> Entry:
    """A command that only looked around, such as `ls` or `git diff`, is kept and is not searched."""
    if node.kind == "tool_call" and node.status != "failed" and not working_steps(Action("command", node.body)):
        return Entry(node)
    edited = [*listed_in(node, "edited"), *(ref.rpartition("::")[2] for ref in listed_in(node, "symbols"))]
    text = node.body[:_LONGEST_PASSAGE] or node.title
    words, rest = index_terms(" ".join([text, *edited[:_MOST_NAMED], *node.tags, *node.aliases]))
    names = {
        key_of(listing, item)
        for listing in get_args(Listing)
        for item in (*listed_in(node, listing), *paths_now(node, listing))
    }
    return Entry(node, [IndexedPassage(Passage(text), " ".join([*words, *rest]), len(words), WORK)], sorted(names))
