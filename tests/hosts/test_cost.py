"""What keeps the hooks quick. benchmarks/hooks.py measures them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from support import hook, write

LISTING = """
import os, sys
leave = os._exit
os._exit = lambda status: (print(*sys.modules, file=sys.stderr, flush=True), leave(status))
sys.argv = ["loregraph", "hook"]
from loregraph.surfaces.cli import main
main()
"""
NOT_FOR_A_TOOL = (
    r"dataclasses|inspect|hashlib|threading|subprocess|loregraph\.(?:graph|areas|engine\.core|store\.sqlite)"
)
NOT_FOR_A_PROMPT = (
    r"dataclasses|inspect|hashlib|subprocess|difflib|textwrap|loregraph\.language\.(?:authorship|embeddings)"
    r"|loregraph\.engine\.(?:embedding|ingest|retrieval\.block|sources)"
    r"|loregraph\.(?:areas\.memory\.(?:traits|briefs)|hosts\.(?:codex|gemini))"
)


def loaded(pattern, event, **fields):
    """Returns the modules that a hook which says nothing has loaded, if they match."""
    sent = json.dumps({"hook_event_name": event, "session_id": "talk", "cwd": os.getcwd(), **fields})
    done = subprocess.run([sys.executable, "-c", LISTING], input=sent, capture_output=True, text=True, check=True)
    assert done.stdout == ""
    assert not Path(".loregraph/hook.log").exists()
    return [name for name in done.stderr.split() if re.match(rf"(?:{pattern})\b", name)]


def test_a_tool_hook_with_nothing_to_say_does_not_load_the_graph(graph):
    write("cart.py", "RATE = 19\n")
    write("tax.py", "RATE = 7\n")
    graph.ingest(".")
    graph.add("Amounts are in cents.", about=["cart.py"])
    read = {"tool_name": "Read", "tool_input": {"file_path": os.path.abspath("cart.py")}}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "tax.py", "old_string": "7", "new_string": "8"}}
    command = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    assert "cents" in hook("PostToolUse", **read)
    for fields in (read, edit, command | {"tool_response": {"stdout": "ok"}}):
        assert loaded(NOT_FOR_A_TOOL, "PostToolUse", **fields) == []
    assert loaded(NOT_FOR_A_TOOL, "PostToolUseFailure", error="Exit code 2\nmake: No rule for test", **command) == []


def test_a_follow_up_does_not_load_retrieval(graph):
    graph.ingest(write("cart.py", "RATE = 19\n"))
    assert loaded(NOT_FOR_A_PROMPT, "UserPromptSubmit", prompt="Add a parrot to the banner") == []
    unused = rf"{NOT_FOR_A_PROMPT}|loregraph\.engine\.retrieval"
    assert loaded(unused, "UserPromptSubmit", prompt="yes, go ahead and commit it") == []
