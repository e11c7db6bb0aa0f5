"""Annotations mean the same on every Python, since the schemas for MCP and HTTP are made from them."""

import ast
from pathlib import Path

import loregraph


def annotations_of(member):
    if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
        return [member.returns, *(one.annotation for one in ast.walk(member.args) if isinstance(one, ast.arg))]
    return [member.annotation] if isinstance(member, ast.AnnAssign) else []


def name_bound_by(member):
    if isinstance(member, ast.AnnAssign):
        return member.value and member.target.id
    return getattr(member, "name", None)


def test_no_annotation_names_what_its_class_defines_later():
    """From Python 3.14 they are evaluated when they are read, and `list[str]` then finds a method called `list`."""
    shadowed = []
    for file in Path(loregraph.__file__).parent.rglob("*.py"):
        for body in (node.body for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.ClassDef)):
            for at, member in enumerate(body):
                later = set(map(name_bound_by, body[at:]))
                used = [node for annotation in filter(None, annotations_of(member)) for node in ast.walk(annotation)]
                shadowed += [f"{file}:{one.lineno}" for one in used if isinstance(one, ast.Name) and one.id in later]
    assert shadowed == []
