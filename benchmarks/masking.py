"""Both errors of masking, beside the rules of release 0.1. Usage: masking.py FOLDER [--show tuning|held-out]

The folder has a checkout of each project in masking_labels.json, under the project's name and at its commit.
In the held-out ones, the lines that either set of rules masks are model-labelled: that file lists those with a
credential, be it a real one, a test's or an example's.
"""

import argparse
import base64
import json
import random
import string
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from loregraph.areas.memory import former_masking
from loregraph.language import secrets

RULES = {"0.1": former_masking.mask, "now": secrets.mask}
PROJECTS = json.loads((Path(__file__).parent / "masking_labels.json").read_text())
ENDINGS = ".py .js .mjs .ts .tsx .go .rs .java .c .h .cpp .cs .rb .md .mdx .rst .txt"
REPEATS = 20
WORDS = "summer dragon monkey falcon orange purple coffee winter silver rocket".split()  # noqa: SIM905
FORMS = json.loads((Path(__file__).parent / "masking_forms.json").read_text(encoding="utf-8"))
"""In a form, § stands for a password or a key, and ¶ for a key only."""


def generators(chance: random.Random) -> tuple[dict[str, Callable[[], str]], dict[str, Callable[[], str]]]:
    """Of keys, and of passwords."""

    def drawn(alphabet: str, least: int, most: int) -> Callable[[], str]:
        return lambda: "".join(chance.choices(alphabet, k=chance.randint(least, most)))

    alphanumeric = string.ascii_letters + string.digits
    keys = {
        "hex": drawn("0123456789abcdef", 24, 64),
        "base64": lambda: base64.b64encode(chance.randbytes(chance.randint(16, 48))).decode(),
        "base64url": drawn(alphanumeric + "-_", 22, 64),
        "alphanumeric": drawn(alphanumeric, 16, 40),
        "letters": drawn(string.ascii_letters, 16, 32),
        "UUID": lambda: str(uuid.UUID(bytes=chance.randbytes(16))),
    }
    passwords = {
        "with symbols": drawn(alphanumeric + "!@#$%^&*()-_+=", 12, 24),
        "short": drawn(alphanumeric, 8, 10),
        "word and digits": lambda: (
            f"{chance.choice(WORDS).title()}{chance.randint(10, 2030)}{chance.choice(['', '!'])}"
        ),
    }
    return keys, passwords


def samples(part: str) -> Iterator[tuple[str, str, str, str]]:
    keys, passwords = generators(random.Random(part))
    for form in FORMS[part]:
        for kind, generate in (keys | passwords if "§" in form else keys).items():
            for _ in range(REPEATS):
                value = generate()
                yield form, kind, value, form.replace("¶", "§").replace("§", value)


def leaks(value: str, text: str, form: str) -> bool:
    """Whether six characters in a row are left."""
    pieces = (value[start : start + 6] for start in range(len(value) - 5))
    return any(piece in text and piece not in form for piece in pieces)


def report_secrets(part: str, show: bool) -> None:
    made = list(samples(part))
    totals = Counter(kind for _, kind, _, _ in made)
    print(f"{part}: {len(made):,} secrets in {len(FORMS[part])} forms")
    for name, mask in RULES.items():
        left = [(form, kind, text) for form, kind, value, text in made if leaks(value, mask(text), form)]
        kinds = Counter(kind for _, kind, _ in left)
        by_kind = ", ".join(f"{kind} {kinds[kind] / total:.1%}" for kind, total in totals.items())
        print(f"  {name}: {len(left) / len(made):.1%} left in clear ({by_kind})")
    if show:
        for form, count in Counter(form for form, _, _ in left).most_common():
            print("   ", count, [mask(text) for other, _, text in left if other == form][:4])


def report_projects(folder: Path, part: str, show: bool) -> None:
    projects = {name: about for name, about in PROJECTS.items() if about["part"] == part}
    texts = {
        (name, path.relative_to(folder / name).as_posix()): path.read_text(errors="replace")
        for name in projects
        for path in sorted((folder / name).rglob("*"))
        if path.suffix in ENDINGS.split() and path.is_file() and ".min." not in path.name
    }
    print(f"{part}: {sum(text.count(chr(10)) for text in texts.values()):,} lines of {', '.join(projects)}")
    for rules, mask in RULES.items():
        start = time.process_time()
        results = {place: mask(text) for place, text in texts.items()}
        speed = sum(map(len, texts.values())) / (time.process_time() - start) / 1e6
        lines = [
            (name, path, number, old)
            for (name, path), result in results.items()
            for number, (old, new) in enumerate(zip(texts[name, path].split("\n"), result.split("\n"), strict=True), 1)
            if old != new and secrets.MASK in new
        ]
        ordinary = [line for line in lines if line[2] not in projects[line[0]].get("credentials", {}).get(line[1], ())]
        labelled = f", of which {len(ordinary)} hold no credential" if part == "held-out" else ""
        print(f"  {rules}: masks {len(lines)} lines{labelled}, at {speed:.0f} MB/s")
        for name, path, number, line in ordinary if show else ():
            print(f"    {rules} {name} {path}:{number}\t{line.strip()[:200]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", choices=FORMS, help="List the errors in this part.")
    arguments = parser.parse_args()
    for part in [arguments.show] if arguments.show else FORMS:
        report_secrets(part, bool(arguments.show))
        report_projects(arguments.folder, part, bool(arguments.show))
