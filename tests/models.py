"""An OpenAI-compatible server whose model follows a script."""

import json
import time

from loopback import Loopback


def calls(name, /, **arguments):
    return [(name, arguments)]


class Asked(dict):
    """A request."""

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.get("tools", ())]

    @property
    def last(self):
        return self["messages"][-1]["content"]

    @property
    def data(self):
        return json.loads(next(one["content"] for one in self["messages"] if one["role"] == "user"))


class ScriptedModel(Loopback):
    """Each reply is text, a dict as JSON, a list of `calls`, a status, seconds to hang, or a function of the request.

    A status may come with its message, as a pair. After the script comes `usual`.
    """

    def __init__(self):
        super().__init__()
        self.url += "/v1"
        self.script, self.usual, self.asked = [], 418, []

    def handle(self, request):
        asked = Asked(request.json, key=request.headers["Authorization"])
        self.asked.append(asked)
        reply = self.script.pop(0) if self.script else self.usual
        reply = reply(asked) if callable(reply) else reply
        if isinstance(reply, float):
            return time.sleep(reply)
        if isinstance(reply, int):
            return _send(request, reply, json.dumps({"error": {"message": f"scripted, for {asked['key']}"}}))
        if isinstance(reply, tuple):
            return _send(request, reply[0], json.dumps({"error": {"message": reply[1]}}))
        message = {"role": "assistant", "content": json.dumps(reply) if isinstance(reply, dict) else reply}
        if isinstance(reply, list):
            functions = ({"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply)
            made = [
                {"index": at, "id": f"c{time.time_ns()}", "type": "function", "function": one}
                for at, one in enumerate(functions)
            ]
            message |= {"content": None, "tool_calls": made}
        head, usage = (
            {"id": "1", "created": 1, "model": "scripted"},
            {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        )
        end = {"index": 0, "finish_reason": "tool_calls" if isinstance(reply, list) else "stop"}
        if not asked.get("stream"):
            return _send(
                request,
                200,
                json.dumps(
                    head | {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
                ),
            )
        text = message["content"]
        deltas = [{"content": text[at : at + 3]} for at in range(0, len(text), 3)] if text else [message]
        chunks = [
            *({"choices": [{"index": 0, "delta": one}]} for one in deltas),
            {"choices": [end | {"delta": {}}], "usage": usage},
        ]
        lines = [*(json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks), "[DONE]"]
        return _send(request, 200, "".join(f"data: {line}\n\n" for line in lines), "text/event-stream")


def _send(request, status, body, type="application/json"):
    request.answer(status, body, {"Content-Type": type, "Retry-After-Ms": "1"})
