"""Cypher and mirrors on 100,000 nodes and 300,000 edges, and mirrors that are killed. Usage: mirroring.py LOCOMO.json

It needs the variables of scripts/postgres and scripts/falkordb.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path
from statistics import median, quantiles

import locomo

import loregraph
from loregraph.drivers.ladybug import MEMORY, Ladybug
from loregraph.engine.write.writer import Writer
from loregraph.graph import engine_of
from loregraph.language.dates import now
from loregraph.model.batches import batches
from loregraph.model.ids import random_id
from loregraph.model.nodes import Edge, Node

REPOSITORY = Path(__file__).parent.parent
sys.path.append(str(REPOSITORY / "tests"))
from databases import Falkor  # noqa: E402

NODES, EDGES, KILLS = 100_000, 300_000, 20
KINDS, RELATIONS = ("note", "fact", "system", "concept"), ("depends_on", "uses", "supports")
HOPS = "MATCH (a {id: $id})-[]->()-[]->()-[]->(d) RETURN d.title"
FEEDER = "import loregraph, sys\ng = loregraph.open(sys.argv[1])\nprint(flush=True)\ng.mirrors.sync(sys.argv[2])"
chance = random.Random(0)
texts = [turn["content"] for sample in locomo.load(Path(sys.argv[1])) for turn in sample.messages]


def grow(graph: loregraph.Graph, ids: list[str], nodes: int, edges: int) -> None:
    engine, moment = engine_of(graph), now()
    for some in batches((chance.choice(texts) for _ in range(nodes)), 5000):
        made = [Writer(engine).new(Node(random_id(), chance.choice(KINDS), text[:40], text)) for text in some]
        ids += [draft.node.id for draft in made]
        with engine.store.write() as tx:
            tx.nodes.put([draft.entry for draft in made])
    ends = (chance.sample(ids, 2) for _ in range(edges))
    with engine.store.write() as tx:
        tx.edges.put([Edge(random_id(), a, chance.choice(RELATIONS), b, valid_from=moment) for a, b in ends])


def timed(work, *arguments, **named) -> float:
    start = time.perf_counter()
    work(*arguments, **named)
    return time.perf_counter() - start


def spread(seconds: list[float]) -> str:
    return f"{1000 * median(seconds):.0f} ms (median), {1000 * quantiles(seconds, n=20)[-1]:.0f} ms (95th percentile)"


def bare(ids: list[str]) -> None:
    with closing(Ladybug(MEMORY)) as db:
        db.run("CREATE NODE TABLE N (id STRING PRIMARY KEY, body STRING)")
        db.run("CREATE REL TABLE E (FROM N TO N)")
        db.run("COPY N FROM $file (header=false, parallel=false)", ((id, chance.choice(texts)) for id in ids))
        db.run("COPY E FROM $file (header=false)", ((chance.choice(ids), chance.choice(ids)) for _ in range(EDGES)))


def addresses(folder: Path, falkor: Falkor) -> dict[str, str]:
    name = f"m{uuid.uuid4().hex}"
    postgres = f"{os.environ['TEST_POSTGRES_URL']}?graph={name}"
    found = {"ladybug": str(folder / name), "falkordb": f"{falkor.url}/{name}", "postgres": postgres}
    os.environ.update({f"LOREGRAPH_MIRROR_{type.upper()}": address for type, address in found.items()})
    return found


def speed(folder: Path, falkor: Falkor) -> None:
    with loregraph.open(folder / "large.db", embedding_model="none") as graph:
        grow(graph, ids := [], NODES, EDGES)
        print(f"baseline, LadybugDB loading ids, texts and bare edges: {timed(bare, ids):.1f} s")
        print(f"first query: {timed(graph.cypher, HOPS, {'id': ids[0]}):.1f} s")
        anchors = chance.sample(ids, 100)
        print("three hops:", spread([timed(graph.cypher, HOPS, {"id": id}) for id in anchors]))
        paths = HOPS.replace("-[]->()-[]->()-[]->", "-[:DEPENDS_ON*1..3]->")
        print("up to three of one relation:", spread([timed(graph.cypher, paths, {"id": id}) for id in anchors]))
        print("baseline, related at depth 3:", spread([timed(graph.related, id, 3) for id in anchors]))
        after = [(grow(graph, ids, 1, 3), timed(graph.cypher, HOPS, {"id": id}))[1] for id in anchors[:20]]
        print("three hops after a write:", spread(after))
        for type in addresses(folder, falkor):
            seconds, start = timed(graph.mirrors.add, type, type), time.perf_counter()
            same = graph.mirrors.verify(type).same
            print(
                f"{type}: {NODES / seconds:,.0f} nodes a second; verified {same} in {time.perf_counter() - start:.0f} s"
            )


def endurance(folder: Path, falkor: Falkor) -> None:
    def kill_database(type: str, feeder: subprocess.Popen[bytes]) -> None:
        if type == "ladybug":  # it is the feeder's child
            with suppress(ProcessLookupError):
                os.killpg(feeder.pid, signal.SIGKILL)
        elif type == "falkordb":
            falkor.kill()
            falkor.start()
        else:
            for verb in ("crash", "resume"):
                subprocess.run([REPOSITORY / "scripts/postgres", verb], check=True)

    for type in addresses(folder, falkor):
        with loregraph.open(path := folder / f"{type}.db", embedding_model="none") as graph:
            grow(graph, ids := [], 5000, 15_000)
            graph.mirrors.add(type, type)
            grow(graph, ids, 500, 1500)
            usual, cut, differing = timed(graph.mirrors.sync, type), 0, 0
            for round in range(KILLS):
                grow(graph, ids, 500, 1500)
                with engine_of(graph).store.write() as tx:
                    tx.nodes.delete([ids.pop(chance.randrange(len(ids))) for _ in range(200)])
                command, quiet = [sys.executable, "-c", FEEDER, path, type], {"stderr": subprocess.DEVNULL}
                with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True, **quiet) as feeder:
                    feeder.stdout.readline()
                    time.sleep(chance.random() * (2 * usual + 0.2))
                    if type == "falkordb" and round % 3 == 0:
                        falkor.tell("SAVE")
                    kill_database(type, feeder) if chance.random() < 0.5 else feeder.kill()
                cut += feeder.returncode != 0
                differing += round % 2 and not graph.mirrors.verify(type).same
            print(f"{type}: {KILLS} kills, {cut} of them during a feed; {differing} of {KILLS // 2} checks differed")


for part in (speed, endurance):
    with tempfile.TemporaryDirectory() as scratch:
        server = Falkor(scratch)
        try:
            part(Path(scratch), server)
        finally:
            server.kill()
