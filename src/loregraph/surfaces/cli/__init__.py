"""The `loregraph` command."""

import gc
import sys

_SECONDS_FOR_EVENT = 1


def _event_on_input() -> bytes:
    """Some hosts read Claude Code's hooks and drop their `args`. They would show their model our help."""
    import select

    try:
        if sys.stdin is None or sys.stdin.isatty():
            return b""
        if not select.select([sys.stdin], [], [], _SECONDS_FOR_EVENT)[0]:
            return b""
        data = sys.stdin.buffer.read()
    except (OSError, ValueError):  # as on Windows, which cannot wait for a pipe
        return b""
    return data if data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") else b""


def main() -> None:
    arguments, location = sys.argv[1:], None
    if len(arguments) > 2 and arguments[0] == "--graph":
        _, location, *arguments = arguments
    event = b"" if arguments else _event_on_input()
    if event or (arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments)):
        gc.set_threshold(100_000)  # before the imports, which make many objects and no garbage
        from loregraph.hosts.settings import WHERE_INSTALLED
        from loregraph.surfaces.hosts.hook import run as hook  # a person waits for it, so it skips the command parser

        hosts = [argument for argument in arguments[1:] if argument != WHERE_INSTALLED]
        hook(location, *hosts[:1], where_installed=WHERE_INSTALLED in arguments, data=event)
    from loregraph.surfaces.cli.app import run

    run()
