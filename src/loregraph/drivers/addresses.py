"""Where another database is. That is read from the environment each time, and neither stored nor shown."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlsplit

from loregraph.model import checks
from loregraph.model.errors import InvalidInput, Unavailable, quoted

CONNECTING_SECONDS = 10
STATEMENT_SECONDS = 120


@dataclass(frozen=True)
class Remote:
    variable: str
    address: str = field(repr=False)

    def url(self, schemes: Collection[str], form: str) -> SplitResult:
        try:
            parts = urlsplit(self.address)
            if parts.scheme in schemes and parts.hostname and parts.port != 0 and "@" not in parts.path + parts.query:
                return parts
        except ValueError:
            pass
        raise InvalidInput(
            f"{self.variable} must look like {form}, with %40, %2F and %3F for any @, / and ? in its parts"
        )

    @property
    def without_login(self) -> str:
        return re.sub(r"(?<=://).*@|(?<=[?&])\w*(?:password|token|key)=[^&]*", "", self.address)

    @contextmanager
    def failing(self, *errors: type[BaseException]) -> Iterator[None]:
        """Turns a driver's errors into ours."""
        try:
            yield
        except errors as error:
            said = " ".join(str(error).split()) or type(error).__name__
            for found in re.findall(r"://(?:[^:@/]*:)?(.+)@|(?:password|token|key)=([^&]+)", self.address):
                secret = "".join(found)
                said = said.replace(secret, "***").replace(unquote(secret), "***")
            raise Unavailable(f"the database of {self.variable} failed: {said[:300]}") from None


def checked_name(name: object) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", text := checks.text("the name", name, 40)):
        raise InvalidInput(
            f"{quoted(name)} will not do as a name; use lower-case ASCII letters, digits and underscores"
        )
    return text


def variable_of(role: str, name: str) -> str:
    """A stored name can thus stand only for a variable that was set for this purpose."""
    return f"LOREGRAPH_{role}_{name}".upper()


def remote_in(variable: str) -> Remote:
    if not (address := os.environ.get(variable, "").strip()):
        raise Unavailable(f"set {variable} to the database's address")
    return Remote(variable, address)
