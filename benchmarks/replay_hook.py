"""Runs the product's hook in this process, on a clock that is set to the time of each event.

A process for each of 25,000 events would take an hour.
"""

import io
import json
import sys
import time
from contextlib import redirect_stdout
from datetime import UTC, datetime
from typing import Any

from loregraph.language import dates
from loregraph.surfaces.hosts import hook, recording


class Hook:
    """Making one stops the clock, for the rest of the process."""

    def __init__(self) -> None:
        self.time = 0.0
        self._upkeep: list[dict[str, Any]] = []
        time.time = lambda: self.time
        time.time_ns = lambda: int(self.time * 1e9)
        _replace(dates.now, lambda: datetime.fromtimestamp(self.time, UTC))
        _replace(recording.start_upkeep, self._put_off_upkeep)

    def send(self, host: str, fields: dict[str, Any]) -> str:
        """Returns what the hook adds to the model's context. What it leaves to the background is done too."""
        with redirect_stdout(io.StringIO()) as printed:
            running = hook._Hook(None, host, False)
            try:
                running._handle(json.dumps(fields).encode())
            except Exception as error:  # noqa: BLE001 (the hook would log it, and carry on)
                print(f"{fields.get('hook_event_name')}: {error!r}", file=sys.stderr)
        while self._upkeep:
            self.send(host, self._upkeep.pop() | {"cwd": fields["cwd"]})
        answer = json.loads(printed.getvalue() or "{}")
        return answer.get("hookSpecificOutput", answer).get("additionalContext", "")

    def _put_off_upkeep(self, call: Any, *, compact: bool) -> None:
        self._upkeep.append({recording.UPKEEP: [call.conversation, call.transcript, compact]})


def _replace(function: Any, replacement: object) -> None:
    """Also in the modules that have already imported it."""
    for name, module in list(sys.modules.items()):
        if name.startswith("loregraph") and vars(module).get(function.__name__) is function:
            setattr(module, function.__name__, replacement)
