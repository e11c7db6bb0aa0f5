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
        "describe_Jar.it_expires_after_d_days",
        "test_reads_cookies_v1_2",
    ]


@pytest.mark.parametrize(
    ("question", "ref", "title"),
    [
        ("tests for cookies", "test/jar.ts:2", "test_reads_cookies_v1_2"),
        ("specs for what expires after days", "test/jar.ts:8", "describe_Jar.it_expires_after_d_days"),
        ("specs for the lid", "spec/jar_spec.rb:3", SEALS),
    ],
)
def test_a_case_is_found_and_its_citation_opens_it(jar, question, ref, title):
    assert f"[{ref}]" in jar.context(question).text.split("\n")[3]
    assert jar.get(ref).title == jar.get(f"{ref.partition(':')[0]}::{title}").title == title


def test_impact_names_the_cases_that_a_change_reaches(jar):
    impact = jar.code.impact("store")
    assert {"test_reads_cookies_v1_2", "describe_Jar.it_expires_after_d_days"} < {a.node.title for a in impact.affected}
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
    assert graph.get("a.test.js:2").title == "it_takes"
