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
