"""The call graph of a project against the calls that its compiler resolves. Usage: compilers.py CALLS.json CHECKOUT ...

The checkout must be at the file's `commit`. An edge is a caller and a callee, which are matched by file, line and last
name. Precision leaves out what a compiler cannot judge: a call of an override of the method that the compiler names,
and a call on a line that calls a variable. Strict precision counts those as false. `--list` prints the wrong edges.
"""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import loregraph

End = tuple[str, str]
"""A path, and a qualified name as the compiler's file has it."""
Call = tuple[End, End]
_SETTINGS = ("go.mod", "package.json", "tsconfig*.json")


def found_calls(oracle: dict, folder: Path) -> dict[Call, set[int]]:
    """The graph's calls, each with its lines."""
    names = {
        (path, line, name.rpartition(".")[2]): name
        for path, definitions in oracle["lines"].items()
        for name, lines in definitions.items()
        for line in lines
    }

    def end(node: loregraph.Node) -> End:
        path, name = node.props["path"], node.props.get("qualname", "")
        return path, names.get((path, node.props["line"], name.rpartition(".")[2].partition("#")[0]), name)

    settings = [file.name for pattern in _SETTINGS for file in folder.glob(pattern)]
    found = defaultdict(set)
    with tempfile.TemporaryDirectory() as scratch, loregraph.open(":memory:") as graph:
        for path in (*oracle["files"], *settings):
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(folder / path, Path(scratch, path))
        graph.ingest(scratch, embed=False)
        for call in graph.code.calls():
            found[end(call.caller), end(call.callee)].update(call.lines)
    return found


def score(oracle: dict, checkout: Path, listed: bool) -> str:
    found = found_calls(oracle, checkout / oracle["folder"])
    edges, overrides = ({(tuple(e[:2]), tuple(e[2:])) for e in oracle[name]} for name in ("edges", "overrides"))
    declared = defaultdict(set)
    for method, base in overrides:
        declared[method].add(base)
    false = {
        (caller, callee): lines
        for (caller, callee), lines in found.items()
        if (caller, callee) not in edges
        and not any((caller, base) in edges for base in declared[callee])
        and not lines <= set(oracle["values"].get(caller[0], ()))
    }
    if listed:
        for caller, callee in sorted(edges - found.keys()):
            print("missing", "::".join(caller), "::".join(callee))
        for (caller, callee), lines in sorted(false.items()):
            print("false", "::".join(caller), "::".join(callee), sorted(lines))
    true = len(edges & found.keys())
    return (
        f"{oracle['repo']}: {len(edges):,} calls, precision {true / (true + len(false)):.3f}, "
        f"strict precision {true / len(found):.3f}, recall {true / len(edges):.3f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    for file, checkout in zip(options.pairs[::2], options.pairs[1::2], strict=True):
        print(score(json.loads(file.read_text(encoding="utf-8")), checkout, options.list))
