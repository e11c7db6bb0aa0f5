"""Finds the telling lines in what a failed command printed, and says when two errors are the same.

It runs in the tool hook, so each pattern is compiled only when it is first needed.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from loregraph.language import error_forms as forms
from loregraph.language.shell import Step, steps_of, word_set
from loregraph.model.ids import digest_of

_MOST_LINES, _LONGEST_LINE = 3, 200
_EACH_END = 60_000  # characters of a long output that are looked at
_READ_OF_A_LINE = 500
_EDGE, _FEW = 3, 6  # lines
_SIGNALS = (130, 141)  # the exit codes after Ctrl-C, and after `head` has closed a pipe
_ANSWERING = word_set(
    "grep egrep fgrep zgrep rg ag ack pgrep pkill lsof diff cmp test [ [[ which type command printenv"
)

_COLOUR = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)"
_PATH = (
    r"""(?<![^\s'"`(\[=<])(?:(?:[A-Za-z]:(?=\\)|\w+:(?=//))?(?!@)[^\s'"`()\[\]:,=<>]*[/\\][^\s'"`()\[\]:,<>]*"""
    r"|(?<=current branch )\S+|[\w.-]+\.(?:[a-z]{1,6}(?=[:(]\d)"
    r"|(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|c|h|cpp|php|sh|md|txt|jsonl?|ya?ml|toml|ini|cfg|csv|xml|sql)\b))"
)
_NAME = (  # these look like a path or a number, but say which error it is
    r"""(?P<name>(?:find|provides) (?:module|package) ['"]?\w[\w.-][^\s'"]*|fatal error: '?[\w/-]+\.h"""
    r"|(?:http|status code|returned error:) 4\d\d\b)"
)
_DURATION = r" [\[(][\d.]+ ?m?s[\])]$"  # which some runners leave out for a quick test
_SHELLS = word_set("bash zsh sh (eval)")
_SHELL = r"^(?:\S*/)?(?:ba|da|z)?sh: (?:(?:line )?\d+: )?"
_NUMBER = r"\b(?:0x[0-9a-f]+|(?=[a-f-]{0,40}\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,})*)\b|\d+(?:[.:,-]\d+)*(?:[mµn]?s\b)?"


def failure_in(output: str, failed: bool | None, command: str = "", exit_code: int | None = None) -> str | None:
    """Returns the few lines that say what went wrong, the most telling first, or None if nothing did.

    `failed` is what the host says, if anything. A failure that it does not report is found only where it is plain.
    """
    if not failed and not output:
        return None
    steps = steps_of(command)
    if failed is False and not any(step.after in ("|", "||", ";") for step in steps):
        return None
    working, lines = _working(steps), _lines(output)
    readers = [step for step in working if step.only_reads]
    if failed and readers and readers == working:
        telling = _complaints_of(steps, lines) or _guesses_for_readers(steps, lines)
    elif failed:
        telling = (_complaints_of(steps, lines) if readers else []) or _causes(lines)
        telling = telling or ([] if _is_answer(steps, exit_code) else _guesses(lines, bool(readers)))
    elif readers and (working[-1].only_reads or not _matching(forms.VERDICT, _said(lines[-_FEW:]))):
        telling = _complaints_of(steps, lines) if failed is None else []
    else:
        telling = _plain_causes([line for line in lines if len(line) < 10 or line.strip() not in command])
    if not telling and (not failed or _is_answer(steps, exit_code)):
        return None
    return "\n".join(list(dict.fromkeys(map(_shortened, telling)))[:_MOST_LINES])


def may_have_failed(output: str, command: str) -> bool:
    """Whether a command of unknown status, with no plain failure, has printed what could be an error."""
    if all(step.only_reads for step in _working(steps_of(command))):
        return False
    lines = [line.strip() for line in _lines(output)]
    ends = [*lines[:_EDGE], *lines[-_FEW:]]
    return not _matching(forms.PASSED, ends[-_EDGE:]) and any(map(complains, ends))


def complains(line: str) -> bool:
    """Whether it has the words of an error."""
    return bool(re.match(forms.COMPLAINT, line) or re.match(forms.OBJECTION, line))


def key_of(error: str, command: str) -> str:
    """Returns a digest that errors share if their first lines differ only in paths, numbers, hashes and times.

    If that line does not say what went wrong, the commands must be the same too.
    """
    line = error.partition("\n")[0]
    steps = [] if is_specific(line) else [step for step in steps_of(command) if step.does_work and step.after != "|"]
    return digest_of("error", pattern_of(line), *(word for step in steps for word in step.words))


def is_specific(line: str) -> bool:
    """Whether an error's line is enough to know it by."""
    return len(re.findall(r"[^\W\d]{2,}", pattern_of(line))) > 1 and not is_verdict(line)


def is_verdict(error: str) -> bool:
    """Whether it says only that something has failed."""
    line = error.partition("\n")[0]
    return bool(re.match(forms.VERDICT, line)) and not re.match(forms.FAILED_TEST, line)


def pattern_of(text: str) -> str:
    """Returns the text in lower case, with one sign for every path and one for every number."""
    text = re.sub(_DURATION, "", text)
    text = re.sub(f"{_NAME}|{_PATH}", lambda found: found["name"] or "/", re.sub(_SHELL, "", text))
    return " ".join(re.sub(f"{_NAME}|{_NUMBER}", lambda found: found["name"] or "#", text.lower()).split())


def is_about_code(error: str) -> bool:
    """Whether it is a red test, or what a compiler or a linter says of a line."""
    return any(
        re.match(pattern, error) for pattern in (forms.FAILED_TEST, forms.DIAGNOSTIC, forms.ASSERTION, forms.RULE)
    )


def without_middle(text: str, each_end: int) -> str:
    """Returns the ends of a long text. No word is cut, since half a secret would not be recognised."""
    if len(text) <= 2 * each_end:
        return text
    head, tail = text[:each_end], text[-each_end:]
    return "\n".join([head.rpartition("\n")[0] or head.rpartition(" ")[0], tail.partition("\n")[2]])


def _working(steps: Sequence[Step]) -> list[Step]:
    """Returns those whose output is shown, and not just cut or filtered."""
    return [step for step in steps if step.does_work and not (step.after == "|" and step.only_reads)]


def _lines(output: str) -> list[str]:
    """Returns those that are not blank, as a terminal would leave them, and with their indentation."""
    output = without_middle(output, _EACH_END)
    if "\x1b" in output:
        output = re.sub(_COLOUR, "", output)
    prefix, lines = re.compile(f"{forms.PREFIX}+"), []
    for written in output.split("\n"):
        line = written.rstrip().rpartition("\r")[2][:_READ_OF_A_LINE]
        if found := prefix.match(line):
            line = line[found.end() :]
        if line:
            lines.append(line)
    return lines


def _matching(pattern: str, lines: Sequence[str]) -> list[str]:
    return list(filter(re.compile(pattern).match, lines)) if lines else []


def _without(pattern: str, lines: Sequence[str]) -> list[str]:
    return [line for line in lines if not re.match(pattern, line)]


def _said(lines: Sequence[str]) -> list[str]:
    """Leaves out warnings, progress, frames, and the source that compilers and test runners quote."""
    stripped = [line.strip() for line in lines]
    is_quoted = [line.startswith('File "') for line in ("", *stripped)]
    kept = [
        line
        for at, line in enumerate(stripped)
        if not (is_quoted[at] and lines[at][0] == " ")
        and not "".join(stripped[at + 1 : at + 2]).startswith(("^", "~~"))
    ]
    return _without(forms.NOISE, kept)


def _causes(lines: Sequence[str]) -> list[str]:
    """Returns the lines that have the form of an error in some toolchain."""
    said = _said(lines)
    tests = _matching(forms.FAILED_TEST, said)
    if tests and tests[0].startswith("--- "):  # Go's tests also print the errors that they provoke
        return [tests[0], *_go_message(lines, tests[0]), *tests[1:]]
    raised = _raised_in_pytest(lines, tests)
    if tests:
        said = _said(_after_passed_tests(lines, tests[0]))
    kinds = (forms.DIAGNOSTIC, forms.EXCEPTION, forms.LABELLED, forms.SYSTEM)
    found = raised or [line for line in _without(forms.VERDICT, said) if any(re.match(kind, line) for kind in kinds)]
    if not found and not tests:
        return _without(forms.VERDICT, _matching(forms.RULE, said) + _gradle_message(lines))
    if tests and not raised:  # beside an assertion, other errors are most likely what the tests have logged
        found = _matching(forms.ASSERTION, found) or found
    causes = _without(forms.ASSERTION, found)
    if not raised and any(line.startswith("Traceback (") for line in lines):
        causes = _matching(forms.EXCEPTION, causes)[-1:] + causes  # the last of a chain is the one that was not caught
    # An assertion reads the same in many tests, so the test's name comes before it.
    return [*causes[:1], *tests[:1], *found, *tests[1:]]


def _raised_in_pytest(lines: Sequence[str], tests: Sequence[str]) -> list[str]:
    """It marks what was raised, apart from the source and the logs that it shows, and repeats it in its summary."""
    marked = [line[1:].strip() for before, line in pairwise(["", *lines]) if line[:3] == "E  " != before[:3]]
    summed_up = [test.partition(" - ")[2] for test in tests if "::" in test and not test.endswith("...")]
    return [line for line in marked if not line.endswith("%]")] or _matching(forms.EXCEPTION, summed_up)


def _after_passed_tests(lines: Sequence[str], failed_test: str) -> Sequence[str]:
    """Leaves out those before the failed one, with the errors that they have provoked."""
    before = takewhile(lambda line: line != failed_test, map(str.strip, lines))
    return lines[max((at for at, line in enumerate(before) if re.match(forms.PASSED_TEST, line)), default=0) :]


def _go_message(lines: Sequence[str], test: str) -> list[str]:
    """It follows the test's name, or with -v comes before it."""
    stripped = [line.strip() for line in lines]
    at = stripped.index(test)
    before = _matching(r"(?i).*(?:expected|want|got|should|error|fail)", stripped[max(0, at - 1) : at])
    return _matching(r"\w+_test\.go:\d+: \S|panic: ", stripped[at + 1 : at + 3] + before)[:1]


def _gradle_message(lines: Sequence[str]) -> list[str]:
    if "* What went wrong:" not in lines:
        return []
    task, *reasons = [*lines[lines.index("* What went wrong:") + 1 :][:2], ""]
    return [reasons[0][2:], task] if reasons[0].startswith("> ") else [task]


def _plain_causes(lines: Sequence[str]) -> list[str]:
    """A program that has gone well may log an error on its way, but seldom begins or ends with one."""
    said = _said(lines)
    verdicts = _matching(forms.VERDICT, said)
    if _matching(forms.FAILED_TEST, said):
        return _causes(lines)
    if _matching(r"FAIL\s+\S+\s+[\d.]+s$", verdicts):  # Go's tests have run, so what is left are their logs
        return _matching("panic: ", said) or verdicts[:1]
    if verdicts:
        return _causes(lines) or _guesses(lines, may_be_content=False)
    if _matching(forms.PASSED, [line.strip() for line in lines[-_EDGE:]]):
        return []
    unindented = _said([line for line in lines if not line[0].isspace()])
    return _causes(lines) if _causes(unindented[:1] + unindented[-_EDGE:]) else []


def _guesses(lines: Sequence[str], may_be_content: bool) -> list[str]:
    """Returns the best there is of a failure in no known form."""
    said = _said([line for line in lines if not line.startswith(("  ", "\t")) or re.match(forms.CROSSED, line.strip())])
    verdicts = _matching(forms.VERDICT, said)
    if may_be_content:
        return verdicts[:1]
    others = _without(forms.VERDICT, said)
    complaints = [line for line in _matching(forms.COMPLAINT, others) if not line.endswith(("{", ";", ","))]
    details = [line for before, line in pairwise(_said(lines)) if re.match(forms.HEADING, before)]
    telling = _matching(forms.PLACE, others) or complaints or _without(forms.VERDICT, details) or verdicts[:1]
    telling = telling or _matching(forms.OBJECTION, others[-_FEW:])[:1]
    telling = telling or _matching(forms.WARNING, lines[-1:])
    if telling:
        return telling
    # Any of a few lines may be the one that tells, so they count as one.
    return [" ".join(others)] if 0 < len(others) <= _FEW else _matching("(?i)usage: ", others[:1]) or others[-1:]


def _complaints_of(steps: Sequence[Step], lines: Sequence[str]) -> list[str]:
    """Returns what programs such as `cat` say under their own names, as opposed to what they show.

    A file may hold such a line too, so one amid the output must name something in the command.
    """
    programs = {step.program for step in steps}
    speakers = programs | _SHELLS | ({"fatal", "error"} if "git" in programs else set())
    words = {word for step in steps for word in step.words if len(word) > 2}
    first = lines[0] if len(lines) == 1 or (lines and _speaker(lines[0]) in programs) else ""
    own = [line for line in lines if ": " in line and _speaker(line) in speakers]
    own = [line for line in own if line == first or any(word in line.partition(": ")[2] for word in words)]
    return _matching(f"{forms.COMPLAINT}|{forms.SYSTEM}", _without(f"{forms.NOISE}|{forms.VERDICT}", own))


def _guesses_for_readers(steps: Sequence[Step], lines: Sequence[str]) -> list[str]:
    """For programs such as `cat` that are known to have failed."""
    speakers = {"fatal", "error", "Error", *_SHELLS, *(step.program for step in steps)}
    own = [line for line in (*lines[:_EDGE], *lines[-_EDGE:]) if _speaker(line) in speakers]
    if own or steps[-1].program in _ANSWERING:
        return own
    return _matching(f"{forms.COMPLAINT}|(?i:usage: )", lines[:1])


def _speaker(line: str) -> str:
    return line.partition(":")[0].rpartition("/")[2]


def _is_answer(steps: Sequence[Step], exit_code: int | None) -> bool:
    """Whether the status only says "no match" or "they differ", or that the command was stopped."""
    if exit_code in _SIGNALS:
        return True
    last = next((step for step in reversed(steps) if step.does_work), None)
    if last is None or exit_code not in (None, 1):
        return False
    return last.program in _ANSWERING or (last.program == "git" and (last.only_reads or "config" in last.words))


def _shortened(line: str) -> str:
    """It is cut between words, since half a secret would not be masked."""
    line = " ".join(line.strip("━─ ").split())  # a rule fills what the path has left of the line
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE].rpartition(' ')[0]}…"
