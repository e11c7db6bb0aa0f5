"""The `loregraph` command."""

import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook"] | ["--graph", _, "hook"]:  # a person waits for it, so it does without the command parser
            from loregraph.surfaces.hosts.hook import run as hook

            hook(sys.argv[2] if len(sys.argv) > 2 else None)
        case _:
            from loregraph.surfaces.cli.app import run

            run()
