"""`/remote-sync`."""

import re
from typing import Any

from pydantic import BaseModel

from loregraph.areas.skills import following
from loregraph.areas.skills.results import Followed
from loregraph.surfaces.http.know_do_graph.calls import Call, Routes

route = Routes()


class _Attachment(BaseModel):
    url: str
    ref: str | None = None
    path: str | None = None
    owner: str | None = None
    repo: str | None = None
    auto_sync: bool = True
    sync_interval_seconds: int = 3600
    sync_now: bool = True


def _source(page: Followed) -> dict[str, Any]:
    github = re.fullmatch(r"https://raw\.githubusercontent\.com/([^/]+)/([^/]+)/([^/]+)/(.+)", page.url)
    parts = github.groups() if github else (None, None, "main", None)
    return dict(zip(("owner", "repo", "ref", "path"), parts, strict=True)) | {
        "kind": "github" if github else "http",
        "url": page.url,
        "content_hash": None,
        "etag": page.etag,
        "fetched_at": page.checked_at and page.checked_at.isoformat(),
        "status": page.status if page.status in ("never", "error") else "ok",
        "last_error": page.error,
        "auto_sync": bool(page.every),
        "sync_interval_seconds": page.every or 3600,
    }


def _result(page: Followed) -> dict[str, Any]:
    return {"entry_id": page.id, "title": page.title, "status": page.status, "detail": page.error or ""}


@route("GET", "/remote-sync/")
def _linked(call: Call) -> Any:
    return [
        {
            "entry_id": p.id,
            "id": p.id,
            "slug": call.node(p.id).props["slug"],
            "title": p.title,
            "remote_source": _source(p),
        }
        for p in call.graph.skills.followed()
    ]


@route("POST", "/remote-sync/all")
def _all(call: Call) -> Any:
    pages = call.graph.skills.followed() if call.flag("force", False) else following.due(call.engine)
    results = [_result(following.refresh(call.engine, page)) for page in pages]
    counts = {status: sum(one["status"] == status for one in results) for status in ("updated", "unchanged", "error")}
    return {"checked": len(results), **counts, "errors": counts["error"], "results": results}


@route("POST", "/remote-sync/{entry}")
def _one(call: Call) -> Any:
    (page,) = call.graph.skills.refresh(call.node())
    return {"result": _result(page), "remote_source": _source(page)}


@route("PUT", "/remote-sync/{entry}/source")
def _attach(call: Call) -> Any:
    asked = call.body(_Attachment)
    parts = (asked.owner, asked.repo, asked.ref or "main", asked.path)
    url = f"https://raw.githubusercontent.com/{'/'.join(map(str, parts))}" if all(parts) else asked.url
    every = max(60, asked.sync_interval_seconds) if asked.auto_sync else None
    page = call.graph.skills.follow(call.node(), url, every=every, now=asked.sync_now)
    return {"result": _result(page) if asked.sync_now else None, "remote_source": _source(page)}


@route("DELETE", "/remote-sync/{entry}/source")
def _detach(call: Call) -> Any:
    return {"detached": True, "entry_id": call.graph.skills.unfollow(call.node()).id}
