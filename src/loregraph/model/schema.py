"""The kinds of node and the relations between them, as data. Areas add their own to the core's."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

from loregraph.model.errors import InvalidInput, did_you_mean, quoted
from loregraph.model.packs import NO_PACK, PROTECTED, Pack


class Kind(NamedTuple):
    name: str
    description: str
    parent: str | None = None
    markdown: bool = True
    """Whether headings and links in the body mean something."""
    searchable: bool = True
    secondary: bool = False
    """Whether it repeats what other nodes say, and so is searched only when its kind is asked for."""
    found_when_archived: bool = False
    plentiful: bool = False
    """Whether a project has so many of them that search and context must keep room for the other kinds."""
    indexing: str = ""
    """A module whose functions `entry` and `quotation` index and quote a node in place of the engine's."""
    derive: str = ""
    """`module:name` of a function that reads more from a node's text at every write."""
    trust: str = ""
    """`module:name` of a function of a transaction and ids, which says from -1 to 1 how well those have served."""
    brings: tuple[str, ...] = ()
    """The relations to what must be quoted with it in a context. Within its own kind, only those that lead to it."""
    cited: tuple[str, ...] = ()
    """The props that say more than the kind does, and so stand with it in a citation."""
    cautions: tuple[str, ...] = ()
    """The statuses that a reader is warned of."""
    retired: tuple[str, ...] = ()
    """The statuses with which it has no trust, and is not brought along with another node."""
    accompanies: tuple[str, ...] = ()
    """The statuses with which it comes into a context that concerns the code which it is about."""
    general: bool = False
    """Whether it applies to subjects that it does not name, as a tool or a rule does."""
    standing: tuple[str, ...] = ()
    """The statuses with which it comes into every context."""
    authority: float = 0.0
    """From -1 to 1: whom a close contest in a ranking goes to. Below 0, it is never offered unasked."""
    rules: str = ""
    """A module with the functions of `engine.rules.Rules`."""
    versioned: bool = False
    """Whether its revisions are kept although it is read from a source."""
    append_only: bool = False
    """Whether it is written only by its own operation, and never edited."""


class Relation(NamedTuple):
    name: str
    description: str
    forgotten_with_target: bool = False
    parent: str | None = None


CORE_KINDS = (
    Kind("note", "Something worth remembering."),
    Kind("fact", "A note that states one thing as true.", parent="note"),
    Kind("decision", "A note of what was decided, and why.", parent="note"),
    Kind("entity", "Something with a name."),
    Kind("person", "A person.", parent="entity"),
    Kind("organization", "A company, team or other group.", parent="entity"),
    Kind("system", "A service, program or machine.", parent="entity"),
    Kind("concept", "An idea or a term of the trade."),
    Kind("event", "Something that happened or will."),
)
CORE_RELATIONS = (
    Relation("about", "The knowledge concerns the target. To an extracted node, this is an anchor."),
    Relation("contradicts", "The two cannot both be true."),
    Relation("depends_on", "It needs the target."),
    Relation("derived_from", "It was made from the target, and is forgotten with it.", forgotten_with_target=True),
    Relation("generated_from", "It was promoted or generated from the target."),
    Relation("links_to", "Its text links to the target."),
    Relation("mentions", "Its text names the target."),
    Relation("part_of", "It belongs to the target."),
    Relation("related_to", "The two bear on each other."),
    Relation("supersedes", "It replaces the target, which then ranks lower and names it."),
    Relation("supports", "It is evidence for the target."),
    Relation("uses", "It makes use of the target."),
)

Entry = TypeVar("Entry", Kind, Relation)


_ADDED = "Added by a schema pack."


class _Kinds(dict[str, Kind]):
    def __missing__(self, name: str) -> Kind:
        """A stored node may have a kind that another process has only just added."""
        return Kind(name, _ADDED)


class Schema:
    """Every kind and relation that a graph accepts."""

    def __init__(self, kinds: Iterable[Kind], relations: Iterable[Relation]) -> None:
        self.kinds = _Kinds({kind.name: kind for kind in (*CORE_KINDS, *kinds)})
        self.plentiful = frozenset(kind.name for kind in self.kinds.values() if kind.plentiful)
        self.relations = {relation.name: relation for relation in (*CORE_RELATIONS, *relations)}
        self.pack = NO_PACK
        self.left_out: tuple[str, ...] = ()
        """The kinds that an exclusive pack does not have."""

    def adopt(self, pack: Pack, kinds: Iterable[str], relations: Iterable[str]) -> None:
        """With the names that this pack and earlier ones have added."""
        self.kinds = _Kinds({name: Kind(name, _ADDED) for name in kinds} | self.kinds)
        self.relations = {name: Relation(name, _ADDED) for name in relations} | self.relations
        kept = self.with_subkinds([*PROTECTED, *pack.kinds]) if pack.mode == "exclusive" else self.kinds
        self.pack, self.left_out = (
            pack,
            tuple(name for name, kind in self.kinds.items() if name not in kept and not kind.secondary),
        )

    def check_in_pack(self, kind: str = "", relation: str = "") -> None:
        """For what someone adds. What is read from a source is stored whatever the pack."""
        usual = (*self.pack.relations, *(core.name for core in CORE_RELATIONS))
        if kind in self.left_out or (relation and self.pack.mode == "exclusive" and relation not in usual):
            raise InvalidInput(f"{kind or relation} is not in the exclusive pack {quoted(self.pack.name)}")

    def with_subrelations(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name, relation in self.relations.items() if name in names or relation.parent in names)

    def kind(self, name: object) -> Kind:
        return _look_up("kind", name, self.kinds)

    def relation(self, name: object) -> Relation:
        return _look_up("relation", name, self.relations)

    def with_subkinds(self, names: Iterable[object]) -> tuple[str, ...]:
        found = [self.kind(name).name for name in names]
        for name in found:  # the list grows as it is read
            found += [kind.name for kind in self.kinds.values() if kind.parent == name]
        return tuple(dict.fromkeys(found))


def _look_up(what: str, name: object, entries: Mapping[str, Entry]) -> Entry:
    if isinstance(name, str) and name in entries:
        return entries[name]
    word = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if word not in entries:
        advice = did_you_mean(word, entries) or f"; the {what}s are {', '.join(sorted(entries))}"
        raise InvalidInput(f"no {what} {quoted(name)}{advice}")
    return entries[word]
