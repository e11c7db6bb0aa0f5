"""Finds the saved chats and results that quote a node."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from loregraph.model.nodes import Node

_RUN = 4  # words; fewer in a row are often shared by chance


def quoting(values: Mapping[str, Any], nodes: Collection[Node]) -> dict[str, Any]:
    """Those of the JSON values that cite one of the nodes, or repeat a run of its words."""
    texts = {key: "\n".join(_strings(value)) for key, value in values.items()}
    if not texts:
        return {}
    runs = {key: set(_runs(text)) for key, text in texts.items()}
    wanted = set[tuple[str, ...]]().union(*runs.values())
    repeated = {run for node in nodes for run in _runs(node.body) if run in wanted}
    refs = {node.id for node in nodes}
    for source in {node.source for node in nodes if node.source}:
        refs |= {f"[{source}", f"[{source.path}"}
    return {key: values[key] for key, text in texts.items() if runs[key] & repeated or any(ref in text for ref in refs)}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return (tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1))
