"""The profile: a graph of its own in the person's home, which holds their traits for all projects and for each one."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from loregraph.areas.memory import MANIFEST, profile_files, scopes
from loregraph.areas.memory.cues.traits import claims, gist
from loregraph.areas.memory.results import CATEGORIES, EVERYWHERE, Trait, Traits
from loregraph.areas.memory.scopes import Project, Standing
from loregraph.areas.memory.turns import CANCELLED
from loregraph.engine.configuration import login_name
from loregraph.engine.core import Engine
from loregraph.engine.project import locate
from loregraph.engine.write import scrubbing
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.entries import vetted
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.writer import Writer
from loregraph.language.authorship import own_words
from loregraph.language.dates import now
from loregraph.language.names import name_key, slug
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import INGESTED, LIVING, Node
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
def _opened(settings: Settings, path: Path, *, create: bool = False) -> Iterator[Engine]:
    """A profile that does not exist reads as an empty one, and is not made by being read."""
    location = locate(path, settings, create=True) if create or path.exists() else None
    engine = Engine(location, settings, [MANIFEST], read_only=False)
    with closing(engine.store):
        with suppress(Denied, Unavailable):  # the next process tries again
            scrubbing.erase_owed(engine)
        yield engine


def _all(tx: Transaction) -> list[Node]:
    return list(tx.nodes.page(Filter(kinds=("trait",), lifecycles=LIVING), 0, _EVERY).values())


def _trait(standing: Standing) -> Trait:
    node, scope, replaced_by = standing
    turn, graph = node.props.get("turn"), node.props.get("graph")
    return Trait(node.id, node.props["category"], node.body, node.date, turn, graph, replaced_by, scope)


def _is_an_agent(engine: Engine) -> bool:
    """A remote caller reaches the profile only with the key that the person holds."""
    return not engine.caller.by_person and not engine.caller.remote


def _origin(engine: Engine) -> dict[str, object]:
    origin: dict[str, object] = {"graph": scopes.graph_of(engine)}
    if graph_id := scopes.graph_id(engine):
        origin["graph_id"] = graph_id
    if _is_an_agent(engine):
        origin["by_agent"] = True
    return origin


def show(engine: Engine, person: str | None, *, all_projects: bool = False) -> Traits:
    if all_projects and _is_an_agent(engine):
        raise Denied('an agent is shown only this project\'s traits; the person can run "loregraph profile --all"')
    with _opened(engine.settings, _path(engine.settings, person)) as profile, profile.store.read() as tx:
        nodes = _all(tx)
    project = scopes.project_at(engine, nodes)
    found = scopes.standings(nodes, project)
    if all_projects:
        found += _of_other_projects(nodes, project)
    traits = sorted(map(_trait, found), key=lambda trait: (CATEGORIES.index(trait.category), -trait.date.timestamp()))
    return Traits(
        _person(engine.settings, person),
        [trait for trait in traits if not trait.replaced_by],
        [trait for trait in traits if trait.replaced_by],
    )


def teaching_turns(engine: Engine) -> list[str]:
    """The ids of the turns, in any project, that the person's profile has learned from."""
    with _opened(engine.settings, _path(engine.settings, None)) as profile, profile.store.read() as tx:
        return [node.props["turn"] for node in _all(tx) if "turn" in node.props]


def _of_other_projects(nodes: Sequence[Node], project: Project) -> list[Standing]:
    """What holds in one other project alone."""
    others = {node.id for node in nodes if not project.is_origin_of(node)}
    names = sorted({name for node in nodes if node.id in others and (name := scopes.origin_of(node))})
    found = (standing for name in names for standing in scopes.standings(nodes, Project(name, {})))
    return [one for one in found if one.trait.id in others and one.scope != EVERYWHERE and not one.replaced_by]


def set_one(engine: Engine, person: str | None, category: str, text: str) -> Trait:
    checks.one_of("category", category, CATEGORIES)
    line = " ".join(checks.text("text", text, limits.TITLE_CHARACTERS).split())
    origin = _origin(engine) if _is_an_agent(engine) else {}
    node = Node(random_id(), "trait", body=line, props={"category": category, **origin}, occurred_at=now())
    with _editing(engine, person) as editor:
        node = editor.add(node)
        return editor.as_they_stand([node])[0]


def learn(engine: Engine, turns: Iterable[Node]) -> list[Trait]:
    """Keeps what the person says of themselves in these turns. A named speaker is somebody else."""
    nodes = []
    for turn in turns:
        if turn.author != "user" or INGESTED in turn.props or CANCELLED in turn.props:
            continue
        for claim in claims(own_words(turn.body)):
            props = {"category": claim.category, "turn": turn.id, **_origin(engine)}
            if claim.reach:
                props["reach"] = claim.reach
            id = digest_of(turn.id, claim.text)
            nodes.append(Node(id, "trait", body=claim.text, props=props, occurred_at=turn.date))
    return keep_new(engine, None, nodes)


def withdraw(engine: Engine, turns: Collection[str]) -> set[str]:
    """Removes what these turns have taught, which can be learned again. Returns those that had taught something."""
    if set(turns).isdisjoint(teaching_turns(engine)):
        return set()
    with _opened(engine.settings, _path(engine.settings, None)) as profile:
        with profile.store.read() as tx:
            found = [node for node in _all(tx) if node.props.get("turn") in turns]
        taught = list(filter(scopes.project_at(engine, found).is_origin_of, found))
        with profile.store.write() as tx:
            Writer(profile, automatic=True).delete(tx, [node.id for node in taught])
    return {node.props["turn"] for node in taught}


def keep_new(engine: Engine, person: str | None, nodes: Sequence[Node]) -> list[Trait]:
    """Keeps the traits that the profile has not seen, and that the person has not removed since they were said."""
    if not nodes:
        return []
    with _editing(engine, person) as editor:
        kept = []
        for node in sorted(nodes, key=lambda node: node.date):
            new = editor.unless_seen(node)
            if new and editor.add(new).id == new.id:
                kept.append(new)
        return editor.as_they_stand(kept)


@contextmanager
def _editing(engine: Engine, person: str | None) -> Iterator["_Editor"]:
    with _opened(engine.settings, _path(engine.settings, person), create=True) as profile:
        with profile.store.read() as tx:
            project = scopes.project_at(engine, _all(tx))
        with profile.store.write() as tx:
            yield _Editor(profile, tx, project)


class _Editor:
    """Adds traits to a profile, on behalf of one project."""

    def __init__(self, profile: Engine, tx: Transaction, project: Project) -> None:
        self._profile, self._tx, self._project = profile, tx, project
        self._nodes = _all(tx)

    def unless_seen(self, node: Node) -> Node | None:
        """The trait under an id that is free, if it is to be learned."""
        removed = self._tx.records.get(_REMOVED, [_gist(node), _gist(node, self._project.name)])
        if any(record.value > node.date.timestamp() for record in removed.values()):
            return None
        for id in (node.id, digest_of(node.id, self._project.name)):  # another project's turn may have the same id
            if self._tx.records.get(FORGOTTEN, [id]):
                return None
            old = self._tx.nodes.get([id]).get(id)
            if old is None:
                return replace(node, id=id)
            if "turn" not in node.props or self._project.is_origin_of(old):
                return None
        return None

    def add(self, new: Node) -> Node:
        """Returns the stored trait, which is an earlier one if the new one only repeats it."""
        new = vetted(replace(new, title=new.title or new.body, permanent=True))
        alike = [old for old in self._nodes if scopes.say_the_same(old, new)]
        for old in alike:
            if self._covers(old, new) and self._holds(old, self._project):
                return old
        if scopes.may_spread(new):
            for old in filter(scopes.may_spread, alike):
                theirs = Project(scopes.origin_of(old) or "", {})
                is_another = theirs.name != self._project.name and not self._project.is_origin_of(old)
                if is_another and self._holds(old, theirs):
                    new = replace(new, props={**new.props, "repeats": old.id})
        writer = Writer(self._profile, automatic=True)
        (new,) = writer.save(self._tx, [writer.new(new)])
        self._nodes.append(new)
        return new

    def as_they_stand(self, nodes: Sequence[Node]) -> list[Trait]:
        """Each of the traits, or the earlier wording that stands for it."""
        found = scopes.standings(self._nodes, self._project)
        by_id = {one.trait.id: one for one in found}
        return [
            _trait(by_id.get(node.id) or next(one for one in found if scopes.say_the_same(one.trait, node)))
            for node in nodes
        ]

    def _covers(self, old: Node, new: Node) -> bool:
        """Whether the new trait would hold nowhere that the old one does not, now or later."""
        if scopes.is_general(old):
            return True
        if scopes.is_general(new) or not self._project.is_origin_of(old):
            return False
        return scopes.may_spread(old) or not scopes.may_spread(new)

    def _holds(self, node: Node, project: Project) -> bool:
        """Whether it applies there, and nothing that was said after it has replaced it."""
        rivals = [other for other in self._nodes if other is node or scopes.contradict(other, node)]
        return any(one.trait is node and not one.replaced_by for one in scopes.standings(rivals, project))


def _gist(node: Node, project: str | None = None) -> str:
    """The key under which its removal is noted, for one project or for all."""
    return digest_of(gist(node.body), project) if project else digest_of(gist(node.body))


def remove(engine: Engine, person: str | None, ref: str) -> Forgotten:
    """Erases a trait, and each repetition of it that would take its place."""
    from loregraph.engine.write import forgetting

    with _opened(engine.settings, _path(engine.settings, person)) as profile:
        with profile.store.read() as tx:
            nodes = _all(tx)
            project = scopes.project_at(engine, nodes)
            found = scopes.standings(nodes, project)
            if not _is_an_agent(engine):
                found += _of_other_projects(nodes, project)
            meant = _meant(tx, found, ref)
        if _is_an_agent(engine) and meant.scope == EVERYWHERE:
            raise Denied(
                f"{quoted(meant.trait.body)} holds in all projects, so an agent cannot remove it; "
                f'the person can run "loregraph profile remove {meant.trait.id}"'
            )
        erased = [
            node
            for node in nodes
            if scopes.say_the_same(node, meant.trait) and meant.scope in (EVERYWHERE, _scope_of(node, project))
        ]
        with profile.store.write() as tx:
            key = _gist(meant.trait, project.name if _is_an_agent(engine) else None)
            tx.records.put(_REMOVED, {key: now().timestamp()})
        results = [forgetting.forget(profile, node) for node in erased]
    copies = dict.fromkeys(copy for result in results for copy in result.copies)
    return Forgotten([id for result in results for id in result.ids], list(copies), [])


def _scope_of(node: Node, project: Project) -> str | None:
    return project.name if project.is_origin_of(node) else scopes.origin_of(node)


def _meant(tx: Transaction, found: Sequence[Standing], ref: str) -> Standing:
    """Of several with the same words, the first."""
    key = name_key(checks.text("ref", ref, limits.REF_CHARACTERS))
    for one in found:
        if ref == one.trait.id or name_key(one.trait.body) == key:
            return one
    with suppress(NotFound):  # its advice could quote another project's trait
        id = resolve(tx, ref).id
        for one in found:
            if one.trait.id == id:
                return one
    raise NotFound(f'no trait {quoted(ref)}; "loregraph profile" lists them')


def unlearn(engine: Engine, turns: Mapping[str, float]) -> list[str]:
    """Erases from every profile what was learned from these turns. Names the profiles that it could not reach.

    `turns` has the time of each by its id, since another project may have a turn with the same id. What holds
    in other projects is not an agent's to erase, and is named instead.
    """
    from loregraph.engine.write import forgetting

    project = scopes.project_at(engine, ())
    unreached = []
    for path in profile_files.stored(engine):
        try:
            with _opened(engine.settings, path) as profile:
                with profile.store.read() as tx:
                    nodes = _all(tx)
                for node in nodes:
                    time = turns.get(node.props.get("turn", ""))
                    if time is None or not (project.is_origin_of(node) or node.date.timestamp() == time):
                        continue
                    if _is_an_agent(engine) and scopes.holds_elsewhere(node, nodes, project):
                        unreached.append(f'the profile of {path.stem} (run "loregraph profile remove {node.id}")')
                    else:
                        unreached += forgetting.forget(profile, node).copies
        except (Denied, Unavailable) as error:
            unreached.append(f"the profile of {path.stem} ({error})")
    return unreached


def wipe(settings: Settings, person: str | None) -> Forgotten:
    from loregraph.engine.write import forgetting

    with _opened(settings, _path(settings, person)) as engine:
        return forgetting.wipe(engine)
