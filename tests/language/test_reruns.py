"""Whether a command that succeeded has got past an earlier one's error."""

import pytest

from loregraph.language.reruns import rerun_of

RED = "FAILED tests/test_tax.py::test_rate - assert 1 == 2"
RED_GO = "--- FAIL: TestRate (0.01s)"
REFUSED = "psycopg.OperationalError: connection refused"
NO_MODULE = "ModuleNotFoundError: No module named 'shop'"
NO_SCRIPT = 'npm error Missing script: "test"'


def check(cases, expected):
    assert [case for case in cases if rerun_of(*case) != expected] == []


def test_the_same_or_a_wider_run_gets_past_with_no_change_of_command():
    cases = [
        ("pytest -q", RED, "pytest -v 2>&1 | tail -5"),
        ("pytest tests/test_tax.py::test_rate", RED, "pytest tests/"),
        ("pytest -k rate", RED, "pytest"),
        ("go test ./tax -run TestRate", RED_GO, "cd /work/shop && go test ./..."),
        ("make fmt && make lint", "a.go:1:2: undefined: x", "make lint && make test"),
        ("git push", "! [rejected] main -> main", "git push"),
    ]
    check(cases, "same")


def test_another_way_to_do_the_same_job_is_a_changed_command():
    cases = [
        ("pytest", "bash: pytest: command not found", "uv run pytest"),
        ("pytest tests/", NO_MODULE, "python -m pytest tests/"),
        ("pytest tests/", NO_MODULE, "PYTHONPATH=src pytest tests/"),
        ("pytest", NO_MODULE, "source .venv/bin/activate && pytest"),
        ("pytest", NO_MODULE, ".venv/bin/pytest"),
        ("pytest", NO_MODULE, "make test"),
        ("python seed.py", NO_MODULE, "uv run seed.py"),
        ("python seed.py", NO_MODULE, "poetry run python seed.py"),
        ("python seed.py", "bash: python: command not found", "python3 seed.py"),
        ("pytest tests/integration", REFUSED, "docker compose up -d db && pytest tests/integration"),
        ("pytest tests/integration", REFUSED, "docker compose run --rm web pytest tests/integration"),
        ("pytest tests/integration", REFUSED, "make test-integration"),
        ("pytest tests/integration", REFUSED, "pytest tests/integration --db-url postgres://localhost/test"),
        ("pytest --cov", "pytest: error: unrecognized arguments: --cov", "pytest"),
        ("pytest", RED, "pytest -p no:randomly"),
        ("npm test", NO_SCRIPT, "npm run test:unit"),
        ("npm test", NO_SCRIPT, "npx vitest run"),
        ("npm test", NO_SCRIPT, "cd web && npm test"),
        ("npm test", "sh: 1: jest: not found", "pnpm test"),
        ("bun test", "(fail) tax > rounds", "bun run test"),
        ("npm install", 'npm error Unsupported URL Type "workspace:"', "pnpm install"),
        ("npm install", "npm error ERESOLVE unable to resolve dependency tree", "npm install --legacy-peer-deps"),
        ("npm run migrate", 'npm error Missing script: "migrate"', "npm run db:migrate"),
        ("pip install rich", "error: externally-managed-environment", "uv pip install rich"),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", "make check"),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", "go test ./..."),
        ("go test ./e2e", "package e2e: build constraints exclude all Go files", "go test -tags=integration ./e2e"),
        ("cargo build", "error: failed to run custom build command for `ssl`", "cargo build --features vendored"),
        ("gradle test", "bash: gradle: command not found", "./gradlew test"),
        ("docker-compose up", "bash: docker-compose: command not found", "docker compose up"),
        ("./deploy.sh", "bash: ./deploy.sh: Permission denied", "bash deploy.sh"),
        ("git show a1b2 --no-stat", "fatal: unrecognized argument: --no-stat", "git show a1b2"),
        ("gh pr diff 8 --stat", "unknown flag: --stat", "gh pr diff 8 --name-only"),
        ("gh pr view 8 --json title,threads", 'Unknown JSON field: "threads"', "gh pr view 8 --json title"),
        ("git push", "fatal: The current branch tax has no upstream branch.", "git push -u origin tax"),
        ("git push", "! [rejected] main -> main", "git pull --rebase && git push"),
        ("git push origin master", "error: src refspec master does not match any", "git push origin main"),
        ("./serve --port 3000", "Error: address already in use :::3000", "./serve --port 3001"),
        ("psql shop", "psql: error: connection to server failed", "psql -h db shop"),
        ("pytest --db old", REFUSED, "pytest --db new"),
        ("pytest --slow", "pytest: error: unrecognized arguments: --slow", "pytest -m slow"),
        ("npm run test:e2e", 'npm error Missing script: "test:e2e"', "pytest tests/e2e"),
        ("python manage.py migrate", NO_MODULE, "make migrate"),
        ("make test", "Error: DB is not set", "make test DB=sqlite"),
        ("cargo build", "error: this is the stable channel", "cargo +nightly build"),
        ("docker ps", "permission denied while trying to connect", "sudo docker ps"),
        ("npm run build", "Error: digital envelope routines::unsupported", "nvm use 16 && npm run build"),
        ("pytest", "bash: pytest: command not found", "uv run pytest tests/unit"),
        ("pytest -n 4", "sqlite3.OperationalError: database is locked", "pytest"),
        ("python shop/cli.py", "ImportError: attempted relative import", "python -m shop.cli"),
        ("python seed.py", "ValueError: no database given", "python seed.py dev"),
        ("git diff master", "fatal: ambiguous argument 'master': unknown revision", "git diff main"),
        ("llm --print hi", "Error: Input must be provided through stdin", "echo hi | llm --print"),
    ]
    check(cases, "changed")


def test_an_unrelated_narrower_or_unseen_run_gets_past_nothing():
    later = [
        *("git status", "ls tests", "cat tests/test_tax.py", "echo pytest", "which pytest", "pip install pytest"),
        *("ruff check tests", "make lint", "npm test", "python seed.py", "git commit -m 'pytest passes'"),
        *("pytest tests/test_other.py", "pytest tests -k sum", "pytest tests --deselect tests/test_tax.py"),
        *("pytest tests -m 'not slow'", "pytest tests --ignore=tests/test_tax.py", "make test-unit"),
        *("pytest --version", "pytest tests --collect-only", "pytest tests || true", "pytest tests | grep -c PASS"),
        *("pytest tests &", "pytest tests > /dev/null; echo done", "cd other && pytest tests"),
    ]
    check([("pytest tests", error, command) for command in later for error in (RED, REFUSED, NO_MODULE)], None)
    cases = [
        ("go test ./...", RED_GO, "go test ./other"),
        ("go test ./...", RED_GO, "go test ./... -run TestSum"),
        ("go test ./...", RED_GO, "go build ./..."),
        ("go test -tags=integration ./...", RED_GO, "go test ./..."),
        ("cargo test", "test rate ... FAILED", "cargo test sum"),
        ("cargo test", "test rate ... FAILED", "cargo test --release sum"),
        ("npm test", "● tax › rounds", "npm run test:unit"),
        ("npm test", NO_SCRIPT, "npm run lint"),
        ("npm test", NO_SCRIPT, "npm run"),
        ("npm test", NO_SCRIPT, "npm install"),
        ("make docs", "make: *** No rule to make target 'docs'.  Stop.", "make help"),
        ("make docs", "make: *** No rule to make target 'docs'.  Stop.", "make test"),
        ("make test && make lint", RED, "make lint"),
        ("mypy .", "a.py:1: error: bad", "ruff check ."),
        ("python manage.py migrate", NO_MODULE, "make clean"),
        ("./serve", "Error: address already in use", "./serve -h"),
        ("python a.py", NO_MODULE, "python b.py"),
        ("python shop/a.py", NO_MODULE, "python -m shop.b"),
        ("make test", RED, "make test TESTS=tests/test_sum.py"),
        ("git checkout tax", "error: pathspec 'tax' did not match", "git checkout main"),
        ("./deploy.sh --prod", "error: over quota", "./deploy.sh --staging"),
        ("npm install", "npm error ERESOLVE unable to resolve dependency tree", "npm install left-pad"),
        ("git commit -m tax", "error: the hook has failed", "git commit -m tax --no-verify"),
        ("git push", "fatal: The current branch tax has no upstream branch.", "git fetch origin"),
        ("cat a/tax.py", "cat: a/tax.py: No such file or directory", "cat a/tax2.py"),
        ("gh api pulls/1234", "gh: Not Found (HTTP 404)", "gh api pulls/1235"),
    ]
    check(cases, None)


@pytest.mark.parametrize("command", ["", "'", "a | | b &&", "$(", "<<X", "uv run", "bash -c ''", "x=1", '"" ""'])
def test_a_broken_command_gets_past_nothing(command):
    assert rerun_of("pytest", RED, command) is None
    assert rerun_of(command, "error: not found", "pytest") is None
