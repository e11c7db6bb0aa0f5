"""Lines that a question or a stack trace names."""

from pathlib import Path

import pytest
from support import write, write_files

PROJECT = """
    --- src/utils.ts
    import {join} from './url';
    export function isJson(value) {
      return value.json
    }
    export function why(left) {
      return left
    }
    --- src/url.ts
    export function withBase(input) {
      return input.base
    }
    --- test/index.test.ts
    import {withBase} from '../src/url';
    it('joins', () => {
      withBase(1)
    });
    --- shop/core/tax.py
    def rate(country):
        return TABLE[country]
    """
OWN_FRAME = "    at withBase (/app/src/url.ts:2:3)"
TEST_FRAME = "    at /app/test/index.test.ts:3:3"


@pytest.fixture
def web(graph):
    write_files(PROJECT)
    graph.ingest(".")
    return graph


def titles(graph, query):
    return [hit.node.title for hit in graph.search(query).hits]


@pytest.mark.parametrize(
    "question",
    [
        "why utils.ts:3",
        "src/utils.ts line 3",
        "line 3 of `src/utils.ts`",
        "src/utils.ts(3,5): error TS2339",
        "https://example.com/ana/web/blob/main/src/utils.ts#L3",
        "https://example.com/ana/web/blob/main/src/utils.ts#L3C2-L4C1",
    ],
)
def test_a_named_line_gives_its_symbol_and_not_the_imports(web, question):
    assert titles(web, question)[0] == "isJson"
    assert "import {join}" not in web.context(question).text


def test_two_places_in_one_line_are_both_given(web):
    assert set(titles(web, "compare src/utils.ts:3 and src/url.ts:2")[:2]) == {"isJson", "withBase"}


@pytest.mark.parametrize("question", ["fix test/index.test.ts:3", f"AssertionError: no\n{TEST_FRAME}"])
def test_a_named_line_in_a_test_gives_that_test(web, question):
    assert titles(web, question)[0] == "it_joins"


@pytest.mark.parametrize("frames", [(OWN_FRAME, TEST_FRAME), (TEST_FRAME, OWN_FRAME)])
def test_the_trace_of_a_failing_test_leads_to_the_code_under_test(web, frames):
    assert titles(web, "\n".join(["TypeError: no", *frames]))[0] == "withBase"


@pytest.mark.parametrize("joint", ["\n", "\\n", ""])
@pytest.mark.parametrize(
    "frame",
    [
        "getHeader (/app/node_modules/h3/src/utils.ts:3:5)",
        "/app/node_modules/.pnpm/h3@1.2.0/node_modules/@web/h3/src/utils.ts:3:5",
        "getHeader (/opt/h3/src/utils.ts:3:5)",
    ],
)
def test_a_frame_of_a_dependency_is_not_the_projects(web, frame, joint):
    assert titles(web, joint.join(["TypeError: no", f"    at {frame}", OWN_FRAME]))[0] == "withBase"


def test_the_project_may_be_the_installed_package(web):
    for frame in (f"/app/node_modules/{Path.cwd().name}/src/utils.ts:3:5", "isJson (/node_modules/x/src/utils.ts:3:5)"):
        assert titles(web, f"TypeError: no\n    at {frame}\n{OWN_FRAME}")[0] == "isJson"


@pytest.mark.parametrize(("package", "title"), [("shop", "rate"), ("other", "main")])
def test_a_python_package_is_known_by_its_folder(web, package, title):
    write("app/run.py", "def main():\n    pass\n")
    web.ingest(".")
    inner = f'File "/v/site-packages/{package}/core/tax.py", line 2, in rate'
    assert titles(web, f'Traceback:\n  File "/srv/app/run.py", line 2, in main\n  {inner}')[0] == title


def test_two_lines_of_one_long_function_are_both_quoted(graph):
    write("src/long.js", "function run() {\n" + "".join(f"  step({n});\n" for n in range(2, 600)) + "}\n")
    graph.ingest(".")
    text = graph.context("compare src/long.js:107 and src/long.js:530", budget=600).text
    assert [f"step({n})" in text for n in (107, 300, 530)] == [True, False, True]
