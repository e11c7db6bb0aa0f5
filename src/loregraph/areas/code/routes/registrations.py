"""A statement that registers an HTTP route, or puts a prefix before a group of them."""

from dataclasses import dataclass, field

from loregraph.areas.code.routes.patterns import Segments
from loregraph.areas.code.routes.source_text import names_in
from loregraph.model.nodes import Node

ACTIONS = (  # of a resource, as Rails and Django REST framework call them
    ("GET", "", ("index", "list")),
    ("POST", "", ("create",)),
    ("GET", "new", ("new",)),
    ("GET", ":id", ("show", "retrieve")),
    ("GET", ":id/edit", ("edit",)),
    ("PUT", ":id", ("update",)),
    ("PATCH", ":id", ("partial_update", "update")),
    ("DELETE", ":id", ("destroy",)),
)


@dataclass(frozen=True)
class Registration:
    holder: Node
    """The symbol or file that has the statement."""
    line: int
    """That of the path, or of the handler for one of several methods."""
    lines: range
    """Those of the whole statement."""
    own: Segments
    prefix: Segments = ()
    """What the groups of the same file put before it."""
    methods: frozenset[str] = field(default_factory=frozenset)
    """Empty for any."""
    word: str = ""
    """The name of the call or annotation, in lower case."""
    receiver: str = ""
    """The variable that it is called on."""
    assigned: str = ""
    """The variable that gets its result."""
    arguments: str = ""
    """The text that may name a handler or a router, up to the start of any inline function."""
    is_inline: bool = False
    is_annotation: bool = False
    is_group: bool = False
    controller: str = ""
    """As `admin/users`, where a convention finds the handler."""
    actions: tuple[str, ...] = ()
    """The names that the handler may have in its controller or class."""

    @property
    def pattern(self) -> Segments:
        return self.prefix + self.own

    @property
    def names(self) -> list[str]:
        """Those in its arguments, in order."""
        return names_in(self.arguments)
