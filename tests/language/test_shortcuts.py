"""A cheap test of the text spares a hook some large patterns. It must never change a result."""

import random
import re

from loregraph.language import secrets, terms


def texts(pieces, most):
    rng = random.Random(7)
    return ["".join(rng.choices(pieces, k=rng.randint(1, most))) for _ in range(20_000)]


def test_no_secret_file_passes_for_source_code():
    pieces = [*re.findall(r"\w{2,}", secrets._SECRET_FILES), *["/", "/.", ".", "_", "-"] * 15, ".TFSTATE", ".env"]
    rng = random.Random(7)
    paths = [start + rng.choice(secrets._SOURCE_CODE) for start in texts(pieces, 5)]
    expected = [path for path in paths if re.search(secrets._SECRET_FILES, f"/{path}")]
    expected = [path for path in expected if not re.search(secrets._ONLY_NAMED_SO, f"/{path}")]
    assert len(expected) > 50
    assert list(filter(secrets.is_secret_file, paths)) == expected


def test_every_script_without_spaces_is_split_off():
    pattern = re.compile(f"([{terms._UNSPACED}]+)")
    characters = [chr(code) for code in (*range(0x3200), *range(0x3200, 0x32000, 97))]
    for text in [*characters, *texts(characters, 3)]:
        assert terms._split_unspaced(text) == pattern.split(text)
