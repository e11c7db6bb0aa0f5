"""What a search gets from `embedding`. A search by keywords alone loads only this."""

from typing import TYPE_CHECKING

from loregraph.model.frozen import frozen

if TYPE_CHECKING:
    from loregraph.engine.spaces import Space
    from loregraph.language.embeddings import Vectors


@frozen
class Meaning:
    space: "Space"
    vector: "Vectors"


@frozen
class Readiness:
    spaces: dict[str, "Space"]
    """That of each lane that has vectors."""
    problem: str = ""
    """Why some passages, or all, have none."""

    @property
    def warnings(self) -> list[str]:
        degraded = "some results rest on keywords only" if self.spaces else "keyword search only"
        return [f"{degraded}: {self.problem}"] if self.problem else []
