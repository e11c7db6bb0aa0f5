"""What an agent can call, and which of it a request needs."""

from typing import Literal

from loregraph.engine.manifest import Job, Manifest, Reader
from loregraph.model.schema import Kind, Relation

_HERE = "loregraph.areas.tools"

Listed = Literal["tool", "skill", "agent", "prompt", "resource"]
SERVER, USE = "tool_server", "tool_use"

MANIFEST = Manifest(
    kinds=(
        Kind(SERVER, "A server of tools.", searchable=False),
        Kind(
            "tool",
            "Something that a server can be asked to do.",
            lane="tools",
            plentiful=True,
            general=True,
            asked_for="(?:which|what|a) tool",
            indexing=f"{_HERE}.indexing",
            aligned="schema:SoftwareApplication",
        ),
        Kind(
            "resource",
            "Something that a server offers to be read.",
            lane="tools",
            secondary=True,
            indexing=f"{_HERE}.indexing",
        ),
        Kind("agent", "An agent that work can be handed to.", aliases="bot", aligned="bfo:0000004 prov:SoftwareAgent"),
        Kind("prompt", "A prompt, from a file or a server.", versioned=True),
        Kind(USE, "A request that a tool has served.", markdown=False, secondary=True, append_only=True),
    ),
    relations=(Relation("served_by", "The target served this request.", forgotten_with_target=True),),
    jobs=(Job("tools", f"{_HERE}.syncing:refresh", every=3600, needed=f"{_HERE}.grants:are_followed", lane="tools"),),
    readers=(
        Reader("a list of tools or an agent's card", f"{_HERE}.reading:read_json", (".json",)),
        Reader("a prompt", f"{_HERE}.reading:read_prompt", (".md", ".txt", ".prompt")),
    ),
)
