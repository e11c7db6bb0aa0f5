"""Finds the telling lines in what a failed command printed."""

import re

_MOST_LINES, _LONGEST_LINE = 3, 200


def failure_in(output: str, failed: bool | None) -> str | None:
    """Returns the lines that say what went wrong, or None if nothing did. `failed` is what the host says."""
    if not failed:
        return None
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    telling = [line for line in lines if re.search(r"(?i)error|fail|fatal|not found|no such", line)]
    return "\n".join(line[:_LONGEST_LINE] for line in (telling or lines)[:_MOST_LINES])
