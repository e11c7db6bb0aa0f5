"""Writes the wiki to files."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from ruamel.yaml import YAML

from loregraph.areas.skills.bundles import Bundle, bundles_of
from loregraph.areas.skills.results import Exported
from loregraph.engine import copies
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.project import local_path
from loregraph.language.names import slug, title_from
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, without

SHOWN = ("title", "tags", "aliases", "status")
"""In a Markdown page's header, where they may be edited. The rest is JSON under `REST`."""
REST = "loregraph"

_SECTIONS = {"decomposes_to": "Steps", "constraint_on": "Constraints", "heuristic_for": "Advice"}
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_Files = Iterator[tuple[str, str]]


def export(engine: Engine, folder: object, format: str) -> Exported:
    target = local_path("the folder", folder)
    where = Filter(kinds=("skill", "trace"), lifecycles=LIVING, origin="stated")
    with engine.store.read() as tx:
        bundles = bundles_of(tx, nodes_in(tx, where)[::-1])
    files = dict(_FORMATS[format](bundles))
    copies.export_folder(engine, target, files.items())
    pages = sum(path.endswith("/SKILL.md") for path in files) if format == "skills" else len(files)
    return Exported(str(target), pages)


def _as_yaml(bundles: Sequence[Bundle]) -> _Files:
    names = _names(bundles, lambda bundle: slug(bundle["title"]))
    return ((f"{names[bundle['id']]}.yaml", _yaml(bundle)) for bundle in bundles)


def _as_markdown(bundles: Sequence[Bundle]) -> _Files:
    """A file has its page's title for a name, and its edges as links in its header, so that Obsidian draws them."""
    names = _names(bundles, lambda bundle: bundle["title"])
    for bundle in bundles:
        header = {name: bundle[name] for name in SHOWN if bundle[name]}
        for edge in (edge for edge in bundle["edges"] if edge["to"] in names):
            header.setdefault(edge["relation"], []).append(f"[[{names[edge['to']]}]]")
        header[REST] = json.dumps(without(bundle, *SHOWN, "body"))
        yield f"{names[bundle['id']]}.md", f"---\n{_yaml(header)}---\n{bundle['body']}"


def _as_skills(bundles: Sequence[Bundle]) -> _Files:
    """A folder for each capability, workflow and procedure in use, with what is attached to it written out."""
    usable = {
        b["id"]: b
        for b in bundles
        if b["kind"] == "skill" and b["lifecycle"] == "active" and b["status"] != "deprecated"
    }
    pages = [bundle for bundle in usable.values() if bundle["props"].get("level") in (1, 2)]
    names = _names(pages, lambda b: "-".join(re.findall("[a-z0-9]+", b["props"]["slug"]))[:56].strip("-") or "skill")
    attached: dict[tuple[str, str], list[Bundle]] = {}
    for bundle in usable.values():
        for edge in (edge for edge in bundle["edges"] if edge["to"] in usable):
            owner, other = (bundle, usable[edge["to"]])[:: 1 if edge["relation"] == "decomposes_to" else -1]
            attached.setdefault((owner["id"], edge["relation"]), []).append(other)

    def written_out(page: Bundle, relation: str) -> Iterator[str]:
        for other in attached.get((page["id"], relation), []):
            yield f"### {other['title']}\n\n{_warning(other)}{other['body']}".strip()
            if relation == "decomposes_to":
                limits = attached.get((other["id"], "constraint_on"), [])
                yield from (f"**Constraint: {limit['title']}.** {limit['body']}".strip() for limit in limits)
                if other["id"] in names and (other["assets"] or (other["id"], relation) in attached):
                    yield f"This step's own steps and files are with `../{names[other['id']]}/SKILL.md`."

    for page in pages:
        name, body, props = names[page["id"]], page["body"], page["props"]
        description = props.get("summary") or _WIKILINK.sub(r"\1", f"{page['title']}. {title_from(body)}".strip())
        parts = [_warning(page) + (body if body.startswith("# ") else f"# {page['title']}\n\n{body}".strip())]
        for relation, heading in _SECTIONS.items():
            others = list(written_out(page, relation))
            parts += [f"## {heading}"] * bool(others) + others
        yield from ((f"{name}/{asset['path']}", asset["content"]) for asset in page["assets"])
        own, kept = {"name": name, "description": str(description)[:1024]}, props.get("header")
        header = _yaml(own | (kept if isinstance(kept, dict) else {}) | own)
        yield f"{name}/SKILL.md", f"---\n{header}---\n\n" + "\n\n".join(parts) + "\n"


def _warning(page: Bundle) -> str:
    if page["status"] != "bugged":
        return ""
    notes = [" ".join(report["note"].split()) for report in page["feedback"] if report["verdict"] == "bugged"]
    return f"> **This is reported as bugged.** {''.join(notes[-1:])}".strip() + "\n\n"


def _names(bundles: Sequence[Bundle], wanted: Callable[[Bundle], str]) -> dict[str, str]:
    """By id, names that any file system takes and tells apart."""
    names, taken = {}, {"con", "nul", "prn", "aux", "skill"}
    for bundle in bundles:
        stem = (
            re.sub(r'[\\/:*?"<>|#^\[\]\0-\x1f]', "-", wanted(bundle)).encode()[:150].decode(errors="ignore").strip(". ")
            or "page"
        )
        name = next(free for n in count(1) if (free := stem if n == 1 else f"{stem}-{n}").casefold() not in taken)
        taken.add(name.casefold())
        names[bundle["id"]] = name
    return names


def _yaml(value: Any) -> str:
    writer, out = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style, writer.width = False, 2**30
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(json.loads(json.dumps(value)), out)  # a copy shares nothing, and so has no anchors
    return out.getvalue()


_FORMATS: dict[str, Callable[[Sequence[Bundle]], _Files]] = {
    "yaml": _as_yaml,
    "markdown": _as_markdown,
    "skills": _as_skills,
}
