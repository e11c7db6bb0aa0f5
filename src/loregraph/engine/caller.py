"""Who is asking."""

from typing import TYPE_CHECKING

from loregraph.model.frozen import frozen

if TYPE_CHECKING:
    from loregraph.language.models import Meter

ANONYMOUS = "anonymous"
"""The author of what a remote caller without a token writes."""


@frozen
class Caller:
    """By default, the person who opened the graph, or their program."""

    author: str
    by_person: bool = True
    """False for a model, for background work, and for anyone over the network."""
    remote: bool = False
    identified: bool = False
    """Whether the author is the server's word, so that another name which the caller gives is a mere claim."""
    meter: "Meter | None" = None
    """The limits and usage of the model's run that is asking, if one is."""
    batch: str = ""
    """The id under which a queued job's changes are noted."""

    @property
    def proved(self) -> bool:
        """Whether the caller has a token, or has opened the graph itself."""
        return not self.remote or (self.identified and self.author != ANONYMOUS)

    @property
    def credited(self) -> str:
        """The author where credit counts: a caller on loopback is only presumed to be who started the server."""
        return self.author if self.proved else ANONYMOUS
