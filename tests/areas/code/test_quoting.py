import pytest
from support import write

FILLER = "    count += step(1)\n"


def quoted(context):
    return context.text.split("\n")[3:-1]


def test_a_short_function_is_quoted_whole_with_its_line_numbers_and_no_date(graph):
    graph.ingest(write("zoo.py", "class Zoo:\n    def feed(self, walrus):\n        walrus.eat()\n\n        return 1\n"))
    assert quoted(graph.context("walrus")) == [
        "[zoo.py:2] · Zoo.feed",
        "> 2 def feed(self, walrus):",
        "> 3     walrus.eat()",
        "> 5     return 1",
    ]


def test_a_long_function_gives_its_head_and_the_stretch_around_the_match(graph):
    graph.ingest(write("a.py", f"def run():\n    '''Counts.'''\n{FILLER * 200}    feed(walrus)\n{FILLER * 200}"))
    lines = quoted(graph.context("walrus", 300))
    assert lines[:4] == ["[a.py:1]", ">   1 def run():", ">   2     '''Counts.'''", "> ⋯"]
    numbers = [int(line.split()[1]) for line in lines[4:-1]]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert numbers[0] < 200 < 206 < numbers[-1]
    assert "> 203     feed(walrus)" in lines


def test_a_long_docstring_makes_room_for_the_code(graph):
    doc = "    More words on the subject.\n" * 60
    graph.ingest(write("a.py", f"def walrus():\n    '''Dives.\n\n{doc}    '''\n    return depth\n"))
    assert quoted(graph.context("walrus", 300, kinds=["function"]))[1:] == [
        ">  1 def walrus():",
        ">  2     '''Dives.",
        "> ⋯",
        "> 65     return depth",
    ]
    assert graph.context("walrus", 8000).text.count("More words") == 60


def test_a_class_names_its_methods_and_keeps_the_files_numbers_after_them(graph):
    methods = "".join(f"    def {name}(self):\n        pass\n\n" for name in ("dive", "rest"))
    graph.ingest(write("a.py", f"class Walrus:\n{methods}    tusks = pair()\n"))
    assert quoted(graph.context("Walrus tusks"))[1:4] == [
        "> 1 class Walrus:",
        "> ⋯ dive, rest",
        "> 8     tusks = pair()",
    ]


@pytest.fixture
def many(graph):
    for n in range(40):
        write(f"pool{n}.py", f"def retry_upload_{n}(size):\n{FILLER * 12}    return retry(upload, {n})\n")
    graph.ingest(".")
    return graph


def test_the_best_code_comes_whole_and_further_places_get_a_line_each(many):
    lines = quoted(many.context("retry upload", 2000, kinds=["function"]))
    assert sum("return retry" in line for line in lines) >= 3
    assert sum(line.startswith("[") and " > def retry_upload_" in line for line in lines) >= 15


@pytest.mark.parametrize("budget", [300, 1000, 2000])
def test_code_leaves_room_for_a_note_that_is_offered_after_it(many, budget):
    note = many.add("This is the one that production uses.", about=["pool0.py::retry_upload_0"])
    context = many.context("what does retry_upload_0 do?", budget)
    assert context.sources[:2] == [many.get("pool0.py:1").id, note.id]


def test_a_prompt_is_offered_less_code_than_a_question_gets(graph):
    graph.ingest(write("a.py", f"def feed_walrus():\n{FILLER * 40}"))
    asked, offered = graph.context("feed_walrus"), graph.memory.recall("Make `feed_walrus` faster", "talk")
    assert offered.sources == asked.sources[:1]
    assert 0 < offered.tokens < 250 < asked.tokens


@pytest.mark.parametrize(("length", "budget"), [(50, 1000), (110, 2000)])
def test_a_sure_hit_is_whole_before_manuals_and_further_places_get_room(many, length, budget):
    write("delay.py", f"def retry_delay(upload):\n{FILLER * length}    return 2 ** upload.attempt\n")
    write("retry.md", "".join(f"# Retry {n}\n\n{f'Set the retry_delay of upload {n}. ' * 12}\n\n" for n in range(5)))
    many.ingest(".")
    context = many.context("retry_delay", budget)
    assert context.text.count("step(1)") >= length
    assert "return 2 ** upload.attempt" in context.text
    assert len(context.sources) > 1


@pytest.fixture
def long(graph):
    steps = "".join(f"    count += step({n})\n" for n in range(4, 600))
    tables = "".join(f"register(table, {n})\n" for n in range(602, 700))
    write(
        "app/loop.py",
        f"def run_loop():\n    def step(n):\n        return n\n{steps}    run_loop(app, loop)\n\n{tables}",
    )
    graph.ingest(".")
    return graph


@pytest.mark.parametrize(
    ("query", "line", "code"),
    [
        ("app/loop.py:300", 300, "count += step(300)"),
        ("loop.py:300", 300, "count += step(300)"),
        (
            'File "/v/app/loop.py", line 300, in run_loop\nFile "/v/app/loop.py", line 90, in run_loop',
            90,
            "count += step(90)",
        ),
        ("app/loop.py:650", 650, "register(table, 650)"),
    ],
)
def test_a_line_that_is_named_is_cited_and_quoted(long, query, line, code):
    hit = long.search(query).hits[0]
    assert (hit.ref, hit.passage.line, long.get(hit.ref)) == (f"app/loop.py:{line}", line, hit.node)
    assert hit.passage.text.strip().startswith(code)
    assert code in long.context(query, 300).text


@pytest.mark.parametrize("query", ["run_loop", "what does `run_loop` do?"])
def test_a_long_function_that_is_only_named_is_shown_from_its_start(long, query):
    hit = long.search(query).hits[0]
    assert (hit.ref, hit.passage.text.split("\n")[0]) == ("app/loop.py:1", "def run_loop():")
    assert "step(4)" in long.context(query, 300).text


def test_a_further_place_is_given_by_a_line_that_tells_something(graph):
    write("a.go", f"package a\nfunc feedWalrus() {{\n{FILLER * 200}}}\n")
    write("b.go", "package a\nfunc init() {\n\tcount = 1\n\tfeed = walrus()\n}\n")
    write("c.ts", "import {feed, walrus} from 'zoo';\ntype Other = 1;\nzoo.on('feed', walrus);\n")
    for name in "de":
        write(f"{name}.py", f'"""Feeds {name}."""\ndef other(): ...\ndef feed_walrus_{name}(): ...\n')
    graph.ingest(".")
    prompt = "Make `feedWalrus` call `init`, `feed_walrus_d` and `feed_walrus_e` in c.ts, d.py and e.py"
    text = graph.memory.recall(prompt, "talk").text
    assert "[b.go:2] > func init() ⋯ feed = walrus()" in text
    assert "[c.ts] > zoo.on('feed', walrus);" in text
    assert [(f"[{name}.py:3]" in text, f"[{name}.py] >" in text) for name in "de"] == [(True, False)] * 2
