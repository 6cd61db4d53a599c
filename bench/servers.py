"""The servers that can be compared: what each needs, what it can run, and how it is started."""

import argparse
import contextlib
from collections.abc import Iterator

import cassandra
import colonnade
import memory
import valkey


class Contender:
    api: str

    def check(self, arguments: argparse.Namespace) -> str:
        """Exits if the server cannot be started, and otherwise returns its title."""
        raise NotImplementedError

    def fetch(self) -> None:
        pass

    def can_run(self, workload: str) -> bool:
        return True

    def running(
        self, arguments: argparse.Namespace, limit: memory.Limit | None
    ) -> contextlib.AbstractContextManager[list[str]]:
        """Yields the flags that point `colonnade bench` at it."""
        raise NotImplementedError


class Colonnade(Contender):
    def __init__(self, api: str, title: str) -> None:
        self.api, self.title = api, title

    def check(self, arguments: argparse.Namespace) -> str:
        return self.title

    def can_run(self, workload: str) -> bool:
        return self.api != "classic" or workload not in {"series", "trim"}

    @contextlib.contextmanager
    def running(
        self, arguments: argparse.Namespace, limit: memory.Limit | None
    ) -> Iterator[list[str]]:
        if not limit:
            yield []  # the benchmark starts its own, with the default settings
            return
        with colonnade.running(arguments.colonnade, limit=limit) as server:
            yield server.flags()


class Cassandra(Contender):
    api = "19.x"

    def __init__(self, series: str) -> None:
        self.release = cassandra.RELEASES[series]

    def check(self, arguments: argparse.Namespace) -> str:
        self.release.check_java(arguments.java)
        return f"Cassandra {self.release.version}"

    def fetch(self) -> None:
        self.release.fetch()

    @contextlib.contextmanager
    def running(
        self, arguments: argparse.Namespace, limit: memory.Limit | None
    ) -> Iterator[list[str]]:
        with cassandra.running(self.release, arguments.java, limit) as (server, _):
            yield server.flags()


class Valkey(Contender):
    api = "valkey"

    def check(self, arguments: argparse.Namespace) -> str:
        return f"Valkey {valkey.version(arguments.valkey)}"

    def can_run(self, workload: str) -> bool:
        return workload in {"write", "read", "append", "timeline"}

    @contextlib.contextmanager
    def running(
        self, arguments: argparse.Namespace, limit: memory.Limit | None
    ) -> Iterator[list[str]]:
        with valkey.running(arguments.valkey) as server:
            yield server.flags()


# In the order of the report's columns.
SERVERS: dict[str, Contender] = {
    "classic": Colonnade("classic", "Colonnade, classic"),
    "19.x": Colonnade("19.x", "Colonnade, 19.x"),
    "cql": Colonnade("cql", "Colonnade, CQL"),
    "cassandra-2.1": Cassandra("2.1"),
    "cassandra-3.11": Cassandra("3.11"),
    "valkey": Valkey(),
}

# Those that are measured with more data than memory. All three speak the 19.x API.
ON_DISK = ["19.x", "cassandra-2.1", "cassandra-3.11"]
