"""One run of a model: within limits, under its own name, and as one batch of changes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, get_args

from loregraph.areas import findings, skills
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report as Tell
from loregraph.graph import Graph, engine_of
from loregraph.language.models import Answer, LanguageModel, Meter, Spent, Unusable
from loregraph.model import limits
from loregraph.model.errors import Conflict, Denied, InvalidInput, NotFound, Unavailable, did_you_mean, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import random_id
from loregraph.model.nodes import MODEL, Node
from loregraph.model.results import Progress
from loregraph.workflows.batches import Journal
from loregraph.workflows.policy import Action, Policy, replaced, stored_policy
from loregraph.workflows.results import Handled, Report
from loregraph.workflows.supervision import supervised

_REVIEWERS = ("reviewer", "distiller")
_SHOWN = 4000  # characters of a node
Done = tuple[str, str]
"""An action, and a few words on it."""


class Run:
    def __init__(
        self,
        engine: Engine,
        agent: str,
        limits_given: Mapping[str, Any] | None = None,
        policy: Mapping[str, Any] | None = None,
    ) -> None:
        self.model = required_model(engine)
        self.meter = Meter.of(engine.settings, limits_given, may_raise=engine.caller.by_person)
        self.asker = engine
        author = f"{MODEL}{self.model.name}"[: limits.NAME_CHARACTERS]
        self._journal = Journal(agent, author, engine.caller.author, engine.caller.batch or random_id())
        with engine.store.read() as tx:
            self.policy = stored_policy(tx)
        self.policy = self.policy if policy is None else amended(engine, self.policy, policy)
        self.graph = self.graph_for(agent)
        self.engine = engine_of(self.graph)

    def graph_for(self, agent: str) -> Graph:
        asker = self.asker.caller
        identified = asker.identified and asker.proved
        caller = replace(asker, author=self._journal.author, by_person=False, identified=identified, meter=self.meter)
        engine = self.asker.acting_for(caller)
        policy = self.policy if agent in _REVIEWERS else replace(self.policy, actions=get_args(Action))
        engine.store = supervised(engine.store, policy, self._journal)
        engine.settings = engine.settings._replace(capture="")
        return Graph(engine)

    def ask(self, task: str, data: Mapping[str, Any], shape: type[Answer]) -> Answer:
        return self.model.ask(task, data, shape, self.meter)

    def close(self) -> str | None:
        """Its batch, if it has changed anything."""
        return self._journal.close(self.asker, self.meter.usage)

    def each(self, nodes: Sequence[Node], handle: Callable[[Node], Done], tell: Tell | None) -> Report:
        """What is done stays done if the model goes away, so that another run takes up the rest."""
        items, warnings = list[Handled](), list[str]()
        for node in nodes:
            try:
                if tell:
                    tell(Progress("asking", len(items), len(nodes)))
                items.append(Handled(node.id, node.title, *_attempted(handle, node)))
            except Unavailable as error:
                if not (items and isinstance(error, Spent)):
                    raise self.failure(error) from None
                warnings.append(f"{len(nodes) - len(items):,} are left for another run, since {error}")
                break
        if tell:
            tell(Progress("asking", len(items), len(nodes)))
        return Report(items, self.close(), self.meter.usage, warnings)

    def failure(self, error: Unavailable) -> Unavailable:
        batch = None
        with suppress(Unavailable):
            batch = self.close()
        return type(error)(
            f"{error}; it used {self.meter.usage}" + f"; what it had done is the batch {batch}" * bool(batch)
        )


def required_model(engine: Engine) -> LanguageModel:
    if not (model := engine.language_model):
        raise Unavailable(
            "this needs a language model; set LOREGRAPH_LANGUAGE_MODEL to a name such as anthropic:claude-sonnet-4-5, "
            "or to a local server's name for one, with that server in LOREGRAPH_LANGUAGE_URL"
        )
    return model


def amended(engine: Engine, policy: Policy, given: Mapping[str, Any]) -> Policy:
    """A misspelt word would protect nothing, so it is refused."""
    new, statuses = replaced(policy, given), (*get_args(skills.Status), *get_args(findings.Status))
    types = (*engine.schema.kinds, *get_args(skills.SkillType), *get_args(findings.FindingType))
    known = {"excluded_types": types, "protected_statuses": statuses, "assignable_statuses": get_args(skills.Status)}
    for name in known.keys() & given.keys():
        if wrong := next((word for word in getattr(new, name) if word not in known[name]), None):
            raise InvalidInput(f"{name} cannot have {quoted(wrong)}{did_you_mean(wrong, known[name])}")
    return new


def shown(node: Node, most: int = _SHOWN) -> dict[str, Any]:
    """As a model is told of it."""
    fields = {"id": node.id, "type": node.props.get("type") or node.kind, "title": node.title, "status": node.status}
    text = node.body[:most] + "…" * (len(node.body) > most)
    return {name: value for name, value in (fields | {"tags": node.tags, "text": text}).items() if value}


def is_shown_whole(node: Node) -> bool:
    """A model must not rewrite a text of which it has seen only the start."""
    return len(node.body) <= _SHOWN


def one_of(id: str | None, offered: Iterable[Node]) -> Node:
    if not (node := next((node for node in offered if node.id == id), None)):
        raise Unusable("the language model named a node that it was not shown")
    return node


def _attempted(handle: Callable[[Node], Done], node: Node) -> Done:
    try:
        return handle(node)
    except Denied as error:
        return "refused", str(error)
    except (Conflict, InvalidInput, NotFound, Unusable) as error:
        return "failed", str(error)
