"""Reasoning beside owlrl, on a made-up estate of systems and a taxonomy. Usage: reasoning.py"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import loregraph

HEAD = """@prefix : <urn:estate:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:inside a owl:TransitiveProperty . :rests a owl:TransitiveProperty . :calledFor rdfs:subPropertyOf :rests .
:peer a owl:SymmetricProperty . :runs owl:inverseOf :runBy . :basedIn owl:propertyChainAxiom (:basedIn :inside) .
:Server rdfs:subClassOf :Machine . :Database rdfs:subClassOf :Machine . :Machine owl:disjointWith :Crew .
"""


def estate(triples: int) -> str:
    """In each division of 20 machines, a tree of places three deep, a tree of dependencies, peers and a crew."""
    chance, lines = random.Random(0), []
    for division in range(triples):
        if len(lines) >= triples:
            break
        name = f":d{division}"
        lines += [f"{name}crew a :Crew", f"{name}crew :basedIn {name}room", f"{name}room :inside :site{division // 10}"]
        lines += [f":site{division // 10} :inside :region{division // 100}"] * (division % 10 == 0)
        for at in range(20):
            lines += [f"{name}m{at} a {chance.choice([':Server', ':Database'])}", f"{name}crew :runs {name}m{at}"]
            lines += (
                [f"{name}m{at} {chance.choice([':rests', ':calledFor'])} {name}m{chance.randrange(at)}"] if at else []
            )
            lines += [f"{name}m{at} :peer {name}m{(at + 7) % 20}", f"{name}m{at} :inside {name}room"][at % 2 :][:1]
    return HEAD + " .\n".join([*lines[:triples], ""])


def closed(location: str) -> None:
    """In a process of its own, for the sake of the figure for memory."""
    with loregraph.open(location) as graph:
        start = time.perf_counter()
        done = graph.ontology.reason()
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        graph.link("d0m1", "rests", "d1m1")
        start = time.perf_counter()
        again = graph.ontology.reason()
        more = f"after one more edge, {again.premises} of them again in {time.perf_counter() - start:.2f} s"
    print(f"{seconds:.2f} s and {peak:.0f} MB for {done.added:,} conclusions from {done.premises:,} edges; {more}")


def ours(triples: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "estate.ttl")).write_text(estate(triples))
        python, location = [sys.executable, "-m", "loregraph", "--graph"], f"{folder}/graph.db"
        start = time.perf_counter()
        subprocess.run(
            ["env", "LOREGRAPH_REASONING=off", *python, location, "ontology", "load", file],
            check=True,
            capture_output=True,
        )
        loaded = time.perf_counter() - start
        said = subprocess.run([sys.executable, __file__, location], check=True, capture_output=True, text=True).stdout
    print(f"{triples:,} triples, loaded in {loaded:.1f} s: {said}", end="")
    return float(said.split()[0])


def theirs(triples: int) -> float:
    import owlrl
    import rdflib

    graph, start = rdflib.Graph().parse(data=estate(triples), format="ttl"), time.perf_counter()
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return time.perf_counter() - start


if sys.argv[1:]:
    closed(sys.argv[1])
else:
    ours(100_000)
    own, other = ours(10_000), theirs(10_000)
    print(f"owlrl on the 10,000, in memory: {other:.1f} s, or {other / own:.0f} times as long")
