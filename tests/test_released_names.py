"""What the last release's docs name still exists.

A line of released/names.txt is a subject, a colon, and the names that it must still have.
"""

import dataclasses
import inspect
import typing
from pathlib import Path

import click
from support import Served

import loregraph
from loregraph.engine.manifest import schema_of
from loregraph.graph import MANIFESTS, areas
from loregraph.model.settings import Settings
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.cli.app import root
from loregraph.surfaces.failures import FAILURES


def released():
    lines = (Path(__file__).with_name("released") / "names.txt").read_text().splitlines()
    pairs = (line.partition(":")[::2] for line in lines if line and not line.startswith("#"))
    return {subject: names.split() for subject, names in pairs}


def present():
    schema = schema_of(MANIFESTS)
    found = {
        "exports": loregraph.__all__,
        "settings": Settings._fields,
        "errors": [failure.code for failure in FAILURES.values()],
        "kinds": list(schema.kinds),
        "relations": list(schema.relations),
        "loregraph.open": list(of_function(loregraph.open)),
        **dict(commands("loregraph", root)),
    }
    for name, offered in OPERATIONS.items():
        found.setdefault(f"toolset {offered.operation.toolset}", []).append(name)
    for path, owner in {"graph": loregraph.Graph, **{f"graph.{name}": area for name, area in areas().items()}}.items():
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_"):
                found[f"{path}.{name}"] = list(of_function(method))
    return found


def commands(name, command):
    yield (
        name,
        [flag for one in command.params if isinstance(one, click.Option) for flag in one.opts + one.secondary_opts],
    )
    if isinstance(command, click.Group):
        for part in command.list_commands(None):
            yield from commands(f"{name} {part}", command.get_command(None, part))


def of_function(function):
    """Its arguments as `name=`, and its result's fields as `.name` and `.name.inner`."""
    signature = inspect.signature(function)
    yield from (f"{name}=" for name in signature.parameters if name != "self")
    yield from fields(signature.return_annotation, ())


def fields(annotation, within):
    for item in typing.get_args(annotation):
        yield from fields(item, within)
    if not inspect.isclass(annotation) or not annotation.__module__.startswith("loregraph.") or annotation in within:
        return
    for name, member in vars(annotation).items():
        if (isinstance(member, property) or inspect.isfunction(member)) and not name.startswith("_"):
            yield f".{name}"
    for field in dataclasses.fields(annotation) if dataclasses.is_dataclass(annotation) else ():
        yield f".{field.name}"
        yield from (f".{field.name}{inner}" for inner in fields(field.type, (*within, annotation)))


def test_every_released_name_still_exists():
    promised, found = released(), present()
    del promised["routes"]
    assert [subject for subject in promised if subject not in found] == []
    assert [
        (subject, name) for subject, names in promised.items() for name in names if name not in found[subject]
    ] == []


def test_every_released_route_still_exists(graph):
    """No route takes OPTIONS, so one that exists answers 405."""
    with Served("--files", ".") as server:
        statuses = {path: server.client.options(path).status_code for path in [*released()["routes"], "/missing"]}
    assert {path: status for path, status in statuses.items() if status != 405} == {"/missing": 404}
