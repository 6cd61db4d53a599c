"""Nodes and servers come and go under load, and nothing that was acknowledged is lost."""

import contextlib
import time

import pytest

from support import PATIENCE, cassandra, v19
from support.client import KEYSPACE
from support.load import DISCONNECTED, Load
from support.server import storage_conf

Level = v19.ttypes.ConsistencyLevel
Unavailable = v19.ttypes.UnavailableException

RATE = 1000
ROWS = [b"row%d" % number for number in range(500)]
FAMILIES = {
    "Events": 'CompareWith="LongType"',
    "Counts": 'CompareWith="LongType" ValueType="CounterColumnType"',
    "Comments": 'ColumnType="Super" CompareWith="TimeUUIDType"',
}
THREE_COPIES = storage_conf(FAMILIES, "<ReplicationFactor>3</ReplicationFactor>")

# The nodes share a few cores, and with pools of the usual size spend much of them on switching.
FEW_THREADS = {"concurrent_writes": 2, "concurrent_reads": 2, "native_transport_max_threads": 8}


@pytest.fixture
def new_ring():
    with contextlib.ExitStack() as cleanup:
        yield lambda *count, **options: cleanup.enter_context(
            cassandra.running(
                *count, disposable=False, timeouts={}, settings=FEW_THREADS, **options
            )
        )


@pytest.fixture
def ring(new_ring):
    return new_ring(3)


@pytest.fixture
def servers(ring, new_server):
    """Each server has one contact point, and must discover the other nodes."""
    return [new_server(THREE_COPIES).start(*cassandra.cluster_flags(it)) for it in ring.nodes[:2]]


@pytest.fixture
def under_load(record_property):
    """Like Load, and reports what it has measured."""

    @contextlib.contextmanager
    def run(servers, call, rate=RATE):
        load = Load(servers, call, rate)
        try:
            with load:
                load.phase("warming up")
                load.go_on(10)
                load.phase("all is well")
                load.go_on(5)
                yield load
        finally:
            for name, figures in load.report():
                record_property(name, figures)

    return run


def place(number):
    """Each call has a column of its own."""
    return ROWS[number % len(ROWS)], number.to_bytes(8, "big")


def value(number):
    return b"event %d" % number


def writing(level):
    def write(client, number):
        key, name = place(number)
        column = v19.ttypes.Column(name, value(number), time.time_ns() // 1000)
        client.insert(key, v19.parent("Events"), column, level)

    return write


def count(client, number):
    key, name = place(number)
    client.add(key, v19.parent("Counts"), v19.ttypes.CounterColumn(name, 1), Level.QUORUM)


def read_all(server, family, level):
    """Returns the value that each call has left, by its number."""
    client = server.connect19()
    return {
        int.from_bytes(name, "big"): found
        for key in ROWS
        for name, found in v19.as_dict(
            client.get_slice(key, v19.parent(family), v19.between(), level)
        ).items()
    }


def assert_read_back(load, server, level):
    found = read_all(server, "Events", level)
    lost = sorted(number for number in load.acknowledged() if found.get(number) != value(number))
    assert not lost, f"{len(lost)} acknowledged writes are lost, such as {lost[:10]}"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never came to that"
        time.sleep(0.2)


def wait_until_missed(ring, *dead):
    """Until its failure detector gives up on them, a node lets calls that need them time out."""
    wait_until(lambda: not any(node.sees(other) for node in ring.running() for other in dead))


def probe(server, level):
    """Writes outside ROWS."""
    column = v19.ttypes.Column(bytes(8), b"", time.time_ns() // 1000)
    server.connect19().insert(b"probe", v19.parent("Events"), column, level)


def test_servers_that_start_at_once_agree_on_one_schema(ring, new_server):
    servers = [new_server(THREE_COPIES) for _ in range(6)]
    for server, node in zip(servers, ring.nodes * 2, strict=True):
        server.launch(*cassandra.cluster_flags(node))
    for number, server in enumerate(servers):
        writing(Level.ALL)(server.wait_until_ready().connect19(), number)

    views = []
    for node in ring.nodes:
        with cassandra.session(node) as cql:
            tables = "SELECT table_name, id FROM system_schema.tables WHERE keyspace_name = %s"
            version = cql.execute("SELECT schema_version FROM system.local").one()
            views.append((version, dict(cql.execute(tables, [KEYSPACE]))))
        # Two tables of one name would each have left a folder, with their id in its name.
        folders = (node.folder / "data" / KEYSPACE).iterdir()
        assert {it.name for it in folders} == {f"{n}-{it.hex}" for n, it in views[0][1].items()}
    assert views == [views[0]] * 3
    assert views[0][1].keys() == FAMILIES.keys()
    for server in servers:
        assert read_all(server, "Events", Level.ONE) == {n: value(n) for n in range(len(servers))}


def test_quorum_writes_outlive_a_node_and_a_server(ring, servers, under_load):
    victim = ring.nodes[0]  # the first server's only contact point
    survivor, doomed = servers
    probe(survivor, Level.ALL)
    with under_load(servers, writing(Level.QUORUM)) as load:
        load.phase("a node is killed")
        victim.kill()
        load.go_on(5)
        wait_until_missed(ring, victim)
        for server in servers:
            with pytest.raises(Unavailable):
                probe(server, Level.ALL)
            with pytest.raises(Unavailable):
                read_all(server, "Events", Level.ALL)

        load.phase("it restarts")
        victim.restart()
        load.phase("it is back")
        load.go_on(10)
        probe(survivor, Level.ALL)

        load.phase("a server is killed")
        doomed.kill()
        load.go_on(5)
    assert {(it.failure, it.port) for it in load.failed()} == {(DISCONNECTED, doomed.port19)}

    # Every quorum now has the node that was down.
    ring.nodes[1].kill()
    wait_until_missed(ring, ring.nodes[1])
    assert_read_back(load, survivor, Level.QUORUM)


def test_no_counter_counts_more_often_than_it_was_sent(ring, servers, under_load, record_property):
    with under_load(servers, count) as load:
        for node in ring.nodes[:2]:
            load.phase(f"{node.address} is killed")
            node.kill()
            load.go_on(3)
            load.phase(f"{node.address} restarts")
            node.restart()
            load.go_on(3)
    counts = read_all(servers[0], "Counts", Level.ALL)
    failed = {it.number for it in load.failed()}
    record_property("failed, yet counted", f"{len(failed & counts.keys())} of {len(failed)}")
    assert {number: total for number, total in counts.items() if total != 1} == {}
    assert load.acknowledged() - counts.keys() == set()
    assert counts.keys() - load.acknowledged() <= failed
    assert DISCONNECTED not in load.failures()


def test_a_node_is_added_under_load(ring, servers, under_load):
    with under_load(servers, writing(Level.QUORUM)) as load:
        load.phase("a node joins")
        newcomer = ring.add()
        load.phase("it has joined")
        load.go_on(10)
        with cassandra.session(newcomer) as cql:
            written = "SELECT count FROM system_views.coordinator_write_latency"
            written += " WHERE keyspace_name = %s AND table_name = 'Events'"
            wait_until(lambda: cql.execute(written, [KEYSPACE]).one().count > 0)
    assert load.failures() == {}

    # For some rows, every quorum now has the new node.
    ring.nodes[0].kill()
    wait_until_missed(ring, ring.nodes[0])
    assert_read_back(load, servers[0], Level.QUORUM)


def test_one_of_two_data_centers_is_lost(new_ring, new_server, under_load):
    ring = new_ring(4, data_centers=2)
    copies = "".join(f'<DataCenter Name="{it}" ReplicationFactor="2"/>' for it in ("dc1", "dc2"))
    points = "".join(f"<ContactPoint>{it}</ContactPoint>" for it in ring.contact_points)
    here, there = (
        new_server(
            storage_conf(
                FAMILIES, copies, Cluster=f"{points}<LocalDataCenter>{name}</LocalDataCenter>"
            )
        ).start()
        for name in ("dc2", "dc1")
    )
    writing(Level.EACH_QUORUM)(there.connect19(), 0)
    assert read_all(here, "Events", Level.LOCAL_QUORUM) == {0: value(0)}

    lost = [node for node in ring.nodes if node.data_center == "dc1"]  # with the first contact
    with under_load([here], writing(Level.LOCAL_QUORUM)) as load:
        load.phase("the other data center is lost")
        for node in lost:
            node.kill()
        load.go_on(5)
        wait_until_missed(ring, *lost)
        for level in (Level.EACH_QUORUM, Level.QUORUM):
            with pytest.raises(Unavailable):
                probe(here, level)
        # Another data center's quorum is not the one that was asked for.
        with pytest.raises(Unavailable):
            probe(there, Level.LOCAL_QUORUM)
        load.go_on(5)
    assert load.failures() == {}
    assert_read_back(load, here, Level.LOCAL_QUORUM)
