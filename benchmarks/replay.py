"""Replays real conversations through the hooks, in time order and with the code as it stood, and measures what is said.

What it writes to WORK/replays holds real people's words. docs/benchmarks.md has the method.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from prompt_set import MOST_CHARACTERS
from replay_scores import Observation, figures, first_cause_line, first_error_line, write_samples
from replay_set import PROJECTS, Conversation, Project, Step, argument_parser, conversations
from replay_timeline import Timeline
from sources import Sources

_MOST_TASKS = 1000


class Observer:
    def __init__(self, project: Project, timeline: Timeline, *, hooks: bool) -> None:
        """Without `hooks`, the transcripts are imported and only the search for files is observed."""
        self._project, self._timeline, self._hooks = project, timeline, hooks
        self._met_in: dict[tuple[str, str], set[str]] = {}
        """The conversations that have had each first error line, and each first line with a cause."""

    def replay(self, chosen: Sequence[Conversation]) -> Iterator[Observation]:
        for conversation, step in self._timeline.steps(chosen):
            part = self._project.part_at(conversation.started)
            for observation in self._observe(conversation, step):
                yield {"part": part, "conversation": conversation.id, "time": step.time} | observation
        with self._timeline.open() as graph:
            for task in graph.memory.tasks(limit=_MOST_TASKS):
                time = task.date.timestamp()
                found = {"kind": "task", "text": task.body, "id": task.id}
                yield {"part": self._project.part_at(time), "conversation": "", "time": time} | found

    def _observe(self, conversation: Conversation, step: Step) -> Iterator[Observation]:
        fields, wanted = step.fields, self._timeline.files_to_find(conversation, step)
        if wanted:
            yield {"kind": "search", "text": "", "wanted": wanted} | self._search(fields["prompt"])
        if not self._hooks:
            return
        text = self._timeline.send(conversation, step)
        if "prompt" in fields:
            yield {"kind": "prompt", "text": text, "prompt": fields["prompt"], "wanted": wanted}
        elif fields.get("source") == "startup":
            yield {"kind": "brief", "text": text}
        elif first_error_line(step.error):
            for name, line in (("error", first_error_line(step.error)), ("cause", first_cause_line(step.error))):
                met_in = self._met_in.setdefault((name, line), set())
                kind = f"repeated {name}" if conversation.origin in met_in else name
                failure = {"input": fields["tool_input"], "line": line, "output": step.error[:MOST_CHARACTERS]}
                yield {"kind": kind, "text": text, "known": bool(met_in)} | failure
                met_in.add(conversation.origin)
        elif "What is known of this file" in text:
            yield {"kind": "file", "text": text, "tool": fields["tool_name"]}

    def _search(self, prompt: str) -> dict[str, list[str]]:
        """Returns the paths of a page of the usual length, and of a long one."""
        with self._timeline.open() as graph:
            if not self._hooks:
                self._timeline.import_transcripts(graph)
            search = partial(graph.search, prompt[:MOST_CHARACTERS], kinds=["code"])
            pages = {"ten": search().hits, "paths": search(limit=100).hits}
        return {name: [hit.node.props.get("path", "") for hit in hits] for name, hits in pages.items()}


def _arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("--projects", nargs="+", choices=PROJECTS, default=list(PROJECTS), help="by default, all")
    parser.add_argument("--name", default="latest", help="of the run's folder in WORK/replays, which is replaced")
    parser.add_argument("--fit", action="store_true", help="replay only the part to fit")
    parser.add_argument("--last", type=int, default=0, metavar="N", help="replay only the last N conversations")
    parser.add_argument("--days", type=int, default=1, help="how often the checkout moves forward")
    parser.add_argument("--no-hooks", dest="hooks", action="store_false", help="measure only the search for files")
    parser.add_argument("--vectors", action="store_true", help="search for files with vectors too")
    parser.add_argument("--again", action="store_true", help="print the figures of the run that is kept")
    parser.add_argument("--labels", type=Path, help="a JSON object with a label for each digest of the samples")
    return parser.parse_args()


def _run(project: Project, sources: Sources, kept: Path, given: argparse.Namespace) -> None:
    chosen = [one for one in conversations(project, sources) if not given.fit or one.started < project.split]
    timeline = Timeline(project, sources, kept.parent, days=given.days, vectors=given.vectors)
    with open(kept, "w", encoding="utf-8", buffering=1) as file:
        for observation in Observer(project, timeline, hooks=given.hooks).replay(chosen[-given.last :]):
            print(json.dumps(observation), file=file)


def main() -> None:
    given = _arguments()
    sources = Sources(given.work.resolve(), given.repositories.resolve())
    labels = json.loads(given.labels.read_bytes()) if given.labels else {}
    for project in (PROJECTS[name] for name in given.projects if not given.fit or PROJECTS[name].split):
        kept = sources.work / "replays" / given.name / project.name / "observations.jsonl"
        if not given.again:
            with ProcessPoolExecutor(1) as process:  # a replay sets its process's clock, folder and home
                process.submit(_run, project, sources, kept, given).result()
        observations = list(map(json.loads, kept.read_bytes().splitlines()))
        for part in ("fit",) if given.fit else ("fit", "report"):
            if own := [one for one in observations if one["part"] == part]:
                write_samples(own, kept.parent, part)
                print(f"{project.repository}, the part to {part}")
                print("".join(f"  {name:34}{value}\n" for name, value in figures(own, labels)), flush=True)


if __name__ == "__main__":
    main()
