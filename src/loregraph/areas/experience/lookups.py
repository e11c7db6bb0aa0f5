"""Finds recorded episodes by the files that they used, and by the commits that they made."""

from collections.abc import Collection
from typing import Literal

from loregraph.engine.lookups import nodes_in
from loregraph.model import limits
from loregraph.model.filters import Filter
from loregraph.model.ids import listing_key
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction

Listing = Literal["edited", "read", "undone", "commits"]
"""A prop of an episode, by whose items it is found."""
SHORT_HASH = 7
AFTER = " · after: "
"""In an episode's title, it joins a bare "yes" to what that answered."""


def key_of(listing: Listing, item: str) -> str:
    return listing_key(listing, item[:SHORT_HASH] if listing == "commits" else item)


def listed_in(episode: Node, prop: str) -> list[str]:
    """Returns the texts that a prop lists, whatever someone has put there."""
    items = episode.props.get(prop)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []


def renamed_in(episode: Node) -> dict[str, str]:
    """Returns the new path of each of its files that has one."""
    renamed = episode.props.get("renamed")
    return {old: str(new) for old, new in renamed.items()} if isinstance(renamed, dict) else {}


def paths_now(episode: Node, prop: str) -> list[str]:
    renamed = renamed_in(episode)
    return [renamed.get(path, path) for path in listed_in(episode, prop)]


def episode_ids(tx: Transaction, listing: Listing, items: Collection[str], most: int | None = None) -> list[str]:
    """Returns the episodes that list one of the items, or the `most` that were stored last for each item."""
    named = tx.nodes.named({key_of(listing, item) for item in items}) if items else {}
    return list(dict.fromkeys(label.id for labels in named.values() for label in labels[::-1][:most]))


def listed_items(tx: Transaction, listing: Listing) -> list[str]:
    """Returns all that any episode lists, such as every path that was edited."""
    prefix = key_of(listing, "")
    return [key.removeprefix(prefix) for key in tx.nodes.keys_from(prefix, limits.RELATED_NODES)]


def all_episode_ids(tx: Transaction, listing: Listing) -> list[str]:
    return episode_ids(tx, listing, listed_items(tx, listing))


def episodes_that(tx: Transaction, listing: Listing, items: Collection[str]) -> list[Node]:
    """Returns the active episodes that list one of the items, as they list what they `edited`, the newest first."""
    ids = episode_ids(tx, listing, items)
    episodes = nodes_in(tx, Filter(ids=tuple(ids))) if ids else []
    return sorted(episodes, key=lambda episode: episode.date, reverse=True)


def outcome_texts(tx: Transaction, episodes: Collection[Node]) -> dict[str, str]:
    """Returns how each episode ended, by its id."""
    edges = tx.edges.of([episode.id for episode in episodes], "in", relations=["outcome_of"])
    outcomes = tx.nodes.get([edge.from_id for edge in edges])
    return {edge.to_id: outcomes[edge.from_id].body for edge in edges}
