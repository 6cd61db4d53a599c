"""The process stays within MemoryInMB plus MaxBufferedInMB, whatever clients do."""

import resource
import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from classic.cassandra.ttypes import InvalidRequestException

from support import native
from support.client import KEYSPACE, ONE, between, encode, named, parent, path, write
from support.limits import MB, SANITIZED, cap, memory
from support.native import frame, query
from support.server import storage_conf
from support.tls import Certificate, trusting

pytestmark = pytest.mark.skipif(SANITIZED, reason="measures memory")

SETTINGS = {"MemoryInMB": 64, "MaxBufferedInMB": 64, "MaxMessageSizeInMB": 16}
PROMISE = 128 * MB
INSERT = "INSERT INTO t (k, c, v) VALUES (?, ?, ?)"


@pytest.fixture
def serve(new_server):
    """Each server runs under a cap, and must have kept the promise when the test ends."""
    servers = []

    def start(**settings):
        server = new_server(storage_conf(**SETTINGS | settings)).start()
        server.connect().get_key_range(KEYSPACE, "Longs", "", "", 1, ONE)
        # This cap counts addresses. The workers' stacks are among those that are in use by now.
        cap(server, resource.RLIMIT_DATA, memory(server, "VmData") + 4 * PROMISE)
        servers.append(server)
        return server

    yield start
    assert all(memory(server, "VmHWM") < PROMISE for server in servers)


def in_parallel(count, work):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def create_table(server, **options):
    db = native.connect(server, **options).create_keyspace("app")
    db("CREATE TABLE t (k int, c int, v blob, s set<int>, PRIMARY KEY (k, c))")
    return db


def assert_small_calls_go_on(server, key="small"):
    client, db = server.connect(), native.connect(server, "app")
    for number in range(20):
        client.put("Standard", key, b"c", b"%d" % number, number)
        assert client.row("Standard", key) == {b"c": b"%d" % number}
        db(INSERT, -1, number, b"v")
        assert db("SELECT v FROM t WHERE k = -1 AND c = ?", number) == [(b"v",)]


# Ordinary loads wait, and are never refused


def test_pipelined_bulk_load(serve, rng):
    server, value = serve(), rng.randbytes(30_000)
    db = create_table(server)
    insert = db.prepare(INSERT)

    def load(number):
        wire = native.connect(server)
        for row in range(128):
            wire.send(query(insert, number, row, value), first=row)
        return {response.kind for response in wire.receive_all(128)}

    assert in_parallel(100, load) == [{native.VOID}] * 100
    assert db("SELECT count(*) FROM t") == [(12_800,)]


@pytest.mark.parametrize("size", [100_000, 300_000], ids=["waits", "goes to a worker"])
def test_a_delayed_write_loses_to_the_delete_behind_it(serve, size):
    server = serve(MaxBufferedInMB=8, MaxMessageSizeInMB=1)
    db = create_table(server)

    def write_and_delete(number):
        wire, requests = native.connect(server, "app"), []
        for row in range(20):
            requests.append(query(INSERT, number, row, bytes(size)))
            requests.append(query("DELETE FROM t WHERE k = ? AND c = ?", number, row))
        wire.send(*requests)
        return {response.kind for response in wire.receive_all(40)}

    assert in_parallel(16, write_and_delete) == [{native.VOID}] * 16
    assert db("SELECT count(*) FROM t") == [(0,)]


def test_values_near_the_limit_of_a_message(serve, rng):
    server, value = serve(), rng.randbytes(15 * MB)
    create_table(server)

    def write_and_read(number):
        if number % 3:
            client = server.connect(framed=number % 3 == 1)
            client.put("Standard", str(number), b"c", value)
            return client.row("Standard", str(number)) == {b"c": value}
        db = native.connect(server, "app")
        db(INSERT, number, 0, value)
        return db("SELECT v FROM t WHERE k = ?", number) == [(value,)]

    assert all(in_parallel(9, write_and_read))


def test_pipelined_large_values_in_tls(serve, rng, tmp_path):
    own = Certificate(tmp_path, "own")
    server, value = serve(**own.settings(), TlsPorts="CqlPort"), rng.randbytes(MB)
    create_table(server, tls=trusting(own))

    def write_and_read(number):
        wire = native.connect(server, "app", tls=trusting(own))
        wire.send(*(query(INSERT, number, row, value) for row in range(8)))
        assert {response.kind for response in wire.receive_all(8)} == {native.VOID}
        wire.send(*(query("SELECT v FROM t WHERE k = ? AND c = ?", number, n) for n in range(8)))
        return all(response.rows == [(value,)] for response in wire.receive_all(8))

    assert all(in_parallel(24, write_and_read))


# Requests that need far more than their size


def test_thrift_requests_that_expand(serve):
    server = serve()
    names = [b"%d" % number for number in range(20_000)]
    long_super = b"s" * 60_000
    client = server.connect()
    for part in range(40):
        columns = {b"%d.%d" % (part, number): bytes(4000) for number in range(250)}
        client.batch_mutate(KEYSPACE, {"huge": {"Super": [write(b"s", columns)]}}, ONE)
    calls = [
        ("batch_mutate", {"k": {"Super": [write(long_super, dict.fromkeys(names, b""))]}}),
        ("get_slice", "k", parent("Super", long_super), named(*names)),
        ("get_slice", "huge", parent("Super"), between()),
        ("multiget_slice", ["k"] * 1_200_000, parent("Standard"), between()),
    ]
    messages = [encode(method, KEYSPACE, *args, ONE) for method, *args in calls]

    def ask(number):
        client = server.connect()
        client.socket.sendall(messages[number % len(calls)])
        with pytest.raises(InvalidRequestException, match="MaxBufferedInMB"):
            getattr(client, f"recv_{calls[number % len(calls)][0]}")()

    in_parallel(4 * len(calls), ask)
    assert client.row("Super", "k") == {}


def test_a_small_write_that_rewrites_many_pages(serve):
    """By then, the store's cache and that of prepared statements are both full."""
    server = serve()
    client, db = server.connect(), create_table(server)
    for number in range(2000):
        db.prepare(f"SELECT v FROM t WHERE k = {number} -- {'x' * 9000}")
    columns = [write(b"%d" % number, bytes(1000)) for number in range(14)]
    keys = [str(number) for number in range(8000)]
    for start in range(0, len(keys), 200):
        rows = {key: {"Standard": columns} for key in keys[start : start + 200]}
        client.batch_mutate(KEYSPACE, rows, ONE)

    def tag(keys):
        client.batch_mutate(KEYSPACE, {key: {"Standard": [write(b"5x", b"")]} for key in keys}, ONE)

    with pytest.raises(InvalidRequestException, match="MaxBufferedInMB"):
        tag(keys)
    tag(keys[:1000])
    counts = [client.get_count(KEYSPACE, key, parent("Standard"), ONE) for key in keys[::500]]
    assert counts == [15] * 2 + [14] * 14


def test_cql_statements_that_expand(serve):
    server = serve()
    db = create_table(server)
    db(INSERT, 1, 1, bytes(5 * MB))
    rows = ", ".join(map(str, range(60)))
    requests = [
        query(f"SELECT {'v, ' * 100} count(*) FROM t WHERE k = 1"),
        query(f"UPDATE t SET v = ? WHERE k = 2 AND c IN ({rows})", bytes(MB)),
        query(
            "INSERT INTO t (k, c, s) VALUES (2, 0, ?)",
            struct.pack(">i", 10**6) + struct.pack(">ii", 4, 7) * 10**6,
        ),
        native.batch(*[["INSERT INTO t (k, c, v) VALUES (2, 0, 0x00)"]] * 30_000),
    ]

    def ask(number):
        return native.connect(server, "app").ask(requests[number % len(requests)]).message

    assert all("MaxBufferedInMB" in message for message in in_parallel(4 * len(requests), ask))
    assert db("SELECT c FROM t WHERE k = 2") == []


def test_many_searches_of_a_large_collection(serve):
    """They share a hash table, which is many times the size of the collection."""
    server = serve()
    db = native.connect(server).create_keyspace("app")
    db("CREATE TABLE t (k int PRIMARY KEY, l frozen<list<int>>, v int)")
    for key, count in (0, 100_000), (1, 800_000):
        elements = struct.pack(">i", count) + struct.pack(">ii", 4, 7) * count
        db("INSERT INTO t (k, l) VALUES (?, ?)", key, elements)
    select = f"SELECT k FROM t WHERE k = ? {'AND l CONTAINS 7 ' * 6} ALLOW FILTERING"
    update = "UPDATE t SET v = 1 WHERE k = ? IF " + " AND ".join(f"l[{n}] = 7" for n in range(6))
    assert db(select, 0) == [(0,)]
    assert db(update, 0) == [(True,)]
    for statement in select, update:
        assert "MaxBufferedInMB" in db.ask(query(statement, 1)).message
    assert db("SELECT v FROM t WHERE k = 1") == [(None,)]


# Clients that stall


def test_clients_that_stop_sending(serve):
    server = serve()
    create_table(server)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < 8000:
        pytest.skip("needs 8,000 file descriptors")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    starts = [frame(query(INSERT, 0, 0, bytes(size)))[:50_000] for size in (60_000, 10 * MB)]
    for number in range(3000):
        native.connect(server).socket.sendall(starts[number % 2])
    assert_small_calls_go_on(server)


def test_a_client_that_trickles_does_not_hold_up_large_calls(serve):
    server = serve()
    call = encode("insert", KEYSPACE, "slow", path("Standard", b"c"), bytes(15 * MB), 1, ONE)
    slow, sent = server.connect(), MB
    slow.socket.sendall(call[:sent])
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(server.connect().put, "Standard", "k", b"c", bytes(8 * MB))
        while not other.done():
            assert sent < 5 * MB
            slow.socket.sendall(call[sent : sent + 10_000])
            sent += 10_000
            time.sleep(0.1)
        other.result()
    slow.socket.sendall(call[sent:])
    slow.recv_insert()


def test_clients_that_never_read(serve, rng):
    server = serve()
    create_table(server)(INSERT, 0, 0, rng.randbytes(5 * MB))
    server.connect().put("Standard", "k", b"c", rng.randbytes(5 * MB))
    thrift = encode("get", KEYSPACE, "k", path("Standard", b"c"), ONE)
    cql = frame(query("SELECT v FROM app.t WHERE k = 0"))
    for _ in range(40):
        for client, request in (server.connect(), thrift), (native.connect(server), cql):
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.socket.sendall(request * 20)
    assert_small_calls_go_on(server)
    server.process.wait_for("stalled clients.*MaxBufferedInMB")
    assert_small_calls_go_on(server, "later")
