"""The nodes for what a server or an agent says about itself."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from loregraph.areas.tools import SERVER
from loregraph.engine.write.entries import vetted
from loregraph.language.names import spaced
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node, Source

Fields = Mapping[str, Any]
_PACKAGING = {"mcp", "server", "agent", "api", "tool", "tools", "service"}


class Listing(NamedTuple):
    """In the protocol's own fields."""

    tools: Sequence[Fields]
    prompts: Sequence[Fields] = ()
    resources: Sequence[Fields] = ()
    problems: Sequence[str] = ()


def synonyms_of(server: str) -> list[str]:
    """`acme/portainer-agent` is also `portainer`."""
    words = re.findall(r"[^\W_]+", server.rpartition("/")[2].casefold())
    names = (" ".join(words), " ".join(word for word in words if word not in _PACKAGING))
    return [name for name in dict.fromkeys(names) if len(name) > 2 and name not in _PACKAGING]


def needs_approval(tool: Fields) -> bool:
    """The protocol takes a tool for destructive unless it says otherwise."""
    if isinstance(said := tool.get("needs_approval", tool.get("requires_approval")), bool) and said:
        return True
    hints = tool["annotations"] if isinstance(tool.get("annotations"), dict) else {}
    return hints.get("readOnlyHint") is not True and hints.get("destructiveHint") is not False


def server_node(source: Source, name: str, props: Fields) -> Node:
    own = {"ref": name, "synonyms": synonyms_of(name), **props}
    return Node(
        digest_of(SERVER, source.root, source.path, name), SERVER, name, props=own, origin="extracted", source=source
    )


def parts_of(server: Node, listing: Listing, warnings: list[str]) -> Iterator[Node]:
    """A faulty one costs only itself."""
    problems = list(listing.problems)
    for kind, entries in zip(("tool", "prompt", "resource"), listing[:3], strict=True):
        seen: set[str] = set()
        for number, entry in enumerate(entries, 1):
            try:
                if (part := vetted(_part(server, kind, entry))).id in seen:
                    raise InvalidInput(f"{quoted(part.title)} is listed twice")
                seen.add(part.id)
                yield part
            except InvalidInput as error:
                problems.append(f"{kind} {number} is left out: {error}")
    warnings += [f"{server.title}: {problem}" for problem in problems]


def _part(server: Node, kind: str, entry: object) -> Node:
    if not isinstance(entry, dict):
        raise InvalidInput("it is not an object")
    name = checks.text("its name", entry.get("name"), limits.TITLE_CHARACTERS // 2).strip()
    key = str(entry.get("uri") or entry.get("uriTemplate") or name)
    described = entry.get("description") or entry.get("title") or ""
    body = checks.text(f"the description of {quoted(name)}", described, limits.BODY_CHARACTERS, blank=True).strip()
    props: dict[str, Any] = {"ref": f"{server.title}/{name}", "server": server.title}
    if kind == "tool":
        schema = next((entry[name] for name in ("inputSchema", "input_schema", "parameters") if name in entry), None)
        props |= {"synonyms": server.props["synonyms"], "needs_approval": needs_approval(entry)}
        props |= {"schema": schema} if isinstance(schema, dict) else {}
    else:
        props |= {"uri": key} if kind == "resource" else {"arguments": entry.get("arguments") or []}
    digest = digest_of(body, json.dumps(props.get("schema"), sort_keys=True))  # a note on it hears of either changing
    return Node(
        *(digest_of(kind, server.id, key), kind, name, body),
        aliases=(props["ref"],),
        props=props,
        origin="extracted",
        source=server.source,
        parent=server.id,
        digest=digest,
    )


def is_card(fields: object) -> bool:
    reached = isinstance(fields, dict) and bool(fields.keys() & {"url", "supportedInterfaces"})
    return reached and isinstance(fields, dict) and "name" in fields and isinstance(fields.get("skills"), list)


def agent_node(source: Source, card: Fields) -> Node:
    """From an A2A card, of version 0.3 or 1."""
    name = checks.text("the agent's name", card["name"], limits.TITLE_CHARACTERS // 2).strip()
    skills = [skill for skill in card["skills"] if isinstance(skill, dict)]
    lines = [f"- {spaced(str(s.get('name') or s.get('id', '')))}: {s.get('description', '')}" for s in skills]
    tags = (tag for skill in skills if isinstance(skill.get("tags"), list) for tag in skill["tags"])
    interfaces = card["supportedInterfaces"] if isinstance(card.get("supportedInterfaces"), list) else []
    url = next((one["url"] for one in (*interfaces, card) if isinstance(one, dict) and "url" in one), None)
    return Node(
        digest_of("agent", source.root, source.path),
        "agent",
        name,
        "\n\n".join(filter(None, (str(card.get("description") or ""), "\n".join(lines)))),
        tuple(dict.fromkeys(str(tag)[: limits.NAME_CHARACTERS] for tag in tags if str(tag).strip()))[: limits.NAMES],
        props={"ref": name, "type": "a2a", "url": url, "version": card.get("version"), "synonyms": synonyms_of(name)},
        origin="extracted",
        source=source,
    )
