"""Checks the refs that a model cites, as its words come."""

import re

from loregraph.engine.core import Engine
from loregraph.engine.refs import resolve
from loregraph.model.errors import InvalidInput, NotFound, quoted

_PIECES = re.compile(r"`+|(?<![\w\]])\[([^\[\]\n`]{1,300})\](?:\[([^\[\]\n`]{1,300})\])*(?!\()|[^`\[]+|\[")
_UNFINISHED = re.compile(r"(?:(?:\[[^\[\]\n`]{0,300}\])*\[[^\[\]\n`]{0,300}\]?|`+)\Z")
_LIKE_A_REF = re.compile(
    r"(?=.*[a-f])[0-9a-f-]{6,}|[0-9]{16}|[^\s:]+(?:\.[A-Za-z]\w*|/[\w.-]*[A-Za-z][\w.-]*)(?:[:#]\S*)?"
)
_ABSENT = "[no such source]"


class Citations:
    """Code and links are left alone, and so is whatever else in brackets does not look like a ref."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._held, self._last, self._fence = "", " ", ""
        self.sources: dict[str, None] = {}
        self.invented: dict[str, None] = {}

    @property
    def warnings(self) -> list[str]:
        return [f"the model cited {quoted(ref)}, which does not exist" for ref in self.invented]

    def checked(self, more: str, *, is_last: bool) -> str:
        """The text that is settled. What may be the start of a citation waits for more."""
        text = self._held + more
        cut = len(text) if is_last or not (unfinished := _UNFINISHED.search(text)) else unfinished.start()
        settled, self._held = self._last + text[:cut], text[cut:]
        self._last = settled[-1]
        return "".join(map(self._piece, _PIECES.finditer(settled, 1)))

    def _piece(self, found: re.Match[str]) -> str:
        if found[0][0] == "`":
            self._fence = "" if self._fence == found[0] else self._fence or found[0]
        if self._fence or not found[1]:
            return found[0]
        return re.sub(r"\[(.*?)\]", lambda inner: self._citation(inner[1]), found[0])

    def _citation(self, inside: str) -> str:
        names = [name.strip() for name in re.split("[,;] ?", inside)]
        refs = names if all(map(_LIKE_A_REF.fullmatch, names)) else [inside]
        if not all(map(_LIKE_A_REF.fullmatch, refs)):
            self._exists(inside)  # a title or a path with spaces
            return f"[{inside}]"
        self.invented |= dict.fromkeys(absent := [ref for ref in refs if not self._exists(ref)])
        return "".join(_ABSENT if ref in absent else f"[{ref}]" for ref in refs)

    def _exists(self, ref: str) -> bool:
        try:
            with self._engine.store.read() as tx:
                self.sources[resolve(tx, ref).id] = None
        except (NotFound, InvalidInput):
            return False
        return True
