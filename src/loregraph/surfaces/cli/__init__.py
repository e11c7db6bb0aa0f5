"""The `loregraph` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    location, rest = (
        (arguments[1], arguments[2:]) if arguments[:1] == ["--graph"] and arguments[1:] else (None, arguments)
    )
    if rest[:1] == ["hook"] and not {"-h", "--help"}.intersection(rest):
        from loregraph.surfaces.hosts.hook import run as hook  # a person waits for it, so it skips the command parser

        hook(location, *rest[1:2])
    from loregraph.surfaces.cli.app import run

    run()
