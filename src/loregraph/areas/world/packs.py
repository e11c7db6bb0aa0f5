"""`graph.packs`."""

import builtins
import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Literal

from loregraph.engine.core import PACK, SCHEMA, Area
from loregraph.engine.lookups import stored_value
from loregraph.engine.project import local_path
from loregraph.language.decoding import read_text
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.frozen import frozen
from loregraph.model.operations import Operation
from loregraph.model.packs import NO_PACK, Pack, pack_from

PACKS = {
    pack.name: pack
    for pack in (
        NO_PACK,
        Pack("core"),
        Pack(
            "research-state",
            kinds=("hypothesis", "dataset", "document", "evidence", "claim"),
            relations=("cites", "tests_hypothesis", "supports", "contradicts"),
            boosts={"cites": 1.5, "tests_hypothesis": 1.4},
            backlinks="context_only",
        ),
        Pack(
            "biomedical",
            kinds=("medical_entity", "procedure", "regulation", "document", "evidence"),
            relations=("exact_match", "broader", "cites"),
            boosts={"exact_match": 1.5, "cites": 1.4},
        ),
        Pack(
            "finance",
            kinds=("financial_instrument", "transaction", "account", "regulation", "organization"),
            relations=("has_financial_instrument", "executed_transaction"),
            boosts={"has_financial_instrument": 1.4, "executed_transaction": 1.3},
        ),
    )
}
_BARE: Mapping[str, str] = {}  # a pack gives a term its name and no more


@frozen
class Chosen:
    pack: Pack
    left_out: Mapping[str, int]
    """How many stored nodes of each kind a search now passes over, unless it names their kind."""
    warnings: list[str]


class Packs(Area):
    """The pack is stored in the graph, and so holds for all who use it."""

    @Operation("inspect", "reads")
    def list(self) -> builtins.list[Pack]:
        """Lists the schema packs that come with Loregraph."""
        return list(PACKS.values())

    @Operation("inspect", "reads")
    def current(self) -> Chosen:
        """Returns the graph's schema pack, and what it leaves out of searches."""
        schema = self._engine.current_schema(at_once=True)
        with self._engine.store.read() as tx:
            left_out = {kind: count for kind, count in tx.totals().kinds.items() if kind in schema.left_out}
        listed = ", ".join(f"{count:,} {kind}" for kind, count in left_out.items())
        warning = f"these nodes are kept, but found only by a search that names their kind: {listed}"
        return Chosen(schema.pack, left_out, [warning] * bool(left_out))

    @Operation("admin", "writes")
    def choose(self, name: str, mode: Literal["additive", "exclusive"] | None = None) -> Chosen:
        """Chooses core, research-state, biomedical, finance, or none.

        Args:
            mode: With exclusive, only its kinds and the protected ones are added, and searched by default.
        """
        pack = PACKS[checks.one_of("the pack", name, PACKS)]
        return self._choose(pack_from(asdict(replace(pack, mode=mode or pack.mode))))

    @Operation("admin", "writes", files="path")
    def load(self, path: str | os.PathLike[str]) -> Chosen:
        """Chooses the pack in a TOML or JSON file."""
        if not os.path.isfile(file := local_path("the pack's path", path)):
            raise NotFound(f"no file {quoted(path)}")
        try:
            text = read_text(file, limits.CODE_BYTES)
            return self._choose(pack_from(json.loads(text) if file.suffix.lower() == ".json" else tomllib.loads(text)))
        except (OSError, ValueError, RecursionError, InvalidInput) as error:
            raise InvalidInput(f"cannot use the pack {quoted(path)}: {error}") from None

    def _choose(self, pack: Pack) -> Chosen:
        """The kinds and relations of earlier packs stay known, since nodes and edges may have them."""
        schema = self._engine.current_schema(at_once=True)
        for relation in pack.boosts.keys() - {*pack.relations}:
            schema.relation(relation)
        with self._engine.store.write() as tx:
            earlier: Mapping[str, list[str]] = stored_value(tx, SCHEMA, PACK, {})
            known = {
                part: dict.fromkeys([*earlier.get(part, ()), *getattr(pack, part)], _BARE)
                for part in ("kinds", "relations")
            }
            tx.records.put(SCHEMA, {PACK: {**known, "pack": asdict(pack)}})
        return self.current()
