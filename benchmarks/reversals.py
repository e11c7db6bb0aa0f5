"""Whether a decision comes with its reversal, and what looking for later statements adds to other prompts."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import loregraph
from loregraph.language.tokens import count_tokens

Case = dict[str, Any]
LATER = re.compile(r"(?m)^\[.*\(later\b.*(?:\n>.*)*")
"""A later statement in a block, with its citation."""
NEW_GRAPH = datetime.fromisoformat("2026-01-05T09:00:00+00:00")


def cases(part: str | None) -> list[Case]:
    lines = Path(__file__).with_name("reversal_cases.jsonl").read_text(encoding="utf-8").splitlines()
    return [case for case in map(json.loads, lines) if part in (None, case["part"])]


def plant(graph: loregraph.Graph, planted: Sequence[Case], start: datetime, step: timedelta, folder: Path) -> None:
    """Stores what each case says, with a step of time between its conversations."""
    commits = []
    for number, case in enumerate(planted):
        for place, (conversation, who, text) in enumerate(case["said"]):
            time = start + conversation * step + timedelta(minutes=10 * number + place)
            if who == "commit":
                commits.append((time, text))
            elif who in ("note", "fact", "decision"):
                graph.add(text, who, occurred_at=time)
            else:
                message = {"role": "user" if who == "cancelled" else who, "content": text, "timestamp": time}
                turn = graph.memory.record([message], f"case {number}.{conversation}").turns[0]
                if who == "cancelled":
                    graph.update(turn, props={"cancelled": True})
    if commits:
        graph.ingest(_repository(folder / "repository", sorted(commits)), embed=False)


def _repository(folder: Path, commits: Sequence[tuple[datetime, str]]) -> Path:
    subprocess.run(["git", "init", "-q", folder], check=True)
    for time, message in commits:
        (folder / "version.py").write_text(f"BUILT = {time.timestamp()}\n", encoding="utf-8")
        facts = {"NAME": "Ana", "EMAIL": "ana@example.com", "DATE": time.isoformat()}
        env = os.environ | {f"GIT_{who}_{name}": facts[name] for who in ("AUTHOR", "COMMITTER") for name in facts}
        for command in (["add", "."], ["commit", "-qm", message]):
            subprocess.run(["git", "-C", folder, *command], check=True, env=env)
    return folder


def outcomes(graph: loregraph.Graph, case: Case, setting: str) -> Iterator[tuple[str, str]]:
    """Yields what came from `context` and from the hook's recall."""
    question = case["question"]
    texts = {
        "context": graph.context(question, recipe="keyword").text,
        "hook": graph.memory.recall(question, f"asking {question}").text,
    }
    for way, text in texts.items():
        if _is_quoted(case, "reversal", text):
            yield f"{setting}, {way}", "reversal"
        else:
            yield f"{setting}, {way}", "only the old" if _is_quoted(case, "old", text) else "neither"


def _is_quoted(case: Case, which: str, text: str) -> bool:
    """Of a long turn, the sentence in the middle counts."""
    said = case["said"][case[which]][2]
    middle = len(said) // 2
    return (said if len(said) < 200 else said[middle - 10 : middle + 10]) in text


def added_to_prompts(graph: loregraph.Graph, shown: bool) -> str:
    """Asks each conversation's first prompt again. The later statements are from the whole graph."""
    blocks = []
    for number, conversation in enumerate(graph.nodes(["conversation"])):
        turns = graph.memory.turns(conversation, limit=5)
        if prompt := next((turn.body for turn in turns if turn.author == "user"), ""):
            name = conversation.props.get("conversation_id", str(number))
            blocks.append(graph.memory.recall(prompt, name).text)
            if shown and LATER.search(blocks[-1]):
                print(f"{prompt[:300]}\n{blocks[-1]}\n")
    added = [LATER.findall(block) for block in blocks]
    tokens = sum(count_tokens(one) for found in added for one in found)
    return (
        f"{len(blocks)} prompts, {sum(map(bool, blocks))} with a block, {sum(map(bool, added))} with a later statement;"
        f" {tokens / len(blocks):.0f} of {sum(map(count_tokens, blocks)) / len(blocks):.0f} tokens a prompt"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, nargs="?", help="a graph's file with real conversations; a copy is used")
    parser.add_argument("--part", choices=("fit", "report"), help="by default, both")
    parser.add_argument("--show", action="store_true", help="print the misses, and the blocks with a later statement")
    given = parser.parse_args()
    chosen, results = cases(given.part), []
    with tempfile.TemporaryDirectory() as work:
        for number, case in enumerate(chosen):
            with loregraph.open(Path(work, str(number), "graph.db")) as graph:
                plant(graph, [case], NEW_GRAPH, timedelta(days=1), Path(work, str(number)))
                results += [(case, *outcome) for outcome in outcomes(graph, case, "alone")]
        if given.graph:
            with loregraph.open(shutil.copy(given.graph, work)) as graph:
                print(added_to_prompts(graph, given.show))
                dates = sorted(turn.date for turn in graph.nodes(["turn"]))
                plant(graph, chosen, dates[0], (dates[-1] - dates[0]) / 6, Path(work))
                results += [(case, *outcome) for case in chosen for outcome in outcomes(graph, case, "planted")]
    for row in dict.fromkeys(row for _, row, _ in results):
        print(f"{row:20}", dict(Counter(outcome for _, its_row, outcome in results if its_row == row)))
    for case, row, outcome in results:
        if given.show and outcome != "reversal":
            print(f"{outcome} ({row}): {case['question']}")


if __name__ == "__main__":
    main()
