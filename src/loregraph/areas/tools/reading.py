"""For `ingest`: lists of tools, agents' cards, and prompts. Nothing here starts or calls anything."""

import json
import os
from pathlib import PurePosixPath

from loregraph.areas.tools import describing, prompt_id
from loregraph.engine.manifest import File, Parts
from loregraph.language.frontmatter import split_header
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node


def read_json(file: File) -> Parts | None:
    """The reader of conversations has come first, and has reported a file that should be JSON and is not."""
    if os.path.getsize(file.location) > limits.DOCUMENT_BYTES:
        return None
    try:
        text = file.text(limits.DOCUMENT_BYTES)
        fields = json.loads(text, strict=False) if '"tools"' in text or '"skills"' in text else None
    except (InvalidInput, ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    if describing.is_card(fields):
        return [[describing.agent_node(file.source, fields)]]
    if not isinstance(fields.get("server"), str) or not isinstance(fields.get("tools"), list):
        return None
    name = checks.text("the server's name", fields["server"], limits.NAME_CHARACTERS).strip()
    server = describing.server_node(file.source, name, {})
    return [[server, *describing.parts_of(server, describing.Listing(fields["tools"]), file.warnings)]]


def read_prompt(file: File) -> Parts | None:
    path = PurePosixPath(file.source.root, file.source.path)
    if path.suffix.lower() != ".prompt" and ("prompts" not in path.parent.parts or path.stem.lower() == "readme"):
        return None
    header, body, line = split_header(file.text(limits.DOCUMENT_BYTES))
    said = {name: value for name, value in header.items() if isinstance(value, str) and value}
    props = {"line": line, "summary": said.get("description"), "version": said.get("version")}
    prompt = Node(
        prompt_id(file.source),
        "prompt",
        said.get("name", path.stem.removesuffix(".prompt"))[: limits.TITLE_CHARACTERS],
        body.rstrip(),
        props={name: value for name, value in props.items() if value},
        origin="extracted",
        source=file.source,
    )
    return [[prompt]] if prompt.body else []
