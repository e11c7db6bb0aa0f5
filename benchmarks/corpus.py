"""A graph that is built once and kept, with the questions that are asked of it."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grading import Question

import loregraph

Part = Literal["fit", "report"]


@dataclass(frozen=True)
class Corpus:
    """`fill` puts the content into a graph, without vectors. It may be called again on the same graph."""

    name: str
    part: Part
    questions: Sequence[Question]
    fill: Callable[[loregraph.Graph], object]
    work: Path
    hurry: bool = False
    """Whether its manuals keep the static table's vectors, as they do right after the `ingest` command."""

    @property
    def folder(self) -> Path:
        return self.work / "graphs" / self.name

    def build(self, *, embed: bool = True, refresh: bool = False, rebuild: bool = False) -> None:
        """Makes the graph if it is missing. `refresh` ingests into it again, and `rebuild` starts from nothing."""
        if rebuild and self.folder.exists():
            shutil.rmtree(self.folder)
        filled = self.folder / "filled"
        if filled.exists() and not refresh and not embed:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with loregraph.open(self.folder / "graph.db") as graph:
            if refresh or not filled.exists():
                self.fill(graph)
                filled.touch()
            if embed:
                graph._engine.embedding.embed(hurry=self.hurry)

    def open(self, embedding_model: str | None = None) -> loregraph.Graph:
        """The graph, read-only. A missing one is built first, without vectors."""
        self.build(embed=False)
        return loregraph.open(self.folder / "graph.db", read_only=True, embedding_model=embedding_model)
