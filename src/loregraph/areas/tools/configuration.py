"""Reads the MCP servers in the configuration of Claude, Cursor, VS Code or Codex."""

import hashlib
import json
import os
import re
import shutil
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from loregraph.language.decoding import read_text, without_comments
from loregraph.language.secrets import MASK, mask
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, NotFound, cause_of, quoted

_LAYOUTS = ("mcpServers", "servers", "mcp_servers")
_HOSTS_FOLDERS = (".vscode", ".cursor", ".codex", ".claude")
_SHORTEST_SECRET = 4


class Entry(NamedTuple):
    """A server as the file has it, with its variables not yet filled in."""

    name: str
    fields: Any
    file: Path
    folder: Path
    """The project's, where a relative command starts."""

    @property
    def digest(self) -> str:
        """Of this server alone, since a host rewrites the rest of its file all the time."""
        return hashlib.sha256(json.dumps(self.fields, sort_keys=True, default=str).encode()).hexdigest()

    @property
    def program(self) -> str:
        """A digest of what is run or called, which a new key leaves as it is."""
        fields = self.fields if isinstance(self.fields, dict) else {}
        parts = [self.folder, *map(fields.get, ("command", "args", "cwd", "url", "serverUrl", "httpUrl"))]
        return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


@dataclass(repr=False)
class Launch:
    """How to reach a server. It holds secrets, and so is never stored or shown."""

    transport: str
    command: list[str] = field(default_factory=list)
    folder: Path | None = None
    env: dict[str, str] = field(default_factory=dict)
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    oauth: dict[str, str] = field(default_factory=dict)
    only: list[str] | None = None
    never: list[str] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set)

    def offers(self, tool: str) -> bool:
        return tool not in self.never and (self.only is None or tool in self.only)

    def scrubbed(self, message: str) -> str:
        """A message of the server's, or about it, without anything that it was given which could be a secret."""
        given = {*self._keys(), *self.env.values(), *self.headers.values(), *self.secrets}
        return mask(
            _without({word for word in given if len(word) >= _SHORTEST_SECRET and not os.path.exists(word)}, message)
        )

    def without_keys(self, value: Any) -> Any:
        """A JSON value of the server's, without what it was given that looks made up."""
        return json.loads(_without({json.dumps(key)[1:-1] for key in self._keys()}, json.dumps(value)))

    def _keys(self) -> set[str]:
        given = (*self.secrets, *self.env.values(), *self.headers.values(), *self.command, self.url)
        words = {word for text in given if not os.path.exists(text) for word in re.findall(r"[\w.~+-]{8,}", text)}
        made_up = {
            word for word in words if re.search(r"\d", word) and re.search("[A-Za-z]", word) and word.count(".") != 1
        }
        return made_up | {secret for secret in [self.oauth.get("clientsecret")] if secret}


def _without(secrets: set[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text


def entries_in(file: Path, project: Path) -> dict[str, Entry]:
    """Those that are not turned off. `project` picks among the projects in Claude Code's own file."""
    settings = _parsed(file)
    projects, inner = settings.get("projects"), settings.get("mcp")
    places = [settings, inner, projects.get(str(project)) if isinstance(projects, dict) else None]
    tables = [(name, place[name]) for place in places if isinstance(place, dict) for name in _LAYOUTS if name in place]
    if wrong := next((name for name, table in tables if not isinstance(table, dict)), None):
        raise InvalidInput(f"{wrong} in {quoted(file)} must be an object of servers by name")
    servers = {name: fields for _, table in tables for name, fields in table.items()}
    if not servers:
        raise InvalidInput(f"{quoted(file)} lists no server under {', '.join(_LAYOUTS[:-1])} or {_LAYOUTS[-1]}")
    folder = file.parent.parent if file.parent.name in _HOSTS_FOLDERS else file.parent
    folder = project if folder == Path.home() else folder
    return {
        name: Entry(name, fields, file, folder)
        for name, fields in servers.items()
        if not (isinstance(fields, dict) and (fields.get("disabled") is True or fields.get("enabled") is False))
    }


def _parsed(file: Path) -> dict[str, Any]:
    if not os.path.isfile(file):
        raise NotFound(f"no file {quoted(file)}")
    try:
        if not (text := read_text(file, limits.DOCUMENT_BYTES)).strip():
            raise InvalidInput("it is empty")
        settings = tomllib.loads(text) if file.suffix.lower() == ".toml" else json.loads(without_comments(text))
    except (OSError, ValueError, RecursionError, InvalidInput) as error:
        cause = f"it is malformed: {error}" if isinstance(error, ValueError) else cause_of(error)
        raise InvalidInput(f"cannot read {quoted(file)}: {cause}") from None
    if not isinstance(settings, dict):
        raise InvalidInput(f"cannot read {quoted(file)}: it is not an object")
    return settings


def launch_of(entry: Entry) -> Launch:
    if not isinstance(entry.fields, dict):
        raise InvalidInput("its entry is not an object")
    read = _Reader(entry)
    if url := read.text("url") or read.text("serverUrl") or read.text("httpUrl"):
        launch = _over_http(read, url)
    elif command := read.text("command"):
        passed = {name: os.environ[name] for name in read.passed_on() if name in os.environ}
        if " " in command and not shutil.which(command):
            raise InvalidInput("its command is not one program; its arguments go in args")
        if not (entry.folder / os.path.expanduser(read.text("cwd"))).is_dir():
            raise InvalidInput("its cwd is not a folder")
        launch = Launch(
            "stdio",
            [os.path.expanduser(command), *read.texts("args")],
            entry.folder / os.path.expanduser(read.text("cwd")),
            passed | _env_file(entry.folder, read.text("envFile")) | read.table("env"),
        )
    else:
        raise InvalidInput("its entry has neither a command nor a url")
    launch.only = read.texts("enabled_tools") if "enabled_tools" in entry.fields else None
    launch.never, launch.secrets = read.texts("disabled_tools"), read.filled_in
    return launch


def _over_http(read: "_Reader", url: str) -> Launch:
    if not re.match(r"https?://(?:[^\s\[\]/]+|\[[\w:.]+\](?::\d+)?)(?:/|$)", url):
        raise InvalidInput("its url is malformed, or does not start with http:// or https://")
    headers = read.table("headers") | read.table("http_headers")
    headers |= {name: read.variable(variable) for name, variable in read.table("env_http_headers").items()}
    if variable := read.text("bearer_token_env_var"):
        headers["Authorization"] = f"Bearer {read.variable(variable)}"
    auth = {} if read.is_text("auth") else read.table("auth")  # Codex's only names a way to sign in
    oauth = {name.replace("_", "").lower(): value for name, value in (auth | read.table("oauth")).items()}
    if "clientsecret" in oauth and not ("clientid" in oauth and oauth.keys() & {"issuer", "tokenurl"}):
        raise InvalidInput("its oauth needs a clientId, and an issuer or a tokenUrl, beside the clientSecret")
    transport = read.text("type") or read.text("transport") or ("sse" if url.partition("?")[0].endswith("/sse") else "")
    headers = {name: value.strip() for name, value in headers.items()}
    return Launch("sse" if transport == "sse" else "http", url=url, headers=headers, oauth=oauth)


def _env_file(folder: Path, name: str) -> dict[str, str]:
    try:
        text = read_text(folder / name, limits.CODE_BYTES) if name else ""
    except OSError as error:
        raise InvalidInput(f"its envFile cannot be read: {error.strerror}") from None
    pairs = re.findall(r"^\s*(?:export )?(\w+) *= *(.*?) *$", text, re.MULTILINE)
    return {name: re.sub(r"""^(["'])(.*)\1$""", r"\2", value) for name, value in pairs}


class _Reader:
    """Gives an entry's fields with their variables filled in."""

    def __init__(self, entry: Entry) -> None:
        self._fields: Mapping[str, Any] = entry.fields
        self._own = {"workspaceFolder": str(entry.folder), "workspaceFolderBasename": entry.folder.name}
        self._own |= {"CLAUDE_PROJECT_DIR": str(entry.folder), "userHome": str(Path.home()), "/": os.sep}
        self._own["pathSeparator"] = os.sep
        self.filled_in: set[str] = set()

    def text(self, name: str) -> str:
        return self._filled(name, self._fields.get(name) or "")

    def is_text(self, name: str) -> bool:
        return isinstance(self._fields.get(name), str)

    def texts(self, name: str) -> list[str]:
        return [self._filled(name, value) for value in self._list(name)]

    def passed_on(self) -> list[str]:
        """The names in Codex's `env_vars`, but for those that it takes from another machine."""
        named = [one if isinstance(one, dict) else {"name": one} for one in self._list("env_vars")]
        return [self._filled("env_vars", one.get("name")) for one in named if one.get("source") != "remote"]

    def table(self, name: str) -> dict[str, str]:
        if not isinstance(values := self._fields.get(name) or {}, dict):
            raise InvalidInput(f"its {name} must be an object")
        joined = {key: " ".join(map(str, value)) if isinstance(value, list) else value for key, value in values.items()}
        return {key: self._filled(name, value) for key, value in joined.items() if value is not None}

    def variable(self, name: str, default: str | None = None) -> str:
        if (value := os.environ.get(name) or (os.environ.get(name) if default is None else default)) is None:
            raise InvalidInput(f"it needs the environment variable {name}, which is not set")
        self.filled_in.add(value)
        return value

    def _list(self, name: str) -> list[Any]:
        if not isinstance(values := self._fields.get(name) or [], list):
            raise InvalidInput(f"its {name} must be a list")
        return values

    def _filled(self, name: str, value: object) -> str:
        if not isinstance(value, str | int | float):
            raise InvalidInput(f"its {name} must hold text")
        text = value if isinstance(value, str) else json.dumps(value)
        return re.sub(r"\$\{(?:(env|input):)?([\w./-]+)(?::-([^}]*))?\}", self._value, text)

    def _value(self, found: re.Match[str]) -> str:
        """VS Code asks the person for an input. Here it comes from a variable: `api-key` from `API_KEY`."""
        source, name, default = found.groups()
        if not source and name in self._own:
            return self._own[name]
        return self.variable(re.sub(r"\W", "_", name).upper() if source == "input" else name, default)
