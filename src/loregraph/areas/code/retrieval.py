"""How code is found: by its own words and those of its file, and by the paths and symbols that a question names."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from loregraph.areas.code import CONFIG, HISTORY, LANES
from loregraph.areas.code.hints import folder_and_name, hints
from loregraph.areas.code.history.lookups import files_at
from loregraph.areas.code.mentions import SURELY_NAMED, find_mentions
from loregraph.areas.code.titles import AskedTitles, name_from_title
from loregraph.areas.code.volunteering import PlaceSelector, may_need_pointers
from loregraph.engine.lookups import parts_of
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.retriever import Features, Rated, Retriever, Scored, Step, Tied
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from loregraph.areas.code.history.similarity import SimilarCommits
    from loregraph.areas.code.past_work.ranking import PastWork
    from loregraph.areas.code.pointers import Pointer

_TESTS = r"(?:tests?|specs?|test cases?|benchmarks?)"
_ASKED_FOR = {
    "test": rf"{_TESTS} (?:for|of|that|which|covers?|covering|checks?|exercises?|verif\w+)|(?:which|what|any) {_TESTS}"
    rf"|(?:in|by|add|write|there) (?:the |an? |our )?(?:\w+ )?{_TESTS}(?=\W*$| to)|(?:tests|specs)(?=\W*$)"
    r"|(?:is|are) .*\btested|test (?:coverage|helpers?|fixtures?)|(?:mock|fixture|fake)s? (?:for|of|that)|conftest",
    "example": r"(?:an?|any|the|which) (?:\w+ )?(?:example|demo|sample)s?|^examples?|examples? (?:of|for|that)",
}
_OF_CONFIG = (
    r"config\w*|settings?|ci|workflows?|pipelines?|builds?|built|docker\w*|containers?|images?|deploy\w*|releases?"
    r"|versions?|pinned|dependenc\w+|packages?|publish\w*|install\w*|lint\w*|schema|tables?|columns?|index(?:es)?"
    r"|migrations?|css|styles?|templates?|man page|prs?|pull requests?"
)
_CUES = rf"{_TESTS}|tested|covers?|(?:example|demo|sample)s?"
_HOW_TO = r"how (?:do|can|should) (?:i|we)|how to"  # the manual says how to write a test
_WHO, _WHERE = r"(?:who|what|which \w+)", r"where (?:is|are) \S+"
_RELATIONS_ASKED_FOR = {
    "calls": rf"{_WHO} (?:calls?|uses?)|callers?|(?:called|used) (?:from|by)|{_WHERE} (?:called|used)",
    "references": rf"{_WHO} (?:uses?|reads?)|used by|{_WHERE} (?:read|used)",
    "inherits": rf"subclass(?:es)?|{_WHO} (?:inherits?|extends?|implements?)",
}
_KIND_WORDS = {
    "class": "class(?:es)?|structs?|interfaces?|traits?|enums?|types? definitions?",
    "function": "functions?|decorators?",
    "method": "methods?|property",
}
_ASIDE_QUOTA, _CONFIG_QUOTA = 0.25, 0.5
_MOST_RELATED = 20


class CodeRetriever(Retriever):
    name = "code"
    repetition = 0.3
    is_dated = False
    cues = _CUES
    most_volunteered = 6
    past_work: "PastWork | None" = None
    pointers: Sequence["Pointer"] = ()
    """For a first prompt, one for each file that is a hit."""

    def prepare(self, tx: Transaction) -> None:
        self._mentions = find_mentions(tx, self.question)
        self._titles = AskedTitles(self.question)
        self._worked_on: set[str] = set()
        self._has_code = not self.question.frequencies.keys().isdisjoint(LANES)
        self._history = self._similar_commits(tx) if self._has_code and not self.question.is_unasked else None
        self._wants_pointers = False

    def quota(self, lane: str) -> float:
        if lane == CONFIG:
            return _CONFIG_QUOTA
        return _ASIDE_QUOTA if lane in self._unwanted else 1.5 + self.question.verbosity

    def is_aside(self, match: Match) -> bool:
        passage, mentions = match.passage, self._mentions
        if passage.kind == "file" and passage.path in mentions.paths and passage.node_id not in mentions.files:
            return passage.node_id not in mentions.lines  # it was named for a line of one of its symbols
        if passage.lane not in self._unwanted or mentions.frames.get(passage.node_id) == 1 or self._titles.of(passage):
            return False
        named = max(mentions.headline_symbols.get(passage.node_id, 0.0), mentions.files.get(passage.node_id, 0.0))
        return named < 1 or not self.question.is_only_headline

    def whole(self, passage: Candidate) -> str:
        return passage.path

    def named(self) -> Mapping[str, float]:
        return self._mentions.symbols | self._mentions.files | self._mentions.frames

    def named_lines(self, match: Match) -> list[int]:
        """A symbol that matches only by its name is shown from its start."""
        id = match.passage.node_id
        is_only_named = id in self._mentions.symbols and match.terms.keys() <= terms_of(match.passage.heading)
        return self._mentions.lines.get(id, [1] if is_only_named else [])

    def surroundings(self, tx: Transaction, best: Sequence[Match], known: Sequence[Match]) -> list[Candidate]:
        """The files that similar commits changed or that past work points to, if nothing in them has matched."""
        if not self._has_code:
            return []
        if self.question.is_unasked:
            if not may_need_pointers(self.question, self.prompt_subject, known):
                return []
            self._wants_pointers, self._history = True, self._similar_commits(tx)
        self._consult_past_work(tx, best, known)
        present = {match.passage.path for match in known}
        paths = [path for path in self._history.likeliest() if path not in present] if self._history else []
        if not paths and not self._worked_on:
            return []
        openings = tx.passages.opening(sorted({*files_at(tx, paths), *self._worked_on}), self.where)
        return [passage for passage in openings if passage.path not in present]

    def is_found(self, match: Match, features: Features) -> bool:
        return ("history" in features and match.passage.kind == "file") or match.passage.node_id in self._worked_on

    def promoted(self, hits: Sequence[Scored]) -> list[str]:
        if not self.question.is_unasked:
            return self.past_work.promoted(hits) if self.past_work else []
        if not self._wants_pointers:
            return []
        from loregraph.areas.code.pointers import candidates, fitted_weights, likeliest

        signals = self.past_work.signals if self.past_work else {}
        self.pointers = candidates(self.question, self.prompt_subject, hits, signals)
        return [pointer.passage.node_id for pointer in likeliest(self.pointers, fitted_weights())]

    def features(self, tx: Transaction, matches: Sequence[Match]) -> list[Features]:
        by_path: dict[str, list[Match]] = {}
        for match in matches:
            by_path.setdefault(match.passage.path, []).append(match)
        of_files = {path: self._of_file(path, parts) for path, parts in by_path.items()}
        return [
            self._of_match(match) | hinted | of_files[match.passage.path]
            for match, hinted in zip(matches, hints(tx, matches), strict=True)
        ]

    def additions(self, tx: Transaction) -> list[Tied]:
        """For a question such as "what calls this?", each that does."""
        named = self._surely(self._mentions.headline_symbols)
        if not named:
            return []
        asked = [relation for relation, pattern in _RELATIONS_ASKED_FOR.items() if self.question.requests(pattern)]
        if not asked:
            return []
        edges = tx.edges.of(named, "in", relations=asked, limit=_MOST_RELATED)
        ties = {edge.from_id: f"{edge.relation} {self._mentions.labels[edge.to_id].title}" for edge in edges}
        return [Tied(passage, ties[passage.node_id]) for passage in tx.passages.opening(ties, self.where)]

    def steps(self, tx: Transaction, hits: Sequence[Candidate]) -> list[Step]:
        mentions = self._mentions
        if self.question.is_report or (self.question.is_unasked and len(mentions.named) < 2):
            return []
        from loregraph.areas.code.flows import find_path  # few prompts need it, and a hook must start quickly

        return find_path(tx, self.question, mentions, hits, with_tests="test" not in self._unwanted)

    def subjects(self, tx: Transaction, leading: Sequence[Candidate]) -> Mapping[str, int]:
        """The leading code, and the files and symbols that are named, with what they hold and what holds them."""
        inner = named = self._surely(self.named())
        found = [*named, *parts_of(tx, named, LIVING)]
        while inner := [label.parent for label in tx.nodes.labels(Filter(ids=tuple(inner))) if label.parent]:
            found += inner
        places = {one.node_id: place for place, one in reversed(list(enumerate(leading))) if one.lane in LANES}
        return places | dict.fromkeys(found, 0)

    def cost(self, passage: Candidate) -> float:
        """All but the best get one line."""
        return 1.0

    def is_volunteered(self, match: Match, features: Features) -> bool:
        return self._selector.is_named(match.passage)

    def volunteers(self, tx: Transaction, hits: Sequence[Rated]) -> list[Candidate]:
        return self._selector.choose(tx, self.where, hits, self.pointers)[: self.most_volunteered]

    def _similar_commits(self, tx: Transaction) -> "SimilarCommits | None":
        from loregraph.areas.code.history.similarity import SimilarCommits

        return SimilarCommits(tx, self.question.text) if HISTORY in tx.passages.lanes() else None

    def _consult_past_work(self, tx: Transaction, best: Sequence[Match], known: Sequence[Match]) -> None:
        from loregraph.areas.code.past_work.ranking import PastWork

        code = [match for match in known if match.passage.lane in LANES]
        self.past_work = PastWork.bearing_on(self.engine, tx, self.question, code)
        if self.past_work:
            self._worked_on = set(self.past_work.files(tx, best))

    @cached_property
    def _selector(self) -> PlaceSelector:
        return PlaceSelector(self.question, self._mentions, self._titles, self._unwanted)

    @cached_property
    def _unwanted(self) -> frozenset[str]:
        unwanted = {lane for lane, pattern in _ASKED_FOR.items() if not self.question.requests(pattern)}
        return frozenset(unwanted | {"test"} if self.question.asks(_HOW_TO) else unwanted)

    @cached_property
    def _named_kinds(self) -> frozenset[str]:
        return frozenset(kind for kind, words in _KIND_WORDS.items() if self.question.asks(words))

    def _surely(self, strengths: Mapping[str, float]) -> list[str]:
        """Those that are surely meant, or failing that, the likeliest."""
        least = min(SURELY_NAMED, max(strengths.values(), default=0.0))
        return [id for id, strength in strengths.items() if strength >= least]

    def _of_match(self, match: Match) -> Features:
        passage, mentions = match.passage, self._mentions
        id = passage.node_id
        features = {
            "name.symbol": mentions.symbols.get(id, 0.0),
            "name.frame": mentions.frames.get(id, 0.0),
            "name.trace": mentions.frames.get(id, 0.0) * mentions.trace_share,
            "name.headline": mentions.headline_symbols.get(id, 0.0),
            "name.file": mentions.files.get(id, 0.0) * (1 - self.question.verbosity),
            f"prior.{passage.kind}": 1.0,
            "prior.size": math.log1p(passage.size) / 10,
            "prior.constructor": float(passage.heading.endswith((".__init__", ".constructor", ".initialize"))),
            "prior.stub": float(passage.path.endswith((".d.ts", ".pyi"))),
        }
        if passage.lane == CONFIG:
            del features["prior.file"]
            features |= self._of_text_file(match)
        if features["name.headline"] >= SURELY_NAMED and (passage.lane == "test") != ("test" in self._unwanted):
            asked = features["name.asked"] = features["name.headline"] * (1 - self.question.verbosity) ** 2
            features["keyword"] = max(match.keyword, asked)  # its name may be a stop word, as `where` is
            features["keyword.headline"] = max(match.headline, asked)
        if passage.kind in self._named_kinds:
            features["kind.symbol"] = 1.0
        names = (passage.heading, passage.heading.rpartition(".")[2], folder_and_name(passage.path)[1])
        if self.question.text in names:
            features["name.exact"] = 1.0
        if title := self._titles.of(passage):
            name = passage.heading.rpartition(".")[2]
            features["name.asked"] = 1.0
            features["name.exact"] = float(name == name_from_title(name.partition("_")[0], title))
        if passage.lane in _ASKED_FOR and not self.is_aside(match):
            features["kind.role"] = (match.strength + self.subject_share(match.terms)) / 2
        return features

    def _of_text_file(self, match: Match) -> Features:
        return {
            "prior.config": 1.0,
            "prior.size": 0.0,
            "prior.size.config": math.log1p(match.passage.size) / 10,
            "kind": 0.0,  # "which function" asks for no text file
            "kind.config": float(self.question.asks(_OF_CONFIG)),
            "keyword.config": match.keyword,
            "vector.config": match.vector,
        }

    def _is_asked(self, term: str) -> bool:
        """Whether the question has it, or its headline a word that it is short for, as `auth` is."""
        if term in self.question.weights:
            return True
        return len(term) > 2 and any(word.startswith(term) for word in self.question.headline_terms)

    def _of_file(self, path: str, matches: Sequence[Match]) -> Features:
        question = self.question
        folder, name = folder_and_name(path)
        enough = question.full_weight
        in_name, in_folder = terms_of(name), terms_of(folder.replace("/", " ")) - terms_of(name)
        in_headings = {term for match in matches for term in match.terms if term in terms_of(match.passage.heading)}

        def weight(terms: frozenset[str] | set[str]) -> float:
            return min(1.0, math.fsum(question.weights.get(term, 0.0) for term in terms) / enough)

        return {
            "path": weight(in_name),
            "path.folder": weight(in_folder),
            "path.covered": sum(map(self._is_asked, in_name)) / max(1, len(in_name)),
            "heading.file": weight(in_headings & question.headline_terms),
            "name.path": self._mentions.paths.get(path, 0.0),
        } | (self._history.features(path) if self._history else {})
