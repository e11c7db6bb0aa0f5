"""How many of the traits found in public text are right. Usage: extraction.py LOCOMO.json TOOLE_FOLDER

Every text is recorded as a person's turn. extraction_labels.json has a model-labelled verdict for each item, under a
hash of its kind and words. Items without one are printed, to be labelled. Texts fall into two halves by their hash:
the rules were written while reading the items of the first, and the second is the measure.
"""

import csv
import hashlib
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import locomo

import loregraph

LABELS = Path(__file__).with_name("extraction_labels.json")


def key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def texts(conversations: Path, toole: Path) -> list[str]:
    with (toole / "queries.csv").open(encoding="utf-8") as file:
        requests = [row["Query"] for row in csv.DictReader(file)]
    chat = [message["content"] for sample in locomo.load(conversations) for message in sample.messages]
    return list(dict.fromkeys([*chat, *requests, *json.loads((toole / "no-tool-needed.json").read_bytes())]))


def main(conversations: Path, toole: Path) -> None:
    labels = json.loads(LABELS.read_bytes())
    verdicts = dict.fromkeys(labels["right"], "right") | dict.fromkeys(labels["wrong"], "wrong")
    everything = texts(conversations, toole)
    for half in (0, 1):
        sample = [text for text in everything if int(key(text), 16) % 2 == half]
        with tempfile.TemporaryDirectory() as home:
            os.environ["LOREGRAPH_HOME"] = home
            with loregraph.open(":memory:", embedding_model="none") as graph:
                recorded = graph.memory.record(
                    [{"role": "user", "content": text} for text in sample], "all", learn=True
                )
        items = [f"trait {trait.category}: {trait.text}" for trait in recorded.learned]
        counts = Counter(verdicts.get(key(item), "unlabelled") for item in items)
        for item in items:
            if key(item) not in verdicts:
                print(f"  {half + 1} {key(item)} {item}")
        share = counts["right"] / max(1, len(items))
        print(f"half {half + 1}, {len(sample):,} texts: {share:.0%} of {len(items)} traits right {dict(counts)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
