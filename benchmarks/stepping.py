"""Our own time in each step of a run, with a model that answers at once. Usage: stepping.py LOCOMO.json"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import locomo
from pydantic_ai import Agent

import loregraph

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from models import ScriptedModel, calls

STEPS, RUNS = 10, 15
samples = locomo.load(Path(sys.argv[1]))
texts = [turn["content"] for sample in samples for turn in sample.messages]


def per_step(run, script, steps: int) -> str:
    seconds = []
    for number in range(RUNS + 1):
        model.script, start = script(number), time.perf_counter()
        run()
        seconds.append((time.perf_counter() - start) / steps)
    return f"{1000 * median(seconds[1:]):.0f} ms a step (median), {1000 * max(seconds[1:]):.0f} ms at worst"


def searching(number: int) -> list:
    return [*(calls("search", query=texts[number * STEPS + step]) for step in range(STEPS - 1)), "Done."]


def adding(number: int) -> list:
    return [searching(number)[0], *(calls("add", body=f"Note {number} {n}") for n in range(STEPS - 2)), "Done."]


def search(query: str) -> str:
    return ""


with ScriptedModel() as model, tempfile.TemporaryDirectory() as folder:
    os.environ.update(LOREGRAPH_LANGUAGE_URL=model.url, OPENAI_BASE_URL=model.url, PYDANTIC_AI_NO_BANNER="1")
    os.environ.update(OPENAI_API_KEY="none")
    with loregraph.open(Path(folder, "graph.db"), language_model="scripted") as graph:
        (talk := Path(folder, "talk.json")).write_text(json.dumps([{"role": "user", "content": one} for one in texts]))
        graph.ingest(talk)
        for text in texts[:200]:
            graph.skills.add(text[:50], text)
        graph.embed()
        agents, bare = graph.agents, Agent("openai-chat:scripted", tools=[search])
        print(f"{len(texts):,} turns and 200 skills")
        print("baseline, pydantic-ai with one empty tool:", per_step(lambda: bare.run_sync("Go"), searching, STEPS))
        print("reader, searching:", per_step(lambda: agents.ask("Go"), searching, STEPS))
        print("reader, streamed:", per_step(lambda: agents.ask("Go", on_step=id), searching, STEPS))
        print("writer, adding:", per_step(lambda: agents.instruct("Go"), adding, STEPS))
        print("an answer in one step:", per_step(lambda: agents.ask("Go"), lambda _: ["Done."], 1))
        keep = [{"reason": "", "action": "keep"}]
        print("reviewer:", per_step(lambda: agents.review(STEPS), lambda _: keep * STEPS, STEPS))
