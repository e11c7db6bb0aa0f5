"""Codex."""

from collections.abc import Iterator

from loregraph.hosts.host import Host, Row, Transcript, UnknownRow
from loregraph.hosts.settings import SettingsFile, in_toml, server_in

_BOOKKEEPING = {"session_meta", "turn_context", "response_item", "compacted"}
_ROLES = {"usermessage": "user", "agentmessage": "assistant"}


class _Rollout(Transcript):
    has_ids = False

    def __init__(self, first: list[Row]) -> None:
        sessions = (row["payload"].get("id") for row in first if self.recognises(row) and row["type"] == "session_meta")
        self.conversation = str(next(sessions, None) or "")

    @staticmethod
    def recognises(row: Row) -> bool:
        known = row.get("type") in ("session_meta", "event_msg", "response_item")
        return known and isinstance(row.get("payload"), dict)

    def messages(self, row: Row) -> Iterator[Row]:
        """The message in an event of either layout. The other rows repeat or sum up the events."""
        event = row.get("payload")
        if str(row.get("type")) in _BOOKKEEPING:
            return
        if row.get("type") != "event_msg" or not isinstance(event, dict):
            raise UnknownRow
        item = event["item"] if event.get("type") == "item_completed" and isinstance(event.get("item"), dict) else event
        role = _ROLES.get(str(item.get("type")).lower().replace("_", ""))
        text = item.get("message") or item.get("content") or item.get("text")
        if role:
            yield {"role": role, "content": text, "time": row.get("timestamp")}


class Codex(Host):
    name = "codex"
    title = "Codex"
    program = "codex"
    usual_folder = "~/.codex"
    folder_variable = "CODEX_HOME"
    approvals = "trust the project"
    transcript = _Rollout

    def settings_files(self) -> list[SettingsFile]:
        return [SettingsFile(".codex/config.toml", self.folder / "config.toml", in_toml(server_in("mcp_servers")))]
