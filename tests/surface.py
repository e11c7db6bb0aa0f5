"""Lists all that a program can rely on, a line each. To pin additions: python tests/surface.py"""

import dataclasses
import inspect
import typing
from pathlib import Path

import click

import loregraph
from loregraph import Edge, Node
from loregraph.areas import MANIFESTS
from loregraph.areas.findings.results import Finding, News
from loregraph.areas.skills.results import Skill
from loregraph.engine.manifest import schema_of
from loregraph.graph import areas
from loregraph.model.results import Context, Hit, IngestResult, Progress, Skipped
from loregraph.model.settings import Settings
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.cli.app import root
from loregraph.surfaces.failures import FAILURES
from loregraph.surfaces.http import know_do_graph
from loregraph.surfaces.http.api import endpoints
from loregraph.workflows.results import Step, Usage

PINNED = Path(__file__).with_name("released") / "surface.txt"
SHARED = (Node, Edge, Hit, Context, IngestResult, Skipped, Progress, Step, Usage, Finding, News, Skill)
"""What many operations give, or hand to a callback. Its fields are listed once."""


def lines():
    owners = {"graph": loregraph.Graph} | {f"graph.{name}": owner for name, owner in areas().items()}
    found = [f"python loregraph.{name}" for name in loregraph.__all__]
    found += _of_function("loregraph.open", loregraph.open)
    for name, owner in owners.items():
        found += _of_methods(name, owner)
    for shared in SHARED:
        found += _of_fields(shared.__name__, shared, ())
    found += _of_command("loregraph", root)
    found += [f"tool {name} in {one.operation.toolset} for a {one.operation.role}" for name, one in OPERATIONS.items()]
    found += [f"route {way} {one.path}" for one in endpoints(files=True, personal=True) for way in one.methods]
    found += [f"route {way} {one.path}" for one in know_do_graph.routes() for way in one.methods - {"HEAD"}]
    found += [f"error {failure.code} {failure.http_status} {failure.exit_status}" for failure in FAILURES.values()]
    schema = schema_of(MANIFESTS)
    for word, declared in (("kind", schema.kinds), ("relation", schema.relations)):
        found += [f"{word} {name}" for one in declared.values() for name in (one.name, *one.aliases.split())]
    return sorted({*found, *(f"setting {name}" for name in Settings._fields if name != "timeout")})


def _of_methods(name, owner):
    for member, function in vars(owner).items():
        if inspect.isfunction(function) and member[0] != "_":
            yield from _of_function(f"{name}.{member}", function)


def _of_function(name, function):
    signature = inspect.signature(function)
    parameters = [one for one in signature.parameters.values() if one.name != "self"]
    required = [one.name for one in parameters if one.default is one.empty]
    yield f"python {name}({', '.join(required)})"
    for place, one in enumerate(parameters):
        if one.name not in required:
            yield f"python {name} {one.name}={one.default!r}" + f" at {place}" * (one.kind != one.KEYWORD_ONLY)
        yield from (f"python {name} {one.name} may be {word}" for word in _words(one.annotation))
    yield from _of_result(f"{name}()", signature.return_annotation, ())


def _words(annotation):
    inner = typing.get_args(annotation)
    return inner if typing.get_origin(annotation) is typing.Literal else [word for one in inner for word in _words(one)]


def _of_result(path, annotation, within):
    """A field is known by the way to it, as a program knows it."""
    for inner in typing.get_args(annotation):
        yield from _of_result(path, inner, within)
    if annotation in SHARED:
        yield f"result {path} is {annotation.__name__}"
    elif inspect.isclass(annotation) and annotation.__module__.startswith("loregraph.") and annotation not in within:
        yield from _of_fields(path, annotation, within)


def _of_fields(path, result, within):
    yield from _of_methods(path, result)
    yield from (f"result {path}.{name}" for name, member in vars(result).items() if isinstance(member, property))
    for field in dataclasses.fields(result) if dataclasses.is_dataclass(result) else ():
        yield f"result {path}.{field.name}"
        yield from (f"result {path}.{field.name} may be {word}" for word in _words(field.type))
        yield from _of_result(f"{path}.{field.name}", field.type, (*within, result))


def _of_command(name, command):
    arguments = [one.name.upper() for one in command.params if isinstance(one, click.Argument)]
    yield " ".join(["command", name, *arguments])
    for option in (one for one in command.params if isinstance(one, click.Option)):
        yield from (f"command {name} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for part in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from _of_command(f"{name} {part}", command.get_command(None, part))


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted({*lines(), *PINNED.read_text().splitlines()})))
