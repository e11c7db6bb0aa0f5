"""The figures of a replay, from what was observed in it. docs/benchmarks.md defines them."""

import hashlib
import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from loregraph.language.tokens import count_tokens

Observation = dict[str, Any]
"""Has `kind`, `part`, `conversation`, `time`, and as `text` what Loregraph said. Each kind has further fields."""

LABELLED = ("prompt", "error", "file", "task")
SAMPLE = 100
_ERROR = re.compile(
    r"(?i)error|fail|fatal|panic|exception|cannot|not found|no such|undefined|unknown|invalid|conflict"
    r"|^\S+\.\w+:\d+:(?:\d+:)? [^:]"  # a compiler's message need have none of these words
)
_NO_ERROR = re.compile(r"\s*(?:=== RUN|--- PASS|\(pass\)|[✓✔]|(?:\[\S+\] )?\$ )")
_VERDICT = re.compile(
    r"(?im)^(?:.{0,60}(?:task failed|exit(?:ed with)? (?:code|status) \d+)|FAIL\b.*|make.*: \*\*\* \[.*)$"
)


def first_error_line(output: str) -> str:
    """The first line that reports an error, or else the very first, without its paths and numbers.

    The name of a test that runs or passes, and an echoed command, report none, whatever their words.
    """
    lines = [line for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines() if line.strip()]
    lines = [line for line in lines if not _NO_ERROR.match(line)]
    line = next(filter(_ERROR.search, lines), lines[0] if lines else "")
    return " ".join(re.sub(r"\S*/\S*|\S+\.\w+(?=:\d)|\b[0-9a-f]{7,}\b|\d+", " ", line).split())


def first_cause_line(output: str) -> str:
    """Likewise, but it passes over a line that only says that something failed, whatever the cause."""
    return first_error_line(_VERDICT.sub("", output)) or first_error_line(output)


def files_recall(wanted: Sequence[str], paths: Iterable[str]) -> float:
    """The share of the wanted files that is among the first ten distinct ones."""
    return len(set(wanted).intersection(list(dict.fromkeys(paths))[:10])) / len(wanted)


def digest(observation: Observation) -> str:
    """The key of its label. It leaves out the ids in the text, of which some differ between runs."""
    text = re.sub(r"\b[0-9a-f]{8,}\b", "", observation["text"])
    key = [observation["kind"], observation["conversation"], observation["time"], text]
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:12]


def sample(observations: Sequence[Observation], kind: str) -> list[Observation]:
    said = [one for one in observations if one["kind"] == kind and one["text"]]
    return random.Random(0).sample(said, min(SAMPLE, len(said)))


def write_samples(observations: Sequence[Observation], folder: Path, part: str) -> None:
    for kind in LABELLED:
        lines = (json.dumps({"digest": digest(one)} | one) + "\n" for one in sample(observations, kind))
        (folder / f"sample-{part}-{kind}.jsonl").write_text("".join(lines), encoding="utf-8")


def figures(observations: Sequence[Observation], labels: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yields each name with its value. What was not observed is left out."""

    def of(kind: str) -> list[Observation]:
        return [one for one in observations if one["kind"] == kind]

    firsts = [one for one in of("prompt") if one["wanted"]]
    means = {
        "tokens a prompt": [count_tokens(one["text"]) for one in of("prompt")],
        "prompts with a block": [bool(one["text"]) for one in of("prompt")],
        "first prompts pointed to a file": [any(path in one["text"] for path in one["wanted"]) for one in firsts],
        "files recall@10": [files_recall(one["wanted"], one["paths"]) for one in of("search")],
        "files recall in ten hits": [files_recall(one["wanted"], one["ten"]) for one in of("search")],
        "known errors answered": [bool(one["text"]) for one in of("error") if one["known"]],
        "new errors answered": [bool(one["text"]) for one in of("error") if not one["known"]],
        "known causes answered": [bool(one["text"]) for one in of("cause") if one["known"]],
        "new causes answered": [bool(one["text"]) for one in of("cause") if not one["known"]],
        "tokens an error's answer": [count_tokens(one["text"]) for one in of("error") if one["text"]],
        "tokens a note on a file": [count_tokens(one["text"]) for one in of("file")],
        "tokens a brief": [count_tokens(one["text"]) for one in of("brief")],
    }
    for name, values in means.items():
        if values and name.startswith("tokens"):
            yield name, f"{mean(values):.0f} of {len(values)}, at most {max(values)}"
        elif values:
            yield name, f"{mean(values):.3f} of {len(values)}"
    yield "open tasks at the end", str(len(of("task")))
    for kind in LABELLED:
        counts = Counter(labels.get(digest(one), "without a label") for one in sample(observations, kind))
        if counts.keys() - {"without a label"}:
            shares = (f"{count / counts.total():.2f} {label}" for label, count in counts.most_common())
            yield f"sample of {counts.total()}: {kind}", ", ".join(shares)
