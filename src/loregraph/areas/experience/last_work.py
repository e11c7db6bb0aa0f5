"""Where the work stood, for the brief: the branch, the files, what was finished and what failed."""

from collections.abc import Mapping, Sequence

from loregraph.areas.experience.action_logs import actions_in, logs_of
from loregraph.areas.experience.lookups import AFTER, SHORT_HASH, listed_in, outcome_texts
from loregraph.areas.experience.status import standing_failure
from loregraph.engine.branches import own_branch
from loregraph.engine.core import Engine
from loregraph.engine.lookups import latest_ids
from loregraph.engine.manifest import Section
from loregraph.language.names import one_line
from loregraph.language.narration import gist_of, is_narration
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import BRANCH, Node
from loregraph.store.protocol import Transaction

_EPISODES = Filter(kinds=("episode",))
_LOOKED_AT = 30
_MOST_FILES = 4
_LONGEST_PART = 120  # characters of a request, a command, an error or a reply


def brief_section(engine: Engine, conversation: str | None) -> Section:
    """Tells of this conversation, or else of the last on the asker's branch, or else of the last of all."""
    branch = own_branch(engine)
    with engine.store.read() as tx:
        if conversation:
            episodes, later = _latest(engine, tx, ("conversation", conversation)), []
        else:
            later = _last_conversation(_latest(engine, tx))
            episodes = (_last_conversation(_latest(engine, tx, (BRANCH, branch))) if branch else []) or later
        if not episodes:
            return Section("", [])
        last = next(filter(_is_work, episodes), episodes[0])
        episodes = [episode for episode in episodes if episode.props.get(BRANCH) == last.props.get(BRANCH)]
        lines = [(id, line) for id, line in _lines(tx, episodes) if line]
    if later and later[0].date > last.date and later[0].props.get(BRANCH) != branch:
        other = next(filter(_is_work, later), later[0])
        lines.append((other.id, f"Since then{_place(other, branch)}: {_request(other)}"))
    return Section(f"[{last.id}] {last.date.date()} Where work stood{_place(last, branch)}", lines)


def _latest(engine: Engine, tx: Transaction, prop: tuple[str, str] | None = None) -> list[Node]:
    """Returns the recorded episodes, the newest first, without those of prompts that were taken back."""
    where = replace(_EPISODES, props=((prop[0], (prop[1],)),)) if prop else _EPISODES
    nodes = tx.nodes.get(set(latest_ids(tx, where, _LOOKED_AT)))
    edges = tx.edges.of(nodes, "out", relations=["derived_from"])
    turns = tx.nodes.get({edge.to_id for edge in edges}).values()
    void = {turn.id for turn in turns if any(name in turn.props for name in engine.schema.kinds[turn.kind].cautions)}
    ids = {edge.from_id for edge in edges} - {edge.from_id for edge in edges if edge.to_id in void}
    return sorted((nodes[id] for id in ids), key=lambda episode: (episode.date, episode.created_at), reverse=True)


def _last_conversation(episodes: Sequence[Node]) -> list[Node]:
    """One that has only looked around does not hide the work before it."""
    working = list(filter(_is_work, episodes)) or episodes
    return [one for one in episodes if one.props.get("conversation") == working[0].props.get("conversation")]


def _is_work(episode: Node) -> bool:
    return bool(listed_in(episode, "edited")) or episode.status == "failed"


def _place(episode: Node, current: str) -> str:
    branch = episode.props.get(BRANCH)
    if not branch:
        return ""
    return f", on another branch, {branch}" if current and branch != current else f", on branch {branch}"


def _lines(tx: Transaction, episodes: Sequence[Node]) -> list[tuple[str, str]]:
    """The most telling come first. One that quotes a request has the id of its episode."""
    logs = logs_of(tx, [episode.id for episode in episodes])
    actions = [action for episode in reversed(episodes) for action in actions_in(logs.get(episode.id, ()))]
    failure, failed = standing_failure(actions), ""
    if failure:
        command = one_line(failure.subject, _LONGEST_PART)
        error = one_line(" ".join(failure.error.splitlines()[:2]), _LONGEST_PART)
        failed = f"Still failing: `{command}` {error}".strip()
    replies = outcome_texts(tx, episodes)
    last, *earlier = list(filter(_is_work, episodes)) or episodes[:1]
    # A conversation's first piece of work usually says what all of it is about.
    earlier = [*earlier[-1:], *earlier[:-1][:1]]
    return [
        (last.id, _verdict(last, replies, is_last=True)),
        ("", failed),
        ("", _files(episodes)),
        *((episode.id, _verdict(episode, replies, is_last=False)) for episode in earlier),
    ]


def _verdict(episode: Node, replies: Mapping[str, str], *, is_last: bool) -> str:
    reply = replies.get(episode.id, "")
    if episode.status == "failed":
        label = "Undone" if listed_in(episode, "undone") else "Failed"
    else:
        label = "Finished" if reply and not is_narration(reply) else "Unfinished"
    if not is_last:
        return f"Earlier{'' if label in ('Finished', 'Unfinished') else f', {label.lower()}'}: {_request(episode)}"
    gist = gist_of(reply) if label != "Unfinished" else ""
    report = f" → {one_line(gist, _LONGEST_PART)}" if gist else ""
    return f"{label}: {_request(episode)}{report}"


def _request(episode: Node) -> str:
    """The title of a bare "yes" also says what it answered."""
    is_cut = episode.title.endswith("…") and AFTER not in episode.title
    return one_line(episode.body if is_cut else episode.title, _LONGEST_PART)


def _files(episodes: Sequence[Node]) -> str:
    """Names the commit only if nothing was edited after it."""
    kept = [path for one in episodes for path in listed_in(one, "edited") if path not in listed_in(one, "undone")]
    paths = list(dict.fromkeys(kept))
    if not paths:
        return ""
    more = f" and {len(paths) - _MOST_FILES} more" if len(paths) > _MOST_FILES else ""
    commits = listed_in(
        next(one for one in episodes if listed_in(one, "edited") or listed_in(one, "commits")), "commits"
    )
    committed = f"; last commit {commits[-1][:SHORT_HASH]}" if commits else ""
    return f"Edited: {', '.join(paths[:_MOST_FILES])}{more}{committed}"
