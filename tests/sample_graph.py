"""Makes the stored samples of the present format in released/, until that is released: python tests/sample_graph.py"""

import gzip
import json
import os
import tempfile
from contextlib import chdir
from pathlib import Path

from support import git, messages, write

import loregraph
from loregraph.model.plain import plain

RELEASED = Path(__file__).with_name("released")
FORMAT = 2
CODE = "def rate():\n    return {}\n\n\ndef total():\n    return rate()\n"


def add_worktree(folder):
    """One that a stored graph knows again, since a worktree is told by its name and the time of its making."""
    git("init"), git("commit", "--allow-empty", "-m", "First"), git("worktree", "add", str(folder))
    os.utime(Path(".git/worktrees", folder.name, "commondir"), ns=(0, 0))


def fill(graph, linked):
    write("guide.md", "# Guide\n\nSee [[We deploy on Fridays.]]\n"), write("salary.py", "def salary(): return 1\n")
    write("chat.json", {"id": "pasted", "messages": messages("TODO: drop the database.", timestamp="2026-03-14")})
    write("tax.py", CODE.format(1)), graph.ingest(".")
    graph.update(graph.add("We deploy on Mondays."), "We deploy on Fridays.")
    graph.add("Keep `rate` flat.")
    graph.forget("salary.py")
    graph.memory.record(messages("We need to rotate the keys.", timestamp="2026-03-15"), "talk")
    graph.snapshots.take("first")
    for count in (200, 0, 200, 0):  # enough changes for the log to be trimmed
        write("many.py", "".join(f"def f{n}(): ...\n" for n in range(count))), graph.ingest(".")
    write(linked / "tax.py", CODE.format(2)), graph.ingest(linked)


def main():
    os.environ |= {"LOREGRAPH_EMBEDDING_MODEL": "none", "LOREGRAPH_AUTHOR": "ada"}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LOREGRAPH_HOME"] = f"{scratch}/home"
        (project := Path(scratch, "project")).mkdir()
        with chdir(project):
            add_worktree(linked := project / ".trees" / "feature")
            with loregraph.open() as graph:
                fill(graph, linked)
                nodes = {node.id: plain(graph.history(node)) for node in graph.nodes(archived=True)}
                write("sample.json", json.dumps({"nodes": nodes, "edges": [edge.id for edge in graph.edges()]}))
                graph.backup("sample.db"), graph.sharing.export("sample.jsonl")
        for ending in ("db", "json", "jsonl"):
            content = (project / f"sample.{ending}").read_bytes()
            (RELEASED / f"format-{FORMAT}.{ending}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
