"""A GraphQL server as a graph.

Each object type that a field of the query lists is a type of node. Its scalars are its properties, and its fields of
other such types are its edges.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from loregraph.areas.exchange.results import EdgeType, NodeType, Shape
from loregraph.areas.exchange.sources import Key, likely_key
from loregraph.areas.exchange.sources.web import Web
from loregraph.drivers.addresses import Remote
from loregraph.model.errors import InvalidInput, Unavailable

_PAGE = 100
_TYPE = "type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }"
_FIELDS = f"fields {{ name {_TYPE} args {{ name defaultValue {_TYPE} }} }}"
_INTROSPECTION = f"{{ __schema {{ queryType {{ name }} types {{ kind name {_FIELDS} }} }} }}"
_NAME = re.compile("[_A-Za-z][_0-9A-Za-z]*")
_SIZES = ("limit", "first", "take", "perPage", "per_page", "pageSize", "page_size", "size", "count")
_OFFSETS = ("offset", "skip", "start")
_MOST_AT_ONCE = 10_000


class _Field(NamedTuple):
    name: str
    type: str
    is_list: bool
    is_scalar: bool
    arguments: frozenset[str]


class _Way(NamedTuple):
    """How a field leads to objects of a type: directly, or through a connection's `nodes` or `edges` and `node`."""

    field: _Field
    steps: tuple[str, ...]
    type: str
    has_pages: bool


class GraphQL:
    def __init__(self, remote: Remote) -> None:
        self._remote, self._web = remote, Web(remote)
        self._types: dict[str, dict[str, _Field]] = {}
        self._listings: dict[str, _Way] = {}

    def shape(self) -> Shape:
        with self._remote.failing(KeyError, TypeError, AttributeError):
            schema = self._web.post({"query": _INTROSPECTION})["data"]["__schema"]
            objects = (type for type in schema["types"] if type["kind"] == "OBJECT" and type["name"][:2] != "__")
            self._types = {type["name"]: _fields(type["fields"]) for type in objects}
            ways = [self._way(field) for field in self._types[schema["queryType"]["name"]].values()]
        nodes: dict[str, NodeType] = {}
        # Of `users` and `activeUsers`, the shorter name is likelier to list all.
        for way in sorted(ways, key=lambda way: (not way.field.name.startswith("all"), len(way.field.name))):
            scalars = {name: one.type for name, one in self._types.get(way.type, {}).items() if one.is_scalar}
            key = likely_key(scalars) or next((name for name in scalars if scalars[name] == "ID"), None)
            if scalars and (way.steps or way.field.is_list) and way.type not in nodes:
                self._listings[way.type] = way
                key = key or ("name" if "name" in scalars else None)
                nodes[way.type] = NodeType(way.type, scalars, key, proposed=key is not None)
        edges = [
            EdgeType(label, field.name, end, {})
            for label in nodes
            for field in self._types[label].values()
            if (end := self._way(field).type) in nodes
        ]
        return Shape(list(nodes.values()), edges)

    def nodes(self, label: str, key: Key, properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        names = [_needed(key), *properties]
        return ([item.get(name) for name in names] for item in self._all(label, " ".join(names)))

    def edges(self, type: EdgeType, keys: tuple[Key, Key], properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        start, end = map(_needed, keys)
        way = self._way(self._types[type.start][type.label])
        before, count, earlier = 0, 0, None
        with self._remote.failing(KeyError, TypeError, AttributeError):
            while True:  # each round takes one more page of every node's edges
                paging, goes_on = (f"first: {_PAGE}", False) if way.has_pages else _paging(way.field, before, count)
                items = list(self._all(type.start, f"{start} {_selection(way, end, paging)}"))
                if way.has_pages and any(
                    one[type.label] and one[type.label]["pageInfo"]["hasNextPage"] for one in items
                ):
                    raise InvalidInput(f"a {type.start} has more than {_PAGE} {type.label}; map the other direction")
                ends = [
                    [(item[start], other[end]) for other in _reached(item[type.label], way.steps)] for item in items
                ]
                yield from (pair for pairs in ends for pair in pairs)
                if not (goes_on and any(ends)) or ends == earlier:
                    return
                before, count, earlier = before + 1, count + max(map(len, ends)), ends

    def close(self) -> None:
        self._web.close()

    def _way(self, field: _Field) -> _Way:
        inner = {} if field.is_list else self._types.get(field.type, {})
        has_pages = "pageInfo" in inner and {"first", "after"} <= field.arguments
        if "edges" in inner and (node := self._types.get(inner["edges"].type, {}).get("node")):
            return _Way(field, ("edges", "node"), node.type, has_pages)
        if (items := inner.get("nodes") or inner.get("items")) and items.is_list and not likely_key(inner):
            return _Way(field, (items.name,), items.type, has_pages)
        return _Way(field, (), field.type, False)

    def _all(self, label: str, selected: str) -> Iterator[dict[str, Any]]:
        way, pages, count, cursor, earlier = self._listings[label], 0, 0, "", None
        with self._remote.failing(KeyError, TypeError, AttributeError):
            while True:
                paging, goes_on = (
                    (f"first: {_PAGE}{cursor}", True) if way.has_pages else _paging(way.field, pages, count)
                )
                found = self._web.post({"query": f"{{ {_selection(way, selected, paging)} }}"})["data"][way.field.name]
                if found is None or found == earlier:
                    raise Unavailable(f"{way.field.name} gives {'the same page again' if found else 'null'}")
                yield from (items := list(_reached(found, way.steps)))
                pages, count, earlier = pages + 1, count + len(items), found
                if paging and not goes_on and count >= _MOST_AT_ONCE:
                    raise InvalidInput(
                        f"{way.field.name} has {count:,} entries or more, and no way to ask for the rest"
                    )
                if not (found["pageInfo"]["hasNextPage"] if way.has_pages else goes_on and items):
                    return
                cursor = f", after: {json.dumps(found['pageInfo']['endCursor'])}" if way.has_pages else ""


def _fields(described: Sequence[Any]) -> dict[str, _Field]:
    """Those that can be asked for without an argument."""
    fields = {}
    for field in described:
        layers = [field["type"]]
        while layers[-1].get("ofType"):
            layers.append(layers[-1]["ofType"])
        demanding = any(one["type"]["kind"] == "NON_NULL" and one["defaultValue"] is None for one in field["args"])
        if _NAME.fullmatch(field["name"]) and not demanding:
            is_list, is_scalar = any(one["kind"] == "LIST" for one in layers), layers[-1]["kind"] in ("SCALAR", "ENUM")
            arguments = frozenset(one["name"] for one in field["args"])
            fields[field["name"]] = _Field(field["name"], str(layers[-1]["name"]), is_list, is_scalar, arguments)
    return fields


def _paging(field: _Field, pages: int, count: int) -> tuple[str, bool]:
    """The arguments that ask for what follows so many pages and entries, and whether more can be asked for."""
    size, offset = (next((name for name in names if name in field.arguments), None) for names in (_SIZES, _OFFSETS))
    place = f"{offset}: {count}" if offset else f"page: {pages + 1}" * ("page" in field.arguments)
    return ", ".join(filter(None, (size and f"{size}: {_PAGE if place else _MOST_AT_ONCE}", place))), bool(place)


def _selection(way: _Way, selected: str, arguments: str) -> str:
    for step in reversed(way.steps):
        selected = f"{step} {{ {selected} }}"
    pages = " pageInfo { hasNextPage endCursor }" * way.has_pages
    return f"{way.field.name}{f'({arguments})' * bool(arguments)} {{ {selected}{pages} }}"


def _reached(value: Any, steps: Sequence[str]) -> Iterator[dict[str, Any]]:
    for item in value if isinstance(value, list) else [value]:
        if item is not None:
            yield from _reached(item[steps[0]], steps[1:]) if steps else [dict(item.items())]


def _needed(key: Key) -> str:
    if key is None:
        raise InvalidInput("GraphQL has no internal ids, so each type in the mapping needs a key")
    return key
