"""Many requests under way on one connection, and what ends it meanwhile."""

import concurrent.futures
import signal
import socket
import struct

import pytest

from support import native
from support.disk import Disk, eventually
from support.monitor import metric
from support.native import batch, query
from support.server import storage_conf

TABLE = "CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c))"
INSERT = "INSERT INTO t (k, c, v) VALUES (?, ?, ?)"
SELECT = "SELECT c, v FROM t WHERE k = ?"
SCAN = "SELECT count(*) FROM t"


def with_table(server):
    wire = native.connect(server).create_keyspace("app")
    wire(TABLE)
    return wire


def fill(wire, key, count):
    insert = wire.prepare(INSERT)
    wire.insist(batch(*([insert, key, number, ""] for number in range(count))))


@pytest.fixture(params=["periodic", "batch"])
def server(new_server, request):
    return new_server(storage_conf(CommitLogSync=request.param)).start("--metrics-port", "0")


def test_each_stream_gets_its_own_answer_once(shared, wire, key, rng):
    wire.insist(batch(*([INSERT, key, number, f"{number}"] for number in range(600))))
    select = wire.prepare(SELECT + " AND c = ?")
    kinds = [
        lambda n: (query(select, key, n), [(n, f"{n}")]),
        lambda n: (query(INSERT, key, 1000 + n, ""), native.VOID),
        lambda n: (query(INSERT + " IF NOT EXISTS", key, n, ""), [(False, key, n, f"{n}")]),
        lambda n: (query(f"{SCAN} WHERE k = {key} AND c < {n} -- {'x' * 33_000}"), [(n,)]),
        lambda n: (query(f"SELECT no{n} FROM t"), native.INVALID),
    ]
    chosen = rng.choices(kinds, [9, 9, 3, 1, 1], k=600)
    requests, expected = zip(*(kind(n) for n, kind in enumerate(chosen)), strict=True)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(wire.send, *requests)
        responses = wire.receive_all(len(requests))
    assert [it.code or (it.rows if it.cells else it.kind) for it in responses] == list(expected)
    assert wire(f"{SCAN} WHERE k = ?", key) == [(600 + expected.count(native.VOID),)]


def test_scan_does_not_hold_up_a_point_read(shared, key):
    wire = native.connect(shared, "app")
    fill(wire, key, 30_000)

    def read_overtakes():
        wire.send(query(SCAN), query(SELECT + " AND c = 7", key))
        first, _ = wire.receive(), wire.receive()
        return first.stream == 1 and first.rows == [(7, "")]

    # A read that has to wait for the disk goes to a worker too.
    assert any(read_overtakes() for _ in range(5))


def test_use_holds_for_the_requests_behind_it(wire):
    wire.send(query("USE system"), query("SELECT key FROM local"), query("USE app"), query(SCAN))
    assert [it.code for it in wire.receive_all(4)] == [None] * 4


def test_conditions_and_counters_from_many_streams(shared, key):
    wires = [native.connect(shared, "app") for _ in range(4)]
    wires[0](f"CREATE TABLE c{key} (k int PRIMARY KEY, n counter)")
    add = query(f"UPDATE c{key} SET n = n + 1 WHERE k = 0")
    for number, wire in enumerate(wires):
        claims = [query(INSERT + " IF NOT EXISTS", key, c, f"{number}") for c in range(50)]
        wire.send(*claims, *[add] * 100)
    won = [
        (it.stream, f"{number}")
        for number, wire in enumerate(wires)
        for it in wire.receive_all(150)[:50]
        if it.rows[0][0]
    ]
    assert sorted(won) == wires[0](SELECT, key)
    assert len(won) == 50
    assert wires[0](f"SELECT n FROM c{key}") == [(400,)]


def test_prepared_statements_run_on_while_the_schema_changes(shared, key):
    wire, architect = native.connect(shared, "app"), native.connect(shared, "app")
    wire(TABLE.replace(" t ", f" a{key} "))
    insert, count = (wire.prepare(it.replace(" t", f" a{key}")) for it in (INSERT, SCAN))
    for turn in range(10):
        architect.send(query(f"ALTER TABLE a{key} {'DROP w' if turn % 2 else 'ADD w int'}"))
        wire.send(*(query(insert, turn, c, "") if c % 10 else query(count) for c in range(100)))
        assert {it.code for it in wire.receive_all(100)} == {None}
        assert architect.receive().change
    assert wire(count) == [(900,)]


def test_pipelined_writes_share_syncs_and_are_durable(new_server):
    disk = Disk(new_server(storage_conf(CommitLogSync="batch")))
    wire = with_table(disk.start())

    def syncs():
        return (disk.control / "journal").read_text().count(".log\t")

    before = syncs()
    wire.send(*(query(INSERT, number, 0, "") for number in range(500)))
    assert {it.kind for it in wire.receive_all(500)} == {native.VOID}
    disk.server.kill()
    assert 0 < syncs() - before < 100
    disk.cut_power()
    assert native.connect(disk.start(), "app")(SCAN) == [(500,)]


def mixed(count):
    """Nine in ten are writes, and the others are for workers."""
    return [query(INSERT, 1, number, "") if number % 10 else query(SCAN) for number in range(count)]


def test_half_close_answers_all(server):
    wire = with_table(server)
    wire.send(*mixed(400))
    wire.socket.shutdown(socket.SHUT_WR)
    assert {it.code for it in wire.receive_all(400)} == {None}
    assert wire.at_end()


@pytest.mark.parametrize("count", [20, 2000], ids=["all read", "more on the way"])
def test_sigterm_answers_all_that_it_has_read(server, count):
    wire = with_table(server)
    wire(INSERT, 0, 0, "x" * 10_000_000)
    # The first response is larger than the sockets' buffers, so more is to do at the signal.
    wire.send(query(SELECT, 0), *mixed(count))
    wire.socket.recv(1, socket.MSG_PEEK)
    server.process.child.send_signal(signal.SIGTERM)
    responses = []
    while wire.input.peek(1):
        responses.append(wire.receive())
    wire.close()
    server.process.expect_exit(0)
    assert sorted(it.stream for it in responses) == list(range(max(len(responses), 21)))
    written = [(it.stream - 1, "") for it in responses if it.kind == native.VOID]
    assert native.connect(server.start(), "app")(SELECT, 1) == sorted(written)


def test_clients_vanish_with_requests_under_way(server, rng):
    wire = with_table(server)
    fill(wire, 0, 5000)
    for number in range(10):
        leaver = native.connect(server, "app")
        leaver.insist(native.register("SCHEMA_CHANGE"))
        change = query(f"ALTER TABLE t WITH comment = '{number}'")
        leaver.send(*mixed(200), change, query(SELECT, 0))
        for _ in range(rng.choice([0, 1, 100])):
            leaver.receive()
        if number % 2:
            leaver.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        leaver.close()
    eventually(lambda: metric(server, "connections") == 1)
    eventually(lambda: metric(server, "buffered_bytes") == 0)
    assert len(wire(SELECT, 0)) == 5000


def test_client_that_does_not_read_is_not_served_further(new_server):
    server = new_server().start("--metrics-port", "0")
    wire = with_table(server)
    wire(INSERT, 0, 0, "x" * 500_000)
    deaf = native.connect(server, "app")
    deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
    deaf.send(*[query(SELECT, 0), query("SELECT c, v FROM t")] * 50, query(INSERT, 1, 0, ""))
    deaf.socket.recv(1, socket.MSG_PEEK)
    for _ in range(100):
        assert wire(SELECT, 1) == []
    assert metric(server, "buffered_bytes") < 16_000_000
    assert {it.code for it in deaf.receive_all(101)} == {None}
    assert wire(SELECT, 1) == [(0, "")]
