"""Conversations."""

from loregraph.engine.manifest import Manifest, Reader
from loregraph.model.schema import Kind

MANIFEST = Manifest(
    kinds=(
        Kind("conversation", "A sequence of turns.", searchable=False),
        Kind("turn", "One message in a conversation.", markdown=False),
    ),
    readers=(Reader("a message list", "loregraph.areas.memory.message_lists:read", (".json",)),),
)
