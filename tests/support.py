"""What the tests share: files, processes, a tiny model and a fake endpoint."""

import json
import os
import random
import re
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
from loopback import Loopback

COMMAND = [sys.executable, "-m", "loregraph"]
REPOSITORY = Path(__file__).parent.parent

# The words of one group mean the same to the tiny model and to the fake endpoint.
SYNONYMS = [["car", "automobile"], ["deploy", "ship", "release"], ["dog", "puppy"], ["bread", "loaf"]]
_OTHER_WORDS = ["committee", "grandmother", "compiler", "planet", "scored"]
_GROUPS = [*SYNONYMS, *([word] for word in _OTHER_WORDS)]
_DIMENSIONS = 128


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list | dict):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def messages(*contents, **fields):
    return [{"role": "user", "content": content, **fields} for content in contents]


def bodies(result):
    return [hit.node.body for hit in result.hits]


def run(*arguments, status=0, input=b"", cwd=None, **environment):
    done = subprocess.run(
        [*COMMAND, *arguments], input=input, capture_output=True, cwd=cwd, env=os.environ | environment, timeout=120
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit(message, files=None, author="Ada Lovelace", date=None):
    """A file whose content is None is deleted. Each commit is a day later than the last."""
    for path, content in (files or {}).items():
        write(path, content) if content is not None else os.remove(path)
    days = int(git("rev-list", "--count", "--all"))
    git("add", "-A")
    options = [f"--author={author} <someone@example.com>", f"--date={date or 1_700_000_000 + days * 86_400}"]
    git("commit", "-q", "--allow-empty", "-m", message, *options)
    return git("rev-parse", "HEAD").strip()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def _word_vectors(seed):
    chance = random.Random(seed)
    vectors = {}
    for group in _GROUPS:
        vectors |= dict.fromkeys(group, [chance.gauss(0, 1) for _ in range(_DIMENSIONS)])  # noqa: RUF024
    return vectors


def build_model(folder, seed):
    """A real ONNX model that looks each word up in a table."""
    from onnx import TensorProto, helper, save

    vectors = {"[UNK]": [0.0] * _DIMENSIONS} | _word_vectors(seed)
    table = helper.make_tensor(
        "table", TensorProto.FLOAT, [len(vectors), _DIMENSIONS], [x for vector in vectors.values() for x in vector]
    )
    network = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["batch", "tokens", _DIMENSIONS])],
        [table],
    )
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {word: id for id, word in enumerate(vectors)}, "unk_token": "[UNK]"},
    }
    write(folder / "tokenizer.json", tokenizer)
    save(helper.make_model(network, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / "model.onnx")
    return folder


class FakeEndpoint(Loopback):
    """An OpenAI-compatible server on loopback. `script` holds (status, body) answers to give before the real ones.

    `refusal` may give such an answer for a request's texts.
    """

    def __init__(self):
        super().__init__()
        self.url += "/v1"
        self.seed, self.script, self.requests = 1, [], []
        self.refusal = lambda texts: None

    def answer(self, request):
        vectors = _word_vectors(self.seed)
        rows = []
        for index, text in enumerate(request["input"]):
            known = [vectors[word] for word in re.findall(r"\w+", text.lower()) if word in vectors]
            rows.append({"index": index, "embedding": [sum(v[d] for v in known) for d in range(_DIMENSIONS)]})
        return json.dumps({"data": rows[::-1]})

    def handle(self, request):
        asked = request.json
        self.requests.append((request.path, request.headers.get("Authorization"), asked))
        scripted = self.script.pop(0) if self.script else None
        status, body = scripted or self.refusal(asked["input"]) or (200, self.answer(asked))
        request.answer(status, body, {"Retry-After": "0"})


def hook(event, session="talk", **fields):
    """Runs the hook as Claude Code does, and returns the context that it adds."""
    sent = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), "transcript_path": "", **fields}
    done = run("hook", input=json.dumps(sent).encode())
    assert done.stderr == ""
    if not done.stdout:
        return ""
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert answer["hookEventName"] == event
    return answer["additionalContext"]


def row(uuid, role, content, session="talk", **fields):
    """A row of a Claude Code transcript."""
    head = {"type": role, "uuid": uuid, "sessionId": session, "timestamp": "2026-03-14T10:00:00Z", "cwd": os.getcwd()}
    return head | {"message": {"role": role, "content": content}} | fields


def tool_rows(id, tool, arguments, output="", failed=False, **fields):
    """The rows of a call and of its result in a Claude Code transcript."""
    call = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    return [row(f"call-{id}", "assistant", [call]), row(f"result-{id}", "user", [result], **fields)]


def work(graph):
    """The request of each episode with its commands, the oldest first."""
    calls = sorted(graph.nodes(["tool_call"]), key=lambda call: call.date)
    found = []
    for episode in sorted(graph.nodes(["episode"]), key=lambda episode: (episode.date, episode.created_at)):
        own = {edge.from_id for edge in graph.edges(["call_of"]) if edge.to_id == episode.id}
        found.append(
            (episode.title.partition(" · ")[0], [call.body.splitlines()[0] for call in calls if call.id in own])
        )
    return found


@contextmanager
def locked():
    lock = (
        "import sqlite3; db = sqlite3.connect('.loregraph/graph.db'); db.execute('BEGIN IMMEDIATE');"
        " print(flush=True); input()"
    )
    with python(lock) as holder:
        holder.stdout.readline()
        yield


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def said(graph):
    return [turn.body for turn in sorted(graph.nodes(["turn"]), key=lambda turn: turn.position)]


def write_files(listing):
    """Writes the files of a text in which a line `--- path` starts each."""
    pieces = re.split(r"^--- (.+)\n", textwrap.dedent(listing), flags=re.MULTILINE)
    for path, content in zip(pieces[1::2], pieces[2::2], strict=True):
        write(path, content)


def ref_of(node):
    return node.props["path"] + (f"::{node.title}" if node.parent else "")


def code_edges(graph, relation="calls"):
    """As `start > end`. A symbol is given by its qualified name, with its path only if another has that name."""
    nodes = {node.id: node for node in graph.nodes(["code"])}
    titles = [node.title for node in nodes.values()]
    names = {id: node.title if titles.count(node.title) == 1 else ref_of(node) for id, node in nodes.items()}
    edges = (edge for id in nodes for edge in graph.related(id, relations=[relation]).edges)
    return {f"{names[edge.from_id]} > {names[edge.to_id]}" for edge in edges}


def pairs(listing):
    """`a > b c; d > e` as the three edges that it lists."""
    entries = (entry.split() for entry in re.split("[;\n]", listing))
    return {f"{entry[0]} > {end}" for entry in entries if entry for end in entry[2:]}


class Served:
    """A real server on a free port of this machine."""

    def __init__(self, *flags, command="serve"):
        self.process = subprocess.Popen(
            [*COMMAND, command, "--port", "0", *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.said = ""
        while not (found := re.search(r"serving on ([^\s\"]+)", self.said)):
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line
        self.url = found[1]
        self.client = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)

    def post(self, name, token=None, /, **arguments):
        return self.client.post(f"/api/{name}", json=arguments, headers=bearing(token))

    def stop(self):
        """Returns what it has said since it began to serve."""
        self.process.terminate()
        rest = self.process.communicate(timeout=30)[1]
        assert self.process.returncode == 0, rest
        return rest

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.client.close()
        if self.process.returncode is None:
            assert "Traceback" not in self.stop()


def bearing(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def stored_anywhere(word):
    """Whether the files of the test's graph, or its rows in PostgreSQL, hold a word in any case."""
    if not (url := os.environ.get("LOREGRAPH_GRAPH")):
        folder = Path(".git/loregraph" if os.path.isdir(".git/loregraph") else ".loregraph")
        return any(word.encode() in file.read_bytes().lower() for file in folder.rglob("*") if file.is_file())
    tables = sql(
        url,
        "SELECT table_name FROM information_schema.columns WHERE (table_schema, column_name) = ('loregraph', 'graph')",
    )
    return any(
        sql(url, f"SELECT 1 FROM loregraph.{table} t WHERE graph = $graph AND t::text ILIKE %s", f"%{word}%")
        for (table,) in tables
    )


def sql(url, statement, *values):
    """Runs a statement in a graph's database, with `$graph` for the graph's name."""
    import psycopg

    database, _, graph = url.partition("?graph=")
    with psycopg.connect(database, autocommit=True) as db:
        cursor = db.execute(statement.replace("$graph", f"'{graph}'"), values or None)
        return cursor.fetchall() if cursor.description else None


READS = {"annotations": {"readOnlyHint": True}}
SERVERS = {
    "portainer-agent": [
        {"name": "list_containers", "description": "List the Docker containers of an environment.", **READS},
        {"name": "list_stacks", "description": "List the stacks that are deployed.", **READS},
        {"name": "delete_stack", "description": "Remove a stack and its containers."},
        {"name": "restart_container", "description": "Restart a container.", "annotations": {"destructiveHint": False}},
        {"name": "get_logs", "description": "Read what a container has printed.", **READS},
    ],
    "github-mcp": [
        {"name": "create_issue", "description": "Open a new issue in a repository."},
        {"name": "list_pull_requests", "description": "List the pull requests of a repository.", **READS},
        {
            "name": "list_issues",
            "description": "Fetch the open issues of a repository, or of all repositories of an organization.",
            "inputSchema": {"type": "object", "properties": {"owner": {}, "state": {}}, "required": ["owner"]},
            **READS,
        },
    ],
    "time": [{"name": "time", "description": "Get the current time in a time zone.", **READS}],
    "web": [
        {"name": "search", "description": "Search the web for pages.", **READS},
        {"name": "forecast", "description": "The weather for the coming days: rain, wind and temperature.", **READS},
    ],
}
