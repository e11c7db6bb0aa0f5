"""Runs the real hosts against a scripted model. The fixtures are `claude_code`, `codex`, `gemini` and `opencode`.

    from hosts.script import FULL, Agent, Call, HostTool, Say, Shell, Summary

    def test_something(codex):
        codex.loregraph("install", "codex")
        first = codex.run("Why is it slow?", [Shell("ls"), Call("search", {"query": "slow"}), Say("The cache.")])
        assert "a note" in first.turns[0].text and "README.md" in first.turns[1].results[-1]
        codex.run("Go on.", [Shell("true", tokens=FULL), Summary("So far..."), Say("Done.")], resume=first)

`run` fails unless the host exits with 0 and asks for exactly the steps of the script. It returns once the work that
hooks left to the background is done. The project is the test's current folder, and shares its LOREGRAPH_HOME, so the
`graph` fixture and `support.commit` work on it. Change `environment`, or the settings in `home`, before a run.
"""

import json
import os
import shutil
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from hosts import protocols
from hosts.model import URL
from hosts.namespace import run_isolated
from support import write

_CLIENTS = {"claude", "codex", "gemini", "opencode", "cursor", "cursor-agent", "copilot"}


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    errors: str
    requests: list[protocols.Request]
    conversation: str | None  # the host's id for it
    transcript: Path | None

    def of_kind(self, kind):
        return [request for request in self.requests if request.kind == kind]

    @property
    def turns(self):
        """The requests of the main conversation."""
        return self.of_kind("turn")


class Host:
    """A host with a home of its own. A subclass configures it, and says how to start it and where it keeps things."""

    program: str
    protocol: protocols.Protocol
    id_field: str  # where the host's JSON output has the conversation's id
    transcripts: str  # a pattern below the home

    def __init__(self, hosts_folder, folder, project):
        self.project = project
        self.home = folder / "user"
        self.programs = folder / "bin"
        for path in (self.home, self.programs, folder / "tmp"):
            path.mkdir(exist_ok=True)
        self._link_programs(hosts_folder)
        self.environment = {
            "PATH": str(self.programs),
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "SHELL": shutil.which("bash"),
            "LANG": "C.UTF-8",
            **{name: os.environ[name] for name in ("LOREGRAPH_HOME", "LOREGRAPH_EMBEDDING_MODEL", "LOREGRAPH_AUTHOR")},
        }
        self.configure()

    def _link_programs(self, hosts_folder):
        """Fills the PATH with the system's programs, but with none of the machine's own hosts."""
        programs = {path.name: path for folder in os.defpath.split(os.pathsep) for path in Path(folder).iterdir()}
        programs = {name: path for name, path in programs.items() if name not in _CLIENTS}
        programs |= {name: shutil.which(name) for name in ("git", "node")}
        programs["loregraph"] = Path(sysconfig.get_path("scripts"), "loregraph")
        programs[self.program] = hosts_folder / "node_modules" / ".bin" / self.program
        for name, path in programs.items():
            if not (self.programs / name).is_symlink():  # two hosts of one test share the folder
                (self.programs / name).symlink_to(path)

    def loregraph(self, *arguments, cwd=None, status=0, input=""):
        """Runs the command line as the host's user would, and returns the finished process."""
        done = subprocess.run(
            [self.programs / "loregraph", *map(str, arguments)],
            cwd=cwd or self.project,
            env=self.environment,
            input=input,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def run(self, prompt, script, *, cwd=None, resume=None, arguments=(), check=True):
        """Gives the host one prompt, in a new conversation or in that of the earlier run `resume`."""
        options = self.arguments(prompt, resume and resume.conversation, [*map(str, arguments)])
        process, requests, faults = self.command(*options, script=script, cwd=cwd)
        if check:
            report = "\n".join([*faults, process.stdout[-3000:], process.stderr[-3000:]])
            assert (process.returncode, len(faults)) == (0, 0), report
        conversation = self._conversation(process.stdout)
        transcript = self.transcript(conversation) if conversation else None
        return Run(process.returncode, process.stdout, process.stderr, requests, conversation, transcript)

    def command(self, *arguments, script=(), cwd=None):
        """Runs the host with just these arguments, and returns what `run_isolated` does."""
        cwd = str(self.project / (cwd or ""))
        command = [str(self.programs / self.program), *arguments]
        return run_isolated(command, cwd, {**self.environment, "PWD": cwd}, self.protocol, script)

    def transcript(self, conversation):
        return min(self.home.glob(self.transcripts.format(conversation)), default=None)

    def _conversation(self, output):
        events = [json.loads(line) for line in output.splitlines() if line.startswith('{"')]
        return next((event[self.id_field] for event in events if self.id_field in event), None)


class ClaudeCode(Host):
    program = "claude"
    protocol = protocols.Messages()
    id_field = "session_id"
    transcripts = ".claude/projects/*/{}.jsonl"
    allowed_tools = "Bash,Agent,mcp__loregraph"

    def configure(self):
        self.environment |= {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_TMPDIR": self.environment["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
        }

    def arguments(self, prompt, conversation, extra):
        options = ["--output-format", "json", "--permission-mode", "acceptEdits", "--allowedTools", self.allowed_tools]
        if conversation:
            options += ["--resume", conversation]
        return ["-p", prompt, *options, *extra]


class Codex(Host):
    program = "codex"
    protocol = protocols.Responses()
    id_field = "thread_id"
    transcripts = ".codex/sessions/**/rollout-*{}.jsonl*"
    trusts_hooks = True  # as if the person had approved them

    def configure(self):
        self.environment["SCRIPTED_API_KEY"] = "dummy"
        settings = f"""\
model_provider = "scripted"
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true # or it makes a /tmp/.git, which other tests would find
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[projects.{json.dumps(str(self.project))}]
trust_level = "trusted"
"""
        write(self.home / ".codex" / "config.toml", settings)

    def arguments(self, prompt, conversation, extra):
        options = ["exec", "--json", *extra]
        if self.trusts_hooks:
            options.append("--dangerously-bypass-hook-trust")
        if conversation:
            options += ["resume", conversation]
        return [*options, prompt]


class Gemini(Host):
    program = "gemini"
    protocol = protocols.GenerateContent()
    id_field = "session_id"
    transcripts = ".gemini/tmp/*/chats/session-*-{:.8}.json*"

    def configure(self):
        self.environment |= {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",  # or it starts twice, to enlarge its heap
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        write(self.home / ".gemini" / "settings.json", json.dumps(settings))

    def arguments(self, prompt, conversation, extra):
        options = ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "--output-format", "stream-json"]
        if conversation:
            options += ["--resume", conversation]
        return [*options, *extra, "-p", prompt]


class Copilot(Host):
    program = "copilot"
    protocol = protocols.CopilotCompletions()
    id_field = "sessionId"
    transcripts = ".copilot/session-state/{}/events.jsonl"

    def configure(self):
        self.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_ALLOW_ALL": "true",  # which also trusts the folder
        }

    def arguments(self, prompt, conversation, extra):
        resuming = ["--resume", conversation] if conversation else []
        return ["-p", prompt, "--output-format", "json", *resuming, *extra]


class OpenCode(Host):
    program = "opencode"
    protocol = protocols.ChatCompletions()
    id_field = "sessionID"
    transcripts = ".local/share/opencode/opencode.db"  # it holds every conversation

    def configure(self):
        disabled = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.environment |= {f"OPENCODE_DISABLE_{name}": "1" for name in disabled}
        self.environment["npm_config_offline"] = "true"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"model": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        settings = {"model": "scripted/model", "provider": {"scripted": provider}}
        write(self.home / ".config" / "opencode" / "opencode.json", json.dumps(settings))

    def arguments(self, prompt, conversation, extra):
        options = ["--format", "json"]
        if conversation:
            options += ["--session", conversation]
        return ["run", prompt, *options, *extra]
