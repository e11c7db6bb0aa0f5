"""Idempotency keys: a write that is sent again stores nothing new."""

import json
from datetime import timedelta
from typing import Any

from loregraph.language.dates import now
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, quoted
from loregraph.model.ids import digest_of
from loregraph.store.protocol import Transaction

_RETRIES = "idempotency"
_KEPT = timedelta(days=7)


class Retry:
    """A write with its key, if it has one. `owner` is whose key it is, and `request` all that the write asks for."""

    def __init__(self, key: str | None, owner: str, *request: Any) -> None:
        self._key = key
        if key is not None:
            self._name = digest_of(owner, checks.text("idempotency_key", key, limits.REF_CHARACTERS))
            self._request = digest_of(json.dumps(request, sort_keys=True, default=str))

    def earlier(self, tx: Transaction) -> list[str] | None:
        """The ids that the first try gave, or None if this is the first."""
        if self._key is None or not (record := tx.records.get(_RETRIES, [self._name]).get(self._name)):
            return None
        ids: list[str] = record.value["ids"]
        if record.value["request"] != self._request:
            of = f", of {ids[0]}" if ids else ""
            raise Conflict(f"the idempotency key {quoted(self._key)} was used for another write{of}")
        return ids

    def note(self, tx: Transaction, ids: list[str]) -> None:
        if self._key is not None:
            tx.records.put(_RETRIES, {self._name: {"ids": ids, "request": self._request}}, now() + _KEPT)
