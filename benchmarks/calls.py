"""The call graph of a package against the calls that its tests made. Usage: calls.py TRACE.json PACKAGE_FOLDER ...

tracing.py records a trace. Recall is the share of the traced calls that the graph has. Confirmed is the share of the
graph's calls that were traced, among those whose two ends ran and whose callee is scored.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import loregraph


def score(trace: dict, package: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch, loregraph.open(":memory:") as graph:
        shutil.copytree(package, Path(scratch, trace["package"]))
        graph.ingest(scratch, embed=False)
        found = {
            tuple(part for end in (call.caller, call.callee) for part in (end.props["path"], end.props.get("qualname")))
            for call in graph.code.calls()
        }
    edges, executed, unscored = (set(map(tuple, trace[name])) for name in ("edges", "executed", "unscored"))
    scored = {call for call in found if call[:2] in executed and call[2:] in executed - unscored}
    recall, confirmed = len(edges & found) / len(edges), len(edges & scored) / len(scored)
    return f"{trace['package']}: recall {recall:.3f} of {len(edges):,}, confirmed {confirmed:.3f} of {len(scored):,}"


if __name__ == "__main__":
    for trace_file, folder in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        print(score(json.loads(Path(trace_file).read_text(encoding="utf-8")), Path(folder)))
