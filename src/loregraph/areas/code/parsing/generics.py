"""Notes the type parameters and type arguments of a file, for `resolving/generics.py`."""

from tree_sitter import Node

from loregraph.areas.code.facts import GIVEN, HAS_MEMBERS, INSTANCE, MOST_PLACES, VARIABLE, at_place, type_parameter
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes


def with_arguments(chains: Chains, own: list[str], arguments: Node | None) -> list[str]:
    """The chains of a generic type or function, with the step that gives it its arguments."""
    opened = chains.opened(arguments) if arguments else []
    return then(own, *(GIVEN + chain[2:] for chain in opened))


def bind_generics(scopes: Scopes, bindings: Bindings, found: Matches, *, as_members: bool) -> None:
    """A class's type parameters are bound apart from its members, unless those are seen by their bare names."""
    for parameters in nodes(found, "generic"):
        key = scopes.at(parameters.start_byte)
        is_apart = scopes.by_key[key].kind in HAS_MEMBERS and not as_members
        for place, parameter in enumerate(parts(parameters)[:MOST_PLACES]):
            name = next((text(part) for part in parts(parameter) if part.type == "type_identifier"), "")
            bound = bindings.chains.field(parameter, "constraint")
            bindings.bind(key, type_parameter(name) if is_apart else name, [f"{VARIABLE}{place}{key}", *bound])
    for passed in nodes(found, "passed"):
        if passed.id in scopes.opened:
            bindings.bind(key := scopes.opened[passed.id], at_place(0), [scopes.chain(key)])
    for arguments in nodes(found, "block"):
        if arguments.type == "type_arguments" and arguments.id in scopes.opened:
            for place, argument in enumerate(parts(arguments)[:MOST_PLACES]):
                bindings.bind(scopes.opened[arguments.id], at_place(place), then(bindings.chains(argument), INSTANCE))
