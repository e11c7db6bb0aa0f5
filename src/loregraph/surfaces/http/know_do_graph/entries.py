"""`/entries`."""

from typing import Any, get_args
from urllib.parse import quote
from uuid import uuid4

from pydantic import BaseModel
from starlette.responses import PlainTextResponse, Response

from loregraph.areas.skills import SkillType, Verdict, assets, bundles
from loregraph.areas.skills.know_do_graph import asset_of, bundle_of, props_of, their_asset
from loregraph.engine.retrieval.request import request_for
from loregraph.engine.retrieval.search import search
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, NotFound
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, without
from loregraph.surfaces.http.know_do_graph.calls import ENTRIES, BadRequest, Call, Routes
from loregraph.surfaces.http.messages import HEADERS

route = Routes()


class _Asset(BaseModel):
    folder: str = "notes"
    filename: str
    kind: str = "file"
    content: str = ""
    language: str | None = None
    mime_type: str | None = None
    description: str = ""
    requirements: list[str] = []
    metadata: dict[str, Any] = {}


class _Script(_Asset):
    folder: str = "scripts"
    kind: str = "script"
    language: str | None = "python"


class _Entry(BaseModel):
    id: str = ""
    title: str
    slug: str = ""
    entry_type: SkillType = "generic"
    content: str = ""
    tags: list[str] = []
    aliases: list[str] = []
    metadata: dict[str, Any] = {}
    scripts: list[_Script] = []
    assets: list[_Asset] = []


class _Edit(_Entry):
    title: str = ""


class _Feedback(BaseModel):
    verdict: str
    note: str = ""
    evidence: str = ""
    agent_id: str = "external"


def found(call: Call, limit: int, offset: int = 0) -> list[tuple[Node, float]]:
    """By the query, with scores up to 1, or else by the filters alone."""
    kind = call.get("entry_type") and checks.one_of("entry_type", call.get("entry_type"), get_args(SkillType))
    where = replace(ENTRIES, tags=checks.names("tags", call.listed("tags")))
    if kind:
        where = replace(where, kinds=("trace",)) if kind == "memory" else replace(where, props=(("type", (kind,)),))
    if limit and (query := (call.get("q") or "").strip()):
        hits = search(call.engine, request_for(call.engine, query, where, min(offset + limit, limits.HITS))).hits
        return [(hit.node, hit.score / hits[0].score) for hit in hits[offset:]]
    with call.engine.store.read() as tx:
        nodes = tx.nodes.get(ids := tx.nodes.ids(where)[::-1][offset : offset + limit])
    return [(nodes[id], 1.0) for id in ids]


@route("GET", "/entries")
@route("GET", "/entries/")
@route("GET", "/entries/search")
def _list(call: Call) -> Any:
    scored = found(call, call.number("limit", 20), call.number("offset", 0, 2**31))
    entries, scoring = call.entries([node for node, _ in scored]), call.flag("include_scores", False)
    return [entry | ({"_score": score} if scoring else {}) for entry, (_, score) in zip(entries, scored, strict=True)]


@route("POST", "/entries", 201)
@route("POST", "/entries/", 201)
def _create(call: Call) -> Any:
    entry = call.body(_Entry).model_dump()
    entry["id"], entry["title"] = entry["id"] or str(uuid4()), checks.text("title", entry["title"], 1000)
    entry["metadata"] |= {"feedback_log": []}  # trust is earned through the route for feedback
    try:
        bundle = bundle_of(entry)
    except (AttributeError, TypeError):
        raise BadRequest("metadata.custom and its memory must be objects") from None
    if not bundles.store(call.engine, [bundles.unpacked(call.engine, bundle)]).pages:
        raise Conflict("that id is taken, or was deleted for good")
    return call.entry(call.node(entry["id"]))


@route("GET", "/entries/{entry}")
def _get(call: Call) -> Any:
    return call.entry(call.node())


@route("PUT", "/entries/{entry}")
def _update(call: Call) -> Any:
    """What is left out stays, and so do the slug, the feedback and every asset that is not sent anew."""
    node, entry = call.node(), call.body(_Edit)
    given = entry.model_dump(exclude_unset=True, exclude={"slug"})
    fields = {name: given.get(name) for name in ("title", "tags", "aliases")}
    if node.kind == "skill":
        fields |= {"props": props_of(given), "status": entry.metadata.get("verification_status")}
    changed = _changed_assets(call, node, entry)
    node = call.graph.update(node, given.get("content"), **fields)
    for asset in changed:
        _attach(call, node, asset)
    return call.entry(node)


def _changed_assets(call: Call, node: Node, entry: _Edit) -> list[_Asset]:
    """Checked, so that a bad one stops the whole edit. A script is sent twice, and the copy that was edited counts."""
    held = call.entry(node)
    same = [*map(_Script.model_validate, held["scripts"]), *map(_Asset.model_validate, held["assets"])]
    changed = [asset for asset in (*entry.scripts, *entry.assets) if asset not in same]
    if changed and node.kind != "skill":
        raise NotFound("a memory has no assets")
    assets.check_apart([assets.drafted(call.engine, node, **asset_of(a.model_dump())).node.title for a in changed])
    return changed


@route("DELETE", "/entries/{entry}", 204)
def _delete(call: Call) -> None:
    call.remove(call.node())


@route("POST", "/entries/{entry}/feedback", 201)
def _feedback(call: Call) -> Any:
    given = call.body(_Feedback)
    return report(call, call.node(), given.verdict, given.note, given.evidence, given.agent_id)


def report(call: Call, node: Node, verdict: Any, note: str, evidence: str, agent: str | None) -> dict[str, Any]:
    if verdict not in get_args(Verdict):
        raise BadRequest(f"verdict must be one of {sorted(get_args(Verdict))}")
    skill = call.graph.skills.feedback(node, verdict, note, evidence=evidence, agent=agent or "external")
    return {"entry_id": node.id, "verification_status": skill.node.status, "feedback_count": skill.feedback}


@route("GET", "/entries/{entry}/scripts")
def _scripts(call: Call) -> Any:
    entry = call.entry(call.node())
    return [
        without(script, "content") | {"download_url": f"/entries/{entry['id']}/scripts/{quote(script['filename'])}"}
        for script in entry["scripts"]
    ]


@route("GET", "/entries/{entry}/download")
def _download(call: Call) -> Response:
    entry = call.entry(call.node())
    if entry["scripts"]:
        return _file(entry["scripts"][0]["filename"], entry["scripts"][0]["content"])
    if not entry["metadata"]["script_language"]:
        raise BadRequest("this entry has no script")
    return _file(str(entry["metadata"]["script_filename"] or entry["slug"]), entry["content"])


@route("GET", "/entries/{entry}/assets")
def _assets(call: Call) -> Any:
    entry, folders = call.entry(call.node()), dict[str, list[Any]]()
    for asset in entry["assets"]:
        folders.setdefault(asset["folder"], []).append(_described(entry["id"], asset))
    return {"entry_id": entry["id"], "slug": entry["slug"], "folders": folders, "total": len(entry["assets"])}


@route("GET", "/entries/{entry}/assets/{folder}")
def _folder(call: Call) -> Any:
    return _assets(call)["folders"].get(call["folder"], [])


@route("POST", "/entries/{entry}/assets", 201)
def _add_asset(call: Call) -> Any:
    stored = _attach(call, node := call.node(), call.body(_Asset))
    return _described(node.id, their_asset({"path": stored.title, "content": stored.body, "props": stored.props}))


@route("GET", "/entries/{entry}/scripts/{file:path}")
@route("GET", "/entries/{entry}/assets/{folder}/{file:path}")
def _asset(call: Call) -> Response:
    folder = call.request.path_params.get("folder", "scripts")
    return _file(call["file"], call.graph.skills.asset(call.node(), f"{folder}/{call['file']}").body)


@route("DELETE", "/entries/{entry}/assets/{folder}/{file:path}", 204)
def _delete_asset(call: Call) -> None:
    call.graph.skills.detach(call.node(), f"{call['folder']}/{call['file']}")


def _attach(call: Call, node: Node, asset: _Asset) -> Node:
    if node.kind != "skill":
        raise NotFound("a memory has no assets")
    return assets.attach(call.engine, node, **asset_of(asset.model_dump()))


def _described(id: str, asset: dict[str, Any]) -> dict[str, Any]:
    path = "/".join(filter(None, (asset["folder"], asset["filename"])))
    more = {"path": path, "size": len(asset["content"]), "download_url": f"/entries/{id}/assets/{quote(path)}"}
    return without(asset, "content") | more


def _file(name: str, content: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name.rpartition('/')[2], safe='')}"
    return PlainTextResponse(content, headers=HEADERS | {"Content-Disposition": disposition})
