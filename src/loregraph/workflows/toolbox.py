"""The tools of one turn: the graph's operations, and whatever else the person has turned on."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any
from urllib.parse import urlencode

from loregraph.engine.arguments import signature_of
from loregraph.engine.briefing import briefed
from loregraph.engine.fetching import SECONDS, fetch
from loregraph.graph import Graph
from loregraph.language.decoding import decode
from loregraph.language.models import Tool
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, LoregraphError, Unavailable, quoted
from loregraph.model.results import Context
from loregraph.workflows.results import OnStep, Step
from loregraph.workflows.runs import Run

READING = ("context", "search", "get", "related", "skills.all", "skills.expand", "code.callers", "code.callees")
CURATING = ("skills.add", "update", "link", "unlink", "upkeep.merge")
WRITING = (*CURATING, "add", "findings.store", "findings.update", "skills.feedback")
_SEARCHING, _CREATING = ("context", "search"), ("add", "skills_add", "findings_store")
_LONGEST_RESULT = 20_000  # characters
_MOST_FOUND = 8


class Toolbox:
    def __init__(self, run: Run, message: str, on_step: OnStep) -> None:
        self._run, self._on_step = run, on_step or (lambda _: None)
        self._heard, self._said = _urls(message), ""
        self.called: list[str] = []

    def tool(
        self,
        name: str,
        description: str,
        schema: Mapping[str, Any],
        work: Callable[[Mapping[str, Any]], object],
        is_agent: bool = False,
    ) -> Tool:
        """A failure goes back to the model, unless the tool `is_agent` and the model itself has failed."""

        def call(arguments: Mapping[str, Any]) -> object:
            self._on_step(Step("tool_call", name=name, data=arguments))
            try:
                if name in _CREATING and not any(one in _SEARCHING for one in self.called):
                    raise Denied("search first, and update what is there rather than add it again")
                result, failed = work(arguments), False
            except LoregraphError as error:
                if isinstance(error, Unavailable) and is_agent:
                    raise
                result, failed = {"error": str(error)}, True
            text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, separators=(",", ":"))
            self.called.append(name)
            self._said += json.dumps(arguments, ensure_ascii=False) if name != "fetch_url" else ""
            self._heard += [url for url in _urls(text) if url not in self._said and not failed]
            self._on_step(Step("tool_result", name=name, data=result))
            return text[:_LONGEST_RESULT] + "… (cut short)" * (len(text) > _LONGEST_RESULT)

        return Tool(name, description, schema, call)

    def of_text(
        self, name: str, description: str, argument: str, work: Callable[[str], object], is_agent: bool = False
    ) -> Tool:
        schema = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
        return self.tool(
            name,
            description,
            schema,
            lambda given: work(checks.text(argument, given.get(argument), limits.QUERY_CHARACTERS)),
            is_agent,
        )

    def operations(self, graph: Graph, names: Sequence[str]) -> list[Tool]:
        return [self._operation(name.replace(".", "_"), attrgetter(name)(graph)) for name in names]

    def web(self) -> list[Tool]:
        settings = self._run.engine.settings
        fetching = self.of_text("fetch_url", "Reads a page whose URL you were given.", "url", self._fetch)
        searching = self.of_text("web_search", "Searches the web.", "query", lambda query: search_web(self._run, query))
        return [fetching, *[searching] * bool(settings.web_search_url)] * (settings.web == "on")

    def _operation(self, name: str, method: Any) -> Tool:
        signature = signature_of(method.__func__)

        def work(given: Mapping[str, Any]) -> object:
            result = method(**signature.checked(given))
            return (
                result.text or "No passages." if isinstance(result, Context) else briefed(result, str(given.get("ref")))
            )

        return self.tool(name, signature.description, signature.schema, work)

    def _fetch(self, url: str) -> str:
        """Only one that it was told of, so that it cannot be talked into writing what it knows into a URL."""
        if url.rstrip("/") not in self._heard:
            raise Denied("only a URL from the request, or from a tool's result, can be fetched")
        page = fetch(self._run.engine, url, seconds=min(SECONDS, self._run.meter.seconds_left))
        if "html" not in page.media_type:
            return decode(page.content or b"")
        from loregraph.areas.library.formats.html import as_markdown

        return as_markdown(page.content or b"")


def search_web(run: Run, query: str) -> list[dict[str, str]]:
    """Through the person's own SearXNG, whose address may be private."""
    engine, url = run.asker.for_model(), run.asker.settings.web_search_url
    engine.by_person = True
    asked = f"{url}{'&' if '?' in url else '?'}{urlencode({'q': query[:500], 'format': 'json'})}"
    page = fetch(engine, asked, seconds=min(SECONDS, run.meter.seconds_left))
    try:
        found = json.loads(page.content or b"")["results"][:_MOST_FOUND]
        return [{name: str(one.get(name, ""))[:500] for name in ("title", "url", "content")} for one in found]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InvalidInput(f"{quoted(url)} does not answer with SearXNG's JSON") from None


def _urls(text: str) -> list[str]:
    return [found.rstrip(".,;:!?/") for found in re.findall(r"""https?://[^\s"'<>()\\]+""", text)]
