"""Tells whether a command that succeeded has done the job of one that failed. When in doubt, it has not."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

from loregraph.language.errors import is_about_code
from loregraph.language.shell import Step, steps_of, word_set

Rerun = Literal["same", "changed", "other task"]
"""It ran the job in the same way, perhaps among others; in a way that may be why it went well; or it ran another task
in place of one that does not exist, which only shows the same intent if it follows closely."""

_LACKING = r"(?:no \w+|not) (?:given|specified|provided)"
_MISUSE = (
    r"(?i)not found|no such|unknown|unrecognized|not recognized|invalid|illegal|missing|no rule|usage|required|must"
    r"|syntax|parse|has no |not a |(?:not|n't) (?:find|exist|open|match)|permission denied|no (?:module|match|task)"
    rf"|{_LACKING}"
)
_NO_TASK = r"(?i)no rule to make|(?:missing|no|unknown) (?:script|task|recipe)|(?:script|task|recipe) .*not found"
# What starts another program, in the project's environment or in a container.
_LAUNCHER = (
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|conda|pixi) run|(?:bundle|pnpm|npm|yarn|mise|asdf|direnv) (?:exec|dlx|x)"
    r"|npx|bunx|uvx|dotenv|xvfb-run|bash|sh|py(?:thon[\d.]*)? -m|docker[ -]compose (?:run|exec)(?: -\S+)* \S+)"
    r"(?: .*? --(?= )| --(?:with|extra|group|python|project|env-file) \S+| -\S+)* (?=\S)"
)
_FAMILIES = (
    word_set("npm pnpm yarn bun jest vitest mocha node tsx ts-node turbo"),
    word_set("pip uv poetry pipx pdm"),
    word_set("python py pytest unittest"),
    word_set("docker podman"),
    word_set("gradle gradlew"),
    word_set("mvn mvnw"),
    word_set("rspec rails rake"),
)
_TASK_RUNNERS = word_set("make just mise task tox nox")
_PURPOSES = {
    "test": word_set("test tests spec pytest unittest rspec jest vitest mocha phpunit ctest nextest tox"),
    "lint": word_set("lint eslint ruff flake8 mypy pyright clippy rubocop vet typecheck check"),
    "build": word_set("build compile tsc"),
}
_SELECTING = word_set(
    """
    -k -m -t -g -run -skip -short -Dtest --grep --filter --tests --test --lib --package --workspace --project --only
    --deselect --ignore --exclude --skip --lf --last-failed --testNamePattern --testPathPattern --changed --disable
    """
)
_NOT_RUNNING = word_set(
    """
    --help --version -list --list --listTests --dry-run --collect-only --co --no-run --no-verify --if-present
    --passWithNoTests --exit-zero -DskipTests --skipLibCheck
    """
)
_LISTING = word_set("help list ls tasks")
_COSMETIC = word_set("-v -vv -q -qq -x -s -count -timeout --tb --verbose --quiet --silent --no-header --color --")
_SWITCHES = (_COSMETIC - {"-count", "-timeout", "--tb"}) | word_set("--release --all --all-features --run --ci -race")
_PARALLEL = word_set("-n -j --jobs --parallel --numprocesses")
_TRUNKS = word_set("main master trunk develop")
_WITH_PATH = word_set("-c -f -o -C --config --rootdir --manifest-path --env-file")
_SETTING_UP = (
    r"\b(?:install|add|sync|ci|tidy|get|download|update|upgrade|generate|gen|codegen|migrate|up|start|restart|pull|fetch"
    r"|rebase|login|use|clean|fmt|format|gofmt|fix|write|sed|chmod|mkdir|rm|mv|cp|ln|kill)\b"
)


class _Job(NamedTuple):
    """What a step asks for."""

    program: str
    words: tuple[str, ...]
    """Those after the program."""
    flags: frozenset[str]
    """Their names."""
    options: frozenset[str]
    """The flags that may change how it goes, with their values."""
    selectors: frozenset[str]
    """The flags that pick some of the tests or files, with their values."""
    targets: tuple[str, ...]
    """The words that are neither flags nor their values."""
    purpose: str
    """One of `_PURPOSES`, or nothing."""


def rerun_of(failed: str, error: str, later: str) -> Rerun | None:
    """Returns None unless `later`, which has not failed, shows that the error is gone."""
    line = error.partition("\n")[0]
    is_misuse = not is_about_code(line) and re.search(_MISUSE, line) is not None
    before, after = steps_of(failed), steps_of(later)
    suspects, places = _suspects(before, line, is_misuse), []
    for suspect in suspects:
        alike = [at for at, step in enumerate(after) if _does_job(suspect, step, line, is_misuse)]
        if not alike and len(suspects) == 1 and _is_other_task(suspect, after, line):
            return "other task"
        if not alike or not _shows_failure(later, alike[0]):
            return None
        places.append(alike[0])
    if not places or not (_same_folder(before, after) or (is_misuse and not _is_import(line))):
        return None
    pairs = [(suspect, after[at]) for suspect, at in zip(suspects, places, strict=True)]
    is_prepared = bool(_preparations(after[: max(places) + 1]) - _preparations(before))
    is_prepared |= later.count("sudo ") > failed.count("sudo ")
    is_respelt = is_misuse and (_folders(before) != _folders(after) or ("parse" in line and failed != later))
    return "changed" if is_prepared or is_respelt or any(_is_changed(*pair, is_misuse) for pair in pairs) else "same"


def may_mend(command: str, failed: str, *, surely: bool) -> bool:
    """Whether a command may have changed what the failed one needs. With `surely`, it must be plainly meant to."""
    programs = {step.program for step in steps_of(failed)}
    for step in filter(_is_work, steps_of(command)):
        job, text = _job(step), " ".join(step.words[:2])
        is_bookkeeping = step.program == "gh" or re.match(r"git (?:add|commit|push|branch|tag)\b", text)
        if is_bookkeeping and step.program not in programs:
            continue
        if _sets_up(step):
            return True
        if not surely and job.purpose not in ("test", "lint") and job.flags.isdisjoint({"-c", "-e", *_NOT_RUNNING}):
            return True
    return not surely and all(step.program in ("cd", "export", "source", ".") for step in steps_of(command))


def purposes_of(command: str) -> set[str]:
    """Returns which of `test`, `lint` and `build` a command does."""
    return {_job(step).purpose for step in steps_of(command) if _is_work(step)} - {""}


def purposes_in(words: Iterable[str]) -> set[str]:
    """Returns those that the words speak of."""
    return {purpose for word in words for purpose, signs in _PURPOSES.items() if word in signs}


def _is_work(step: Step) -> bool:
    return step.does_work and not step.only_reads


def _suspects(steps: Sequence[Step], line: str, is_misuse: bool) -> list[Step]:
    """Returns the steps of which one has failed."""
    named = [step for step in steps if is_misuse and step.does_work and _names(line, step.program)]
    working = [step for step in steps if _is_work(step)]
    checks = [step for step in working if _job(step).purpose] if is_about_code(line) else []
    return named or checks or working or [step for step in steps if step.does_work and step.after != "|"]


def _shows_failure(command: str, at: int) -> bool:
    """Whether a failure of that step would have been seen, by its status or in what was printed."""
    steps = steps_of(command)
    hiding = [step for step in steps[at + 1 :] if step.after != "&&"]
    if command.rstrip().endswith("&") or (hiding and "/dev/null" in command):
        return False
    if not _job(steps[at]).purpose:  # what it prints is read, and not only its status
        return all(step.after != "||" for step in hiding)
    harmless = ("tail", "tee", "cat", "echo") if _job(steps[at]).purpose == "test" else ("tail", "tee", "head", "echo")
    return all(step.program in harmless and step.after in ("|", ";") for step in hiding)


def _folders(steps: Sequence[Step]) -> list[str]:
    return [step.words[-1].rstrip("/") for step in steps if step.program == "cd"]


def _is_import(line: str) -> bool:
    """Another folder's tests may simply not need the module."""
    return re.search(r"(?i)no module|find module|ImportError", line) is not None


def _same_folder(before: Sequence[Step], after: Sequence[Step]) -> bool:
    """An agent often enters the folder that it is in already, by its full path."""
    old, new = _folders(before)[-1:], _folders(after)[-1:]
    if old and new:
        return _last_part(old[0]) == _last_part(new[0])
    return all(folder.startswith("/") for folder in old + new)


def _preparations(steps: Sequence[Step]) -> set[object]:
    """Returns what the steps do to set up a job."""
    found: set[object] = {variable for step in steps for variable in step.variables}
    for step in steps:
        if step.program in ("export", "source", ".", "unset") or _sets_up(step):
            found.add(step.words)
    return found


def _sets_up(step: Step) -> bool:
    return _is_work(step) and _job(step).purpose != "test" and bool(re.search(_SETTING_UP, " ".join(step.words[:4])))


def _is_changed(failed: Step, later: Step, is_misuse: bool) -> bool:
    """To run more tests, or to print more, changes nothing."""
    old, new = _job(failed), _job(later)
    if is_misuse or not old.purpose:
        return failed.words != later.words or (failed.after == "|") != (later.after == "|")
    starts = [step.words[: len(step.words) - len(job.words)] for step, job in ((failed, old), (later, new))]
    return starts[0] != starts[1] or old.options != new.options or ("run" in old.words) != ("run" in new.words)


@lru_cache(maxsize=1000)
def _job(step: Step) -> _Job:
    launcher = re.match(_LAUNCHER, " ".join((step.program, *step.words[1:])))
    program, *words = step.words[launcher[0].count(" ") if launcher else 0 :] or step.words
    if launcher and program.endswith(".py"):
        program, words = "python", [program, *words]
    elif launcher and launcher[0].endswith(" -m ") and "." in program:
        program, words = "python", [f"{program.replace('.', '/')}.py", *words]
    program = Step((program,)).program
    if program == "docker-compose":
        program, words = "docker", ["compose", *words]
    program = re.sub(r"^(python|pip)[\d.]+$", r"\1", program)
    flags, options, selectors, targets = set[str](), set[str](), set[str](), list[str]()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        name, _, value = word.partition("=")
        if word.startswith("-"):
            flags.add("--help" if name == "-h" and not after else name)
            if name in _SELECTING or (name, program) in (("-p", "cargo"), ("-x", "gradlew"), ("-pl", "mvn")):
                selectors.add(f"{name}={value or after}")
            elif name not in _COSMETIC:
                options.add(f"{name}={after if _is_value(word, after) and after[:1] != '-' else value}")
        elif re.match(r"[A-Z_]+=|\+\w", word):  # a variable for make, or a toolchain for cargo
            (selectors if re.search("TEST|SPEC|ARGS|RUN|FILE|PKG|SKIP|ONLY|FILTER", name) else options).add(word)
        elif not _is_value(before, word):
            targets.append(word)
    parts = {*_parts(program), *(part for word in targets[:2] if "/" not in word for part in _parts(word))}
    purpose = next((name for name, signs in _PURPOSES.items() if parts & signs), "")
    if step.only_reads or program in ("git", "gh") or {"install", "add"}.intersection(targets[:2]):
        purpose = ""
    return _Job(
        program, tuple(words), frozenset(flags), frozenset(options), frozenset(selectors), tuple(targets), purpose
    )


def _is_value(flag: str, word: str) -> bool:
    if not flag.startswith("-") or "=" in flag or flag in _SWITCHES:
        return False
    return flag in _SELECTING or flag in _WITH_PATH or not re.search(r"/|test|spec", word)


def _does_job(failed: Step, later: Step, line: str, is_misuse: bool) -> bool:
    if failed.words == later.words:
        return True
    old, new = _job(failed), _job(later)
    if not later.does_work or (new.flags - old.flags) & _NOT_RUNNING or failed.only_reads != later.only_reads:
        return False
    is_related = old.program == new.program or any({old.program, new.program} <= family for family in _FAMILIES)
    dropped = old.flags - new.flags - _COSMETIC - _SELECTING - _PARALLEL
    if not is_misuse and old.program == new.program and not all(_names(line, flag) for flag in dropped):
        return False
    if old.purpose:
        is_absent = is_misuse and (old.program in _TASK_RUNNERS or _names(line, old.program))
        is_script = new.program in _TASK_RUNNERS or new.program.endswith(".sh") or later.words[0].startswith("./")
        is_runner = is_related or is_script or is_absent
        is_alike = old.purpose == new.purpose or (is_misuse and later.words == ("make", "check"))
        return is_runner and is_alike and _covers(old, new, line, is_misuse)
    if new.program in _TASK_RUNNERS and not is_related:  # as `make migrate` for `python manage.py migrate`
        return bool(_scope(new.targets)) and _scope(new.targets) <= _scope(old.targets) and not new.purpose
    if is_misuse and "stdin" in line and later.after == "|":  # an argument has become its input
        return is_related and set(new.words) <= set(old.words)
    is_mistyped = is_misuse and _names(line, old.program) and _are_alike(old.program, new.program)
    return (is_related or is_mistyped) and _keeps_words(old, new, line, is_misuse)


def _is_other_task(failed: Step, later: Sequence[Step], line: str) -> bool:
    """Whether the same runner was given one task in place of a missing one, and not for a plainly different purpose."""
    if len(later) != 1 or not re.search(_NO_TASK, line) or _sets_up(failed) != _sets_up(later[0]):
        return False
    old, new = _job(failed), _job(later[0])
    lost, gained = ({*one.targets} - {*other.targets, "run"} for one, other in ((old, new), (new, old)))
    if old.program != new.program or len(lost) != 1 or len(gained) != 1 or not gained.isdisjoint(_LISTING):
        return False
    return not new.purpose or (lost == {"check"} and new.purpose == "test")


def _covers(old: _Job, new: _Job, line: str, is_misuse: bool) -> bool:
    """Whether a run of tests, a linter or a build takes in all that the failed one did."""
    is_respelt = is_misuse and any(_names(line, flag) for flag in old.flags - new.flags)
    if not (new.selectors <= old.selectors or is_respelt):
        return False
    if not is_misuse and old.purpose != "test" and old.program != new.program:
        return False
    if old.program == new.program and f"{old.program}: command not found" in line:  # so any run shows that it starts
        return True
    if is_misuse and any(_names(line, word) for word in old.targets if word not in new.targets):
        return not any("::" in word for word in new.targets if word not in old.targets)  # there is no such target
    old_paths, new_paths = _paths(old), _paths(new)
    if old.program != new.program and old.program not in _TASK_RUNNERS and not new_paths:
        return _scope(old.targets) == _scope(new.targets)  # as `pytest tests/e2e` and `make test-e2e`
    names = [_scope([word for word in job.targets if not _is_path(word)]) for job in (old, new)]
    if old.program == "go" and not new_paths:  # which then takes only the present folder
        return not old_paths
    is_within = bool(old_paths) and all(any(_is_within(path, wider) for wider in new_paths) for path in old_paths)
    return names[0] == names[1] and (not new_paths or is_within or new_paths == [""])


def _keeps_words(old: _Job, new: _Job, line: str, is_misuse: bool) -> bool:
    """Whether any other command differs only where the error gives reason to."""
    old_words, new_words = _operands(old), _operands(new)
    if old.program != new.program and new_words[:1] == [old.program]:  # as in `uv pip install`
        new_words = new_words[1:]
    lost = [word for word in old_words if word not in new_words]
    gained = [word for word in new_words if word not in old_words]
    lost = [word for word in lost if word in old.targets or not _names(line, word)]  # but for a flag's wrong value
    if len(lost) == len(gained) == 1 and _names(line, lost[0]) and {*lost, *gained} <= _TRUNKS:
        return True
    if not is_misuse:
        return not lost and not any(word in new.targets for word in gained)
    if len(lost) > 1:
        return False
    if lost:
        is_wrong = _names(line, lost[0]) or " " in lost[0] or "HTTP" in line  # also a script or a route
        is_replaced = len(gained) == 1 and len(old_words) > 2 and _names(line, lost[0]) and not _is_path(lost[0])
        return is_replaced or (is_wrong and any(_are_alike(lost[0], word) for word in gained))
    is_short = re.search(f"(?i)required|must|usage|upstream|missing|{_LACKING}", line) is not None
    return is_short or bool(old.flags - new.flags) or not any(word in new.targets for word in gained)


def _operands(job: _Job) -> list[str]:
    """Returns its words other than flags. A list such as `name,size` counts as its items."""
    words = [word for word in job.words if not word.startswith("-") and word != "run"]
    return [item for word in words for item in ([word] if " " in word else word.split(","))]


def _names(line: str, word: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(word.rstrip('/') or word)}(?![\w-])", line) is not None


def _are_alike(one: str, other: str) -> bool:
    """Paths must lead to much the same name."""
    if " " in one:
        return SequenceMatcher(None, one, other, autojunk=False).ratio() >= 0.6
    if not set(re.findall(r"\d{2,}", one)) <= set(re.findall(r"\d{2,}", other)):  # another id is another thing
        return False
    one, other = _last_part(one), _last_part(other)
    if "." in one and one.partition(".")[0] != other.partition(".")[0]:
        return False
    return other.startswith(one) or SequenceMatcher(None, one, other).ratio() >= 0.75


def _parts(word: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", word.lower())


def _scope(words: Sequence[str]) -> set[str]:
    """Returns what the words say beyond the purpose, such as `integration`."""
    return {part for word in words for part in _parts(word)}.difference(("run", "all"), *_PURPOSES.values())


def _is_path(word: str) -> bool:
    return "/" in word or "." in word or word == "tests"


def _paths(job: _Job) -> list[str]:
    return [word.removeprefix("./").rstrip("./") for word in job.targets if _is_path(word)]


def _is_within(path: str, wider: str) -> bool:
    return not wider or path == wider or path.startswith((f"{wider}/", f"{wider}::"))


def _last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
