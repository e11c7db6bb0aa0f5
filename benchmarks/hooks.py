"""What each hook costs, in starts of a bare Python of the same environment.

    python benchmarks/hooks.py REPOSITORY [--keep FOLDER]

It clones and ingests the repository, adds notes on some of its files, and runs the installed `loregraph hook` as
Claude Code does. The cases take turns with `python -c pass`, and each figure is a median of CPU time, so that a
loaded machine changes the ratios little. LOREGRAPH_GRAPH may name an empty graph in PostgreSQL.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import loregraph

NOTES = 200
BARE = "python -c pass"
HOOK = [str(Path(sys.executable).with_name("loregraph")), "hook"]


def prepare(repository: str, project: Path) -> tuple[str, str, str]:
    """Returns a file with notes, one without, and the name of a function."""
    is_new = not project.exists()
    if is_new:
        subprocess.run(["git", "clone", "-q", "--shared", repository, project], check=True)
    os.chdir(project)
    (project / ".loregraph").mkdir(exist_ok=True)  # which turns the hooks on, wherever the graph is
    with loregraph.open() as graph:
        if is_new:
            graph.ingest(".", embed=False)
        functions = list(graph.nodes(["function"]))
        paths = sorted({function.props["path"] for function in functions})
        noted = paths[: len(paths) // 2]
        for number in range(NOTES if is_new else 0):
            graph.add(f"Remark {number}: ask before you change its format.", about=[noted[number % len(noted)]])
    return noted[0], paths[-1], max(functions[:200], key=lambda function: len(function.body)).title


def cases(noted: str, plain: str, function: str, transcript: Path) -> dict[str, dict[str, object]]:
    def tool(name: str, event: str = "PostToolUse", **arguments: str) -> dict[str, object]:
        return {"hook_event_name": event, "tool_name": name, "tool_input": arguments, "tool_response": {"type": "text"}}

    def prompt(text: str) -> dict[str, object]:
        return {"hook_event_name": "UserPromptSubmit", "prompt": text}

    noted, plain = os.path.abspath(noted), os.path.abspath(plain)
    error = "Exit code 1\nauth/token.go:12:3: undefined: parseClaims\nFAIL\texample.com/auth [build failed]"
    unknown = "Exit code 1\nloading settings\nthe token was refused by the server"
    passed = "tests/test_cart.py ....\n4 passed in 0.21s"
    codex = {"transcript_path": "rollout-none.jsonl"}
    return {
        "A prompt about something new": prompt("Add a parrot mascot to the welcome banner"),
        "A prompt that names a function": prompt(f"Make {function} handle an empty input"),
        "A prompt that follows up": prompt("yes, go ahead and commit it") | {"transcript_path": str(transcript)},
        "One that finds a transcript unread": prompt("yes, push it"),
        "A read of a file without notes": tool("Read", file_path=plain),
        "An edit of a file without notes": tool("Edit", file_path=plain, old_string="a\nb", new_string="a\nc"),
        "A read of a file with notes": tool("Read", file_path=noted),
        "That read again": tool("Read", file_path=noted),
        "A command that succeeded": tool("Bash", command="make test") | {"tool_response": {"stdout": "ok\n" * 50}},
        "A new error": tool("Bash", "PostToolUseFailure", command="go test ./auth") | {"error": error},
        "A new error in no known form": tool("Bash", "PostToolUseFailure", command="./sync") | {"error": unknown},
        "A success behind a pipe": tool("Bash", command="pytest | tail") | {"tool_response": {"stdout": passed}},
        "A complaint without a status": tool("Bash", command="./sync") | {"tool_response": "no token is set"} | codex,
    }


def cost(command: list[str], event: dict[str, object] | None = None) -> tuple[float, bool]:
    """Returns the milliseconds of CPU, and whether it said anything."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, input=json.dumps(event).encode(), capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime), bool(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("--keep", type=Path, help="where the clone and its graph stay for the next run")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        os.environ |= {"LOREGRAPH_HOME": str(folder / "home"), "LOREGRAPH_EMBEDDING_MODEL": "none"}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        transcript = folder / "written.jsonl"
        events = cases(*prepare(options.repository, folder / "project"), transcript)
        costs: dict[str, list[tuple[float, bool]]] = {name: [] for name in (BARE, *events)}
        for _ in range(options.rounds + 1):
            common = {"session_id": uuid.uuid4().hex, "cwd": os.getcwd(), "transcript_path": str(folder / "t.jsonl")}
            row = {"type": "user", "uuid": uuid.uuid4().hex, "message": {"role": "user", "content": "Hello"}}
            transcript.write_text(json.dumps(row | {"sessionId": common["session_id"]}) + "\n")
            for name, event in events.items():
                costs[BARE].append(cost([sys.executable, "-c", "pass"]))
                costs[name].append(cost(HOOK, common | event | {"prompt_id": name, "tool_use_id": name}))
            cost(HOOK, common | {"hook_event_name": "Stop"})
            with loregraph.open() as graph:  # or the next round would recall this one
                graph.forget(str(common["session_id"]))
    # The first round has written the bytecode.
    medians = {name: statistics.median(time for time, _ in runs[1:]) for name, runs in costs.items()}
    for name, runs in costs.items():
        said = "speaks" if runs[-1][1] else ""
        print(f"{name:34} {medians[name]:6.1f} ms {medians[name] / medians[BARE]:5.1f} starts  {said}")


if __name__ == "__main__":
    main()
