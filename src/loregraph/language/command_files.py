"""The files that a shell command prints or writes, and the command without what it writes to them."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Literal

from loregraph.language.shell import Step, output_of, steps_of, tokens_of, without_here_documents, word_set

VIEWERS = word_set("cat nl head tail sed bat less more get-content")
"""The programs that print the files that they are given."""
_ECHOES = ("echo", "printf")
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
    if step.program in ("cat", *_ECHOES) and step.output:
        yield "edit", step.output


def _is_literal(path: str) -> bool:
    return 0 < len(path) <= _LONGEST_WORD and not re.search(r"[$*?`{\\\n]|^[~-]|^/dev/", path)


def without_contents(command: str) -> str:
    """Returns the command without its here-documents, its long or many-lined arguments, and what it echoes to files."""
    text = without_here_documents(command)
    tokens = list(tokens_of(text))
    spans = [token.span() for token in tokens if len(token[0]) > _LONGEST_WORD or "\n" in token[0].strip("\\\n")]
    spans += [(token.start() + len("<<<"), token.end()) for token in tokens if token[0].startswith("<<<")]
    for _, pipeline in groupby(tokens, key=lambda token: token["operator"] in (None, "|")):
        spans += _echoed_to_a_file(list(pipeline))
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], _LEFT_OUT]
        done = max(done, end)
    return "".join([*pieces, text[done:]]).strip()


def _echoed_to_a_file(pipeline: list[re.Match[str]]) -> list[tuple[int, int]]:
    """Returns where the arguments of its `echo` are, if the pipeline writes a file."""
    texts = [token[0] for token in pipeline]
    echo = next((at for at, text in enumerate(texts) if text in _ECHOES), None)
    if echo is None or ("tee" not in texts and all(output_of(text) in ("", "/dev/null") for text in texts)):
        return []
    arguments = list(takewhile(lambda token: not token.lastgroup or token[0] == "\\\n", pipeline[echo + 1 :]))
    return [(arguments[0].start(), arguments[-1].end())] if arguments else []
