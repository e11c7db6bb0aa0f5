"""A finding's text. Its body is its summary and then its details, which end with the notes that were appended."""

import re
from datetime import datetime

from loregraph.areas.findings.results import Notes
from loregraph.language.names import title_from
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node

_NOTES = re.compile(r"^Resolution notes \(\d{4}-\d\d-\d\d", re.MULTILINE)


def composed(summary: object, details: object = "") -> dict[str, str]:
    """The title and body. What a summary has beyond one line goes to the details."""
    text = checks.text("the summary", summary, limits.BODY_CHARACTERS).strip()
    first, _, rest = text.partition("\n")
    title = " ".join(first.split())
    if len(title) > limits.TITLE_CHARACTERS:
        title, rest = title_from(title), text
    more = checks.text("details", details, limits.BODY_CHARACTERS, blank=True)
    return {"title": title, "body": "\n\n".join(filter(None, (title, rest.strip("\n"), more)))}


def details_of(node: Node) -> str:
    first, _, rest = node.body.partition("\n")
    return rest.removeprefix("\n") if first == node.title else node.body


def check_size(node: Node) -> None:
    if (size := len(details_of(node).encode())) > limits.DETAILS_BYTES:
        raise InvalidInput(
            f"the details, with their notes, would have {size:,} bytes; the limit is {limits.DETAILS_BYTES:,}, "
            "so point to a file, commit or run"
        )


def with_notes(body: str, notes: str, author: str, moment: datetime) -> str:
    return f"{body}\n\nResolution notes ({moment:%Y-%m-%dT%H:%M:%SZ}, {author}):\n{notes.strip()}"


def notes_in(details: str) -> Notes | None:
    offsets = [found.start() for found in _NOTES.finditer(details)]
    return Notes(len(offsets), offsets[0], offsets[-1]) if offsets else None


def keeping_notes(body: str, old: Node) -> str:
    """A new text for a finding that is written by a program, with what people have appended to the old one."""
    written = old.props.get("written_characters", len(old.body))
    found = _NOTES.search(old.body, written)
    return f"{body}\n\n{old.body[found.start() :]}" if found else body


def adds_only_notes(old: Node, new: Node) -> bool:
    added = new.body.removeprefix(f"{old.body}\n\n")
    return old.title == new.title and (old.body == new.body or (added != new.body and bool(_NOTES.match(added))))


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0] + "…"
