"""Claude Code's transcripts of work, a minute a row."""

from datetime import UTC, datetime, timedelta

from support import lines, row, write

ESCAPE = "[Request interrupted by user]"


def edit(path):
    return "Edit", {"file_path": path, "old_string": "a", "new_string": f"b in {path}"}, "ok"


def bash(command, error=""):
    return "Bash", {"command": command}, f"Exit code 1\n{error}" if error else "ok"


def transcript(name, *steps, day=1, branch="main"):
    """A step is a call, a reply that starts with "A ", or a prompt."""
    said = []
    for number, step in enumerate(steps):
        if isinstance(step, str):
            said.append(("assistant", step[2:]) if step.startswith("A ") else ("user", step))
            continue
        tool, arguments, output = step
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": output}
        said.append(("assistant", [{"type": "tool_use", "id": f"c{number}", "name": tool, "input": arguments}]))
        said.append(("user", [result | {"is_error": output.startswith("Exit code")}]))
    times = ((datetime(2026, 3, day, tzinfo=UTC) + timedelta(minutes=n)).isoformat() for n in range(len(said)))
    rows = [
        row(f"{name}{n}", role, content, name, timestamp=time, gitBranch=branch)
        for n, ((role, content), time) in enumerate(zip(said, times, strict=True))
    ]
    return write(f"{name}.jsonl", lines(*rows))


def worked(graph, name, *steps, **fields):
    graph.memory.catch_up(transcript(name, *steps, **fields))
