"""Records the files in tests/transcripts from the real hosts, with Loregraph installed and a scripted model.

    eval "$(scripts/hosts FOLDER claude-code codex gemini opencode)"
    python tests/record_transcripts.py [HOST...]

Every row is kept. The vendors' prompts and tool descriptions are taken out, and so are this machine's paths.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from hosts.drivers import ClaudeCode, Codex, Gemini, OpenCode
from hosts.script import FULL, Agent, Say, Shell, Summary
from support import REPOSITORY, commit, git, lines, write

TRANSCRIPTS = REPOSITORY / "tests" / "transcripts"
DRIVERS = {"claude-code": ClaudeCode, "codex": Codex, "gemini": Gemini, "opencode": OpenCode}
HOME = "/home/ada"
TURNS = [
    ("user", "I prefer tabs. Look around."),
    ("subagent", "There is one."),
    ("assistant", "It is quiet."),
    ("user", "And now?"),
    ("host", "We counted."),
    ("assistant", "Still quiet."),
]
_ORDER = "Count the files. Never edit any files."
_OURS = [*(text for _, text in TURNS), _ORDER]
_LEFT_OUT = {
    *("tools", "systemPrompt", "shape", "params", "rendered", "snapshot", "base_instructions", "state", "addedLines"),
    *("addedNames", "names", "digests", "usage", "permission_profile", "thread_settings", "description"),
}
"""Fields with nothing but a vendor's texts, the machine's details or bulk."""
_LONGEST_LABEL = 45
_FRAME_WORDS = 8


def record(name, folder):
    """Returns the files of a conversation and of its agent, as rows by their names."""
    git("init", "-q", "-b", "main")
    commit("Open the shop", {"README.md": "# Shop\n"})
    host = DRIVERS[name](Path(os.environ["TEST_HOSTS_FOLDER"]), folder, Path.cwd())
    host.loregraph("install", name)
    host.loregraph("profile", "set", "rule", "Name every constant")
    prompt, result, reply, next_prompt, summary, last_reply = (text for _, text in TURNS)
    if name == "gemini":
        summary = f"<state_snapshot>{summary}</state_snapshot>"
    first = host.run(prompt, [Shell("cat README.md"), Agent(_ORDER, [Say(result)]), Say(reply)])
    host.run(next_prompt, [Shell("true", tokens=FULL), Summary(summary), Say(last_reply)], resume=first)
    if name == "opencode":
        return {"export.json": [json.loads(host.command("export", first.conversation)[0].stdout)]}
    files = {file.name: file for file in first.transcript.parent.rglob("*.jsonl")}
    return {name: list(map(json.loads, file.read_bytes().splitlines())) for name, file in files.items()}


def cleaned(value):
    if isinstance(value, dict):
        kept = value.keys() - _LEFT_OUT | ({"state"} if value.get("type") == "tool" else set())
        return {name: cleaned(inner) for name, inner in value.items() if name in kept}
    if isinstance(value, list):
        return list(map(cleaned, value))
    if not isinstance(value, str) or len(value) <= _LONGEST_LABEL or len(value.split()) == 1:
        return value
    if block := re.search(r"(?s)<loregraph>.*</loregraph>|<hook_context>.*</hook_context>", value):
        return block[0]
    if any(text in value for text in _OURS):
        return "\n".join(map(_cut, value.split("\n")))
    return re.match(r"(<[\w -]+>)?", value)[0] + "..."


def _cut(line):
    """Of what a host writes around the script's words, the start of each line stays: a reader knows it by that."""
    words = line.split(" ")
    if len(words) <= _FRAME_WORDS or any(text in line for text in _OURS):
        return line
    return " ".join([*words[:_FRAME_WORDS], "..."])


def main():
    for name in sys.argv[1:] or DRIVERS:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            os.environ.update(LOREGRAPH_HOME=f"{folder}/data", LOREGRAPH_EMBEDDING_MODEL="none", LOREGRAPH_AUTHOR="ada")
            (folder / "shop").mkdir()
            with chdir(folder / "shop"):
                files = record(name, folder)
        shutil.rmtree(TRANSCRIPTS / name, ignore_errors=True)
        for file, rows in files.items():
            text = lines(*map(cleaned, rows)).replace(str(folder), HOME)
            text = text.replace(re.sub(r"[\W_]", "-", str(folder)), HOME.replace("/", "-"))  # in names of folders
            write(TRANSCRIPTS / name / file, text)


if __name__ == "__main__":
    main()
