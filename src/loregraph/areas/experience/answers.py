"""Answers from episodes what was tried in vain, how something is run, and what was done to a file."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence

from loregraph.areas.experience import WORK
from loregraph.areas.experience.action_logs import actions_in, call_id, logs_of
from loregraph.areas.experience.commands import is_housekeeping, working_steps
from loregraph.areas.experience.lookups import all_episode_ids, episode_ids, listed_items
from loregraph.engine.lookups import latest_ids
from loregraph.engine.retrieval.gathering import in_named_time, without_times
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Tied
from loregraph.engine.symbols import paths_in, symbols_named
from loregraph.language.reruns import purposes_in, purposes_of
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.schema import DEFAULT_LANE
from loregraph.model.work import Action
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST_EPISODES, _MOST_COMMANDS, _MOST_NOTES = 6, 3, 2
_MOST_MATCHES = 300
_RIVAL = 3  # a further command is left out if the best was used this many times as often
_ENOUGH = 0.6  # of the subject's weight
_ASKING = """already anything approach attempt before branch change code codebase command correct done dead earlier edit
end ended episode execute far file get going happen happening history activity invoke kick lately last launch list
local locally modified normally past previous previously project proper ran recent recently remind repo repository
reverted right run show since stuff suite summarize summarise tell thing touch type use used usual usually way work"""
_ASKING_TERMS = frozenset(index_terms(_ASKING)[0])


class Answers:
    def __init__(self, tx: Transaction, question: Question, where: Filter) -> None:
        self._tx, self._question = tx, question
        self._where = replace(where, kinds=("episode",), without_kinds=())
        self._text = without_times(question.text)
        self.has_subject = False
        """Whether the last question that was answered names what it is about."""

    def failed_attempts(self, cues: str) -> list[Tied]:
        """Returns the episodes that were undone or failed, and then those in which a command failed on the way.

        `cues` is a pattern for the words that only ask for them.
        """
        tx, where = self._tx, in_named_time(self._question, self._where)
        subject = self._subject(re.sub(rf"(?i)\b(?:{cues})\b", " ", self._text))
        undone = set(all_episode_ids(tx, "undone"))
        failed = undone.union(tx.nodes.ids(replace(where, status="failed")))
        calls = tx.nodes.ids(replace(where, kinds=("tool_call",), status="failed"), _MOST_MATCHES)
        stumbled = {edge.to_id for edge in tx.edges.of(calls, "out", relations=["call_of"])} - failed
        stumbled -= set(tx.nodes.ids(replace(where, ids=tuple(stumbled), without_prop="failures")))
        if subject:
            wanted = self._editing(self._named_files()) or self._about(subject)
            failed, stumbled = failed & wanted, stumbled & wanted
        # Most failures are work that was interrupted, and must not crowd out the few attempts that were given up.
        given_up = self._newest(failed & undone, where)[: _MOST_EPISODES // 2]
        rest = self._newest(failed.difference(one.node_id for one in given_up), where)
        found = [*given_up, *rest, *self._newest(stumbled, where)][:_MOST_EPISODES]
        if found and not subject:  # the list stands in for the hits, and a note may tell of a failure too
            notes = replace(where, kinds=None, without_kinds=("episode", "step", "tool_call", "outcome", "summary"))
            terms = index_terms("tried failed")[0]
            found += tx.passages.get(tx.passages.matching(terms, notes, _MOST_NOTES, DEFAULT_LANE, every=True))
        return [Tied(passage) for passage in found]

    def work_on_files(self) -> list[Tied]:
        """Returns the episodes that edited what the question names: those of its time and later, or else the last."""
        subject = self._subject(self._text)
        ids: Collection[str] | None = self._editing(self._named_files(subject))
        if not subject and self._question.asks("(?:this|that|the) file"):
            at_hand = self._file_at_hand()
            ids = episode_ids(self._tx, "edited", [at_hand]) if at_hand else all_episode_ids(self._tx, "edited")
        where = in_named_time(self._question, self._where)
        found = self._newest(ids or (), where)
        if where.before and not self._question.asks("before"):
            found += self._newest(ids or (), replace(self._where, after=where.before))[: 1 if found else None]
        if not found and self._question.periods:
            return [
                Tied(one, "the latest, though not of that time") for one in self._newest(ids or (), self._where)[:1]
            ]
        return [Tied(passage) for passage in found]

    def _file_at_hand(self) -> str:
        """Returns the path that the asker's conversation has read or edited last, if it is known."""
        if not self._where.outside:
            return ""
        own = Filter(kinds=("episode",), props=(("conversation", (self._where.outside[0],)),))
        logs = logs_of(self._tx, latest_ids(self._tx, own, _MOST_EPISODES)).values()
        on_files = [action for log in logs for action in actions_in(log) if action.sort in ("read", "edit")]
        return max(on_files, key=lambda action: action.time).subject if on_files else ""

    def commands(self) -> list[Tied]:
        """Returns the latest call of each command that has worked for the subject, the most usual first."""
        text = re.sub(r"(?i)\b(lint|format)(?:t?ers?)\b", r"\1", self._text)
        # Unit tests need no word to choose them, and `make e2e` does not say that it tests.
        plain = re.sub(r"(?i)\bunit\b|\b(integration|e2e) tests?\b", r"\1", text)
        return self._commands(self._subject(text)) or (self._commands(self._subject(plain)) if plain != text else [])

    def _commands(self, subject: dict[str, float]) -> list[Tied]:
        episodes = self._tx.nodes.ids(replace(self._where, ids=tuple(self._about(subject))))
        requests = {one.node_id: set(one.terms.split()) for one in self._tx.passages.opening(episodes, self._where)}
        purposes = purposes_in(subject)
        fits: dict[str, float] = {}
        uses: dict[str, dict[str, Action]] = {}
        for episode, log in logs_of(self._tx, episodes).items():
            worked = [one for one in actions_in(log) if not one.failed and not is_housekeeping(one)]
            for action in worked:
                core = _core(action)
                fit = _share(subject, index_terms(core)[0])
                is_served = purposes <= purposes_of(action.subject) and (purposes or action is worked[-1])
                if fit < _ENOUGH and is_served and _is_only_about(subject, requests.get(episode, ())):
                    fit = _ENOUGH
                if fit >= _ENOUGH:
                    fits[core] = max(fit, fits.get(core, 0.0))
                    uses.setdefault(core, {})[episode] = action
        latest = {core: max(own.items(), key=lambda pair: pair[1].time) for core, own in uses.items()}
        best = sorted(fits, key=lambda core: (fits[core], len(uses[core]), latest[core][1].time), reverse=True)
        found = []
        for core in best[:_MOST_COMMANDS]:
            count = len(uses[core])
            if core == best[0] or (_RIVAL * count > len(uses[best[0]]) and best[0] not in core):
                calls = self._tx.passages.opening([call_id(*latest[core])], replace(self._where, kinds=None))
                found += [Tied(call, f"in {count} episodes" if count > 1 else "") for call in calls]
        return found

    def _subject(self, text: str) -> dict[str, float]:
        """Returns the weight of each term that does more than ask. One that the graph lacks weighs most."""
        weights = self._question.weights
        rarest = max(weights.values(), default=1.0)
        subject = {term: weights.get(term, rarest) for term in index_terms(text)[0] if term not in _ASKING_TERMS}
        self.has_subject = bool(subject)
        return subject

    def _about(self, subject: dict[str, float]) -> set[str]:
        """Returns the episodes that hold enough of the subject, in their request, calls and reply together."""
        tx, where = self._tx, Filter(kinds=("episode", "tool_call", "outcome", "critique"))
        ids = [
            id
            for lane in (WORK, DEFAULT_LANE)
            for every in (True, False)
            for id in (tx.passages.matching(list(subject), where, _MOST_MATCHES, lane, every=every) if subject else ())
        ]
        passages = tx.passages.get(set(ids))
        edges = tx.edges.of(
            {one.node_id for one in passages}, "out", relations=["call_of", "outcome_of", "critique_of"]
        )
        wholes, held = {edge.from_id: edge.to_id for edge in edges}, dict[str, set[str]]()
        for passage in passages:
            held.setdefault(wholes.get(passage.node_id, passage.node_id), set()).update(passage.terms.split())
        return {id for id, terms in held.items() if _share(subject, terms) >= _ENOUGH}

    def _named_files(self, subject: Collection[str] = ()) -> list[str]:
        """Returns the edited paths that the question gives, whole or in part; or else whose name is its subject."""
        words = {
            word.removeprefix("./").strip("/.") for word in re.findall(r"[\w.@+/-]+", self._text.replace("\\", "/"))
        }
        names = {word for word in words if "/" in word or word in paths_in(word) or word.endswith("file")} - {"file"}
        paths = listed_items(self._tx, "edited")
        named = [path for path in paths if any(path == name or name.endswith(f"/{path}") for name in names)]
        named = named or [path for path in paths if any(f"/{name}/" in f"/{path}/" for name in names)]
        if named or names or not subject:
            return named
        return [path for path in paths if set(index_terms(_stem(path))[0]) == set(subject)]

    def _editing(self, paths: Sequence[str]) -> set[str]:
        """Returns the episodes that edited these files, or without any, a symbol that the question names."""
        if paths:
            return set(episode_ids(self._tx, "edited", paths))
        names = [ticked or bare for ticked, bare in re.findall(r"`([\w.]+)|\b(\w+[_A-Z]\w+)", self._text)]
        symbols = [label.id for name in names for label in symbols_named(self._tx, name)]
        return {edge.from_id for edge in self._tx.edges.of(symbols, "in", relations=["edited"])}

    def _newest(self, ids: Collection[str], where: Filter) -> list[Candidate]:
        if where.outside and ids:  # the asker has that conversation before it
            own = Filter(ids=tuple(ids), props=(("conversation", (where.outside[0],)),))
            ids = set(ids).difference(self._tx.nodes.ids(own))
        found = self._tx.passages.newest(replace(where, ids=tuple(ids)), _MOST_EPISODES) if ids else []
        return sorted(self._tx.passages.get(found), key=lambda passage: (-passage.seconds, -passage.id))


def _core(action: Action) -> str:
    """Returns a command without what only trims its output or enters a folder."""
    return " && ".join(" ".join((*step.variables, *step.words)) for step in working_steps(action))


def _share(subject: dict[str, float], terms: Iterable[str]) -> float:
    return sum(subject[term] for term in subject.keys() & set(terms)) / (sum(subject.values()) or 1.0)


def _is_only_about(subject: Collection[str], request: Collection[str]) -> bool:
    """Whether a request asks for the subject and little else, so that its commands served that."""
    return set(subject) <= set(request) and len(set(request) - _ASKING_TERMS) <= 4 * len(subject) + 2


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].replace("_", " ")
