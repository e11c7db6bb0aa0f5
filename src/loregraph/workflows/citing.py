"""Checks the refs that a model cites, as its words come."""

import re

from loregraph.engine.core import Engine
from loregraph.engine.write.refs import resolve
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.ids import ID_LENGTH

_PIECES = re.compile(r"```+|[`\n]|[\[【]([^\[\]【】\n]{1,300})[\]】]|[^`\n\[【]+|.")
_UNFINISHED = re.compile(r"(?:[\[【][^\[\]【】\n]{0,300}|`+)\Z")
_WORD = re.compile(r"[^\s,;`^]+")
_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}|[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}")
_PATH = re.compile(r"(?![A-Z][a-z]+\.js$)(?!\w+://)\S+?(\.\w+)(?::\d+(?:-\d+)?|::\S+|#\S+)?")
_LINE_OF_A_FILE = r"\S+/\S+:[\d-]+"  # any text file may be read, whatever its ending
_ABSENT = "no such source"


class Citations:
    """A ref is an id, or the path of a file such as Loregraph reads, in brackets. Blocks of code are left alone."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._endings = engine, {ending for reader in engine.readers for ending in reader.endings}
        self._held, self._in_block, self._in_code = "", False, False
        self.sources: dict[str, None] = {}
        self.invented: dict[str, None] = {}

    @property
    def warnings(self) -> list[str]:
        return [f"the model cited {quoted(ref)}, which does not exist" for ref in self.invented]

    def checked(self, more: str, *, is_last: bool) -> str:
        """The text that is settled. What may be the start of a citation waits for more."""
        text = self._held + more
        cut = len(text) if is_last or not (unfinished := _UNFINISHED.search(text)) else unfinished.start()
        self._held = text[cut:]
        return "".join(map(self._piece, _PIECES.finditer(text[:cut])))

    def _piece(self, found: re.Match[str]) -> str:
        self._in_block ^= found[0].startswith("```")
        self._in_code = (self._in_code ^ (found[0] == "`")) and found[0] != "\n"
        if self._in_block or not found[1] or (not self._in_code and not found[1].isdigit() and self._exists(found[1])):
            return found[0]
        return found[0][0] + _WORD.sub(self._word, found[1]) + found[0][-1]

    def _word(self, found: re.Match[str]) -> str:
        word = found[0].rstrip(".")
        path = None if self._in_code else _PATH.fullmatch(word)
        is_path = path and (path[1].lower() in self._endings or re.fullmatch(_LINE_OF_A_FILE, word))
        if not (is_path or _ID.fullmatch(word)) or self._exists(re.sub(r"(?<=\d)-\d+$", "", word) if is_path else word):
            return found[0]
        self.invented[word] = None
        return _ABSENT

    def _exists(self, ref: str) -> bool:
        try:
            with self._engine.store.read() as tx:
                self.sources[resolve(tx, ref).id] = None
        except (NotFound, InvalidInput):
            return False
        return True
