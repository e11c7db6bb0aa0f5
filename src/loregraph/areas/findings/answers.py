"""Makes an answer of some hits, in one of the views and within a budget of tokens."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from loregraph.areas.findings import IMPORTED, digests, text
from loregraph.areas.findings.digests import View
from loregraph.areas.findings.results import Finding, Found, News
from loregraph.areas.findings.searching import Hits
from loregraph.engine.core import Engine
from loregraph.language.tokens import count_tokens
from loregraph.model import limits
from loregraph.model.frozen import replace
from loregraph.model.plain import plain

_DIGESTS, _ROWS = 3, 17
_TOKENS_PER_HIT = {"lean": 70, "compact": 150, "full": 800}
_IMPORTED_BYTES = 2048
_PREVIEW = 300
# Steps towards a budget: the most characters of a digest's summary, of a row's, and of the details.
_STEPS = ((limits.TITLE_CHARACTERS, 120, limits.DETAILS_BYTES), (1000, 120, 8000), (400, 90, 2000), (200, 70, 500))
_TIGHT_STEPS = ((140, 60, 0), (120, 50, 0), (100, 40, 0))
_TIGHTEST = (70, 30, 0)
_OPEN_ONE = "findings_details opens one"
_VIEWS = "the view lean is shorter, and full has every field of every hit"


def answer(engine: Engine, found: Hits, frame: Found, view: View, inline: bool | None, budget: int | None) -> Found:
    """`frame` has what does not depend on the hits. Its news never takes the place of one."""
    bare = _fitted(engine, found, replace(frame, news=None), view, inline, budget)
    if not (news := frame.news):
        return bare
    counted = replace(bare, news=News(more=len(news.notices) + news.more))
    fitting = (full for full in (replace(bare, news=news), counted) if not budget or tokens_of(full) <= budget)
    return next(fitting, bare)


def _fitted(engine: Engine, found: Hits, frame: Found, view: View, inline: bool | None, budget: int | None) -> Found:
    nodes = [hit.node for hit in found.hits][: None if view == "full" else _DIGESTS + _ROWS]
    leading = len(nodes) if view == "full" else _DIGESTS
    with engine.store.read() as tx:
        whole = digests.whole(engine, tx, nodes[:leading]) + list(map(digests.row, nodes[leading:]))
    whole = [
        replace(finding, score=None if hit.score is None else round(hit.score, 2), second_pass=hit.second_pass)
        for finding, hit in zip(whole, found.hits, strict=False)
    ]
    shows = view != "lean" and (inline or (inline is None and len(nodes) <= _DIGESTS))
    details = [text.details_of(node) if shows else "" for node in nodes]
    overridden = ["details are left out of a lean answer; ask for the view full"] * bool(inline and view == "lean")
    frame = replace(
        frame,
        imported_omitted=found.imported_omitted,
        second_pass=found.second_pass,
        hints=tuple(_hints(found, whole, view)),
        warnings=(*found.warnings, *overridden),
    )
    budget = budget or _TOKENS_PER_HIT[view] * max(10, len(nodes))

    def attempt(count: int, longest: int, longest_row: int, most_details: int) -> Found:
        most = min(most_details, _PREVIEW) if view == "compact" else most_details
        first = zip(whole[: min(count, leading)], details, strict=False)
        return replace(
            frame,
            findings=tuple(_with_details(digests.reduced(f, view, longest), stored, most) for f, stored in first),
            more=tuple(digests.reduced(finding, "row", longest_row) for finding in whole[leading:count]),
            omitted=len(found.hits) - count,
        )

    for step in (*_STEPS, *_TIGHT_STEPS, _TIGHTEST):
        if tokens_of(result := attempt(len(whole), *step)) <= budget:
            return result
    fitting = bisect_right(range(1, len(whole)), budget, key=lambda count: tokens_of(attempt(count, *_TIGHTEST)))
    if tokens_of(result := attempt(fitting, *_TIGHTEST)) <= budget:
        return result
    return Found((), omitted=len(found.hits), warnings=(f"a budget of {budget} tokens has no room for an answer",))


def tokens_of(found: Found) -> int:
    """As JSON, which is its dearest form."""
    return count_tokens(json.dumps(plain(found), ensure_ascii=False))


def _with_details(finding: Finding, stored: str, most: int) -> Finding:
    """Details that are cut come with their true lengths."""
    if not stored:
        return finding
    shown = stored[:most]
    if finding.authority == IMPORTED:
        shown = shown.encode()[:_IMPORTED_BYTES].decode(errors="ignore")
    if shown == stored:
        return replace(finding, details=shown)
    return replace(
        finding,
        details=shown or None,
        details_characters=len(stored),
        details_bytes=len(stored.encode()),
        cautions=(*finding.cautions, f"details are cut; details(id, offset={len(shown)}) has the rest"),
    )


def _hints(found: Hits, whole: Sequence[Finding], view: View) -> Iterator[str]:
    if whole and view != "full":
        yield _OPEN_ONE if view == "lean" else f"{_OPEN_ONE}; {_VIEWS}"
    if view == "lean" and any(finding.idle_days for finding in whole):
        yield "idle_days counts from the last write; verify such a finding before use"
    if found.imported_omitted:
        yield "imported memory is listed with authority all, or by its source-NAME-memory tag"
    if found.second_pass:
        yield "second_pass rows were put away; check their status and superseded_by"
