"""What an agent can call, and which of it a request needs."""

from typing import TYPE_CHECKING, Literal

from loregraph.engine.manifest import Handlers, Job, Manifest, Reader
from loregraph.model.ids import digest_of
from loregraph.model.lazy import lazy
from loregraph.model.nodes import Source
from loregraph.model.schema import Kind, Relation, Retrieval

if TYPE_CHECKING:
    from loregraph.areas.tools import grants, indexing, quoting, reading, syncing


Listed = Literal["tool", "skill", "agent", "prompt", "resource"]
SERVER, USE = "tool_server", "tool_use"
LANE = "tools"


def prompt_id(source: Source) -> str:
    return digest_of("prompt", source.root, source.path)


MANIFEST = Manifest(
    kinds=(
        Kind(SERVER, "A server of tools.", searchable=False),
        Kind(
            "tool",
            "Something that a server can be asked to do.",
            lane=LANE,
            retrieval=Retrieval(general=True, asked_for="(?:which|what|a) tool"),
            handlers=Handlers(indexing=lazy(lambda: indexing)),
            quoter=lazy(lambda: quoting.ToolQuoter),
            aligned="schema:SoftwareApplication",
        ),
        Kind(
            "resource",
            "Something that a server offers to be read.",
            lane=LANE,
            secondary=True,
            handlers=Handlers(indexing=lazy(lambda: indexing)),
            quoter=lazy(lambda: quoting.ToolQuoter),
        ),
        Kind("agent", "An agent that work can be handed to.", aliases="bot", aligned="bfo:0000004 prov:SoftwareAgent"),
        Kind("prompt", "A prompt, from a file or a server.", versioned=True),
        Kind(USE, "A request that a tool has served.", lane=LANE, markdown=False, secondary=True, append_only=True),
    ),
    relations=(Relation("served_by", "The target served this request.", forgotten_with_target=True),),
    jobs=(
        Job("tools", lazy(lambda: syncing.refresh), every=3600, needed=lazy(lambda: grants.are_followed), lane="tools"),
    ),
    file_id=prompt_id,
    readers=(
        Reader("tool-list", "a list of tools or an agent's card", lazy(lambda: reading.read_json), (".json",)),
        Reader("prompt", "a prompt", lazy(lambda: reading.read_prompt), (".md", ".txt", ".prompt")),
    ),
)
