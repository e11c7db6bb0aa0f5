"""The URL of a graph in PostgreSQL. No message repeats any part of one that could be its password."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from loregraph.model.errors import InvalidInput

_HOST = r"(?:\[[\w:.%]+\]|[^\s:@/?,\[\]]*)(?::\d{1,5})?"
_HOSTS = rf"{_HOST}(?:,{_HOST})*"
_URL = rf"postgres(?:ql)?://(?:([^:@/?]*)(:[^@/?]*)?@)?({_HOSTS})(/[^@?]*)?(?:\?([^@]*))?"
_NAMING = ("host", "hostaddr", "port", "dbname", "service", "user")
_DEFAULT_GRAPH = "default"


class Address(NamedTuple):
    name: str
    """The URL with only what tells one graph from another, which is safe to show."""
    graph: str
    connections: int
    has_password: bool
    primary: str
    replica: str | None

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Address({self.name!r})"  # never the password


Place = Path | Address | None
"""A file, a graph in a database, or None for memory."""


def address_of(url: str) -> Address:
    if not re.match("postgres(ql)?://", url):
        raise InvalidInput("a graph's URL must start with postgresql://")
    if not url.isprintable() or not (found := re.fullmatch(_URL, url)):
        raise InvalidInput(
            "the graph's URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE?graph=NAME, "
            "with %40, %2F and %3F for any @, / and ? in its parts"
        )
    user, password, hosts, database, query = (part or "" for part in found.groups())
    options = dict(pair.partition("=")[::2] for pair in query.split("&") if pair)
    graph, connections = unquote(options.pop("graph", _DEFAULT_GRAPH)), options.pop("connections", "10")
    replica = unquote(options.pop("replica", ""))
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}", graph):
        raise InvalidInput("graph in the URL must be up to 63 ASCII letters, digits, dots, hyphens and underscores")
    if not re.fullmatch("[1-9][0-9]{0,2}", connections):
        raise InvalidInput("connections in the URL must be a whole number from 1 to 999")
    if replica and not re.fullmatch(_HOSTS, replica):
        raise InvalidInput("replica in the URL must be HOST or HOST:PORT")

    def written(secret: str, at: str, kept: dict[str, str]) -> str:
        rest = "&".join(f"{name}={value}" for name, value in kept.items())
        return f"postgresql://{user}{secret}{'@' * bool(user or secret)}{at}{database}{'?' * bool(rest)}{rest}"

    naming = {name: value for name, value in options.items() if name in _NAMING}
    elsewhere = {name: value for name, value in options.items() if name not in ("host", "hostaddr", "port")}
    return Address(
        written("", hosts, naming | ({} if graph == _DEFAULT_GRAPH else {"graph": graph})),
        graph,
        int(connections),
        bool(password) or any("password" in name for name in options),
        written(password, hosts, options),
        written(password, replica, elsewhere | {"target_session_attrs": "any"}) if replica else None,
    )
