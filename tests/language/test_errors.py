"""The telling lines of a command's output, and when two errors are the same."""

import pytest

from loregraph.language.errors import failure_in, key_of

PYTEST = """\
============================= test session starts ==============================
tests/test_tax.py .F                                                     [100%]
=================================== FAILURES ===================================
    def test_rate():
        error: str = "secret source"
>       assert rate() == 2
E       {raised}

tests/test_tax.py:4: AssertionError
=========================== short test summary info ============================
FAILED tests/test_tax.py::test_rate - {raised}
========================= 1 failed, 1 passed in 0.02s ==========================
"""
# Each has the command, its output, and how the first telling line starts. Quoted source says "secret source".
FAILURES = [
    (
        "python app.py",
        'Traceback (most recent call last):\n  File "a.py", line 2\n    ValueError: secret source\nKeyError: 1\n\n'
        "During handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n"
        '  File "a.py", line 4, in f\n    raise OSError("secret source")\nshop.db.Unreachable: no route to the host',
        "shop.db.Unreachable: no route",
    ),
    ("pytest", PYTEST.format(raised="assert 1 == 2"), "FAILED tests/test_tax.py::test_rate"),
    ("pytest", PYTEST.format(raised="KeyError: 'DATABASE_URL'"), "KeyError: 'DATABASE_URL'"),
    ("python -m pytest", "/usr/bin/python: No module named pytest", "/usr/bin/python: No module named"),
    (
        "mypy .",
        'tax.py:3: note: See this\ntax.py:9: error: Name "x" is not defined\nFound 1 error in 1 file',
        "tax.py:9",
    ),
    ("ruff check", "F401 `os` imported but unused\n --> a.py:1:8\n  |\n1 | secret source\nFound 1 error.", "F401"),
    (
        "mise run lint",
        "[lint] $ golangci-lint run\n[lint] ERROR task failed\n\ncmd/a.go:3:9: undefined: rate (typecheck)\n"
        '\treturn errors.New("secret source")\n\t       ^\n1 issues:',
        "cmd/a.go:3:9: undefined: rate",
    ),
    (
        "go test -v ./...",
        "=== RUN   TestA\nError: provoked\n--- PASS: TestA\n--- FAIL: TestB (0.01s)\n    b_test.go:9: got 1\nFAIL",
        "--- FAIL: TestB (0.01s)\nb_test.go:9: got 1",
    ),
    (
        "cargo build",
        "warning: unused: error\n\x1b[1;31merror[E0425]\x1b[0m: cannot find value\n"
        " --> src/main.rs:2:5\n  |\n2 |     secret source\nerror: could not compile `shop` due to 1 previous error",
        "error[E0425]: cannot find value",
    ),
    ("cargo test", "test tax::rounds ... FAILED\ntest result: FAILED. 0 passed; 1 failed", "test tax::rounds"),
    ("npx tsc", "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.", "src/a.ts(3,7)"),
    (
        "turbo build",
        "web:build: src/a.ts:3:7 - error TS2304: Cannot find name 'x'.\n ERROR  run failed",
        "src/a.ts:3:7",
    ),
    ("npm test", 'npm error code 1\nnpm error Missing script: "test"\nnpm error A complete log', "npm error Missing"),
    (
        "npx jest",
        "FAIL src/a.test.js\n  ● tax › rounds\n\n    expect(received).toBe(expected)\n\n    > 4 | secret source\n"
        "      at Object.<anonymous> (src/a.test.js:4:3)\nTests:       1 failed, 1 total",
        "● tax › rounds",
    ),
    (
        "npx jest",
        "FAIL src/a.test.js\n  ● Test suite failed to run\n\n    Cannot find module 'left-pad' from 'src/a.js'\n",
        "Cannot find module 'left-pad'",
    ),
    (
        "node a.js",
        "node:internal/modules/cjs/loader:1\n  throw secret source;\n  ^\n\nError: Cannot find module 'pg'\n"
        "    at load (node:internal)\n    at main (a.js:1:1) {\n  code: 'X'\n}\nNode.js v22",
        "Error: Cannot find module 'pg'",
    ),
    (
        "eslint .",
        "/a/b.js\n  1:7  warning  odd\n  2:1  error  'x' is not defined  no-undef\n✖ 2 problems (1 error)",
        "2:1",
    ),
    (
        "./gradlew test",
        "FAILURE: Build failed with an exception.\n\n* What went wrong:\nExecution failed for task ':compileJava'.\n"
        "> invalid source release: 21\n\nBUILD FAILED in 2s",
        "invalid source release: 21",
    ),
    (
        "mvn verify",
        "[ERROR] COMPILATION ERROR :\n[ERROR] /a/Tax.java:[3,9] cannot find symbol\n[INFO] BUILD FAILURE",
        "[ERROR] /a/Tax.java:[3,9] cannot find symbol",
    ),
    ("java Tax", 'Exception in thread "main" java.lang.IllegalStateException: closed\n\tat Tax.main', "Exception in"),
    ("ruby a.rb", "a.rb:1:in 'require': cannot load such file -- pg (LoadError)\n\tfrom a.rb:1", "a.rb:1:in"),
    (
        "rspec",
        "Failures:\n  1) Tax rounds\n     Failure/Error: secret source\nrspec ./spec/a_spec.rb:3 # Tax",
        "rspec ./",
    ),
    (
        "make",
        "cc a.c\na.c:1:10: fatal error: z.h: No such file\n    1 | secret source\nmake: *** [all] Error 1",
        "a.c:1",
    ),
    ("make", "b.c:(.text+0xa): undefined reference to `f'\ncollect2: error: ld returned 1 exit status", "b.c:(.text"),
    ("pytest -q", "E      [100%]\n=== ERRORS ===\nE       fixture 'db' not found\n1 error in 0.1s", "fixture 'db'"),
    ("pytest --x", "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --x", "pytest: error"),
    ("make tset", "make: *** No rule to make target 'tset'.  Stop.", "make: *** No rule"),
    ("pytest", "bash: line 1: pytest: command not found", "bash: line 1: pytest"),
    (
        "git push",
        "To h:a.git\n ! [rejected] main -> main (fetch first)\nerror: failed to push some refs",
        "! [rejected]",
    ),
    ("git rebase main", "Rebasing (1/2)\rRebasing (2/2)\rerror: could not apply 1a2b3c4", "error: could not apply"),
    ("gh pr create --stat", "unknown flag: --stat\n\nUsage:  gh pr create [flags]", "unknown flag: --stat"),
    ("docker build .", "#5 0.31 E: Unable to locate package pq\nERROR: failed to solve: exit code: 100", "E: Unable"),
    ("cat a.txt", "cat: a.txt: No such file or directory", "cat: a.txt"),
    ("rg rate src lib", "src/a.ts:1:rate\nrg: lib: No such file or directory\nsrc/b.ts:1:rate", "rg: lib"),
    ("rg '(' src", "rg: regex parse error:\n    (?:()\n    ^\nerror: unclosed group", "rg: regex"),
    (
        "cat a.md b.md",
        "Error: secret source\nbash: secret source: command not found\ncat: b.md: No such file",
        "cat: b",
    ),
    ("cat a.md && python b.py", "Error: secret source\npython: can't open file 'b.py'", "python: can't"),
    ("git diff trunk", "fatal: ambiguous argument 'trunk': unknown revision\nUse '--' to separate paths", "fatal: amb"),
    ("status=1; make", "zsh:1: read-only variable: status", "zsh:1"),
    (
        "git status -s && make test",
        " M a.c\nerror: no database\nmake: *** [Makefile:2: test] Error 1",
        "error: no data",
    ),
    ("pytest | tail -2", "FAILED t.py::test_env - KeyError: 'DB_URL'\n1 failed in 0.1s", "KeyError: 'DB_URL'"),
    ("bun test", "Error: provoked\nerror: expect(received).toBe(expected)\n(fail) rounds\n 1 fail", "(fail) rounds"),
    ("bun test", "Error: provoked\n(pass) logs errors\nTypeError: no rate\n(fail) rounds\n 1 fail", "TypeError: no"),
    ("bun --filter '*' build", "@shop/db build: error: no schema\n@shop/db build: Exited with code 1", "error: no sch"),
    ("node --test", "✖ rounds (4.2ms)\n  AssertionError [ERR_ASSERTION]: 1 == 2\n  }", "✖ rounds"),
    ("biome check", "a.ts format ━━━\n  × Formatter would have printed\n  1 │ secret source\nFound 1 error.", "× Form"),
    ("make", "Error: build failed\na.c:1:2: error: no type", "a.c:1:2"),
    ("terraform plan", "╷\n│ Error: Backend initialization required\n│\n│ Reason: none yet\n╵", "Error: Backend"),
    ("make", "Error: build failed\n  the lockfile is out of date", "the lockfile"),
]


@pytest.mark.parametrize(("command", "output", "first"), FAILURES, ids=[command for command, *_ in FAILURES])
def test_the_cause_comes_first_and_no_source_is_kept(command, output, first):
    error = failure_in(output, True, command)
    assert failure_in(output, None, command) == error  # also where the host does not say that it failed
    assert error.startswith(first)
    assert "secret source" not in error


@pytest.mark.parametrize(
    ("command", "output", "first"),
    [
        ("./deploy", "Uploading\nThe bucket does not exist\nBye", "The bucket does not exist"),
        ("./deploy", "Uploading\nOver quota", "Uploading Over quota"),
        ("vitest run tax", " RUN v4.1 /a\nNo test files found\nfilter: tax", "No test files found"),
        ("prettier -c .", "Checking formatting...\n[warn] a.ts\n[warn] Code style issues found", "[warn] Code style"),
        ("./sync", "Fetching example.com/pkg/errors\nThe token has expired", "The token"),
        ("go build && ./shop | head", "go: updates to go.mod needed", "go: updates"),
        ("cd web && grep -r rate .", "bash: cd: web: No such file or directory", "bash: cd"),
        ("cat notes.txt && ./check", "The error of my ways", ""),
    ],
)
def test_a_reported_failure_in_no_known_form_keeps_what_it_can(command, output, first):
    error = failure_in(output, True, command, 1)
    assert error.startswith(first)
    assert bool(error) == bool(first)


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("grep -rn rate src", "", True),
        ("pytest -q | grep FAILED", "", True),
        ("diff a b", "1c1\n< error: a\n---\n> error: b", True),
        ("git diff --exit-code", "diff --git a/a b/a\n+error: b", True),
        ("test -f a && echo yes", "", True),
        ("cat build.log", "error: it broke", None),
        ("bash -lc 'cd logs && tail -n 9 ci.log'", "--- FAIL: TestA (0.0s)\nFAIL", None),
        ("git show HEAD | head", "fatal: in a message\nerror: another", False),
        ("gh run view 12 --log | tail", "--- FAIL: TestA (0.0s)\nFAIL", False),
        ("docker compose logs db | tail", "FATAL: no such role", False),
        ("go test -v ./... | tail", "Error: provoked\n--- PASS: TestA (0.0s)\nPASS\nok  \tshop\t0.1s", False),
        ("pytest -q", "test_error.py ..\n2 passed, 0 failed in 0.1s", None),
        ("make 2>&1 | tail", "a.c:1:2: warning: unused variable", False),
        ("./check; echo 'error: none at all'", "error: none at all", False),
        ("cat ci.log", "Starting\nbash: uv: command not found\ncat: a.txt: No such file or directory", None),
        ("grep -r rate .", "grep: a.bin: binary file matches", None),
        ("ls", "bash: warning: setlocale: cannot change locale", None),
        ("./migrate", "error: skipping a column", False),
    ],
)
def test_what_only_looks_like_a_failure_is_none(command, output, failed):
    assert failure_in(output, failed, command, 1 if failed else None) is None


def test_a_failure_that_a_pipe_hides_is_found():
    assert failure_in("--- FAIL: TestA (0.0s)\nFAIL", False, "go test ./... 2>&1 | tail -5").startswith("--- FAIL")
    assert failure_in("fatal: provoked\nFAIL\tshop\t0.2s", False, "go test ./... | tail -2") == "FAIL shop 0.2s"
    assert failure_in(" M a.py\nFAILED t.py::test_a\n1 failed in 1s", False, "git status -s && pytest | tail -2")


def test_a_rule_whose_length_follows_the_path_is_no_part_of_the_error():
    outputs = ("a.ts:1:2 lint/style/useConst ━━━━━━━━", "src/a.ts:1:2 lint/style/useConst ━━━━")
    assert len({key_of(failure_in(output, True, "biome lint"), "") for output in outputs}) == 1


def test_a_huge_output_leaves_a_few_short_lines_of_whole_words():
    output = (
        "step done\n" * 500_000 + "x" * 1_000_000 + "\n" + "".join(f"error: {n} {'word ' * 99}\n" for n in range(9))
    )
    lines = failure_in(output, True, "./build").split("\n")
    assert [line[:8] for line in lines] == ["error: 0", "error: 1", "error: 2"]
    assert all(line.endswith(" word…") and len(line) <= 201 for line in lines)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("cmd/a.go:3:9: undefined: rate", "b.go:120:1: undefined: rate", True),
        (r"Error: cannot open 'C:\Users\a\x.db'", "Error: cannot open '/home/b/y.db'", True),
        ("fatal: bad object 1a2b3c4d", "fatal: bad object 9f8e7d6c5b4a", True),
        ("--- FAIL: TestA (0.01s)\na_test.go:1: got 1", "--- FAIL: TestA (12ms)", True),
        ("error: refused at 2026-01-02 10:00:01, port 5432", "error: refused at 2026-03-04 09:30:00, port 6543", True),
        ("(fail) tax > rounds [0.65ms]", "(fail) tax > rounds", True),
        ("fatal: The current branch tax has no upstream", "fatal: The current branch ana/vat has no upstream", True),
        ("Error: build failed", "Error: build failed", False),
        ("FAILED t/a.py::test_rate", "FAILED t/b.py::test_rate", True),
        ("FAILED to reach the mirror", "FAILED to reach the mirror", True),
        ("bash: line 1: uv: command not found", "/bin/bash: uv: command not found", True),
        ("Error: cannot open a.csv", "Error: cannot open /tmp/b.csv", True),
        ("Cannot find module '/a/x.js'", "Cannot find module './y'", True),
        ("Cannot find module 'lodash/fp'", "Cannot find module 'dayjs/plugin'", False),
        ("no required module provides package a.io/b", "no required module provides package c.io/d", False),
        ("a.c:1:10: fatal error: zlib.h: No such file", "a.c:1:10: fatal error: png.h: No such file", False),
        ("curl: (22) The URL returned error: 401", "curl: (22) The URL returned error: 404", False),
        ("a.go:3:9: undefined: tax.Rate", "a.go:3:9: undefined: tax.Sum", False),
        ("No module named 'yaml'", "No module named 'toml'", False),
        ("Cannot find module '@shop/tax'", "Cannot find module '@shop/db'", False),
        ("FAILED t/a.py::test_rate - assert 1", "FAILED t/a.py::test_sum - assert 1", False),
        ("make: *** [all] Error 1", "make: *** [all] Error 1", False),
        ("", "", False),
    ],
)
def test_errors_of_two_commands_are_the_same_apart_from_paths_numbers_hashes_and_times(one, other, same):
    assert (key_of(one, "make") == key_of(other, "./run")) == same
