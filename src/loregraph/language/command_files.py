"""The files that a shell command prints or writes, and the command without what it writes to them."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal

from loregraph.language.shell import Step, output_of, steps_of, tokens_of, without_here_documents, word_set

VIEWERS = word_set("cat nl head tail sed bat less more get-content")
"""The programs that print the files that they are given."""
_ECHOES = word_set("echo printf write-output set-content add-content sd")
_WRITERS = word_set("tee sponge dd patch apply ed out-file set-content add-content sd")
_EDITORS = word_set("sed gsed awk gawk jq yq")
_INTERPRETERS = word_set("python py perl ruby node bun php")
_WRITING_CODE = r"""(?i)write|appendfile|put_contents|dump\(|\bopen\b.*,\s*(?:mode=)?\\?['"][wax>]"""
_GROUP_TO_A_FILE = r"(?:[)}]|\b(?:done|fi|esac)) *(?:&?>>?(?! */dev/null|[&>])|\| *(?:sudo )?tee\b)"
_LEFT_OUT = "…"
_LONGEST_WORD = 200

Touch = tuple[Literal["read", "edit"], str]


def files_in(command: str, folder: str) -> Iterator[Touch]:
    """Yields those that it plainly names, by paths that are absolute or start in `folder`."""
    place: str | None = ""  # None after a `cd` that cannot be followed
    for step in steps_of(command):
        if step.program in ("cd", "pushd", "popd"):
            place = _place_after(step, place, folder)
        for sort, path in _files_of(step):
            if _is_literal(path) and (place is not None or path.startswith("/")):
                yield sort, posixpath.join(place or "", path)


def _place_after(step: Step, place: str | None, folder: str) -> str | None:
    """Claude Code reports the folder in which a command ended, so one that it is already in is not entered again."""
    target = "".join(step.words[1:2])
    if not _is_literal(target) or (place is None and not target.startswith("/")):
        return None
    if place == "" and folder.endswith(f"/{posixpath.normpath(target)}"):
        return ""
    return posixpath.join(place or "", target)


def _files_of(step: Step) -> Iterator[Touch]:
    operands = [word for word in step.words[1:] if not re.fullmatch(r"(?s)-.*|\+?\d*", word)]
    if step.program == "sed":
        operands = operands[max(1, step.words.count("-e")) :]
    if step.program in VIEWERS:
        yield from (("read" if step.only_reads else "edit", path) for path in operands)
    elif step.program == "tee" and step.after != "|":  # what it gets through a pipe is mostly a log
        yield from (("edit", path) for path in operands)
    elif step.program == "perl" and _edits_in_place(step.words):
        yield from (("edit", path) for path in operands[1:])
    if step.program in ("cat", "echo", "printf") and step.output:
        yield "edit", step.output


def _is_literal(path: str) -> bool:
    return 0 < len(path) <= _LONGEST_WORD and not re.search(r"[$*?`{\\\n]|^[~-]|^/dev/", path)


def without_contents(command: str) -> str:
    """Returns the command without its here-documents, its long or many-lined arguments, and what it writes to files."""
    text = without_here_documents(command)
    tokens = list(tokens_of(text))
    spans = [token.span() for token in tokens if len(token[0]) > _LONGEST_WORD or "\n" in token[0].strip("\\\n")]
    spans += [(token.start() + len("<<<"), token.end()) for token in tokens if token[0].startswith("<<<")]
    writes_a_group = re.search(_GROUP_TO_A_FILE, text) is not None
    for _, grouped in groupby(tokens, key=lambda token: token["operator"] in (None, "|", "|&")):
        pipeline = list(grouped)
        is_written = writes_a_group or any(_takes_output(token[0]) for token in pipeline)
        for _, step in groupby(pipeline, key=lambda token: token["operator"]):
            spans += _contents_in([token for token in step if not token.lastgroup], is_written)
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], _LEFT_OUT]
        done = max(done, end)
    return "".join([*pieces, text[done:]]).strip()


def _takes_output(token: str) -> bool:
    return Step((token,)).program in _WRITERS or output_of(token.removeprefix("&")) not in ("", "/dev/null")


def _contents_in(words: Sequence[re.Match[str]], is_written: bool) -> Iterator[tuple[int, int]]:
    """Yields where the words of one step have text for a file. `is_written` is whether its output goes to one.

    Its program may stand anywhere, as after `sudo`, `xargs` or `find -exec`.
    """
    for at, word in enumerate(words):
        program, arguments = re.sub(r"(?<=python)[\d.]+", "", Step((word[0],)).program), words[at + 1 :]
        if word[0][0] in "'\"" and " " in word[0]:  # it may be a command for `sh -c` or `ssh`
            if without_contents(word[0][1:-1]) != word[0][1:-1].strip():
                yield word.span()
        elif program in _ECHOES and is_written and arguments:
            yield arguments[0].start(), arguments[-1].end()
        elif program in _EDITORS | _INTERPRETERS:
            writes = is_written or _edits_in_place([argument[0] for argument in arguments])
            for script in _scripts(program, arguments):
                if writes or (program in _INTERPRETERS and re.search(_WRITING_CODE, script[0])):
                    yield script.span()


def _edits_in_place(arguments: Iterable[str]) -> bool:
    return any(re.match(r"-[0-9Elnprswz]*i|--in-?place", argument) for argument in arguments)


def _scripts(program: str, arguments: Sequence[re.Match[str]]) -> list[re.Match[str]]:
    """Returns the code that follows a flag such as `-e`. An editor's is also its first operand, or is quoted."""
    flagged = [word for flag, word in pairwise(arguments) if re.fullmatch(r"-\w*[cer]|-p|--eval", flag[0])]
    flagged = [word for word in flagged if not word[0].startswith("-")]
    if program in _INTERPRETERS:
        return [word for word in flagged if not re.fullmatch(r"[\w.:-]+", word[0])]  # as in `-m pytest -c ci.ini`
    operands = [word for word in arguments if not re.fullmatch(r"-[\w.-]*|''|\"\"", word[0])]
    return [*flagged, *operands[:1], *(word for word in operands[:-1] if re.search(r"['\"=]", word[0]))]
