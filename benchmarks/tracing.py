"""A pytest plugin that records the calls inside a package while its own tests run.

    TRACED=jinja2 PYTHONPATH=benchmarks:SOURCES pytest -p tracing TESTS

It writes TRACED.json, for calls.py. A lambda or comprehension counts as the function around it. A callee is
unscored when Python calls it without its name being written: a property, a generator or a special method.
"""

import ast
import importlib.util
import inspect
import json
import os
import re
import sys
import threading
from functools import cache
from pathlib import Path

PACKAGE = os.environ["TRACED"]
FOLDER = Path(importlib.util.find_spec(PACKAGE).origin).parent
pairs = set()


def note(frame, event, argument):
    if event == "call" and frame.f_code.co_filename.startswith(str(FOLDER)):
        pairs.add((frame.f_back and frame.f_back.f_code, frame.f_code))


def name_of(code):
    if code is None or not code.co_filename.startswith(str(FOLDER)) or not code.co_flags & inspect.CO_NEWLOCALS:
        return None
    qualname = re.sub(r"\.?<\w+>", "", code.co_qualname)
    return qualname and (Path(code.co_filename).relative_to(FOLDER.parent).as_posix(), qualname)


@cache
def properties(file):
    return {
        node.name
        for node in ast.walk(ast.parse(Path(file).read_bytes()))
        if isinstance(node, ast.FunctionDef) and any("property" in ast.unparse(d) for d in node.decorator_list)
    }


def is_implicit(code):
    resumed = code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR)
    special = code.co_name.startswith("__") and code.co_name.endswith("__") and code.co_name != "__init__"
    return bool(resumed or special or code.co_name in properties(code.co_filename))


def pytest_runtest_setup():
    threading.setprofile(note)
    sys.setprofile(note)


def pytest_sessionfinish():
    sys.setprofile(None)
    named = [(caller, code) for caller, code in pairs if name_of(code) and not code.co_name.startswith("<")]
    trace = {
        "package": PACKAGE,
        "edges": sorted({name_of(a) + name_of(b) for a, b in named if name_of(a) and not is_implicit(b)}),
        "executed": sorted({name_of(code) for _, code in named}),
        "unscored": sorted({name_of(code) for _, code in named if is_implicit(code)}),
    }
    Path(f"{PACKAGE}.json").write_text(json.dumps(trace), encoding="utf-8")
