"""`graph.tokens`. They are managed where the graph is, and never over the network."""

import builtins
import hashlib
import secrets
from datetime import datetime

from loregraph.areas.access import TOKENS
from loregraph.engine.caller import ANONYMOUS
from loregraph.engine.core import Area
from loregraph.language.dates import now
from loregraph.language.decoding import clean
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, NotFound, did_you_mean, quoted
from loregraph.model.frozen import frozen
from loregraph.model.ids import SYSTEM
from loregraph.model.operations import ROLES, Role
from loregraph.store.protocol import Transaction
from loregraph.store.values import Record


@frozen
class Token:
    name: str
    """The author of its writes."""
    role: Role
    created_at: datetime


@frozen
class NewToken:
    token: Token
    secret: str
    """It is not stored, and so cannot be shown again."""


class Tokens(Area):
    def create(self, name: str, role: Role = "writer") -> NewToken:
        """Makes a token for a person or an agent."""
        name = " ".join(clean(checks.text("name", name, limits.NAME_CHARACTERS)).split())
        if name.casefold() in (SYSTEM, ANONYMOUS):
            raise InvalidInput(f"{quoted(name)} is an author of Loregraph's own; choose another name")
        token, secret = Token(name, checks.one_of("role", role, ROLES), now()), f"lore_{secrets.token_hex(24)}"
        with self._engine.store.write() as tx:
            if name.casefold() in _by_name(tx):
                raise Conflict(f"there is a token {quoted(name)} already; revoke it first")
            tx.records.put(TOKENS, {_hash(secret): [name, token.role, token.created_at.isoformat()]})
        return NewToken(token, secret)

    def list(self) -> builtins.list[Token]:
        """Lists the tokens, the oldest first."""
        with self._engine.store.read() as tx:
            return sorted(map(_token, _by_name(tx).values()), key=lambda token: token.created_at)

    def revoke(self, name: str) -> Token:
        """Ends a token at once, on every server. What it wrote stays."""
        key = " ".join(checks.text("name", name, limits.NAME_CHARACTERS).split()).casefold()
        with self._engine.store.write() as tx:
            known = _by_name(tx)
            if key not in known:
                raise NotFound(f"no token {quoted(name)}{did_you_mean(key, known)}")
            tx.records.delete(TOKENS, [known[key].key])
        return _token(known[key])

    def check(self, secret: str) -> Token | None:
        """Returns the token that a secret belongs to, if any."""
        with self._engine.store.read() as tx:
            return next(map(_token, tx.records.get(TOKENS, [_hash(secret)]).values()), None)


def _hash(secret: str) -> str:
    """A secret is random and long, so a fast hash is as good as a slow one."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _token(record: Record) -> Token:
    name, role, created_at = record.value
    return Token(name, role, datetime.fromisoformat(created_at))


def _by_name(tx: Transaction) -> dict[str, Record]:
    return {record.value[0].casefold(): record for record in tx.records.all(TOKENS).values()}
