"""Replays requests that were recorded from know-do-graph. Usage: exchanges.py EXCHANGES.json DATABASE

It prints each answer that has another status, or lacks a field that the recorded one has. The database is
the one that the recording left, and gives the edges that were made through Python meanwhile.
"""

import json
import re
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from serving import client_of, served

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def missing(theirs: object, ours: object, path: str = "") -> Iterator[str]:
    if isinstance(theirs, dict):
        for name, value in theirs.items():
            there = isinstance(ours, dict) and name in ours
            yield from missing(value, ours[name], f"{path}.{name}") if there else [f"{path}.{name}"]
    elif isinstance(theirs, list) and theirs:
        if not isinstance(ours, list) or not ours:
            yield f"{path}[]"
        else:
            yield from min((list(missing(theirs[0], item, f"{path}[]")) for item in ours), key=len)


def note_ids(theirs: object, ours: object, ids: dict[str, str]) -> None:
    if isinstance(theirs, dict) and isinstance(ours, dict) and "id" in theirs and "id" in ours:
        ids.setdefault(theirs["id"], ours["id"])
    elif isinstance(theirs, list) and isinstance(ours, list):
        for pair in zip(theirs, ours, strict=False):
            note_ids(*pair, ids)


def main() -> None:
    recorded = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    exchanges, ids, differing = recorded["exchanges"] if isinstance(recorded, dict) else recorded, {}, 0
    database = sqlite3.connect(f"{Path(sys.argv[2]).resolve().as_uri()}?immutable=1", uri=True)
    wanted = "relation IN ('decomposes_to', 'heuristic_for', 'constraint_on')"
    edges = database.execute(f"SELECT source_id, relation, target_id FROM edges WHERE {wanted}").fetchall()
    with tempfile.TemporaryDirectory() as scratch, served(Path(scratch, "graph.db")) as url, client_of(url) as client:
        for exchange in exchanges:
            for start, relation, end in [edge for edge in edges if {edge[0], edge[2]} <= ids.keys()]:
                client.post("/api/link", json={"ref": ids[start], "relation": relation, "other": ids[end]})
                edges.remove((start, relation, end))
            sent = json.loads(UUID.sub(lambda found: ids.get(found[0], found[0]), json.dumps(exchange)))
            response = client.request(sent["method"], sent["path"], json=sent["request"])
            answer = response.json() if "json" in response.headers.get("content-type", "") else response.text
            if sent["method"] == "POST":
                note_ids(exchange["response"], answer, ids)
            lacking = list(missing(exchange["response"], answer))
            if response.status_code != exchange["status"] or lacking:
                differing += 1
                print(sent["method"], sent["path"], f"{response.status_code} for {exchange['status']}", *lacking)
    print(f"{len(exchanges) - differing} of {len(exchanges)} agree")


if __name__ == "__main__":
    main()
