"""Lists all that a program can rely on, a line each. To pin additions: python tests/surface.py"""

import dataclasses
import inspect
import typing
from pathlib import Path

import click

import loregraph
from loregraph.areas import MANIFESTS
from loregraph.engine.manifest import schema_of
from loregraph.graph import areas
from loregraph.model.settings import Settings
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.cli.app import root
from loregraph.surfaces.http import know_do_graph
from loregraph.surfaces.http.api import endpoints

PINNED = Path(__file__).with_name("released") / "surface.txt"


def lines():
    owners = {"graph": loregraph.Graph} | {f"graph.{name}": owner for name, owner in areas().items()}
    found = [f"python loregraph.{name}" for name in loregraph.__all__]
    found += _of_function("loregraph.open", loregraph.open, set())
    seen = set()
    for name, owner in owners.items():
        found += _of_class(name, owner, seen)
    found += _of_command("loregraph", root)
    found += [f"tool {name} in {one.operation.toolset} for a {one.operation.role}" for name, one in OPERATIONS.items()]
    found += [f"route {way} {one.path}" for one in endpoints(files=True, personal=True) for way in one.methods]
    found += [f"route {way} {one.path}" for one in know_do_graph.routes() for way in one.methods - {"HEAD"}]
    schema = schema_of(MANIFESTS)
    found += [*(f"kind {name}" for name in schema.kinds), *(f"relation {name}" for name in schema.relations)]
    return sorted({*found, *(f"setting {name}" for name in Settings._fields)})


def _of_class(name, owner, seen):
    for member, function in vars(owner).items():
        if inspect.isfunction(function) and member[0] != "_":
            yield from _of_function(f"{name}.{member}", function, seen)


def _of_function(name, function, seen):
    signature = inspect.signature(function)
    parameters = [one for one in signature.parameters.values() if one.name != "self"]
    required = [one.name for one in parameters if one.default is one.empty]
    yield f"python {name}({', '.join(required)})"
    for place, one in enumerate(parameters):
        if one.name not in required:
            yield f"python {name} {one.name}={one.default!r}" + f" at {place}" * (one.kind != one.KEYWORD_ONLY)
    yield from _of_result(signature.return_annotation, seen)


def _of_result(annotation, seen):
    for inner in typing.get_args(annotation):
        yield from _of_result(inner, seen)
    if inspect.isclass(annotation) and annotation.__module__.startswith("loregraph.") and annotation not in seen:
        seen.add(annotation)
        yield from _of_class(annotation.__name__, annotation, seen)
        for field in dataclasses.fields(annotation) if dataclasses.is_dataclass(annotation) else ():
            yield f"result {annotation.__name__}.{field.name}"
            yield from _of_result(field.type, seen)


def _of_command(name, command):
    arguments = [one.name.upper() for one in command.params if isinstance(one, click.Argument)]
    yield " ".join(["command", name, *arguments])
    for option in (one for one in command.params if isinstance(one, click.Option)):
        yield from (f"command {name} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for part in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from _of_command(f"{name} {part}", command.get_command(None, part))


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted({*lines(), *PINNED.read_text().splitlines()})))
