"""What the ontology's operations return."""

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Edge, Node


@frozen
class Reasoned:
    premises: int
    """The edges that it had to go over again."""
    added: int
    retracted: int
    warnings: list[str]


@frozen
class Explanation:
    """The stated edges that a conclusion rests on, in their order, with their ends."""

    premises: list[Edge]
    nodes: list[Node]
    rules: list[str]


@frozen
class Fault:
    message: str
    ids: list[str]
    """The nodes at fault."""


@frozen
class Consistency:
    consistent: bool
    faults: list[Fault]
    warnings: list[str]


@frozen
class Loaded:
    """The kinds and relations that a file has defined, and how many nodes and edges it has added or changed."""

    kinds: list[str]
    relations: list[str]
    nodes: int
    edges: int
    warnings: list[str]


@frozen
class Written:
    location: str
    triples: int


@frozen
class Adopted:
    """What another reasoner has concluded beyond our own rules."""

    edges: int
    kinds: list[tuple[str, str]]
    """A node's id, and a kind that it turns out to be of. These are not stored."""


@frozen
class Likeness:
    relation: str
    score: float
