"""Keeps a page in step with a URL."""

import re
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from loregraph.areas.skills.folders import page_in
from loregraph.areas.skills.pages import skill_at
from loregraph.areas.skills.results import Followed
from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.engine.write import editing
from loregraph.engine.write.entries import safe
from loregraph.language.decoding import decode
from loregraph.model import checks
from loregraph.model.errors import Denied, InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, Ref

_FOLLOWED = "followed pages"


def follow(engine: Engine, ref: Ref, url: str, every: int | None) -> Node:
    from loregraph.engine.fetching import checked_url

    address = re.sub(
        r"^https://github\.com/([^/]+/[^/]+)/blob/", r"https://raw.githubusercontent.com/\1/", checked_url(url)
    )
    if safe(address) != address:
        raise InvalidInput("the URL seems to hold a secret, and would be stored")
    state = {"url": address, "every": every and checks.whole("every", every, 60, 10**9), "status": "never"}
    with engine.store.write() as tx:
        if (skill := skill_at(tx, ref)).origin != "stated":
            raise Denied(f"{quoted(skill.title)} is read from its file")
        tx.records.put(_FOLLOWED, {skill.id: state})
    return skill


def unfollow(engine: Engine, ref: Ref) -> Followed:
    (page,) = followed(engine, ref)
    with engine.store.write() as tx:
        tx.records.delete(_FOLLOWED, [page.id])
    return page


def followed(engine: Engine, ref: Ref | None = None) -> list[Followed]:
    with engine.store.read() as tx:
        records = tx.records.all(_FOLLOWED) if ref is None else tx.records.get(_FOLLOWED, [skill_at(tx, ref).id])
        labels = tx.nodes.labels(Filter(ids=tuple(records)))[::-1] if records else []
    if ref is not None and not labels:
        raise NotFound(f"{quoted(getattr(ref, 'title', ref))} follows no URL")
    return [_followed(label.id, label.title, records[label.id].value) for label in labels]


def _followed(id: str, title: str, state: Mapping[str, Any]) -> Followed:
    checked = datetime.fromtimestamp(state["at"], UTC) if "at" in state else None
    return Followed(
        id, title, state["url"], state["every"], state["status"], state.get("error"), state.get("etag"), checked
    )


def refresh(engine: Engine, page: Followed) -> Followed:
    """A page that cannot be fetched keeps its text. An edit made here gives way, and stays in its history."""
    from loregraph.engine.fetching import fetch

    state = {"url": page.url, "every": page.every, "etag": page.etag, "status": "unchanged", "at": time.time()}
    try:
        content, media_type, _, etag = fetch(engine, page.url, etag=page.etag)
        if "html" in media_type:
            raise InvalidInput("it is a web page; give the URL of the Markdown itself")
        if content is not None:
            read = page_in(decode(content), page.title, "generic")
            changes = {
                "body": checks.text("its text", read["body"], 10**9),
                "props": {"summary": read["props"].get("summary")},
            }
            before = editing.history(engine, page.id)[-1].revision
            changed = editing.update(engine, page.id, changes, None).revision != before
            state |= {"etag": etag, "status": "updated" if changed else "unchanged"}
    except (Denied, InvalidInput, Unavailable) as error:
        state |= {"status": "error", "error": str(error)}
    with engine.store.write() as tx:
        if stored_value(tx, _FOLLOWED, page.id, {}).get("url") == page.url:
            tx.records.put(_FOLLOWED, {page.id: state})
    return followed(engine, page.id)[0]


def due(engine: Engine) -> list[Followed]:
    pages = (page for page in followed(engine) if page.every)
    return [p for p in pages if not p.checked_at or p.checked_at.timestamp() + (p.every or 0) <= time.time()]


def refresh_due(engine: Engine, go_on: Callable[[], None]) -> str:
    statuses = []
    for page in due(engine):
        go_on()
        statuses.append(refresh(engine, page).status)
    return f"updated {statuses.count('updated')} of {len(statuses)} pages; {statuses.count('error')} failed"
