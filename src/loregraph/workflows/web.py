"""What agents read on the web, where the person has turned that on."""

import json
from urllib.parse import urlencode

from loregraph.engine.fetching import SECONDS, fetch
from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput, quoted
from loregraph.workflows.runs import Run

_MOST_FOUND = 8


def read(run: Run, url: str) -> str:
    page = fetch(run.engine, url, seconds=min(SECONDS, run.meter.seconds_left))
    if "html" not in page.media_type:
        return decode(page.content or b"")
    from loregraph.areas.library.formats.html import as_markdown

    return as_markdown(page.content or b"")


def search(run: Run, query: str) -> list[dict[str, str]]:
    """Through the person's own SearXNG, whose address may be private."""
    url = run.engine.settings.web_search_url
    asked = f"{url}{'&' if '?' in url else '?'}{urlencode({'q': query[:500], 'format': 'json'})}"
    page = fetch(run.engine, asked, seconds=min(SECONDS, run.meter.seconds_left), configured=True)
    try:
        found = json.loads(page.content or b"")["results"][:_MOST_FOUND]
        return [{name: str(one.get(name, ""))[:500] for name in ("title", "url", "content")} for one in found]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InvalidInput(f"{quoted(url)} does not answer with SearXNG's JSON") from None
