"""The tools of one turn: the graph's operations, and whatever else the person has turned on."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from loregraph.engine.arguments import signature_of
from loregraph.engine.briefing import briefed
from loregraph.engine.own_calls import action_of_call
from loregraph.graph import Graph, engine_of
from loregraph.language.models import Tool
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, LoregraphError, Unavailable
from loregraph.model.results import Context
from loregraph.model.work import Action
from loregraph.workflows import web
from loregraph.workflows.results import OnStep, Step
from loregraph.workflows.runs import Run

READING = ("context", "search", "get", "related", "skills.list", "skills.expand", "code.callers", "code.callees")
CURATING = ("skills.add", "update", "link", "unlink", "upkeep.merge")
WRITING = (*CURATING, "add", "findings.store", "findings.update", "skills.feedback")
_SEARCHING, _CREATING = ("context", "search"), ("add", "skills_add", "findings_store")
_LONGEST_RESULT, _LONGEST_EDITED = 20_000, 14_000  # characters


class Toolbox:
    def __init__(self, run: Run, message: str, on_step: OnStep) -> None:
        self._run, self._on_step = run, on_step or (lambda _: None)
        self._heard, self._said = _urls(message), ""
        self._has_searched = False
        self.called: list[str] = []
        self.actions: list[Action] = []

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
                if name in _CREATING and not self._has_searched:
                    raise Denied("search first, and update what is there rather than add it again")
                result, failed = work(arguments), False
            except LoregraphError as error:
                if isinstance(error, Unavailable) and is_agent:
                    raise
                result, failed = {"error": str(error)}, True
            text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, separators=(",", ":"))
            self.called.append(name)
            failure = result.get("error") if isinstance(result, dict) else None
            self.actions.append(action_of_call(name, arguments, None if failure is None else str(failure)))
            self._has_searched |= name in _SEARCHING and not failed
            self._said += json.dumps(arguments, ensure_ascii=False) if name != "fetch_url" else ""
            self._heard += [url for url in _urls(text) if url not in self._said and not failed]
            self._on_step(Step("tool_result", name=name, data=result))
            return text[:_LONGEST_RESULT] + "… (cut short)" * (len(text) > _LONGEST_RESULT)

        return Tool(name, description, schema, call)

    def of_text(
        self, name: str, description: str, argument: str, work: Callable[[str], object], is_agent: bool = False
    ) -> Tool:
        schema = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}

        def call(given: Mapping[str, Any]) -> object:
            return work(checks.text(argument, given.get(argument), limits.QUERY_CHARACTERS))

        return self.tool(name, description, schema, call, is_agent)

    def operations(self, graph: Graph, names: Sequence[str]) -> list[Tool]:
        return [self._operation(name.replace(".", "_"), attrgetter(name)(graph)) for name in names]

    def web(self) -> list[Tool]:
        settings = self._run.engine.settings
        fetching = self.of_text("fetch_url", "Reads a page whose URL you were given.", "url", self._fetch)
        searching = self.of_text("web_search", "Searches the web.", "query", lambda query: web.search(self._run, query))
        return [fetching, *[searching] * bool(settings.web_search_url)] * (settings.web == "on")

    def _operation(self, name: str, method: Any) -> Tool:
        signature = signature_of(method.__func__)

        def work(given: Mapping[str, Any]) -> object:
            arguments = signature.checked(given)
            rewrites = name == "update" and "body" in arguments
            if rewrites and len(self._run.graph.get(arguments["ref"]).body) > _LONGEST_EDITED:
                raise Denied("its text is too long for you to see whole, so leave it, and add a note about it")
            result = method(**arguments)
            if isinstance(result, Context):
                return result.text or "No passages."
            return briefed(engine_of(self._run.graph), result, str(given.get("ref")))

        return self.tool(name, signature.description, signature.schema, work)

    def _fetch(self, url: str) -> str:
        """Only one that it was told of, so that it cannot be talked into writing what it knows into a URL."""
        if url.rstrip("/") not in self._heard:
            raise Denied("only a URL from the request, or from a tool's result, can be fetched")
        return web.read(self._run, url)


def _urls(text: str) -> list[str]:
    return [found.rstrip(".,;:!?/") for found in re.findall(r"""https?://[^\s"'<>()\\]+""", text)]
