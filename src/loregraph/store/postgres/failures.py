"""Which of the driver's errors pass by themselves, and what to say of the others."""

import re

import psycopg
from psycopg import errors

from loregraph.model.errors import Denied, InvalidInput, LoregraphError, Unavailable

# A deadlock or a conflict on a replica, a lost connection, a server that is stopping or starting.
_PASSING = ("40", "08", "57P", "25P03")
_LASTING = ("password", "does not exist", "pg_hba.conf", "permission denied", "not permitted", "invalid")


def is_passing(error: psycopg.Error) -> bool:
    if error.sqlstate:
        return error.sqlstate.startswith(_PASSING)
    return isinstance(error, psycopg.OperationalError) and not any(word in str(error) for word in _LASTING)


def locked(name: str) -> Unavailable:
    return Unavailable(f"the graph {name} is locked by another writer; try again")


def translated(name: str, error: psycopg.Error) -> LoregraphError:
    if isinstance(error, errors.LockNotAvailable):
        return locked(name)
    if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
        return Denied(f"the database of the graph {name} refuses: {cause_of(error)}")
    if isinstance(error, psycopg.DataError):
        return InvalidInput(f"the graph {name} cannot hold this value: {cause_of(error)}")
    if "no password supplied" in str(error):
        return Unavailable(f"the graph {name} needs a password, in its URL, in ~/.pgpass or in PGPASSWORD")
    unreached = error.sqlstate is None or is_passing(error)
    return Unavailable(f"the graph {name} {'cannot be reached' if unreached else 'failed'}: {cause_of(error)}")


def cause_of(error: psycopg.Error) -> str:
    """In one line, and without the details, which may quote stored text."""
    first = (error.diag.message_primary or str(error)).strip().partition("\n")[0]
    return " ".join(re.sub(r"^.*(?:failed|FATAL): ", "", first).split())
