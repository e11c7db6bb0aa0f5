"""A finding's tags, and what some of them mean."""

import re
from collections.abc import Iterable

from loregraph.areas.findings import CHANNEL, IMPORTED, NATIVE
from loregraph.language.decoding import clean
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.nodes import Node

EPHEMERAL = frozenset({"ephemeral", "temp", "scratch", "test", "demo"})
PERMANENT = frozenset({"permanent", "foundational", "architecture", "decision"})
_PERMANENT_TYPES = ("architectural_decision", "learning", "pattern")
_NOTIFY = "notify-agent-"
_SOURCE = re.compile(r"source-.+-memory")


def normalised(tags: object) -> tuple[str, ...]:
    given = tuple(tags) if isinstance(tags, list | tuple | set | frozenset) else checks.several("tags", tags)
    found = tuple(dict.fromkeys(map(_normal, given)))
    if len(found) > limits.FINDING_TAGS:
        raise InvalidInput(f"there are {len(found):,} tags; the limit is {limits.FINDING_TAGS}")
    return found


def _normal(tag: object) -> str:
    text = " ".join(clean(checks.text("a tag", tag, limits.QUERY_CHARACTERS)).casefold().split())
    if not text.startswith(_NOTIFY):  # an agent's name must stay as it is
        text = re.sub(r"[\s_-]+", "-", text).strip("-") or text
    return checks.text(f"the tag {quoted(text[:30])}", text, limits.NAME_CHARACTERS)


def is_source(tag: str) -> bool:
    return _SOURCE.fullmatch(tag) is not None


def is_channel(tag: str) -> bool:
    return tag.startswith("channel-")


def is_topic(tag: str) -> bool:
    """Whether it says what a finding is about, and not how to keep or deliver it."""
    return not (tag in EPHEMERAL | PERMANENT | {"rollup"} or is_source(tag) or tag.startswith((_NOTIFY, "to-")))


def addressed(tags: Iterable[str]) -> set[str]:
    return {tag.removeprefix(_NOTIFY) for tag in tags if tag.startswith(_NOTIFY)}


def is_permanent(node: Node) -> bool:
    return node.props.get("type") in _PERMANENT_TYPES or not PERMANENT.isdisjoint(node.tags)


def tier(node: Node) -> str:
    """The kind that follows from its tags and summary."""
    if any(map(is_source, node.tags)):
        return IMPORTED
    directed = any(map(is_channel, node.tags)) and any(tag.startswith("to-") for tag in node.tags)
    return CHANNEL if directed or re.match(r"\[channel:[^\]]+\]", node.title) else NATIVE
