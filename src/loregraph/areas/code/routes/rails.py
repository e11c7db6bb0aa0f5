"""The conventions by which Rails chooses a controller and an action, and the actions of a resource."""

import re
from collections.abc import Iterator

from loregraph.areas.code.routes.patterns import PARAMETER, segments
from loregraph.areas.code.routes.registrations import ACTIONS, Registration
from loregraph.areas.code.routes.source_text import SourceText, first_match, indent_of
from loregraph.model.frozen import replace


def in_rails_group(source: SourceText, one: Registration, group: Registration | None) -> Registration:
    """Returns it with the group's prefix, and with the controller and action that Rails would choose."""
    prefix = group.pattern if group else ()
    folder = group.controller if group else ""
    controller = "/".join(one.pattern[:-1]) if not group else folder
    if group and group.word.startswith("resource"):
        folder = folder.rpartition("/")[0]
        if group.word == "resources" and not _is_of_collection(source, one):
            prefix += (PARAMETER,)
    name = one.own[-1] if one.own else ""
    if one.word == "scope":
        return replace(one, prefix=prefix, controller=folder)
    if one.word.startswith(("namespace", "resource")):
        plural = "s" if one.word == "resource" else ""
        name = first_match(r"""controller: [:"']([\w/]+)""", one.arguments) or name + plural
        return replace(one, prefix=prefix, controller=f"{folder}/{name}".strip("/"))
    if target := re.search(r"""["']([\w/]+)#(\w+)["']""", one.arguments):
        controller, name = f"{folder}/{target[1]}".strip("/"), target[2]
    return replace(one, prefix=prefix, controller=controller, actions=(name,))


def _is_of_collection(source: SourceText, one: Registration) -> bool:
    line = source.lines[one.lines.start - 1]
    above = (text for text in reversed(source.lines[: one.lines.start]) if text and indent_of(text) < indent_of(line))
    return "collection" in f"{one.arguments} {next(above, '')}"


def with_actions(one: Registration) -> Iterator[Registration]:
    """A resource stands for the routes of its usual actions."""
    if not (one.word.startswith("resource") and one.controller) and not re.search(r"ViewSet\b(?!\.)", one.arguments):
        yield one
        return
    only, left_out = (first_match(rf"{key}: (%i\[.*?\]|\[.*?\]|:\w+)", one.arguments) for key in ("only", "except"))
    for method, path, actions in ACTIONS:
        is_single = one.word == "resource"
        if any(name in left_out for name in actions) or (only and not any(name in only for name in actions)):
            continue
        if not (is_single and "index" in actions):
            own = one.own + segments(path.removeprefix(":id") if is_single else path)
            yield replace(one, own=own, methods=frozenset([method]), actions=actions)
