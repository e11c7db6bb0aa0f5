"""How code is found: by its own words and those of its file, and by the paths and symbols that a question names."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from loregraph.areas.code import CONFIG, HISTORY
from loregraph.areas.code.hints import folder_and_name, hints
from loregraph.areas.code.history.lookups import files_at
from loregraph.areas.code.mentions import find_mentions
from loregraph.areas.code.titles import name_from_title, title_words, words_in
from loregraph.engine.lookups import nodes_in, parts_of
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.retriever import Features, Rated, Retriever, Scored, Step, Tied
from loregraph.language.patterns import lazy_pattern
from loregraph.language.prompts import is_distinctive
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
_LANES = ("code", CONFIG, *_ASKED_FOR)
_ASIDE_QUOTA, _CONFIG_QUOTA = 0.25, 0.5
_MOST_RELATED = 20
_SURELY_NAMED = 0.5
_LAST_REPLIES = 30
_HAS_TITLED_TESTS = lazy_pattern(r"\.(?:[cm]?[jt]sx?|rb|php|scala)$")
_QUOTED = lazy_pattern(r"""(?<!\w)(?:(["'`])|[\u201c\u2018])(.{3,300}?)(?(1)\1|[\u201d\u2019])(?!\w)""")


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
        self._worked_on: set[str] = set()
        self._has_code = not self.question.frequencies.keys().isdisjoint(_LANES)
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
        if passage.lane not in self._unwanted or mentions.frames.get(passage.node_id) == 1 or self._title_of(passage):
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
        if not self._has_code or (self.question.is_unasked and not self._may_need_pointers(known)):
            return []
        if self.question.is_unasked:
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
        places = {one.node_id: place for place, one in reversed(list(enumerate(leading))) if one.lane in _LANES}
        return places | dict.fromkeys(found, 0)

    def cost(self, passage: Candidate) -> float:
        """All but the best get one line."""
        return 1.0

    def is_volunteered(self, match: Match, features: Features) -> bool:
        """Whether the prompt names it. A report or a plan names too much for that to be a reason."""
        id, mentions = match.passage.node_id, self._mentions
        if self.question.is_follow_up:
            return self._is_named_without_its_place(match.passage)
        if self.question.is_report:
            return mentions.frames.get(id) == 1 and mentions.trace_share > 0
        if any(among.get(id, 0.0) >= _SURELY_NAMED for among in (mentions.symbols, mentions.files, mentions.frames)):
            return True
        return bool(self._title_of(match.passage))

    def volunteers(self, tx: Transaction, hits: Sequence[Rated]) -> list[Candidate]:
        """One place in each file that is named. A first prompt also gets the files that it is likely to need.

        Later, the agent knows better where it is working than the words of a prompt can tell.
        """
        named = [hit.match.passage for hit in hits if self.is_volunteered(hit.match, {})]
        named.sort(key=lambda passage: passage.parent is None)
        if self.question.is_follow_up:
            named = [passage for passage in named if not self._has_come_up(tx, passage)]
        by_file: dict[str, Candidate] = {}
        for passage in (*named, *self._likely_files(is_speaking=bool(named))):
            by_file.setdefault(passage.path, passage)
        return list(by_file.values())[: self.most_volunteered]

    def _likely_files(self, *, is_speaking: bool) -> list[Candidate]:
        """In a block that is given anyway, they cost only their lines."""
        if not self.pointers:
            return []
        from loregraph.areas.code.pointers import fitted_weights, likeliest, worth_a_block

        if is_speaking:
            return [pointer.passage for pointer in likeliest(self.pointers, fitted_weights())]
        return [pointer.passage for pointer in worth_a_block(self.pointers, self.question.text, fitted_weights())]

    def _is_named_without_its_place(self, passage: Candidate) -> bool:
        """Whether the prompt has a name that only this symbol or file has, and does not say where it is."""
        mentions = self._mentions
        if passage.path in mentions.paths:
            is_meant = any(passage.node_id in among for among in (mentions.files, mentions.frames, mentions.symbols))
            return is_meant and mentions.paths[passage.path] == 1 and passage.path not in self.question.text
        name = terms_of(passage.heading.rpartition(".")[2])
        is_telling = len(name) > 1 or any(map(is_distinctive, name))
        is_wanted = not mentions.paths and passage.lane not in self._unwanted
        return mentions.symbols.get(passage.node_id) == 1 and is_telling and is_wanted

    def _has_come_up(self, tx: Transaction, passage: Candidate) -> bool:
        """Whether the agent has itself spoken of it within its window, and so knows where it is."""
        if not self.where.outside:
            return False
        conversation, since = self.where.outside
        name = passage.heading.rpartition(".")[2] if passage.parent else passage.path.rpartition("/")[2]
        replies = nodes_in(tx, Filter(parents=(conversation,), authors=("assistant",)), _LAST_REPLIES)
        return any(name in reply.body for reply in replies if (reply.position or 0) >= since)

    def _may_need_pointers(self, known: Sequence[Match]) -> bool:
        """Whether it is a first prompt, and anything at all is on its subject. Others must not wait for more."""
        subject = self.prompt_subject.keys()
        if self.question.is_follow_up or not subject:
            return False
        has_two_words = any(len(subject & match.terms) > 1 for match in known)
        names = (terms_of(folder_and_name(match.passage.path)[1]) for match in known if match.passage.lane in _LANES)
        return has_two_words or any(not subject.isdisjoint(name) for name in names)

    def _similar_commits(self, tx: Transaction) -> "SimilarCommits | None":
        from loregraph.areas.code.history.similarity import SimilarCommits

        return SimilarCommits(tx, self.question.text) if HISTORY in tx.passages.lanes() else None

    def _consult_past_work(self, tx: Transaction, best: Sequence[Match], known: Sequence[Match]) -> None:
        from loregraph.areas.code.past_work.ranking import PastWork

        code = [match for match in known if match.passage.lane in _LANES]
        self.past_work = PastWork.bearing_on(self.engine, tx, self.question, code)
        if self.past_work:
            self._worked_on = set(self.past_work.files(tx, best))

    @cached_property
    def _unwanted(self) -> frozenset[str]:
        unwanted = {lane for lane, pattern in _ASKED_FOR.items() if not self.question.requests(pattern)}
        return frozenset(unwanted | {"test"} if self.question.asks(_HOW_TO) else unwanted)

    @cached_property
    def _named_kinds(self) -> frozenset[str]:
        return frozenset(kind for kind, words in _KIND_WORDS.items() if self.question.asks(words))

    @cached_property
    def _titles(self) -> dict[str, str]:
        """What may be a test's title, by its words. Two words without quotes are more likely a question about code."""
        text = self.question.text.strip()
        quoted = [] if self.question.is_report else [found[2] for found in _QUOTED.finditer(self.question.headline)]
        titles = [title for title in quoted if len(title.split()) > 1]
        if len(text.split()) > 2 and "\n" not in text:
            titles.insert(0, text)
        return {title_words(title).casefold(): title for title in titles}

    def _title_of(self, passage: Candidate) -> str | None:
        """Returns the title by which the question names this test case, if it does."""
        if passage.lane != "test" or passage.kind != "function" or not _HAS_TITLED_TESTS.search(passage.path):
            return None
        words = words_in(passage.heading.rpartition(".")[2])
        return self._titles.get(words.casefold()) if words else None

    def _surely(self, strengths: Mapping[str, float]) -> list[str]:
        """Those that are surely meant, or failing that, the likeliest."""
        least = min(_SURELY_NAMED, max(strengths.values(), default=0.0))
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
        if features["name.headline"] >= _SURELY_NAMED and (passage.lane == "test") != ("test" in self._unwanted):
            asked = features["name.asked"] = features["name.headline"] * (1 - self.question.verbosity) ** 2
            features["keyword"] = max(match.keyword, asked)  # its name may be a stop word, as `where` is
            features["keyword.headline"] = max(match.headline, asked)
        if passage.kind in self._named_kinds:
            features["kind.symbol"] = 1.0
        names = (passage.heading, passage.heading.rpartition(".")[2], folder_and_name(passage.path)[1])
        if self.question.text in names:
            features["name.exact"] = 1.0
        if title := self._title_of(passage):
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
