"""Tells apart the conversations that files call by one name, such as the id "1" or the channel "general".

The first has the id that the name gives. The others are listed in a record under that id. A file joins the one that it
shares messages with, or plausibly continues, and otherwise starts another.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from loregraph.areas.memory import NAMESAKES
from loregraph.engine.manifest import File
from loregraph.engine.writing import FORGOTTEN
from loregraph.language.secrets import MASK
from loregraph.model.filters import Filter
from loregraph.model.nodes import SYSTEM, Node, Source, digest_of

_SERIAL = r"\d{1,4}"  # many programs count their conversations from 1
_UNIQUE = r"[0-9a-f]{8}-?[0-9a-f-]{8,}"
_SAMPLED = 3
_RECENT = 200
_COMPARED = 20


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
    with file.store.read() as tx:
        stored = tx.records.get(NAMESAKES, [whole.id]).get(whole.id)
    listed: dict[str, Any] = file.records.get(NAMESAKES, {}).get(whole.id) or (stored.value if stored else {})
    talk = _Talk(file, whole, turns_in, workspace, begun)
    with file.store.read() as tx:
        ids = list(dict.fromkeys([whole.id, *talk.candidates(listed)]))
        present, forgotten = tx.nodes.get(ids), tx.records.get(FORGOTTEN, ids)
    fits = {id: talk.fit(id, present.get(id), listed.get(id, {})) for id in ids if id in present or id in forgotten}
    if any(fits.values()):
        id = max(fits, key=fits.__getitem__)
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
        self._is_serial = bool(re.fullmatch(_SERIAL, self._name))
        with file.store.read() as tx:
            self._under_name = tx.nodes.get([turn.id for turn in self._turns])

    @cached_property
    def marks(self) -> list[str]:
        return [digest_of(turn.body, str(turn.occurred_at)) for turn in self._turns]

    def candidates(self, listed: dict[str, Any]) -> list[str]:
        """Of very many namesakes, those that share a sampled message, and the last few."""
        if len(listed) <= _COMPARED or self._workspace:
            return list(listed)
        marks = set(self.marks)
        alike = [id for id, clues in listed.items() if any(map(marks.intersection, clues.get("samples", {}).values()))]
        return [*alike, *list(listed)[-_COMPARED:]]

    def clues(self, id: str, known: dict[str, Any]) -> dict[str, Any]:
        """What to remember of it. They are all hashes, since they outlast a forget."""
        clues = dict(known)
        if self._is_serial or (id != self._whole.id and not self._workspace):
            sample = sorted({*self.marks[:_SAMPLED], *self.marks[-_SAMPLED:]})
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

    def fit(self, id: str, conversation: Node | None, clues: dict[str, Any]) -> float:
        """0 for another conversation. Else it is higher the more messages they share. None is a forgotten one."""
        turns = self._turns if id == self._whole.id else self._turns_in(id)
        with self._file.store.read() as tx:
            stored = self._under_name if id == self._whole.id else tx.nodes.get([turn.id for turn in turns])
        pairs = []
        for turn, named in zip(turns, self._turns, strict=True):
            old = stored.get(turn.id) or self._under_name.get(named.id)
            if old and old.parent == id:
                pairs.append((turn, old))
        shared = [pair for pair in pairs if _agree(*pair)]
        if self._workspace:
            same = self._is_same_channel(id, clues, pairs, shared)
        elif conversation is None:
            same = not self._is_serial or self._was_forgotten(turns, clues)
        elif len(shared) < len(pairs):
            same = self._is_an_edit(id, pairs, shared)
        elif not self._is_serial:
            same = True
        else:
            same = self._overlaps(id, shared) if shared else self._is_next_part(conversation)
        return (1 + len(shared) + 0.5 * any(old.source == self._file.source for _, old in pairs)) if same else 0

    def _was_forgotten(self, turns: Sequence[Node], clues: dict[str, Any]) -> bool:
        """Its words are gone, so only a sample of their hashes can show that these are others under the same ids."""
        if "samples" in clues:
            held = set(self.marks)
            counts = [(len(held.intersection(sample)), len(sample)) for sample in clues["samples"].values()]
            return any(found >= _SAMPLED or 2 * found > size for found, size in counts)
        with self._file.store.read() as tx:
            return bool(tx.records.get(FORGOTTEN, [turn.id for turn in turns]))

    def _is_an_edit(self, id: str, pairs: Sequence[Pair], shared: Sequence[Pair]) -> bool:
        """Whether the messages that have other words under their ids were edited, and are not other messages."""
        changed = [pair for pair in pairs if not _agree(*pair)]
        if all(old.source == new.source for new, old in changed):
            return id not in self._begun and (bool(shared) or len(changed) == 1)
        if shared and re.search(_UNIQUE, self._name):
            return True
        timed = all(new.occurred_at and new.occurred_at == old.occurred_at for new, old in changed)
        return len(shared) > len(changed) and (timed or _agree(*pairs[-1]))

    def _overlaps(self, id: str, shared: Sequence[Pair]) -> bool:
        """Whether one continues the other. Two talks that only share a greeting each go their own way from it."""
        if any(old.source == new.source for new, old in shared) and id not in self._begun:
            return True
        (first, stored_first), (last, stored_last) = shared[0], shared[-1]
        with self._file.store.read() as tx:
            end = tx.nodes.last_position(id)
        parts_before = (first.position or 0) > 0 and (stored_first.position or 0) > 0
        parts_after = (last.position or 0) < len(self._turns) - 1 and stored_last.position != end
        return "message_id" in first.props or not (parts_before or parts_after)

    def _is_next_part(self, conversation: Node) -> bool:
        """Whether its messages are numbered on from the stored ones, or its file is, as "part2.json" is."""
        if conversation.source is None or conversation.id in self._begun:
            return False
        numbers = [str(turn.props.get("message_id", "")) for turn in (self._turns[0], *self._recent(conversation.id))]
        if numbers[0]:
            return _is_one_series(numbers)
        paths = [f"{source.root}/{source.path}" for source in (self._file.source, conversation.source)]
        if paths[0] == paths[1] or posixpath.dirname(paths[0]) != posixpath.dirname(paths[1]):
            return False
        return _is_one_series(paths) and self._whole.title == conversation.title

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
        with self._file.store.read() as tx:
            return list(tx.nodes.get(tx.nodes.ids(Filter(parents=(id,), lifecycles=None), _RECENT)).values())

    def earlier_ids(self, id: str) -> dict[str, str]:
        """Format 1 put every namesake into the first. Such turns move with their ids, or stay forgotten."""
        if id == self._whole.id:
            return {}
        with self._file.store.read() as tx:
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


def _is_one_series(names: Sequence[str]) -> bool:
    return len({re.sub(r"\d+", "0", name) for name in names}) == 1


def _export_of(source: Source) -> str:
    """A hash of the zip, or of the folder above the channel's."""
    is_zip = source.path.lower().endswith(".zip")
    return digest_of(source.root, source.path if is_zip else posixpath.dirname(posixpath.dirname(source.path)))
