"""know-do-graph's entries and database, as bundles and back."""

import json
import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from loregraph.areas.skills.bundles import Bundle
from loregraph.model.errors import InvalidInput

# Its names for our relations, where they differ. What is `derived_from` here is forgotten with its source.
OUR_RELATIONS = {"wikilink": "links_to", "dependency": "depends_on", "derived_from": "adapted_from"}
THEIR_RELATIONS = {ours: theirs for theirs, ours in OUR_RELATIONS.items()}
PENDING = "pending-distillation"

# The metadata that is only kept, with its defaults.
_KEPT: dict[str, Any] = {
    **dict.fromkeys(("source_provenance", "extraction_method", "script_language", "script_filename")),
    **dict.fromkeys(("last_reviewed_at", "remote_source")),
    **dict.fromkeys(("usage_count", "review_count", "modify_count"), 0),
    **{name: [] for name in ("failure_modes", "script_requirements", "related_environments")},
    **{name: [] for name in ("runtime_requirements", "external_refs")},
    "refinement_status": "raw",
    "needs_generalization": False,
    "applicability": {},
    "custom": {},
}
_OF_AN_ASSET = ("kind", "language", "mime_type", "requirements", "metadata")
_OF_A_TRACE = {"session_id": "conversation", "promotion_target_id": "promoted_to"}


def bundle_of(entry: Mapping[str, Any]) -> Bundle:
    metadata, tags = entry.get("metadata") or {}, list(entry.get("tags") or ())
    bundle = {"id": entry["id"], "title": entry["title"], "body": entry.get("content") or "", "tags": tags}
    bundle |= {"created_at": metadata.get("timestamp"), "aliases": entry.get("aliases") or ()}
    if memory := entry.get("entry_type") == "memory" and (metadata.get("custom") or {}).get("memory"):
        props = {_OF_A_TRACE.get(name, name): value for name, value in memory.items() if value not in (None, [])}
        waiting = PENDING in tags and not props.pop("promoted", False)
        return bundle | {"kind": "trace", "props": props, "lifecycle": "pending" if waiting else "active"}
    scripts = [script | {"folder": "scripts", "kind": "script"} for script in entry.get("scripts") or ()]
    return bundle | {
        "props": {name: value for name, value in props_of(entry).items() if value is not None},
        "status": metadata.get("verification_status"),
        "assets": list(map(asset_of, [*scripts, *(entry.get("assets") or ())])),
        "feedback": [
            {**report, "agent": report.get("agent_id"), "at": report.get("timestamp")}
            for report in metadata.get("feedback_log") or ()
        ],
    }


def props_of(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Of the fields that an entry has. None stands for a default."""
    metadata = entry.get("metadata") or {}
    props = {
        name: None if metadata[name] == usual else metadata[name] for name, usual in _KEPT.items() if name in metadata
    }
    props |= {ours: entry[theirs] for ours, theirs in (("type", "entry_type"), ("slug", "slug")) if entry.get(theirs)}
    if "skill_level" in metadata:
        level = metadata["skill_level"]
        props["fixed_level"] = level and {"L1": 1, "L2": 2, "L3": 3, "L4": 4}.get(str(level), level)
    return props


def asset_of(asset: Mapping[str, Any]) -> dict[str, Any]:
    props = {name: asset[name] for name in _OF_AN_ASSET if asset.get(name)}
    props |= {"summary": asset["description"]} if asset.get("description") else {}
    return {
        "path": f"{asset.get('folder', 'notes')}/{asset['filename']}",
        "content": asset.get("content", ""),
        "props": props,
    }


def entry_of(bundle: Bundle, trust: float | None) -> dict[str, Any]:
    props, assets = bundle["props"], list(map(their_asset, bundle["assets"]))
    log = [
        {
            "timestamp": r["at"],
            "agent_id": r["agent"],
            "verdict": r["verdict"],
            "note": r["note"],
            "evidence": r["evidence"],
        }
        for r in bundle["feedback"]
    ]
    metadata = {name: props.get(name, usual) for name, usual in _KEPT.items()} | {
        "timestamp": bundle["created_at"],
        "trust_score": trust,
        "verification_status": bundle["status"] or "unverified",
        "feedback_log": log,
        "skill_level": f"L{props['fixed_level']}" if "fixed_level" in props else None,
    }
    return {
        "id": bundle["id"],
        "title": bundle["title"],
        "slug": props.get("slug", bundle["id"]),
        "entry_type": props.get("type", "memory"),
        "content": bundle["body"],
        "tags": bundle["tags"],
        "aliases": bundle["aliases"],
        "metadata": metadata,
        "internal_refs": list(dict.fromkeys(re.findall(r"\[\[([^\[\]|\n]{1,500})[|\]]", bundle["body"]))),
        "scripts": [
            {name: asset[name] for name in ("filename", "language", "content", "requirements", "description")}
            for asset in assets
            if asset["folder"] == "scripts"
        ],
        "assets": assets,
    }


def their_asset(asset: Mapping[str, Any]) -> dict[str, Any]:
    folder, joint, filename = asset["path"].partition("/")
    usual: dict[str, Any] = {"kind": "file", "language": None, "mime_type": None, "requirements": [], "metadata": {}}
    described = {name: asset["props"].get(name, usual[name]) for name in _OF_AN_ASSET}
    place = {"folder": folder if joint else "", "filename": filename or folder}
    return place | described | {"content": asset["content"], "description": asset["props"].get("summary", "")}


def bundles_in(path: Path) -> list[Bundle]:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA trusted_schema = OFF")
            entries = [dict(row) for row in database.execute("SELECT * FROM entries ORDER BY rowid")]
            edges = [dict(row) for row in database.execute("SELECT * FROM edges ORDER BY rowid")]
        bundles = {row["id"]: _from_row(row) for row in entries}
        for edge in (edge for edge in edges if edge["source_id"] in bundles and edge["relation"] != "wikilink"):
            relation = OUR_RELATIONS.get(edge["relation"], edge["relation"])
            stated = {"id": edge["id"], "relation": relation, "to": edge["target_id"], "confidence": edge["weight"]}
            stated |= {"props": json.loads(edge["metadata_json"] or "{}"), "at": edge["created_at"]}
            bundles[edge["source_id"]].setdefault("edges", []).append(stated)
    except (sqlite3.Error, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InvalidInput(f"it is not a sound database of know-do-graph ({error})") from None
    return list(bundles.values())


def _from_row(row: dict[str, Any]) -> Bundle:
    columns = {name: name for name in ("tags", "aliases")}
    columns |= {name: f"{name}_json" for name in ("metadata", "scripts", "assets")}
    entry = row | {name: json.loads(row.get(column) or "null") for name, column in columns.items()}
    return bundle_of(entry) | {"updated_at": row.get("updated_at")}
