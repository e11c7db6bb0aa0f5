"""The `loregraph` command."""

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
    arguments = sys.argv[1:]
    location, rest = (
        (arguments[1], arguments[2:]) if arguments[:1] == ["--graph"] and arguments[1:] else (None, arguments)
    )
    if rest[:1] == ["hook"] and not {"-h", "--help"}.intersection(rest):
        from loregraph.surfaces.hosts.hook import run as hook  # a person waits for it, so it skips the command parser

        hook(location, *rest[1:2])
    if not arguments and (event := _event_on_input()):
        from loregraph.surfaces.hosts.hook import run as hook

        hook(None, data=event)
    from loregraph.surfaces.cli.app import run

    run()
