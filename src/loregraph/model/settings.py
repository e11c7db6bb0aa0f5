"""The person's settings. docs/settings.md describes each; none comes from a project's files."""

from pathlib import Path
from typing import NamedTuple

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"
CHOICES = {
    "identity": ("lenient", "strict"),
    "rollups": ("off", "shadow", "apply"),
    "reasoning": ("on", "off"),
    "upkeep": ("on", "off"),
    "tool_refresh": ("off", "on"),
    "web": ("off", "on"),
}
COUNTS = ("run_steps", "run_tokens", "run_seconds", "review_after", "history_commits")


class Settings(NamedTuple):
    home: Path
    author: str
    timeout: float
    graph: str = ""
    person: str = ""
    embedding_model: str = DEFAULT_MODEL
    embedding_url: str = ""
    embedding_key: str = ""
    query_prefix: str = ""
    passage_prefix: str = ""
    identity: str = "lenient"
    rollups: str = "shadow"
    private_hosts: str = ""
    capture: str = ""
    history_commits: str = "5000"
    reasoning: str = "on"
    upkeep: str = "on"
    tool_refresh: str = "off"
    sparql_login: str = ""
    language_model: str = ""
    language_url: str = ""
    language_key: str = ""
    run_steps: str = "50"
    run_tokens: str = "300000"
    run_seconds: str = "300"
    review_after: str = "0"
    web: str = "off"
    web_search_url: str = ""
    telegram_token: str = ""
    telegram_chats: str = ""
    telegram_url: str = "https://api.telegram.org"

    def __repr__(self) -> str:
        return f"Settings(home={self.home!r}, embedding_model={self.embedding_model!r})"  # never the key
