"""Presents episodes."""

from loregraph.areas.experience.runs import Run
from loregraph.surfaces.text import Output

_MOST_STEPS, _LONGEST_STEP = 30, 300


def parts(output: Output, run: Run) -> None:
    """Lists what follows an episode's own text. Of many steps, it keeps the last and those that failed."""
    early = run.steps[:-_MOST_STEPS]
    failed = [step for step in early if step.status == "failed"][-_MOST_STEPS:]
    rows = [
        (step.id, step.status or step.kind, step.body[:_LONGEST_STEP]) for step in failed + run.steps[-_MOST_STEPS:]
    ]
    rows += [(node.id, node.kind, node.body) for node in (run.outcome, *run.critiques) if node]
    if rows:
        output.say("")
        output.table(("id", "how", "text"), rows)
    if len(early) > len(failed):
        output.tell(f"shortened: {len(early) - len(failed)} earlier steps are left out")
