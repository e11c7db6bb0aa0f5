"""Who may use a graph over the network."""

from loregraph.engine.manifest import Manifest

TOKENS = "tokens"
"""The records of tokens, each under the hash of its secret."""

MANIFEST = Manifest(lasting_records=(TOKENS,), local_records=(TOKENS,))
