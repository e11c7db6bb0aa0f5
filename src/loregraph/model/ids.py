"""Ids and fingerprints."""

import os

try:
    from _blake2 import blake2b  # the same as hashlib's, without the time that it takes to load OpenSSL
except ImportError:
    from hashlib import blake2b

ID_LENGTH = 16
SYSTEM = "loregraph"
"""The actor of what is read from files and of what is done automatically."""


def random_id() -> str:
    return os.urandom(ID_LENGTH // 2).hex()


def digest_of(*parts: str) -> str:
    """A hash of the parts: the id of something that they name, or the fingerprint of a text."""
    joined = "\0".join(parts).encode("utf-8", "surrogatepass")
    return blake2b(joined, digest_size=ID_LENGTH // 2).hexdigest()


def conversation_id(name: str) -> str:
    return digest_of("conversation", name)


def listing_key(listing: str, item: str) -> str:
    """The key that finds a node by an item of one of its lists. No name or path has a key with two slashes first."""
    return f"//{listing}/{item}"


def window_id(conversation: str, agent: str = "") -> str:
    """That of the conversation's node, or another for an agent that the host has started within it."""
    return digest_of(conversation_id(conversation), agent) if agent else conversation_id(conversation)
