"""Whether a relation is known again under a hidden name. Usage: relations.py GRAPH...

In each trial, some of one relation's edges get a new name, and the rest keep theirs. The edges are drawn one by one, or
by their starts, so that the hidden ones share no start with the known ones.
"""

import random
import sys
from collections import Counter
from statistics import mean

import loregraph
from loregraph.areas.ontology.encodings import encodings, likest
from loregraph.areas.ontology.relationships import hyperedges
from loregraph.graph import engine_of

HIDDEN, FEWEST, TRIALS = 20, 60, 10

for location in sys.argv[1:]:
    with loregraph.open(location, read_only=True) as graph, engine_of(graph).store.read() as tx:
        facts = sorted(hyperedges(tx))
    counts = Counter(name for name, _ in facts)
    names, chance = [name for name, count in counts.items() if count >= FEWEST], random.Random(0)
    print(f"{len(facts):,} edges; {len(names)} of {len(counts)} relations are tried; chance is {1 / len(counts):.2f}")
    for way, key in (("by edge", lambda ends: ends), ("by start", lambda ends: ends[0])):
        right = {}
        for name in names:
            keys, found = sorted({key(ends) for own, ends in facts if own == name}), []
            for _ in range(TRIALS):
                hidden = set(chance.sample(keys, min(HIDDEN, len(keys) // 2)))
                masked = [("?" if own == name and key(ends) in hidden else own, ends) for own, ends in facts]
                found.append(likest(encodings(masked), "?")[0][0] == name)
            right[name] = mean(found)
        print(
            f"  {way}: {mean(right.values()):.2f} first; "
            + ", ".join(f"{name} {share:.1f}" for name, share in right.items())
        )
