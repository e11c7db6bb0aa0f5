"""Tests that are written as calls, as JavaScript's and Ruby's are."""

import pytest
from support import write, write_files

PROJECT = """
    --- src/jar.ts
    export function store(jar) { return jar }
    --- test/jar.ts
    import {store} from '../src/jar';
    test.serial('reads cookies (v1.2)', withServer, async t => {
      const jar = {setCookie() { return store(1) }, getAllCookies() {}};
      jar.setCookie();
    });
    describe('Jar', function () {
      function empty() { return store(0) }
      it.each([1, 2])(`expires after %d days`, days => { empty() }, 500);
      test.beforeEach('no test', () => {});
    });
    pattern.test('no test', () => {});
    --- lib/jar.rb
    class Jar
      def seal; end
    end
    --- spec/jar_spec.rb
    RSpec.describe Jar do
      context "when full" do
        it "seals the lid" do
          Jar.new.seal
        end
      end
    end
    """
EXPIRES = "describe_Jar.it_expires_after_d_days__1252"
READS = "test_reads_cookies_v1_2__9535"
SEALS = "describe_Jar.context_when_full.it_seals_the_lid"


@pytest.fixture
def jar(graph):
    write_files(PROJECT)
    graph.ingest(".")
    return graph


def test_cases_and_suites_are_symbols_and_the_stubs_in_a_case_are_not(jar):
    titles = [node.title for node in jar.nodes(["symbol"]) if node.source.path == "test/jar.ts"]
    assert sorted(titles) == [
        "describe_Jar",
        "describe_Jar.empty",
        EXPIRES,
        READS,
    ]


@pytest.mark.parametrize(
    ("question", "ref", "title"),
    [
        ("tests for cookies", "test/jar.ts:2", READS),
        ("specs for what expires after days", "test/jar.ts:8", EXPIRES),
        ("specs for the lid", "spec/jar_spec.rb:3", SEALS),
    ],
)
def test_a_case_is_found_and_its_citation_opens_it(jar, question, ref, title):
    assert f"[{ref}]" in jar.context(question).text.split("\n")[3]
    assert jar.get(ref).title == jar.get(f"{ref.partition(':')[0]}::{title}").title == title


def test_impact_names_the_cases_that_a_change_reaches(jar):
    impact = jar.code.impact("store")
    assert {READS, EXPIRES} < {a.node.title for a in impact.affected}
    assert impact.tests == ["test/jar.ts"]
    impact = jar.code.impact("Jar.seal")
    assert ([one.node.title for one in impact.affected], impact.tests) == ([SEALS], ["spec/jar_spec.rb"])


def test_the_cases_of_one_file_do_not_crowd_another_out_of_the_tests_to_run(jar):
    cases = "".join(f"it('stores {n}', () => store({n}));\n" for n in range(8))
    for name in "ab":
        write(f"test/{name}.ts", f"import {{store}} from '../src/jar';\n{cases}")
    jar.ingest(".")
    impact = jar.code.impact("store", limit=4)
    assert (len(impact.affected), impact.truncated) == (4, True)
    assert sorted(impact.tests) == ["test/a.ts", "test/b.ts", "test/jar.ts"]


def test_a_secret_in_a_title_is_not_kept_in_the_name(graph):
    secret = "q7Zx9-Kd2Lm4Vb8Rt1Wn"
    graph.ingest(write("a.test.js", f"const password = '{secret}';\nit('takes {secret}', () => {{}});\n"))
    assert graph.get("a.test.js:2").title.partition("__")[0] == "it_takes"


def cases_named(graph, titles):
    write("a.test.js", "".join(f"it({title!r}, () => {{ run({title!r}) }});\n" for title in titles))
    graph.ingest(".")
    return [graph.get(f"a.test.js:{line + 1}").title for line in range(len(titles))]


@pytest.mark.parametrize(
    "titles",
    [
        ("returns -1", "returns 1"),
        ("a < b", "a > b"),
        ("#invoke", ".invoke"),
        ("a_b", "a b"),
        ("+", "-"),
        ("long " * 30 + "one", "long " * 30 + "two"),
    ],
)
def test_a_case_keeps_its_name_when_a_similar_one_is_put_before_it(graph, titles):
    [alone] = cases_named(graph, titles[:1])
    added, kept = cases_named(graph, titles[::-1])
    assert added != kept == alone


def test_equal_titles_are_numbered(graph):
    assert cases_named(graph, ["runs", "runs 2", "runs"]) == ["it_runs", "it_runs_2", "it_runs__2"]


def test_the_constant_that_a_suite_describes_is_not_its_owner(graph):
    write("spec/task_spec.rb", "RSpec.describe Rake::Task do\nend\n")
    graph.ingest(".")
    assert graph.get("spec/task_spec.rb:1").title == "describe_Rake_Task"


def test_a_call_outside_a_test_file_is_no_test(graph):
    write("src/plugin.ts", "context('database', () => {});\ntest('connection', () => {\n  function ping() {}\n});\n")
    graph.ingest(".")
    assert [node.title for node in graph.nodes(["symbol"])] == ["ping"]


@pytest.mark.parametrize(
    ("question", "ref"),
    [
        ("retry with number delay", "test/retry.ts:1"),
        ("why does 'retry with number delay' hang?", "test/retry.ts:1"),
        ('fix "retry delay"', "test/retry.ts:2"),
        ("retry delay", "src/retry.ts:1"),
        ("delay is > limit", "test/retry.ts:4"),
        ("delay is < limit", "test/retry.ts:3"),
    ],
)
def test_a_whole_title_names_its_case_unless_it_is_two_bare_words(graph, question, ref):
    titles = ("retry with number delay", "retry delay", "delay is < limit", "delay is > limit")
    write("test/retry.ts", "".join(f"it('{title}', () => {{}});\n" for title in titles))
    write("src/retry.ts", "export function retryDelay(limit: number) { return limit }\n")
    graph.ingest(".")
    assert graph.search(question).hits[0].ref == ref
