"""Other people's databases, real and on this machine."""

import json
import os
import socket
import subprocess
from contextlib import closing
from pathlib import Path

from loopback import Loopback
from support import eventually

from loregraph.drivers.addresses import Remote
from loregraph.drivers.ladybug import Ladybug
from loregraph.drivers.servers import SERVERS

PASSWORD = "zebra-crossing"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Falkor:
    """It keeps nothing but what it is told to save."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"falkor://:{PASSWORD}@127.0.0.1:{self.port}"
        self.start()

    def start(self):
        programs = Path(os.environ["TEST_FALKORDB_FOLDER"])
        settings = {"bind": "127.0.0.1", "port": self.port, "dir": self.folder, "save": "", "requirepass": PASSWORD}
        flags = [str(word) for name, value in settings.items() for word in (f"--{name}", value)]
        command = [programs / "redis-server", *flags, "--loadmodule", (programs / "falkordb.so").resolve()]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(lambda: self.process.poll() is not None or self.tell("PING"))
        assert self.process.poll() is None

    def tell(self, command):
        import redis

        try:
            with closing(redis.Redis("127.0.0.1", self.port, password=PASSWORD, retry=None)) as client:
                return client.execute_command(command)
        except redis.ConnectionError:
            return None

    def kill(self):
        self.process.kill()
        self.process.wait()


def cypher(type, address, *statements):
    """Runs statements as the database's owner would, and returns the first column of the last."""
    db = Ladybug(address) if type == "ladybug" else SERVERS[type](Remote("TEST", address), read_only=False)
    with closing(db):
        found = [db.run(statement) for statement in statements][-1]
    return [row[0] for row in found] if type == "ladybug" else found


class GraphQLServer(Loopback):
    def __init__(self, schema, root):
        super().__init__()
        self.url, self.schema, self.root = f"http://:{PASSWORD}@127.0.0.1:{self.server_port}/graphql", schema, root
        self.queries = []

    def handle(self, request):
        import graphql

        query = request.json["query"]
        self.queries.append(query)
        allowed = request.headers["Authorization"] == f"Bearer {PASSWORD}"
        result = graphql.graphql_sync(graphql.build_schema(self.schema), query, self.root)
        request.answer(200 if allowed else 401, json.dumps(result.formatted if allowed else {}))
