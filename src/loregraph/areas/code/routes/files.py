"""Finds the routes that are files, as in Next.js and SvelteKit."""

import re
from collections.abc import Iterator

from loregraph.areas.code.routes.fitting import Fit, Mounts
from loregraph.areas.code.routes.handlers import Route
from loregraph.areas.code.routes.patterns import METHODS, Segments, segments
from loregraph.engine.lookups import read_from
from loregraph.language.names import exact_key, name_key
from loregraph.language.roles import FILE_ROLE
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_MOST_PAGES = 1000
_ROUTE_FILES = ("route", "page", "+server", "+page.server", "+page", "index")
_SCRIPTS = ("ts", "js", "tsx", "jsx", "svelte", "vue")
_ROUTE_FILE = re.compile(
    r"(?:^|/)(?:app/(?P<next>.*?)(?<![^/])(?:route|page)|routes/(?P<kit>.*?)\+(?:server|page(?:\.server)?)"
    r"|pages/(?P<pages>.*?)(?:(?<![^/])index)?)\.(?:[jt]sx?|svelte|vue)$"
)


def file_routes(tx: Transaction, method: str, asked: Segments) -> Iterator[tuple[Fit, Route]]:
    keys = [name_key(f"{stem}.{ending}") for stem in (*_ROUTE_FILES, *asked[-1:]) for ending in _SCRIPTS]
    for folder in ("pages/", "src/pages/"):  # where a file may be named after a parameter
        keys += tx.nodes.keys_from(exact_key(folder), _MOST_PAGES)
    named = tx.nodes.named(keys)
    for label in {label.id: label for labels in named.values() for label in labels}.values():
        found = _ROUTE_FILE.search(label.source.path) if label.source and label.kind == "file" else None
        if not found or label.lifecycle != "active":
            continue
        pattern = segments(re.sub(r"(?<![^/])(?:\([^/]*\)|@\w+)/", "", found[found.lastgroup or 0]))
        fit = Mounts(asked).fit(pattern, 0, None)
        if fit:
            for handler in _exported(tx, label, method, is_page=found.lastgroup != "pages"):
                yield fit, Route(handler)


def _exported(tx: Transaction, label: Label, method: str, *, is_page: bool) -> list[Node]:
    nodes = read_from(tx, label.source)
    file = next((node for node in nodes if node.id == label.id and FILE_ROLE not in node.props), None)
    if file is None:
        return []
    if re.search(r"(?:/route|\+server)\.\w+$", file.props["path"]):
        wanted = method or METHODS
        handlers = [node for node in nodes if re.fullmatch(wanted, node.title)]
        return handlers or ([file] if re.search(rf"\b(?:{wanted})\b", file.body) else [])
    if is_page and method not in ("", "GET"):
        actions = [node for node in nodes if node.title.startswith("actions.")]
        return actions or ([file] if re.search(r"\bconst actions\b", file.body) else [])
    default = re.findall(r"export default (?:⋯ )?(\w+)", file.body)
    main = (n for n in nodes if n.title in ("load", "default", *default) or "export default" in n.body[:200])
    return [next((node for node in main if node.parent == file.id), file)]
