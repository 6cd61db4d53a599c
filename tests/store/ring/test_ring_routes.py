"""Compares the node that the driver sends a request to with the Python driver's replicas."""

import subprocess

import pytest
from cassandra.cluster import Cluster

from support import BUILD, cassandra
from support.disk import eventually

KEYS = [f"key{number}" for number in range(100)]
STRATEGIES = {
    "simple": "'SimpleStrategy', 'replication_factor': 2",
    "single": "'NetworkTopologyStrategy', 'dc1': 1, 'dc2': 1",
    "double": "'NetworkTopologyStrategy', 'dc1': 2",
}


class Driver:
    """Talks to tests/client/cql/where.c."""

    def __init__(self, program):
        self.program = program

    def ask(self, way, keyspace="none", key="none"):
        print(way, keyspace, key, file=self.program.stdin, flush=True)
        return self.program.stdout.readline().split("\t")

    def takers(self, *request):
        return {self.ask(*request)[0] for _ in range(40)}

    def wait_for(self, up, known):
        eventually(lambda: list(map(int, self.ask("any")[1:])) == [up, known])


@pytest.fixture
def ring():
    with cassandra.running(2, data_centers=2, disposable=False, timeouts={}) as ring:
        yield ring


@pytest.fixture
def driver(ring):
    command = [BUILD / "tests/client/cql/where", ring.contact_points[0]]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as program:
        yield Driver(program)
    assert program.returncode == 0


def assert_routed_to_replicas(driver, local):
    addresses = {node.address for node in local}
    with Cluster([local[0].address], local[0].port, protocol_version=4) as cluster:
        session = cluster.connect()
        for name, strategy in STRATEGIES.items():
            session.execute(f"CREATE KEYSPACE {name} WITH replication = {{'class': {strategy}}}")
        cluster.refresh_schema_metadata()
        eventually(lambda: len(driver.takers("serial", "double")) == 1)
        for name in STRATEGIES:
            for key in KEYS:
                replicas = [it.address for it in cluster.metadata.get_replicas(name, key.encode())]
                near = [address for address in replicas if address in addresses]
                assert driver.takers("any", name, key) == set(near or addresses)
                assert not near or driver.takers("serial", name, key) == {near[0]}
        return min(cluster.metadata.all_hosts(), key=lambda host: host.host_id.bytes).address


def test_requests_follow_the_ring(ring, driver):
    first, remote = ring.nodes
    assert driver.takers("any") == {first.address}
    added = ring.add("dc1")
    driver.wait_for(up=3, known=3)
    least = assert_routed_to_replicas(driver, [first, added])
    assert driver.takers("schema") == {least}

    first.kill()
    assert driver.takers("any") == {added.address}
    added.kill()
    driver.wait_for(up=1, known=3)
    assert driver.takers("any") == driver.takers("schema") == {remote.address}
    assert driver.takers("local") == {'no node of data center "dc1" is up'}

    # The node of its first control connection is gone.
    with cassandra.session(remote) as session:
        session.execute(
            f"CREATE KEYSPACE late WITH replication = {{'class': {STRATEGIES['single']}}}"
        )
    first.launch()
    added.restart()
    driver.wait_for(up=3, known=3)
    assert driver.takers("local") == {first.address, added.address}
    eventually(lambda: len(driver.takers("any", "late")) == 1)
