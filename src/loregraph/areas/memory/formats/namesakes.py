"""Tells apart the conversations that files call by one name, such as the id "1" or the channel "general".

The first has the id that the name gives. The others are listed in a record under that id. A file joins the one that it
shares messages with, or plausibly continues, and otherwise starts another. In doubt it starts another: that loses no
words, while joining can overwrite some.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

from loregraph.areas.memory import NAMESAKES
from loregraph.engine.lookups import nodes_in, stored_value
from loregraph.engine.manifest import File
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.language.patterns import lazy_pattern
from loregraph.language.secrets import MASK
from loregraph.model.filters import Filter
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import Node, Source

_SERIAL = lazy_pattern(r"\d{1,4}")  # many programs count from 1; a longer number is a database's key or a time
_PLACEHOLDER = lazy_pattern(
    r"(?i)(?:[\W_]*(?:conv|convo|conversation|chat|session|thread|dialog|dialogue|test|default|demo|example|sample|main"
    r"|my|new|untitled|temp|tmp|id|unknown|none|null)|[a-z](?![a-z]))+[\W_]*\d{0,4}"
)
_RANDOM = lazy_pattern(r"(?i)[0-9a-f]{8}-?[0-9a-f-]{8,}")  # no two conversations get one by chance
_PART = lazy_pattern(r"(?i)(?<![a-z])(?:part|page|chunk|session)[\W_]?\d+")
_ALIKE = 0.8  # the share of its characters that a corrected text keeps: a typo in every word of five letters
# These bound the work for one file. Past them a file starts another conversation.
_COMPARED_CHARACTERS = 2000
_COMPARED_NAMESAKES = 20
_COMPARED_TURNS = 200
_SAMPLED = 3  # messages from each end of a file: more than a greeting and its answer


class Workspace(NamedTuple):
    """What an export of Slack shows of where a channel is. Any of it may be missing."""

    channel: str
    teams: frozenset[str]
    people: frozenset[str]


class Choice(NamedTuple):
    conversation: str
    turn_ids: dict[str, str]
    """The turns that the graph knows under another id than this conversation would give them."""


Pair = tuple[Node, Node]
"""A turn as it was read, and as it is stored."""


def choose(
    file: File, whole: Node, turns_in: Callable[[str], list[Node]], workspace: Workspace | None, begun: Collection[str]
) -> Choice:
    """`whole` is the conversation under the id of its name, and `turns_in` gives its turns as parts of any other.

    `begun` has the ids of the conversations that came earlier in the file.
    """
    if not begun or whole.id in begun or whole.id in file.records.get(NAMESAKES, {}):
        file.flush()
    with file.engine.store.read() as tx:
        stored = stored_value(tx, NAMESAKES, whole.id, {})
    listed: dict[str, Any] = file.records.get(NAMESAKES, {}).get(whole.id) or stored
    talk = _Talk(file, whole, turns_in, workspace, begun)
    with file.engine.store.read() as tx:
        ids = list(dict.fromkeys([whole.id, *talk.candidates(listed)]))
        present, forgotten = tx.nodes.get(ids), tx.records.get(FORGOTTEN, ids)
    fits = {id: talk.fit(id, present.get(id), listed.get(id, {})) for id in ids if id in present or id in forgotten}
    ranks = {id: rank for id, rank in fits.items() if rank}
    if ranks:
        id = max(ranks, key=ranks.__getitem__)
    else:
        id = digest_of(whole.id, str(file.source), *talk.marks) if whole.id in fits else whole.id
    clues = talk.clues(id, listed.get(id, {}))
    if id not in forgotten and clues:
        file.records.setdefault(NAMESAKES, {})[whole.id] = listed | {id: clues}
    return Choice(id, talk.earlier_ids(id))


class _Talk:
    """A conversation that is being read."""

    def __init__(
        self,
        file: File,
        whole: Node,
        turns_in: Callable[[str], list[Node]],
        workspace: Workspace | None,
        begun: Collection[str],
    ) -> None:
        self._begun = begun
        self._file, self._whole, self._turns_in, self._workspace = file, whole, turns_in, workspace
        self._name = whole.props["conversation_id"]
        self._turns = turns_in(whole.id)
        self._is_generic = bool(_SERIAL.fullmatch(self._name) or _PLACEHOLDER.fullmatch(self._name))
        with file.engine.store.read() as tx:
            self._under_name = tx.nodes.get([turn.id for turn in self._turns])

    @cached_property
    def marks(self) -> list[str]:
        return [digest_of(turn.body, str(turn.occurred_at)) for turn in self._turns]

    def candidates(self, listed: dict[str, Any]) -> list[str]:
        """Of very many namesakes, those that share a sampled message, and the last few."""
        if len(listed) <= _COMPARED_NAMESAKES or self._workspace:
            return list(listed)
        marks = set(self.marks)
        alike = [id for id, clues in listed.items() if any(map(marks.intersection, clues.get("samples", {}).values()))]
        return [*alike, *list(listed)[-_COMPARED_NAMESAKES:]]

    def clues(self, id: str, known: dict[str, Any]) -> dict[str, Any]:
        """What to remember of it. They are all hashes, since they outlast a forget."""
        clues = dict(known)
        if self._is_generic or (id != self._whole.id and not self._workspace):
            sample = sorted({*self.marks[:_SAMPLED], *self.marks[-_SAMPLED:]})
            clues["folders"] = sorted({_folder_of(self._file.source), *known.get("folders", ())})
            clues["samples"] = known.get("samples", {}) | {digest_of(str(self._file.source)): sample}
        if self._workspace:
            clues["channel"] = self._channel or known.get("channel", "")
            clues["teams"] = sorted({*self._teams, *known.get("teams", ())})
            clues["exports"] = sorted({_export_of(self._file.source), *known.get("exports", ())})
        return clues

    @property
    def _channel(self) -> str:
        return digest_of(self._workspace.channel) if self._workspace and self._workspace.channel else ""

    @property
    def _teams(self) -> set[str]:
        return set(map(digest_of, self._workspace.teams)) if self._workspace else set()

    def fit(self, id: str, conversation: Node | None, clues: dict[str, Any]) -> tuple[int, bool, bool] | None:
        """A rank among those that fit, or None for another conversation. A forgotten `conversation` is None."""
        turns = self._turns if id == self._whole.id else self._turns_in(id)
        with self._file.engine.store.read() as tx:
            stored = self._under_name if id == self._whole.id else tx.nodes.get([turn.id for turn in turns])
        pairs = []
        for turn, named in zip(turns, self._turns, strict=True):
            old = stored.get(turn.id) or self._under_name.get(named.id)
            if old and old.parent == id:
                pairs.append((turn, old))
        shared = [pair for pair in pairs if _agree(*pair)]
        is_beside = _folder_of(self._file.source) in self._folders(conversation, clues)
        # A placeholder such as "test" means one conversation within its folder, and a bare number nowhere.
        name_suffices = not self._is_generic or (is_beside and not _SERIAL.fullmatch(self._name))
        if self._workspace:
            same = self._is_same_channel(id, clues, pairs, shared)
        elif conversation is None:
            same = name_suffices or self._was_forgotten(turns, clues)
        elif len(shared) < len(pairs):
            same = self._is_an_edit(id, pairs, shared)
        elif name_suffices:
            same = True
        elif shared:
            same = self._overlaps(id, shared)
        else:
            same = self._is_next_part(conversation, is_beside)
        if not same:
            return None
        return len(shared), any(old.source == self._file.source for _, old in pairs), is_beside

    def _folders(self, conversation: Node | None, clues: dict[str, Any]) -> list[str]:
        """Where its files are. One that came from no file is at home in any folder."""
        if "folders" in clues:
            return list(clues["folders"])
        return [_folder_of(conversation.source if conversation and conversation.source else self._file.source)]

    def _was_forgotten(self, turns: Sequence[Node], clues: dict[str, Any]) -> bool:
        """Its words are gone, so only a sample of their hashes can show that these are others under the same ids."""
        if "samples" in clues:
            held = set(self.marks)
            counts = [(len(held.intersection(sample)), len(sample)) for sample in clues["samples"].values()]
            return any(found >= _SAMPLED or 2 * found > size for found, size in counts)
        with self._file.engine.store.read() as tx:
            return bool(tx.records.get(FORGOTTEN, [turn.id for turn in turns]))

    def _is_an_edit(self, id: str, pairs: Sequence[Pair], shared: Sequence[Pair]) -> bool:
        """Whether the messages that have other words under their ids were edited, and are not other messages."""
        changed = [pair for pair in pairs if not _agree(*pair)]
        if all(old.source == new.source for new, old in changed):
            return id not in self._begun and (bool(shared) or len(changed) == 1 or _is_corrected(changed))
        # Another file. Agreeing messages prove little by themselves: they may be a greeting and a farewell.
        if not shared:
            return False
        if _RANDOM.search(self._name) or _have_the_same_times(pairs):
            return True
        return not self._is_generic and _is_corrected(changed)

    def _overlaps(self, id: str, shared: Sequence[Pair]) -> bool:
        """Whether one continues the other. Two talks that only share a greeting each go their own way from it."""
        if any(old.source == new.source for new, old in shared) and id not in self._begun:
            return True
        (first, stored_first), (last, stored_last) = shared[0], shared[-1]
        with self._file.engine.store.read() as tx:
            end = tx.nodes.last_position(id)
        parts_before = (first.position or 0) > 0 and (stored_first.position or 0) > 0
        parts_after = (last.position or 0) < len(self._turns) - 1 and stored_last.position != end
        return not (parts_before or parts_after)

    def _is_next_part(self, conversation: Node, is_beside: bool) -> bool:
        """Whether its messages are numbered on from the stored ones, or its file's name or title ties it to them."""
        if conversation.source is None or conversation.id in self._begun:
            return False
        if _are_numbered_on(_message_ids(self._turns), _message_ids(self._recent(conversation.id))):
            return True
        if not is_beside or conversation.source == self._file.source or self._whole.title != conversation.title:
            return False
        names = [posixpath.basename(source.path) for source in (self._file.source, conversation.source)]
        is_a_part = _PART.sub("", names[0]) == _PART.sub("", names[1])
        return is_a_part or (self._whole.title != self._name and not _PLACEHOLDER.fullmatch(self._whole.title))

    def _is_same_channel(self, id: str, clues: dict[str, Any], pairs: Sequence[Pair], shared: Sequence[Pair]) -> bool:
        """A shared channel has people of several teams, so teams tell only between exports."""
        knows_channel = bool(self._channel and clues.get("channel"))
        knows_teams = bool(self._teams and clues.get("teams"))
        if knows_channel and self._channel != clues["channel"]:
            return False
        if not self._teams.isdisjoint(clues.get("teams", ())) or (knows_channel and not knows_teams):
            return True
        recent = self._recent(id)
        exports = clues.get("exports") or {_export_of(turn.source) for turn in recent if turn.source}
        if _export_of(self._file.source) in exports:
            return True
        if knows_teams:
            return False
        if not recent:
            return True  # it was forgotten, and nothing shows that this is another
        if pairs:
            return bool(shared)
        theirs = {turn.author for turn in recent}
        ours = {*(self._workspace.people if self._workspace else ()), *(turn.author for turn in self._turns)}
        return 2 * len(theirs & ours) > min(len(theirs), len(ours))

    def _recent(self, id: str) -> list[Node]:
        with self._file.engine.store.read() as tx:
            return nodes_in(tx, Filter(parents=(id,), lifecycles=None), _COMPARED_TURNS)

    def earlier_ids(self, id: str) -> dict[str, str]:
        """Format 1 put every namesake into the first. Such turns move with their ids, or stay forgotten."""
        if id == self._whole.id:
            return {}
        with self._file.engine.store.read() as tx:
            forgotten = tx.records.get(FORGOTTEN, [turn.id for turn in self._turns]) if self._workspace else {}
        sources = {turn.source for turn in self._recent(self._whole.id)}
        was_mixed = self._workspace is not None or sources != {self._file.source}
        ids = {}
        for turn, named in zip(self._turns_in(id), self._turns, strict=True):
            old = self._under_name.get(named.id)
            moves = old and was_mixed and old.source == named.source and _agree(named, old)
            if moves or (old and old.parent == id) or named.id in forgotten:
                ids[turn.id] = named.id
        return ids


def _agree(new: Node, old: Node) -> bool:
    """The stored words may have been edited in the graph, or masked by other rules."""
    if new.body == old.body or "message_id" not in new.props:
        return True
    return old.source == new.source and (old.updated_by != SYSTEM or MASK in new.body + old.body)


def _is_corrected(changed: Sequence[Pair]) -> bool:
    """Other numbers make another text, as in "Order 481 is late"."""
    new, old = (" ".join(turn.body for turn in side)[:_COMPARED_CHARACTERS] for side in zip(*changed, strict=True))
    return _numbers(new) == _numbers(old) and SequenceMatcher(None, new, old, autojunk=False).ratio() >= _ALIKE


def _have_the_same_times(pairs: Sequence[Pair]) -> bool:
    """One time for all messages is only the day's or the file's."""
    times = {new.occurred_at for new, _ in pairs}
    return len(times) > 1 and all(new.occurred_at and new.occurred_at == old.occurred_at for new, old in pairs)


def _message_ids(turns: Sequence[Node]) -> list[str]:
    return [str(turn.props["message_id"]) for turn in turns if "message_id" in turn.props]


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,18}", text)]


def _are_numbered_on(new: Sequence[str], old: Sequence[str]) -> bool:
    """As "m3" is from "m2", in either order, or as "D7:1" begins another part beside "D1:5"."""
    if not new or not old or len({re.sub(r"\d+", "0", id) for id in (*new, *old)}) > 1:
        return False
    ours, theirs = sorted(map(_numbers, new)), list(map(_numbers, old))
    if not ours[0]:
        return False
    if len(ours[0]) > 1 and ours[0][-1] <= 1:
        return True
    return [*ours[0][:-1], ours[0][-1] - 1] in theirs or [*ours[-1][:-1], ours[-1][-1] + 1] in theirs


def _folder_of(source: Source) -> str:
    return digest_of(source.root, posixpath.dirname(source.path))


def _export_of(source: Source) -> str:
    """A hash of the zip, or of the folder above the channel's."""
    is_zip = source.path.lower().endswith(".zip")
    return digest_of(source.root, source.path if is_zip else posixpath.dirname(posixpath.dirname(source.path)))
