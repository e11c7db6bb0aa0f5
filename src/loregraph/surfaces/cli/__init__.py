"""The `loregraph` command."""


def main() -> None:
    from loregraph.surfaces.cli.app import run

    run()
