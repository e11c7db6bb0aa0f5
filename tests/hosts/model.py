"""The scripted model that a host talks to."""

import json
import threading
import traceback
from collections import deque

from hosts.script import Agent, Say, Summary
from loopback import Loopback

PORT = 8642  # always free, in a network namespace of its own
URL = f"http://127.0.0.1:{PORT}"


class HostModel(Loopback):
    """Answers each request with the next step of its script, and keeps the requests."""

    def __init__(self, protocol, script):
        self.protocol = protocol
        self.requests = []
        self.errors = []
        self.scripts = {None: self._queue(script)}  # an agent's is under its order
        self.lock = threading.Lock()
        super().__init__(PORT)

    def faults(self):
        """Returns how the run departed from the script."""
        return self.errors + [f"never asked for {step}" for script in self.scripts.values() for step in script]

    def handle(self, http):
        if http.command != "POST":
            http.answer(404, "")
            return
        with self.lock:
            headers = {name.lower(): value for name, value in http.headers.items()}
            request = self.protocol.read(http.path, headers, http.json)
            self.requests.append(request)
            reply = self.protocol.write(request, self._next_step(request))
        if isinstance(reply, str):
            http.answer(200, reply, {"Content-Type": "text/event-stream"})
        else:
            http.answer(200, json.dumps(reply), {"Content-Type": "application/json"})

    def handle_error(self, *arguments):
        self.errors.append(traceback.format_exc())

    def _queue(self, script):
        return deque(reply for step in script for reply in self.protocol.steps(step))

    def _next_step(self, request):
        if request.kind == "side":
            return Say("A title")
        script = self._script_for(request)
        if not script or isinstance(script[0], Summary) != (request.kind == "compaction"):
            self.errors.append(f'request {len(self.requests)}, of the kind "{request.kind}", is not in the script')
            return Say("The script has no reply to this.")
        step = script.popleft()
        if isinstance(step, Agent):
            self.scripts[step.order] = self._queue(step.script)
        return step

    def _script_for(self, request):
        if request.kind != "agent":
            return self.scripts[None]
        orders = [order for order in self.scripts if order and order in request.text]
        return self.scripts[orders[-1]] if orders else None
