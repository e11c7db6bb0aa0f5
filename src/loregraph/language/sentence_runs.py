"""Cuts a text into runs of sentences that are short enough to be about one thing."""

import re
from collections.abc import Iterator, Sequence

TOGETHER = 300  # characters, or about two sentences
_END = r"(?<=[^\d\s][.!?])\s+|(?<=\d\d[.!?])\s+|(?<=[。！？])|(?<!\s)\s*\n\s*"  # "1." numbers a list


def pieces(text: str) -> list[str]:
    """Returns its sentences and lines, those of code included, without the lines that only fence or rule."""
    return [piece for piece in re.split(_END, text.strip()) if not re.fullmatch(r"```\w*|[-=*_|: ]*", piece)]


def runs(sentences: Sequence[str]) -> Iterator[str]:
    """Yields each sentence, with as many of the next as fit. An empty one ends a run."""
    for start, run in enumerate(sentences):
        for following in sentences[start + 1 :] if run else ():
            if not following or len(run) + len(following) >= TOGETHER:
                break
            run = f"{run} {following}"
        if run:
            yield run
