"""Commands for the person's profile. They work in any folder."""

import sys

import click

from loregraph.areas.memory.interview import INTERVIEW
from loregraph.areas.memory.results import CATEGORIES, Category, Trait, Traits
from loregraph.graph import Graph
from loregraph.model.errors import NotFound
from loregraph.model.results import Forgotten
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, confirm, opened, person, yes


def _show_traits(found: Traits) -> None:
    texts = {trait.id: trait.text for trait in (*found.traits, *found.replaced)}

    def row(trait: Trait) -> tuple[object, ...]:
        replaced = f' (replaced by "{texts[trait.replaced_by]}")' if trait.replaced_by else ""
        return trait.id, trait.category, trait.date.date(), trait.turn or "", trait.scope, trait.text + replaced

    columns = ("id", "category", "date", "from turn", "scope", "trait")
    none = f'nothing is known about {found.person} yet; try "loregraph onboard"'
    output.table(columns, map(row, (*found.traits, *found.replaced)), empty=none)


def _of_this_project(empty: Graph) -> Graph:
    """The graph says which traits hold. Without one, the current folder does."""
    try:
        return opened(creates=False)
    except NotFound:
        return empty


@command(_show_traits, anywhere=True)
@person
@click.option("--all", "all_projects", is_flag=True, help="Also what holds only in another project.")
def show(graph: Graph, person: str | None, all_projects: bool) -> Traits:
    """List what holds in this project, and what has been replaced."""
    return _of_this_project(graph).profile.show(person=person, all_projects=all_projects)


@command(lambda trait: output.say(trait.id), anywhere=True, name="set")
@click.argument("category", type=click.Choice(CATEGORIES))
@click.argument("text")
@person
def set_trait(graph: Graph, category: Category, text: str, person: str | None) -> Trait:
    """Add a trait for all your projects. It replaces what it contradicts."""
    return graph.profile.set(category, text, person=person)


@command(output.forgotten, anywhere=True)
@click.argument("ref")
@person
def remove(graph: Graph, ref: str, person: str | None) -> Forgotten:
    """Erase a trait, named by its id or its text."""
    return _of_this_project(graph).profile.remove(ref, person=person)


@command(output.forgotten, anywhere=True)
@person
@yes
def wipe(graph: Graph, person: str | None, yes: bool) -> Forgotten:
    """Erase the whole profile."""
    confirm(f"Erase the profile of {graph.profile.show(person=person).person} for good?", yes)
    return graph.profile.wipe(confirm=True, person=person)


class _ShowingByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = next((arg for arg in args if arg in self.commands), None)
        if named:  # so that --person may stand before it
            args = [named, *args[: args.index(named)], *args[args.index(named) + 1 :]]
        elif not args or (args[0] not in ctx.help_option_names and args[0].startswith("-")):
            args = ["show", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_ShowingByDefault, commands=[show, set_trait, remove, wipe])
def profile() -> None:
    """Show or change what your agents know about you.

    \b
    Examples:
      loregraph profile set rule "Never push to main"
      loregraph profile
      loregraph profile remove "Never push to main"
    """


@command(_show_traits, anywhere=True)
@person
def onboard(graph: Graph, person: str | None) -> Traits:
    """Start your profile with a short interview.

    Each answer is saved as you give it, and an empty one skips its question.

    \b
    Example:
      loregraph onboard
    """
    graph.profile.show(person=person)  # a bad name or a damaged profile shows before the first question
    for number, (part, questions) in enumerate(INTERVIEW.items(), 1):
        output.tell(f"\n{number} of {len(INTERVIEW)}: {part}")
        for question in questions:
            print(f"{question.text} ", end="", file=sys.stderr, flush=True)
            for text in question.traits(sys.stdin.readline()):
                graph.profile.set(question.category, text, person=person)
    output.tell("")
    return _of_this_project(graph).profile.show(person=person)
