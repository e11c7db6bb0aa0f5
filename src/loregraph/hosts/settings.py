"""Edits that put Loregraph into a host's settings, or take it out. All else in the settings stays."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from loregraph.model.errors import InvalidInput
from loregraph.model.frozen import frozen

NAME = "loregraph"
READING_TOOLS = ("context", "get", "code_callers", "code_callees", "code_impact", "stale")
"""The tools of the installed server that need no approval."""
_FORMER_TOOLSETS = "memory,code"  # what release 0.1 wrote when the person named none
WHERE_INSTALLED = "--where-installed"
_OUR_TABLE = rf"(?m)(?:^\n)?^\[\w+\.{NAME}[.\]].*\n?(?:[^\[#\n].*\n?)*"  # up to a blank line, a comment or a table

Settings = MutableMapping[str, Any]


@frozen
class Wiring:
    """What the settings are to run."""

    program: Sequence[str]
    """Loregraph, with the options that go before a command."""
    toolsets: Sequence[str] = ()
    """Those that the person has just named."""
    only_for: str = ""
    """The host's name, if the commands are to act only in the projects that it was installed into."""

    @property
    def graph(self) -> str:
        """The one that is named, if any."""
        return self.program[-1] if len(self.program) > 1 else ""


Edit = Callable[[Settings, Wiring | None], None]
"""Puts Loregraph into parsed settings, or with None takes it out."""
Rewrite = Callable[[str, Wiring | None], str]
"""The same for a file's text. A missing file is empty, and so is one that can be removed."""


@frozen
class Part:
    """The hooks, the server or some permissions, and the files that may hold them."""

    in_project: str | None
    for_user: Path | None
    rewrite: Rewrite
    has_hooks: bool = False
    """Whether the host would run both the project's and the person's. Otherwise the project's takes precedence."""
    is_usual: bool = True
    """Whether a project gets it even if it has no options of its own."""
    in_main_worktree: bool = False
    """Whether the host reads the project's file there, whichever worktree it is started in."""


def in_json(*edits: Edit, comments: bool = False) -> Rewrite:
    """The layout of all that is not changed stays. With `comments`, the host allows those, and they stay too."""

    def rewrite(text: str, wiring: Wiring | None) -> str:
        from loregraph.hosts.json_text import with_value
        from loregraph.language.decoding import without_comments

        plain = without_comments(text) if comments else text
        settings = json.loads(plain) if plain.strip() else {}
        if not isinstance(settings, dict):
            raise InvalidInput("it is not a JSON object")
        if not _apply(edits, settings, wiring):
            return text
        if not plain.strip():
            return f"{text.rstrip()}\n{json.dumps(settings, indent=2, ensure_ascii=False)}\n".lstrip()
        edited = with_value(text, settings)
        return "" if "".join(edited.split()) == "{}" else edited

    return rewrite


def in_toml(*edits: Edit) -> Rewrite:
    """Takes the first way of editing whose text means what it should. After a dotted key, tomlkit's may not."""

    def rewrite(text: str, wiring: Wiring | None) -> str:
        import tomllib

        wanted = tomllib.loads(text)
        if not _apply(edits, wanted, wiring):
            return text
        for edited in _toml_versions(text, edits, wiring):
            with suppress(tomllib.TOMLDecodeError):
                if tomllib.loads(edited) == wanted:
                    return edited.rstrip() + "\n" if edited.strip() else ""
        raise InvalidInput("it cannot be edited without changing your other settings")

    return rewrite


def _toml_versions(text: str, edits: Sequence[Edit], wiring: Wiring | None) -> Iterator[str]:
    """Yields the text with our table at its end or cut out, which moves no comment, and then as tomlkit edits it."""
    import tomlkit

    if wiring:
        ours: Settings = {}
        _apply(edits, ours, wiring)
        yield f"{text.rstrip()}\n\n{tomlkit.dumps(ours)}" if text.strip() else tomlkit.dumps(ours)
    else:
        yield re.sub(_OUR_TABLE, "", text)
    document = tomlkit.parse(text)
    _apply(edits, document, wiring)
    yield tomlkit.dumps(document)


def _apply(edits: Sequence[Edit], settings: Settings, wiring: Wiring | None) -> bool:
    """Returns whether the settings have changed."""
    from copy import deepcopy

    before = deepcopy(settings)
    for edit in edits:
        edit(settings, wiring)
    return settings != before


def entry(settings: Settings, name: str, kind: type = dict) -> Any:
    """Returns the object or list of that name, which is added if it is missing or null."""
    if settings.get(name) is None:
        settings[name] = kind()
    if not isinstance(settings[name], kind):
        raise InvalidInput(f"its {name} is not {'a list' if kind is list else 'an object'}")
    return settings[name]


def server_arguments(present: Sequence[str], wiring: Wiring) -> list[str]:
    """Returns what follows the program. The person may have changed the present arguments, and those changes stay."""
    present = list(present or ["mcp", "--refresh"])
    chosen = present[present.index("mcp") :] if "mcp" in present else ["mcp"]
    if "--agent" not in chosen:
        if _FORMER_TOOLSETS in chosen and chosen[(at := chosen.index(_FORMER_TOOLSETS)) - 1] == "--toolsets":
            del chosen[at - 1 : at + 1]
        chosen.insert(1, "--agent")
    if wiring.toolsets:
        at = chosen.index("--toolsets") if "--toolsets" in chosen else len(chosen)
        chosen[at : at + 2] = ["--toolsets", ",".join(wiring.toolsets)]
    if WHERE_INSTALLED in chosen:
        at = chosen.index(WHERE_INSTALLED)
        del chosen[at : at + 2]
    if wiring.only_for:
        chosen += [WHERE_INSTALLED, wiring.only_for]
    return [*wiring.program[1:], *chosen]


def server_in(name: str, **more: object) -> Edit:
    """Edits our server in the object of that name. It gets the other fields unless it has them."""
    from copy import deepcopy

    def edit(settings: Settings, wiring: Wiring | None) -> None:
        if wiring:
            server = entry(entry(settings, name), NAME)
            server.update(command=wiring.program[0], args=server_arguments(server.get("args") or (), wiring))
            for field, value in more.items():
                server.setdefault(field, deepcopy(value))
        elif NAME in (settings.get(name) or ()):
            del entry(settings, name)[NAME]
            if not settings[name]:
                del settings[name]

    return edit


def hook_arguments(wiring: Wiring, host: str) -> list[str]:
    """Returns what follows the program."""
    return [*wiring.program[1:], "hook", host, *([WHERE_INSTALLED] if wiring.only_for else [])]


def hook_command(wiring: Wiring, host: str) -> str:
    """Returns a line for a shell, since most hosts take no list of arguments."""
    import shlex

    return shlex.join([wiring.program[0], *hook_arguments(wiring, host)])


def is_our_hook(hook: object) -> bool:
    words = [hook.get("command"), *(hook.get("args") or ())] if isinstance(hook, dict) else []
    ours = rf"(?:^|[/\\ ]){NAME}(?:\.exe)?[\"']? (?:--graph .* )?hook(?: [\w-]+)?(?: {WHERE_INSTALLED})?$"
    return re.search(ours, " ".join(map(str, words))) is not None


def hooks_at(
    timeouts: Mapping[str, int], hook_for: Callable[[Wiring], dict[str, Any]], matchers: Mapping[str, str]
) -> Edit:
    """Edits hooks in Claude Code's layout, which others have copied. Ours leave the events that are not named.

    `matchers` has, for the events of tools, the pattern of those for which the hook is to run.
    """

    def edit(settings: Settings, wiring: Wiring | None) -> None:
        wanted = {}
        if wiring:
            hook = {"type": "command", **hook_for(wiring)}
            wanted = {event: {**hook, "timeout": timeout} for event, timeout in timeouts.items()}
        hooks = settings.get("hooks")
        events = [event for event in hooks if _groups_with_ours(hooks[event])] if isinstance(hooks, dict) else []
        for event in dict.fromkeys([*wanted, *events]):
            _place_hook(entry(settings, "hooks"), event, wanted.get(event), matchers.get(event))
        if events and not settings["hooks"]:
            del settings["hooks"]

    return edit


def _groups_with_ours(groups: object) -> list[Settings]:
    listed = (group for group in groups if isinstance(group, dict)) if isinstance(groups, list) else ()
    return [group for group in listed if isinstance(group.get("hooks"), list) and any(map(is_our_hook, group["hooks"]))]


def _place_hook(hooks: Settings, event: str, wanted: Settings | None, matcher: str | None) -> None:
    groups = entry(hooks, event, list)
    holding = _groups_with_ours(groups)
    is_matched = not matcher or all(group.get("matcher") == matcher for group in holding)
    if wanted and is_matched and [hook for one in holding for hook in one["hooks"] if is_our_hook(hook)] == [wanted]:
        return
    for group in holding:
        group["hooks"] = [hook for hook in group["hooks"] if not is_our_hook(hook)]
    groups[:] = [group for group in groups if group not in holding or group["hooks"]]
    if wanted:
        groups.append({"matcher": matcher, "hooks": [wanted]} if matcher else {"hooks": [wanted]})
    if not groups:
        del hooks[event]


def formerly(edit: Edit) -> Edit:
    """For a file that an earlier release wrote to: ours is only ever taken out of it."""
    return lambda settings, _: edit(settings, None)
