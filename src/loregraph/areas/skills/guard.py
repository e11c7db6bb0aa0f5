"""The abstraction guard: a skill serves again only if its title names a kind of task, not one case of it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from loregraph.language.terms import index_terms
from loregraph.model.errors import quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.model.schema import DEFAULT_LANE
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_ELEMENTS = """
    H Li Be B C N O F Na Mg Al Si P S Cl K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Sr Y Zr Nb Mo Ru Rh Pd Ag
    Cd In Sn Sb Te I Cs Ba La Ce Hf Ta W Ir Pt Au Hg Pb Bi U
"""
_ELEMENT = f"(?:{'|'.join(sorted(_ELEMENTS.split(), key=len, reverse=True))})"
_LIKE_A_COMPOUND = r"(?=\w*[a-zO]|[CN]\d*H)"  # K8S, P2P and SSH2 are spelled in elements too
_STANDARDS = "AES|ECMA|GPT|IEEE|ISO|PEP|RFC|RSA|SHA|UCS|UTF"
_PARTICULARS = {
    "a chemical formula": rf"\b{_LIKE_A_COMPOUND}(?=[A-Za-z]+[2-9])(?:{_ELEMENT}(?:[2-9]|1[0-2])?){{2,8}}\b",
    "a date": r"\b\d{4}-\d\d-\d\d\b",
    "an exact version": r"(?<![\w.])v?\d+\.\d+\.\d+\b(?!\.\d)",
    "an address": r"\b\d{1,3}(?:\.\d{1,3}){3}\b",
    "a ticket": rf"(?<!\w)(?:#|(?!(?:{_STANDARDS})-)[A-Z]{{2,10}}-)\d{{2,}}\b",
    "a commit": r"\b(?=[0-9a-f]{0,38}\d[a-f])[0-9a-f]{7,40}\b",
}
_CANDIDATES = 30
_SHARED = 2 / 3
PAGES = Filter(kinds=("skill",))


def concerns(tx: Transaction, skill: Node) -> list[str]:
    """Of one skill, whose rivals the text index proposes."""
    terms = sorted(_terms(skill.title))
    passages = tx.passages.get(tx.passages.matching(terms, PAGES, _CANDIDATES, DEFAULT_LANE))
    rivals = tx.nodes.labels(Filter(ids=tuple({passage.node_id for passage in passages} - {skill.id})))
    return _concerns(skill.title, rivals)


def concerns_of_all(tx: Transaction) -> dict[str, list[str]]:
    """By id, for the skills that have any."""
    labels, by_terms = tx.nodes.labels(PAGES), dict[frozenset[str], list[Label]]()
    for label in labels:
        by_terms.setdefault(_terms(label.title), []).append(label)
    by_rarest: dict[str, list[frozenset[str]]] = {}
    for terms in filter(None, by_terms):
        by_rarest.setdefault(min(terms, key=lambda term: len(by_rarest.get(term, ()))), []).append(terms)
    found = {}
    for label in labels:
        terms = _terms(label.title)
        inside = [other for term in terms for other in by_rarest.get(term, ()) if other <= terms]
        rivals = [rival for other in inside for rival in by_terms[other][-2:] if rival.id != label.id]
        found[label.id] = _concerns(label.title, rivals)
    return {id: reasons for id, reasons in found.items() if reasons}


def _concerns(title: str, rivals: Sequence[Label]) -> list[str]:
    particulars = ((what, re.search(pattern, title)) for what, pattern in _PARTICULARS.items())
    reasons = [f"its title names {what}, {found[0]}; describe the general case" for what, found in particulars if found]
    return reasons + [f"its title overlaps {quoted(rival.title)} ({rival.id})" for rival in _covered(title, rivals)][:3]


def _covered(title: str, rivals: Sequence[Label]) -> Iterable[Label]:
    """Those whose titles this one holds, with little more. The narrower of two is the one to generalise."""
    terms = _terms(title)
    return (
        r for r in rivals if (theirs := _terms(r.title)) and theirs <= terms and len(theirs) >= _SHARED * len(terms)
    )


@lru_cache(maxsize=50_000)
def _terms(title: str) -> frozenset[str]:
    return frozenset(index_terms(title)[0])
