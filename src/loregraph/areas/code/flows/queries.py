"""Tells from its text whether a function queries a database, or writes to one."""

import re

from loregraph.areas.code.excerpts import source_lines
from loregraph.areas.code.flows.calls import is_declaration
from loregraph.model.nodes import Node

_QUERY = (
    r"\b(?:[dD][bB]|tx|conn|connection|cursor|pool|knex|prisma|client\.\w+)\b[\w.()]*\."
    r"(?i:query|exec|find|first|where|create|save|insert|update|upsert|delete|select|commit|scalar|count|get\b)\w*\("
    r"|\b(?:raw_?[qQ]uery|sqlx::query\w*!?|session\.(?:query|exec|scalar|commit)\w*)\(|\$queryRaw"
    r"|\.(?:objects|query)\.\w+\(|\b[A-Z]\w+(?:\.|::)(?:where|find_by|findOrFail)\b"
)
_SQL = r"\b(?:SELECT\b|INSERT INTO|UPDATE \w+|DELETE FROM)"
_WRITE = r"(?i)\.(?:create|save|insert|update|upsert|delete|commit)\w*\(|\b(?:insert into|delete from|update \w+\s+set)"


def query_lines(node: Node, within: range | None = None) -> dict[int, str]:
    """Returns by number the lines at which a function seems to query a database."""
    for pattern in (_QUERY, _SQL) if node.parent or within else ():
        found = {
            number: text
            for number, text in (source_lines(node) if re.search(pattern, node.body) else {}).items()
            if (not within or number in within) and re.search(pattern, text) and not re.match(r"\s*(?://|#|\*)", text)
        }
        if found:
            return found
    return {node.props["line"]: ""} if "Repository." in node.title and is_declaration(node) else {}


def write_lines(node: Node) -> list[int]:
    queries, lines = query_lines(node), source_lines(node).items()
    return [at for at, text in lines if re.search(_WRITE, text) and (at in queries or re.search(_SQL, text))]


def writes(node: Node) -> bool:
    """A declared method has only its name to tell by."""
    return bool(node.parent and re.search(_WRITE, f"{node.title}(" if is_declaration(node) else node.body))
