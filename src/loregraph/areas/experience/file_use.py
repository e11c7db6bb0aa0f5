"""Tells a search for code which files past work has used."""

from loregraph.areas.experience import WORK
from loregraph.areas.experience.lookups import paths_now
from loregraph.engine.lookups import latest_ids
from loregraph.engine.retrieval.lane_search import LaneSearch, likeness
from loregraph.language.prompts import without_links
from loregraph.model.filters import Filter
from loregraph.model.nodes import BRANCH
from loregraph.model.work import FilesUsed
from loregraph.store.protocol import Transaction

_LATEST, _SIMILAR = 400, 20  # episodes; the latest span some 60 conversations


def files_used(tx: Transaction, request: str) -> list[FilesUsed]:
    """Returns those of the latest episodes and of the ones that are most like the request, the newest first.

    Links are left out, since all those to one project's tracker have the same words.
    """
    if WORK not in tx.passages.lanes():
        return []
    similar = LaneSearch(tx, without_links(request), WORK, "episode").best(tx, _SIMILAR)
    likenesses = {match.passage.node_id: likeness(match) for match in similar}
    latest = latest_ids(tx, Filter(kinds=("episode",)), _LATEST)
    episodes = tx.nodes.get({*likenesses, *latest}).values()
    return [
        FilesUsed(
            edited=paths_now(episode, "edited"),
            read=paths_now(episode, "read"),
            conversation=str(episode.props.get("conversation", episode.id)),
            branch=str(episode.props.get(BRANCH, "")),
            likeness=likenesses.get(episode.id, 0.0),
        )
        for episode in sorted(episodes, key=lambda episode: (episode.date, episode.id), reverse=True)
    ]
