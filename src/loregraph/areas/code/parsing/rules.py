"""The pieces from which a language says how its expressions and types become chains."""

from collections.abc import Callable, Iterable, Mapping

from tree_sitter import Node

from loregraph.areas.code.facts import CALL, FROM, INSTANCE, MAPPING, OPTION, SEQUENCE, WRAP

_DEEPEST = 40
_MOST_ALTERNATIVES = 24
_OVER_ELEMENTS = """
    forEach foreach onEach map flatMap compactMap mapNotNull filter filterNot find first firstOrNull any all none
    exists forall contains count sumOf sortedBy sortBy groupBy associateBy
"""
OVER_ELEMENTS = frozenset(_OVER_ELEMENTS.split())
"""The methods of Kotlin's, Scala's and Swift's collections that hand each element to a lambda."""


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def then(chains: Iterable[str], *steps: str) -> list[str]:
    return [" ".join((chain, *steps)) for chain in chains] if steps else list(chains)


class Chains:
    """Turns a node into the chains that it may stand for. One without a rule has none."""

    def __init__(self, rules: Mapping[str, "Rule"], opened: Mapping[int, str]) -> None:
        """`opened` has the chain of each node that opens a scope, by the node's id."""
        self._rules = rules
        self._scopes = opened
        self._depth = 0

    def __call__(self, node: Node | None) -> list[str]:
        if node is None or self._depth == _DEEPEST:
            return []
        if (rule := self._rules.get(node.type)) is None:
            return [self._scopes[node.id]] if node.id in self._scopes else []
        self._depth += 1
        found = rule(self, node)
        self._depth -= 1
        return found if len(found) < 2 else list(dict.fromkeys(found))[:_MOST_ALTERNATIVES]

    def field(self, node: Node, name: str) -> list[str]:
        return self(node.child_by_field_name(name))

    def opened(self, node: Node) -> list[str]:
        """The chain of the scope that a node opens, if it opens one."""
        return [self._scopes[node.id]] if node.id in self._scopes else []

    def within(self, node: Node, chain: str) -> str:
        """The chain as it reads in the scope that a node opens."""
        return (
            chain if chain[0] == FROM or node.id not in self._scopes else f"{FROM}{self._scopes[node.id][2:]} {chain}"
        )

    def each(self, nodes: Iterable[Node]) -> list[str]:
        return [chain for node in nodes for chain in self(node)]


Rule = Callable[[Chains, Node], list[str]]


def name(_: Chains, node: Node) -> list[str]:
    return [written.decode()] if (written := node.text) else []


def fixed(chain: str) -> Rule:
    return lambda _, node: [chain]


def member(owner: str | int, named: str | int) -> Rule:
    """`a.b`, with each part given by its field or its place."""

    def rule(chains: Chains, node: Node) -> list[str]:
        owners = chains(_child(node, owner))
        return [f"{chain} {step}" for step in chains(_child(node, named)) for chain in owners] if owners else []

    return rule


def inner(part: str | int, *steps: str) -> Rule:
    """One part of the node, followed by the steps."""
    return lambda chains, node: then(chains(_child(node, part)), *steps)


def either(*fields: str) -> Rule:
    """Any of these parts, or of all the parts."""
    return lambda chains, node: chains.each(
        filter(None, map(node.child_by_field_name, fields)) if fields else parts(node)
    )


def sequence(chains: Chains, node: Node) -> list[str]:
    return _table(chains, node, SEQUENCE)


def mapping(chains: Chains, node: Node) -> list[str]:
    return _table(chains, node, MAPPING)


def _table(chains: Chains, node: Node, holder: str) -> list[str]:
    """A long table says nothing about which entry is meant."""
    return then(chains.each(parts(node)), WRAP + holder) if node.named_child_count <= _MOST_ALTERNATIVES else []


def positional(chains: Chains, node: Node) -> list[str]:
    return [f"{chain} {WRAP}{place}" for place, part in enumerate(parts(node)[:10]) for chain in chains(part)]


def construction(part: str) -> Rule:
    """`new T()`. The second chain serves where a function stands in for a class."""
    return lambda chains, node: [f"{chain} {step}" for chain in chains.field(node, part) for step in (CALL, INSTANCE)]


def generic(named: str | int, *, sequences: str = "", mappings: str = "", options: str = "", holders: str = "") -> Rule:
    """`Name<A, B>`, whose last part lists the arguments. A holder, such as a promise, counts as what it holds."""
    steps = dict.fromkeys(sequences.split(), (WRAP + SEQUENCE,)) | dict.fromkeys(mappings.split(), (WRAP + MAPPING,))
    known = steps | dict.fromkeys(options.split(), (WRAP + OPTION,)) | dict.fromkeys(holders.split(), ())

    def rule(chains: Chains, node: Node) -> list[str]:
        own = chains(_child(node, named))
        if not own or (after := known.get(own[0].rpartition(" ")[2])) is None:
            return own
        arguments = [argument for argument in parts(_child(node, -1)) if argument.type != "lifetime"]
        return then(chains.each(arguments[1:2] if after == (WRAP + MAPPING,) else arguments[:1]), *after)

    return rule


def dotted(*, sequences: str, mappings: str) -> Rule:
    """`a.Name<A, B>`, whose names and lists of arguments are all parts of one node. A container is itself as well."""
    holders = dict.fromkeys(sequences.split(), SEQUENCE) | dict.fromkeys(mappings.split(), MAPPING)

    def rule(chains: Chains, node: Node) -> list[str]:
        children = parts(node)
        path = [step for part in children if part.type.endswith("identifier") for step in chains(part)]
        if not path:
            return []
        if path[-1] not in holders or children[-1].type != "type_arguments":
            return [" ".join(path)]
        return [" ".join(path), *then(chains.each(parts(children[-1])[-1:]), WRAP + holders[path[-1]])]

    return rule


def _child(node: Node, part: str | int) -> Node | None:
    if isinstance(part, str):
        return node.child_by_field_name(part)
    children = parts(node)
    return children[part] if -len(children) <= part < len(children) else None
