"""SKILL.md folders, as agent hosts load them."""

import posixpath
from functools import partial
from typing import Any, get_args

from loregraph.areas.skills import SkillType, skill_id
from loregraph.engine.manifest import File, Parts
from loregraph.language.frontmatter import list_field, split_header, text_field
from loregraph.language.markdown import outline
from loregraph.model import limits
from loregraph.model.nodes import Node

_READ = ("title", "name", "slug", "description", "entry_type", "type", "tags", "aliases")


def page_in(text: str, stem: str, usual_type: str) -> dict[str, Any]:
    """The fields of a Markdown page. `stem` names it if nothing else does."""
    header, body, line = split_header(text)

    one = partial(text_field, header)
    kind = one("entry_type", "type").lower()
    props = {
        "type": kind if kind in get_args(SkillType) else usual_type,
        "slug": one("name", "slug"),
        "summary": one("description"),
        "header": {name: value for name, value in header.items() if name not in _READ and value},
    }
    return {
        "title": (one("title") or outline(body).title or one("name") or stem)[: limits.TITLE_CHARACTERS],
        "body": body.rstrip(),
        "tags": list_field(header, "tags"),
        "aliases": list_field(header, "aliases"),
        "props": {name: value for name, value in props.items() if value} | {"line": line},
    }


def read(file: File) -> Parts:
    """For `ingest`. The file is where such a skill is edited, and its scripts stay files beside it."""
    source = file.source
    stem = posixpath.basename(posixpath.dirname(source.path)) or source.root
    page = page_in(file.text(limits.DOCUMENT_BYTES), stem, "capability")
    page["props"] |= {"root": source.root, "path": source.path}
    return [[Node(skill_id(source), "skill", **page, origin="extracted", source=source)]]
