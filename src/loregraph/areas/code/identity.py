"""How files and symbols are told apart."""

from functools import lru_cache

from loregraph.language.decoding import clean
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Source


def file_key(source: Source) -> str:
    """One path for a file in any root, whose name has no slash."""
    return f"{source.root}/{source.path}"


def source_of(file: str) -> Source:
    return Source(*file.split("/", 1))


@lru_cache(maxsize=50_000)
def code_id(file: str, qualname: str) -> str:
    """The id of a symbol, or with no name, of the file."""
    return digest_of("code", file, qualname)


def file_id(source: Source) -> str:
    return code_id(file_key(source), "")


def path_key(root: str, path: str) -> str:
    """Stands for a path that must not be stored. It is the id that a `file` there has or would have."""
    return file_id(Source(root, clean(path)))


def commit_id(root: str, hash: str) -> str:
    return digest_of("commit", root, hash)
