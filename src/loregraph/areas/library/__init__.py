"""Documents."""

from loregraph.engine.manifest import Manifest, Reader
from loregraph.model.schema import Kind

MANIFEST = Manifest(
    kinds=(
        Kind("document", "A longer piece of writing."),
        Kind("article", "A document that was read from a Markdown or text file.", parent="document"),
    ),
    readers=(
        Reader(
            "Markdown or plain text",
            "loregraph.areas.library.articles:read",
            (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", "readme", "changelog", "notes", "todo"),
        ),
    ),
)
