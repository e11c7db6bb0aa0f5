"""Gives the tests inside Rust files their role, in a graph of format 1."""

from loregraph.areas.code.roles import inline_tests
from loregraph.engine.core import Engine
from loregraph.engine.lookups import read_from
from loregraph.engine.upgrading import move_to_lane
from loregraph.language.roles import TEST
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING


def mark_inline_tests(engine: Engine) -> None:
    with engine.store.read() as tx:
        files = tx.nodes.labels(Filter(kinds=("file",), origin="extracted", lifecycles=LIVING))
        tests: set[str] = set()
        for source in (file.source for file in files if file.source and file.source.path.endswith(".rs")):
            tests |= inline_tests(read_from(tx, source))
    move_to_lane(engine, sorted(tests), TEST, TEST)
