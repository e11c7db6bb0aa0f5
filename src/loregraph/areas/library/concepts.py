"""Finds by rule what a document is about, and its key sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from loregraph.areas.library.claims import prose_of, sentences_of
from loregraph.language.english import FILLER_WORDS, NOT_ENTITIES, STOP_WORDS
from loregraph.language.markdown import outline

_MOST = 12
_MOST_READ = 400_000  # characters, spread over the document
_TOKEN = re.compile(r"[^\W_][\w+#'’-]*|[^\s\w]")
_DULL = STOP_WORDS | FILLER_WORDS | NOT_ENTITIES | {"e", "g", "may", "et", "al", "etc", "shall", "used", "following"}
_DULL |= {"page", "section", "chapter", "figure", "table", "example", "case", "http", "https", "www", "org", "com"}
_DULL |= {"value", "values", "name", "names", "number", "type", "part", "description", "option", "options", "system"}
_NO_PROSE = re.compile(  # a licence, or a line that serves as a heading
    r"(?i)general\s+public\s+license|free\s+documentation\s+license|without\s+any\s+warranty"
    r"|permission is (?:hereby )?granted|\A(?:\*\*[^*\n]{1,60}\*\*|\d+(?:\.\d+)+\.? [^\n.]{1,60})\Z"
)
_DETERMINERS = frozenset({"the", "a", "an", "each", "every", "its", "their", "our", "your", "of"})
_KEY_SENTENCES = 5


def concepts_in(body: str) -> list[str]:
    """Phrases that recur, names, and the terms that it marks. Plurals count with their singular."""
    paragraphs = [text for _, _, text in prose_of(body) if not _NO_PROSE.search(text)]
    paragraphs = paragraphs[:: 1 + len(body) // _MOST_READ]
    counts, spellings = Counter[str](), dict[str, Counter[str]]()
    marked = [*outline(body).wikilinks, *re.findall(r"\*\*(\w[\w +#-]{1,40})\*\*", "\n".join(paragraphs))]
    weighed = [(name, 4.0) for name in marked if name.count(" ") < 4 and name.lower() not in _DULL]
    for phrase, weight in (*weighed, *(pair for text in paragraphs for pair in _phrases(text))):
        key = _singular(phrase.lower())
        counts[key] += weight  # type: ignore[assignment]
        spellings.setdefault(key, Counter())[_singular(phrase)] += 1
    chosen: list[str] = []
    for key, weight in counts.most_common(20 * _MOST):
        if weight >= 3 and not any(
            f" {key} " in f" {other} " and counts[other] > weight / 2 for other in counts.keys() & chosen
        ):
            chosen.append(key)
    return [spellings[key].most_common(1)[0][0] for key in chosen[:_MOST]]


def _phrases(text: str) -> Iterator[tuple[str, float]]:
    """The runs of telling words. One word counts only where it is shown to be a noun or a name."""
    run, before = list[str](), "."
    for token in (*_TOKEN.findall(text), "."):
        if token[0].isalpha() and token.lower() not in _DULL and not re.search(r"['’]|[^e]ed$|ly$", token):
            run.append(token)
            continue
        noun = before.lower() in _DETERMINERS
        if 1 < len(run) <= 3 and (noun or len(run) == 2):
            yield " ".join(run), 2.0 if noun else 1.0
        if len(run) > 2:
            yield " ".join(run[:2]), 1.0 * noun
        for at, word in enumerate(run):
            named = (len(word) > 1 and not word[1:].islower()) or (word.istitle() and (at or before not in ".!?:-"))
            if len(word) > 2 and (named or not word.isalpha() or (noun and len(run) == 1)):
                yield word, 1.0 if named or not word.isalpha() else 0.5
        run, before = [], token


def _singular(phrase: str) -> str:
    if re.search(r"(?:ss|us|is|ics|ies|[sxh]es|\b\w{1,2}s|[A-Z]\w*s)$", phrase):
        return re.sub(r"(?<=[a-z]{3})ies$", "y", phrase) if phrase.islower() else phrase
    return phrase.removesuffix("s")


def key_sentences(body: str, concepts: Sequence[str]) -> list[str]:
    """The first, and those with the most of its concepts that the others lack, in their order."""
    said = [text for _, _, paragraph in prose_of(body) for _, text in sentences_of(paragraph) if text][:5000]
    chosen, left = set(range(len(said))[:1]), {concept.lower() for concept in concepts}
    while len(chosen) < min(_KEY_SENTENCES, len(said)):
        best = max((at for at in range(len(said)) if at not in chosen), key=lambda at: len(_among(left, said[at])))
        chosen.add(best)
        left -= _among(left, said[best])
    return [said[at] for at in sorted(chosen)]


def _among(concepts: Iterable[str], text: str) -> set[str]:
    lowered = text.lower()
    return {concept for concept in concepts if concept in lowered}
