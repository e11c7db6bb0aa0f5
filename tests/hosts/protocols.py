"""How the scripted model reads a request and writes a reply, for each host."""

import json
import uuid
from dataclasses import dataclass, replace

from hosts.script import Agent, Call, HostTool, Say, Shell, Summary


@dataclass(frozen=True)
class Request:
    """One request of a host. Its `kind` is "turn", "agent", "compaction" or "side" (a title, a quota check)."""

    kind: str
    text: str  # all that the model is given, but for the definitions of tools
    tools: dict  # their definitions, by the host's names for them
    results: list[str]  # of the tool calls so far
    body: dict
    headers: dict


def strings(value):
    """Returns the text in a JSON value, a line for each string."""
    if isinstance(value, dict):
        return strings([inner for key, inner in value.items() if key not in ("type", "role", "id", "cache_control")])
    if isinstance(value, list):
        return "\n".join(filter(None, map(strings, value)))
    return value if isinstance(value, str) else ""


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _named_events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class Protocol:
    """A subclass has `read(path, headers, body)`, which returns a `Request`, and `write(request, step)`."""

    def steps(self, step):
        """Returns the replies that one step takes."""
        return [step]


class Messages(Protocol):
    """Anthropic's, for Claude Code."""

    def read(self, path, headers, body):
        messages = body.get("messages", [])
        blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
        tools = {tool["name"]: tool for tool in body.get("tools", [])}
        if not body.get("stream"):
            kind = "side"
        elif "create a detailed summary of" in strings(messages[-2:]):
            kind = "compaction"
        elif not tools:
            kind = "side"
        else:
            kind = "agent" if "x-claude-code-agent-id" in headers else "turn"
        results = [strings(block.get("content")) for block in blocks if block["type"] == "tool_result"]
        return Request(kind, strings([body.get("system"), messages]), tools, results, body, headers)

    def write(self, request, step):
        usage = {"input_tokens": step.tokens, "output_tokens": 10}
        message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": request.body.get("model")}
        if not request.body.get("stream"):
            content = [{"type": "text", "text": step.text}]
            return {**message, "content": content, "stop_reason": "end_turn", "usage": usage, **usage}
        if isinstance(step, Say | Summary):
            block, stop = {"type": "text", "text": ""}, "end_turn"
            text = f"<summary>\n{step.text}\n</summary>" if isinstance(step, Summary) else step.text
            delta = {"type": "text_delta", "text": text}
        else:
            name, arguments = self._call(step)
            block, stop = {"type": "tool_use", "id": _new_id("toolu"), "name": name, "input": {}}, "tool_use"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        return _named_events(
            {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        )

    def _call(self, step):
        match step:
            case Shell():
                return "Bash", {"command": step.command}
            case Call():
                return f"mcp__loregraph__{step.tool}", step.arguments
            case Agent():
                return "Agent", {"description": "A task", "prompt": step.order, "run_in_background": False}
        return step.tool, step.arguments


class Responses(Protocol):
    """OpenAI's, for Codex, whose model calls most tools from JavaScript. "namespace.name" names any other."""

    def steps(self, step):
        if isinstance(step, Agent):
            return [step, HostTool("collaboration.wait_agent", {"timeout_ms": 120_000})]
        return [step]

    def read(self, path, headers, body):
        items = [item for item in body["input"] if "tools" not in item]
        groups = [group for holder in (body, *body["input"]) for group in holder.get("tools", [])]
        tools = {tool.get("name", tool["type"]): tool for group in groups for tool in group.get("tools", [group])}
        metadata = json.loads(headers.get("x-codex-turn-metadata", "{}"))
        kind = metadata.get("request_kind")
        if kind not in ("turn", "compaction"):
            kind = "side"
        elif kind == "turn" and metadata["agent_name"] != "/root":
            kind = "agent"
        results = [strings(item["output"]) for item in items if "output" in item]
        return Request(kind, strings([body.get("instructions"), items]), tools, results, body, headers)

    def write(self, request, step):
        response = {"id": _new_id("resp")}
        usage = {"input_tokens": step.tokens, "output_tokens": 10, "total_tokens": step.tokens + 10}
        return _named_events(
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": self._item(step)},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        )

    def _item(self, step):
        match step:
            case Say() | Summary():
                content = [{"type": "output_text", "text": step.text}]
                return {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
            case Shell():
                return self._call("exec_command", {"cmd": step.command, "login": False, "yield_time_ms": 30_000})
            case Call():
                return self._call(f"mcp__loregraph__{step.tool}", step.arguments)
            case Agent():
                arguments = {"task_name": _new_id("task"), "message": step.order, "fork_turns": "none"}
                return self._call("collaboration.spawn_agent", arguments)
        return self._call(step.tool, step.arguments)

    def _call(self, tool, arguments):
        namespace, _, name = tool.rpartition(".")
        call = {"call_id": _new_id("call")}
        if namespace:
            arguments = json.dumps(arguments)
            return {"type": "function_call", "namespace": namespace, "name": name, "arguments": arguments, **call}
        code = f'// @exec: {{"yield_time_ms": 120000}}\ntext(await tools.{name}({json.dumps(arguments)}));'
        return {"type": "custom_tool_call", "name": "exec", "input": code, **call}


class GenerateContent(Protocol):
    """Google's, for Gemini CLI, which compacts only the turns before the present one."""

    def steps(self, step):
        return [step, step] if isinstance(step, Summary) else [step]  # it has the model check its summary

    def read(self, path, headers, body):
        contents = body.get("contents", [])
        tools = {
            tool["name"]: tool for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])
        }
        if "<state_snapshot>" in strings(body.get("systemInstruction")):
            kind = "compaction"
        elif not tools or "stream" not in path:
            kind = "side"
        else:
            kind = "agent" if "complete_task" in tools else "turn"
        parts = [part for content in contents for part in content["parts"]]
        results = [strings(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part]
        text = strings([body.get("systemInstruction"), contents])
        return Request(kind, text, tools, results, body, {**headers, ":path": path})

    def write(self, request, step):
        usage = {"promptTokenCount": step.tokens, "candidatesTokenCount": 10, "totalTokenCount": step.tokens + 10}
        candidate = {"content": {"role": "model", "parts": [self._part(request, step)]}, "finishReason": "STOP"}
        chunk = {"candidates": [candidate], "usageMetadata": usage, "totalTokens": step.tokens}
        return f"data: {json.dumps(chunk)}\n\n" if "stream" in request.headers[":path"] else chunk

    def _part(self, request, step):
        match step:
            case Say() if request.kind == "agent":
                name, arguments = "complete_task", {"result": {"response": step.text}}
            case Say() | Summary():
                return {"text": step.text}
            case Shell():
                name, arguments = "run_shell_command", {"command": step.command}
            case Call():
                name, arguments = f"mcp_loregraph_{step.tool}", step.arguments
            case Agent():
                name, arguments = "invoke_agent", {"agent_name": "generalist", "prompt": step.order}
            case _:
                name, arguments = step.tool, step.arguments
        return {"functionCall": {"name": name, "args": arguments}}


class ChatCompletions(Protocol):
    """OpenAI's older one, for OpenCode."""

    def read(self, path, headers, body):
        messages = body["messages"]
        tools = {tool["function"]["name"]: tool["function"] for tool in body.get("tools", [])}
        if tools:
            kind = "agent" if "x-parent-session-id" in headers else "turn"
        else:
            kind = "side" if "title generator" in strings(messages[0]) else "compaction"
        results = [strings(message["content"]) for message in messages if message["role"] == "tool"]
        return Request(kind, strings(messages), tools, results, body, headers)

    def write(self, request, step):
        if isinstance(step, Say | Summary):
            delta, stop = {"content": step.text}, "stop"
        else:
            name, arguments = self._call(step)
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
            delta, stop = {"tool_calls": [call]}, "tool_calls"
        chunk = {
            "id": _new_id("chat"),
            "choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": stop}],
            "usage": {"prompt_tokens": step.tokens, "completion_tokens": 10, "total_tokens": step.tokens + 10},
        }
        return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"

    def _call(self, step):
        match step:
            case Shell():
                return "bash", {"command": step.command, "description": "A command"}
            case Call():
                return f"loregraph_{step.tool}", step.arguments
            case Agent():
                return "task", {"description": "A task", "prompt": step.order, "subagent_type": "general"}
        return step.tool, step.arguments


class CopilotCompletions(ChatCompletions):
    """The same, with Copilot CLI's tools."""

    def read(self, path, headers, body):
        request = super().read(path, headers, body)
        return replace(request, kind="agent") if "As a sub-agent" in request.text else request

    def _call(self, step):
        match step:
            case Call():
                return f"loregraph-{step.tool}", step.arguments
            case Agent():
                return "task", {
                    "name": "a",
                    "description": "A task",
                    "prompt": step.order,
                    "agent_type": "general-purpose",
                }
        return super()._call(step)
