"""The profile: a graph of its own in the person's home, which all their projects share."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from loregraph.areas.memory import MANIFEST
from loregraph.areas.memory.cues.traits import Claim, claims, clash, gist
from loregraph.areas.memory.results import CATEGORIES, Trait, Traits
from loregraph.engine import forgetting, links
from loregraph.engine.configuration import login_name
from loregraph.engine.core import Engine
from loregraph.engine.entries import entry_for, vetted
from loregraph.engine.project import locate
from loregraph.engine.refs import resolve
from loregraph.engine.writing import FORGOTTEN, save, stamped
from loregraph.language.dates import now
from loregraph.language.names import slug
from loregraph.language.sentences import own_words
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, SYSTEM, Node, digest_of, random_id
from loregraph.model.results import Forgotten
from loregraph.model.settings import Settings
from loregraph.store.protocol import Transaction

_REMOVED = "removed"
_EVERY = 1_000_000


def _person(settings: Settings, person: str | None) -> str:
    name = checks.text("person", settings.person or login_name() if person is None else person, limits.NAME_CHARACTERS)
    if not any(char.isalnum() for char in name):
        raise InvalidInput(f"{quoted(name)} is no name for a person: it needs a letter or a digit")
    return slug(name)


def _path(settings: Settings, person: str | None) -> Path:
    return settings.home / "profiles" / f"{_person(settings, person)}.db"


@contextmanager
def _opened(settings: Settings, path: Path, *, create: bool) -> Iterator[Engine]:
    """A profile that does not exist reads as an empty one, and is not made by being read."""
    location = locate(path, settings, create=True) if create or path.exists() else None
    engine = Engine(location, settings, [MANIFEST], read_only=False)
    with closing(engine.store):
        yield engine


def _all(tx: Transaction) -> list[Node]:
    return list(tx.nodes.page(Filter(kinds=("trait",), lifecycles=LIVING), 0, _EVERY).values())


def _trait(node: Node, replaced_by: str | None = None) -> Trait:
    props = node.props
    return Trait(node.id, props["category"], node.body, node.date, props.get("turn"), props.get("graph"), replaced_by)


def show(settings: Settings, person: str | None) -> Traits:
    with _opened(settings, _path(settings, person), create=False) as engine, engine.store.read() as tx:
        nodes = sorted(_all(tx), key=lambda node: (CATEGORIES.index(node.props["category"]), -node.date.timestamp()))
        successors = _successors(tx, nodes)
    found = [_trait(node, successors.get(node.id)) for node in nodes]
    return Traits(
        _person(settings, person), [t for t in found if not t.replaced_by], [t for t in found if t.replaced_by]
    )


def _successors(tx: Transaction, nodes: Sequence[Node]) -> dict[str, str]:
    return {e.to_id: e.from_id for e in tx.edges.of([node.id for node in nodes], "in", relations=["supersedes"])}


def set_one(settings: Settings, person: str | None, category: str, text: str) -> Trait:
    checks.one_of("category", category, CATEGORIES)
    line = " ".join(checks.text("text", text, limits.TITLE_CHARACTERS).split())
    node = Node(random_id(), "trait", body=line, props={"category": category}, occurred_at=now())
    with _opened(settings, _path(settings, person), create=True) as engine, engine.store.write() as tx:
        return _keep(engine, tx, node, _holding(tx))


def learn(engine: Engine, turns: Iterable[Node]) -> list[Trait]:
    """Keeps what the person says of themselves in these turns. A named speaker is somebody else."""
    nodes = [
        Node(
            *(digest_of(turn.id, claim.text), "trait", "", claim.text),
            props={"category": claim.category, "turn": turn.id, "graph": engine.location},
            occurred_at=turn.date,
        )
        for turn in turns
        if turn.author == "user"
        for claim in claims(own_words(turn.body))
    ]
    return keep_new(engine.settings, None, nodes)


def keep_new(settings: Settings, person: str | None, nodes: Sequence[Node]) -> list[Trait]:
    """Keeps the traits that the profile has not seen, and that the person has not removed since they were said."""
    if not nodes:
        return []
    kept = []
    with _opened(settings, _path(settings, person), create=True) as engine, engine.store.write() as tx:
        holding = _holding(tx)
        for node in sorted(nodes, key=lambda node: node.date):
            removed = tx.records.get(_REMOVED, [_gist(node)]).get(_gist(node))
            if (
                tx.nodes.get([node.id])
                or tx.records.get(FORGOTTEN, [node.id])
                or (removed and removed.value > node.date.timestamp())
            ):
                continue
            if (trait := _keep(engine, tx, node, holding)).id == node.id:
                kept.append(trait)
    return kept


def _gist(node: Node) -> str:
    return digest_of(gist(node.body))


def _holding(tx: Transaction) -> list[Node]:
    nodes = _all(tx)
    successors = _successors(tx, nodes)
    return [node for node in nodes if node.id not in successors]


def _keep(engine: Engine, tx: Transaction, new: Node, holding: list[Node]) -> Trait:
    """Adds a trait, unless it only repeats one. Of two that clash, the later holds. `holding` is kept up to date."""
    claim = Claim(new.props["category"], new.body)
    for old in holding:
        if old.props["category"] == claim.category and gist(old.body) == gist(new.body):
            return _trait(old)
    new = vetted(stamped(replace(new, title=new.title or new.body, permanent=True), now()))
    save(tx, [entry_for(engine.schema, new)], {})
    replaced_by = None
    for old in [node for node in holding if clash(claim, Claim(node.props["category"], node.body))]:
        if old.date > new.date:
            replaced_by = links.state(tx, SYSTEM, old, "supersedes", new).from_id
        else:
            links.state(tx, SYSTEM, new, "supersedes", old)
            holding.remove(old)
    holding += [] if replaced_by else [new]
    return _trait(new, replaced_by)


def remove(settings: Settings, person: str | None, ref: str) -> Forgotten:
    with _opened(settings, _path(settings, person), create=False) as engine:
        with engine.store.write() as tx:
            try:
                node = resolve(tx, ref)
            except NotFound as error:
                raise NotFound(str(error).replace("no node", "no trait", 1)) from None
            tx.records.put(_REMOVED, {_gist(node): now().timestamp()})
        return forgetting.forget(engine, node)


def unlearn(settings: Settings, turns: Collection[str]) -> list[str]:
    """Erases from every profile what was learned from these turns. Names the profiles that it could not reach."""
    unreached = []
    for path in sorted((settings.home / "profiles").glob("*.db")):
        try:
            with _opened(settings, path, create=False) as engine:
                with engine.store.read() as tx:
                    learned = [node for node in _all(tx) if node.props.get("turn") in turns]
                for node in learned:
                    unreached += forgetting.forget(engine, node).copies
        except (Denied, Unavailable) as error:
            unreached.append(f"the profile of {path.stem} ({error})")
    return unreached


def wipe(settings: Settings, person: str | None) -> Forgotten:
    with _opened(settings, _path(settings, person), create=False) as engine:
        return forgetting.wipe(engine)
