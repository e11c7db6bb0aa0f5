"""The kinds of node and the relations between them, as data. Areas add their own to the core's."""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from typing import Any, TypeVar

from loregraph.model.errors import InvalidInput, did_you_mean, quoted
from loregraph.model.frozen import frozen, replace
from loregraph.model.nodes import Node
from loregraph.model.packs import NO_PACK, Pack

OUR_PAST = "did(?:n't)? (?:i|we|you)|(?:i|we|you) (?:said|asked|told|discussed|decided|agreed|tried)|last time"
"""The words of a question that what was said or noted answers better than a manual does."""
ANY_STATUS = ("*",)
"""Or none, but not a retired one."""
DEFAULT_LANE = "notes"

Trust = Callable[[Any, Collection[str]], Mapping[str, float]]


@frozen
class Retrieval:
    """How one kind is treated within its lane."""

    asked_for: str = ""
    """A pattern for the words, in lower case, by which a question asks for this kind of thing."""
    listed_by: str = ""
    """Likewise for a question that asks only for a list of this kind: of the open ones, if it has statuses."""
    general: bool = False
    """Whether it applies to subjects that it does not name, as a tool or a rule does."""
    authority: float = 0.0
    """From -1 to 1: whom a close contest in a ranking goes to. Below 0, it is never offered unasked."""
    trust: Trust | None = None
    """From a transaction and ids, says from -1 to 1 how well those have served."""
    brings: tuple[str, ...] = ()
    """The relations to what must be quoted with it in a context. Within its own kind, only those that lead to it."""
    accompanies: tuple[str, ...] = ()
    """The statuses with which it comes into a context that concerns the code which it is about, or `ANY_STATUS`."""
    standing: tuple[str, ...] = ()
    """The statuses with which it comes into every context."""


@frozen
class Recorded:
    """How a kind's nodes are indexed if Loregraph has recorded them from an agent's work."""

    lane: str
    entry: Callable[[Node], Any]
    """Returns a node's `store.values.Entry`."""


Props = tuple[tuple[str, tuple[str, ...]], ...]
"""The names of props, each with the values that it may have."""


@frozen
class Voice:
    """The nodes of a kind that may be quoted as a later word on the same thing as another statement."""

    weight: float = 1.0
    """How far their word counts. At 0 they only repeat other statements, and are never the later word."""
    props: Props = ()
    without_prop: str | None = None
    is_commentary: bool = False
    """Whether they mostly tell of what others have decided, as an agent's replies do."""
    is_narration: Callable[[Any, Any], bool] | None = None
    """From a transaction and a passage, says whether that was only said on the way, and so does not count."""
    correction: Props = ()
    """Those of one that corrects what came just before it."""


@frozen
class Kind:
    name: str
    description: str
    parent: str | None = None
    markdown: bool = True
    """Whether headings and links in the body mean something."""
    searchable: bool = True
    lane: str = DEFAULT_LANE
    """The part of the index that holds its passages: one word in lower case. Each lane is searched on its own."""
    role_lanes: tuple[str, ...] = ()
    """The roles of a file that have a lane of the same name, which then takes the place of `lane`."""
    recorded: Recorded | None = None
    """It applies to those of its nodes that have the prop `recorded`."""
    secondary: bool = False
    """Whether it repeats what other nodes say, and so is searched only when its kind is asked for."""
    background: bool = False
    """Whether its nodes only record how others came to be. They have no importance, and neither they nor the edges
    that have them as their `domain` are listed or drawn unasked.
    """
    found_when_archived: bool = False
    handlers: object = None
    """Its `engine.manifest.Handlers`, if it has code of its own."""
    quoter: Callable[["Kind"], Any] | None = None
    """The subclass of `engine.retrieval.quoter.Quoter` that cites and quotes its nodes, if they need one."""
    retrieval: Retrieval = Retrieval()
    voices: tuple[Voice, ...] = ()
    """With any, its nodes and those of its subkinds are statements, which are quoted with the later ones."""
    cited: tuple[str, ...] = ()
    """The props that say more than the kind does, and so stand with it in a citation."""
    statuses: tuple[str, ...] = ()
    """All that it may be given, if there is a limit. It starts with the first."""
    cautions: tuple[str, ...] = ()
    """The statuses that a reader is warned of, and the props that warn when they are true."""
    has_branch: bool = False
    """Whether its nodes note their git branch, which a citation names for as long as that is not merged."""
    retired: tuple[str, ...] = ()
    """The statuses with which it has no trust, and is not brought along with another node."""
    known_by_name: bool = False
    """Whether its text says too little to know it by after a move."""
    has_unread_parts: bool = False
    """Whether a name such as `whole.part` may be right although no node has it."""
    versioned: bool = False
    """Whether its revisions are kept although it is read from a source."""
    append_only: bool = False
    """Whether it is written only by its own operation, and never edited."""
    fades: bool = False
    """Whether upkeep archives it once it has lost its importance."""
    lasting: tuple[str, ...] = ()
    """The statuses and the props with which it never fades."""
    aliases: str = ""
    """Other names for it, with spaces between."""
    alias_props: tuple[tuple[str, str], ...] = ()
    """The props that one starts with if it is added by one of those."""
    aligned: str = ""
    """The classes that it falls under beside its parent, with spaces between: kinds, `prefix:Name` or IRIs."""
    disjoint: str = ""
    """The classes that nothing of this kind can also fall under."""
    iri: str = ""
    """That of one from a user's domain."""

    @property
    def is_plain(self) -> bool:
        """Whether an import may make one. Other kinds have rules or a shape that it must not get around."""
        special = (self.handlers, self.append_only, self.secondary, self.retrieval.standing)
        return self.searchable and not any(special)

    def accompanies_code(self, status: str | None) -> bool:
        """Whether a node with this status is given with the code that it is about."""
        statuses = self.retrieval.accompanies
        return status not in self.retired if statuses == ANY_STATUS else status in statuses


@frozen
class Relation:
    name: str
    description: str
    forgotten_with_target: bool = False
    parent: str | None = None
    managed: bool = False
    """Whether the product acts on its edges, so that no rule may conclude one."""
    reserved_props: bool = False
    """Whether only the product may set the props of its edges."""
    structural: bool = False
    """Whether its edges only say what a node is made of, and so are no backlinks."""
    inverse: str = ""
    transitive: bool = False
    symmetric: bool = False
    chains: tuple[str, ...] = ()
    """Each names the relations which, one after the other, imply it. `^name` goes against the edge."""
    acyclic: bool = False
    functional: bool = False
    """Whether a node may have only one target."""
    domain: str = ""
    range: str = ""
    """The kinds that its start and its end are. This and the rest are written as in `Kind`."""
    aliases: str = ""
    aligned: str = ""
    disjoint: str = ""
    iri: str = ""


_AS_NOTE = Retrieval(asked_for=OUR_PAST, accompanies=ANY_STATUS)
CORE_KINDS = (
    Kind(
        "note",
        "Something worth remembering.",
        aliases="memory memo remark",
        aligned="prov:Entity",
        retrieval=_AS_NOTE,
        voices=(Voice(),),
    ),
    Kind(
        "fact",
        "A note that states one thing as true.",
        parent="note",
        aliases="statement assertion",
        retrieval=_AS_NOTE,
    ),
    Kind(
        "decision",
        "A note of what was decided, and why.",
        parent="note",
        aliases="adr rule dead_end",
        retrieval=replace(_AS_NOTE, asked_for=f"{OUR_PAST}|decisions?", listed_by="decisions"),
    ),
    Kind("entity", "Something with a name.", aliases="thing object", aligned="bfo:0000001"),
    Kind(
        "person",
        "A person.",
        parent="entity",
        aliases="human user individual people",
        aligned="bfo:0000040 foaf:Person schema:Person prov:Person",
        disjoint="organization",
    ),
    Kind(
        "organization",
        "A company, team or other group.",
        parent="entity",
        aliases="organisation org company team",
        aligned="bfo:0000040 foaf:Organization schema:Organization prov:Organization",
    ),
    Kind(
        "system",
        "A service, program or machine.",
        parent="entity",
        aliases="service application app component",
        aligned="bfo:0000004",
    ),
    Kind("concept", "An idea or a term of the trade.", aliases="idea term", aligned="skos:Concept"),
    Kind("event", "Something that happened or will.", aliases="happening", aligned="bfo:0000015 schema:Event"),
)
CORE_RELATIONS = (
    Relation(
        "about",
        "The knowledge concerns the target. To an extracted node, this is an anchor.",
        managed=True,
        reserved_props=True,
        aliases="concerns regarding",
        aligned="schema:about",
    ),
    Relation("contradicts", "The two cannot both be true.", symmetric=True, aliases="conflicts_with refutes"),
    Relation(
        "depends_on",
        "It needs the target.",
        transitive=True,
        aliases="requires needs relies_on dependency",
        aligned="dcterms:requires",
    ),
    Relation(
        "derived_from",
        "It was made from the target, and is forgotten with it.",
        forgotten_with_target=True,
        aligned="prov:wasDerivedFrom",
    ),
    Relation("generated_from", "It was promoted or generated from the target.", aligned="prov:wasDerivedFrom"),
    Relation("links_to", "Its text links to the target.", managed=True),
    Relation("mentions", "Its text names the target.", managed=True, aligned="schema:mentions"),
    Relation(
        "part_of",
        "It belongs to the target.",
        structural=True,
        transitive=True,
        acyclic=True,
        aliases="belongs_to component_of contained_in",
        aligned="dcterms:isPartOf schema:isPartOf bfo:0000050",
    ),
    Relation(
        "related_to",
        "The two bear on each other.",
        symmetric=True,
        aliases="related relates_to associated_with see_also",
        aligned="skos:related",
    ),
    Relation(
        "supersedes",
        "It replaces the target, which then ranks lower and names it.",
        managed=True,
        acyclic=True,
        aliases="replaces obsoletes",
        aligned="dcterms:replaces",
    ),
    Relation("supports", "It is evidence for the target.", aliases="confirms evidence_for"),
    Relation("uses", "It makes use of the target.", aliases="utilizes consumes"),
)

Entry = TypeVar("Entry", Kind, Relation)


_ADDED = "Added by a pack or a domain."


class _Kinds(dict[str, Kind]):
    def __missing__(self, name: str) -> Kind:
        """A stored node may have a kind that another process has only just added."""
        return Kind(name, _ADDED)


Terms = Mapping[str, Mapping[str, Any]]
"""What a user's domain says of each kind, or of each relation: some of its fields."""


class Schema:
    """Every kind and relation that a graph accepts."""

    def __init__(
        self,
        kinds: Iterable[Kind],
        relations: Iterable[Relation],
        nameless: Collection[Callable[[Node], bool]],
        protected: Collection[str],
    ) -> None:
        self._nameless, self._protected = nameless, protected
        self.own_kinds = {kind.name: kind for kind in (*CORE_KINDS, *kinds)}
        self.own_relations = {relation.name: relation for relation in (*CORE_RELATIONS, *relations)}
        self.kinds, self.relations = _Kinds(self.own_kinds), self.own_relations
        self.pack = NO_PACK
        self.left_out: tuple[str, ...] = ()
        """The kinds that an exclusive pack does not have."""

    def adopt(self, pack: Pack, kinds: Iterable[Terms], relations: Iterable[Terms]) -> None:
        """With what packs and domains have added."""
        self.kinds = _with_lanes(_extended(self.own_kinds, kinds, Kind), self.own_kinds)
        self.relations = _extended(self.own_relations, relations, Relation)
        kept = set(self.with_subkinds([*self._protected, *pack.kinds]) if pack.mode == "exclusive" else self.kinds)
        self.pack = pack
        self.left_out = tuple(name for name, kind in self.kinds.items() if name not in kept and not kind.secondary)

    def with_terms(self, kinds: Terms) -> "Schema":
        """As it would be with these kinds."""
        other = copy(self)
        other.kinds = _with_lanes(_extended(self.kinds, [kinds], Kind), self.own_kinds)
        return other

    def check_in_pack(self, kind: str = "", relation: str = "") -> None:
        """For what someone adds. What is read from a source is stored whatever the pack."""
        usual = (*self.pack.relations, *(core.name for core in CORE_RELATIONS))
        if kind in self.left_out or (relation and self.pack.mode == "exclusive" and relation not in usual):
            raise InvalidInput(f"{kind or relation} is not in the exclusive pack {quoted(self.pack.name)}")

    def is_nameless(self, node: Node) -> bool:
        """Whether an area has said that the node's title and aliases are not to find it."""
        return any(test(node) for test in self._nameless)

    def with_subrelations(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name, relation in self.relations.items() if name in names or relation.parent in names)

    @property
    def background_kinds(self) -> tuple[str, ...]:
        return tuple(kind.name for kind in self.kinds.values() if kind.background)

    def relations_shown(self, start_kind: str = "") -> tuple[str, ...] | None:
        """The relations to follow when none are asked for, from a node of that kind. None stands for all."""
        hidden = self.background_kinds
        if start_kind in hidden:
            return None
        return tuple(relation.name for relation in self.relations.values() if relation.domain not in hidden)

    def kind(self, name: object) -> Kind:
        return _look_up("kind", name, self.kinds)

    def relation(self, name: object) -> Relation:
        return _look_up("relation", name, self.relations)

    def with_subkinds(self, names: Iterable[object]) -> tuple[str, ...]:
        found = [self.kind(name).name for name in names]
        below: dict[str, list[str]] = {}
        for kind in self.kinds.values():
            for above in (kind.parent or "", *kind.aligned.split()):
                below.setdefault(above, []).append(kind.name)
        for name in found:  # the list grows as it is read
            found += below.pop(name, ())
        return tuple(dict.fromkeys(found))


def _extended(own: Mapping[str, Entry], additions: Iterable[Terms], new: type[Entry]) -> dict[str, Entry]:
    entries = dict(own)
    added: list[tuple[str, Mapping[str, Any]]] = [term for terms in additions for term in terms.items()]
    for name, fields in added:
        entry: Kind | Relation = entries.get(name) or new(name, _ADDED)
        said: dict[str, Any] = dict(vars(entry))
        entries[name] = new(**_with(said, fields))
    return entries


def _with_lanes(kinds: Mapping[str, Kind], own: Collection[str]) -> _Kinds:
    """Gives each added kind the lane of its nearest ancestor that is built in."""
    found = _Kinds(kinds)
    for name in kinds.keys() - own:
        above, seen = found[name], {name}
        while above.name not in own and above.parent and above.parent not in seen:
            seen.add(above.parent)
            above = found[above.parent]
        found[name] = replace(found[name], lane=above.lane)
    return found


def _with(said: dict[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """Lists add up, and of any other field the first word holds."""
    for field, value in fields.items():
        if field == "chains":
            said[field] = tuple(dict.fromkeys((*said[field], *value)))
        elif field in ("aligned", "disjoint", "domain", "range"):
            said[field] = " ".join(dict.fromkeys(f"{said[field]} {value}".split()))
        elif said[field] in ("", None, False, _ADDED):
            said[field] = value
    return said


def _look_up(what: str, name: object, entries: Mapping[str, Entry]) -> Entry:
    if isinstance(name, str) and name in entries:
        return entries[name]
    word = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if word not in entries:
        if aliased := next((entry for entry in entries.values() if word in entry.aliases.split()), None):
            return aliased
        advice = did_you_mean(word, entries) or f"; the {what}s are {', '.join(sorted(entries))}"
        raise InvalidInput(f"no {what} {quoted(name)}{advice}")
    return entries[word]
