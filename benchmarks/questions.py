"""Whether the right kind of thing leads a context, in one graph of everything. Usage: questions.py [--show]

The graph has this repository's code and manual, the examples, the starter skills, and a few findings and notes. The
questions, and what should answer each, are model-labelled.
"""

import sys
import tempfile
from pathlib import Path

import loregraph

REPOSITORY = Path(__file__).parent.parent
FINDINGS = (
    ("The vector cache grows without bound when the embedding model is switched twice.", "bug_found"),
    ("Batches of 4,000 rows keep the write lock for about a fifth of a second.", "observation"),
    ("We chose Starlette over FastAPI, since our routes are derived.", "architectural_decision"),
    ("Telegram's link previews must stay off, or it fetches what a model wrote.", "rule"),
)
NOTES = ("Releases go out on the first Tuesday of the month.", "Priya owns the Windows port.")
# A question, the kinds that may lead, and words that the context must hold.
QUESTIONS = (
    ("how is a search ranked?", "article", "How a search is ranked"),
    ("how do I move my graph to PostgreSQL?", "article", "loregraph copy"),
    ("which files does ingest ignore?", "article", ".gitignore"),
    ("can I use an embedding endpoint instead of the local model?", "article", "embedding_url"),
    ("how do I connect Claude Code?", "article", "install claude-code"),
    ("what is the limit on a node's body?", "article", "16,000,000"),
    ("how can I undo what the language model changed?", "article", "agents undo"),
    ("what happens to a note when its function is renamed?", "article", "moved"),
    ("where is `pagerank` defined?", "function", "network.py"),
    ("Merger.flush", "method", "def flush"),
    ("which function masks secrets?", "function file", "secrets.py"),
    ("the code that splits a message for Telegram", "function file", "formatting.py"),
    ("where do we switch SQLite to WAL?", "function method", "switch_to_wal"),
    ("class for long-running leases or the function that takes one", "function file", "leases.py"),
    ("what does digest_of do?", "function", "def digest_of"),
    ("who calls by_recency?", "function", "(calls by_recency)"),
    ("where is QUERY_CHARACTERS defined?", "constant", "QUERY_CHARACTERS ="),
    ("what should I know before editing engine/leases.py?", "file", "clock"),
    ("what open bugs do we have?", "finding", "without bound"),
    ("has anyone tried a restore?", "turn", "restore"),
    ("how long does a restore take?", "turn article", "minutes"),
    ("how do we deploy the shop?", "article", "Deploying the shop"),
    ("when do releases go out?", "note", "first Tuesday"),
    ("who owns the Windows port?", "note", "Priya"),
    ("how should I go about fixing a bug?", "skill", "bug"),
    ("my code is slow, what should I do?", "skill", "slow"),
    ("how do I find the commit that broke something?", "skill", "bisect"),
    ("safe way to change a database schema", "skill", "schema"),
    ("is there a known memory problem with the vector cache?", "finding", "without bound"),
    ("why did we not use FastAPI?", "finding article", "Starlette"),
    ("how long is the write lock held by a batch?", "finding", "fifth of a second"),
    ("should link previews be on in Telegram?", "finding", "previews must stay off"),
    ("pay a customer back for order 1042", "tool", "refund_order"),
    ("which tool says how much stock is left?", "tool", "count_stock"),
)

with tempfile.TemporaryDirectory() as folder, loregraph.open(Path(folder, "graph.db")) as graph:
    for part in ("src", "docs", "examples"):
        graph.ingest(REPOSITORY / part, embed=False)
    for page in graph.nodes(["article"]):  # the starter skills' own files, and the page that quotes a question
        if "/starter/" in page.source.path or page.source.path == "docs/context.md":
            graph.update(page, lifecycle="cold")
    graph.skills.load_starter()
    for summary, type in FINDINGS:
        graph.findings.store(summary, type=type)
    for note in NOTES:
        graph.add(note)
    graph.add("Two machines never agree on the clock.", about=["src/loregraph/engine/leases.py"])
    graph.embed()
    print(graph.stats().kinds)
    leads = holds = 0
    for question, kinds, words in QUESTIONS:
        context = graph.context(question, 1000)
        found = [graph.get(id).kind for id in context.sources]
        led, held = bool(found) and found[0] in kinds.split(), words in context.text
        leads, holds = leads + led, holds + held
        if not (led and held):
            print(f"{question}: led by {', '.join(found[:4]) or 'nothing'}" + ("" if held else f"; lacks {words!r}"))
            print(context.text[:900]) if "--show" in sys.argv else None
    print(f"of {len(QUESTIONS)}, the right kind leads in {leads}, and the answer is there in {holds}")
