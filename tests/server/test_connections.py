"""Many clients, and clients that behave badly, cost the others nothing."""

import os
import resource
import signal
import socket
import struct
import time
from pathlib import Path

import pytest
from classic.cassandra.ttypes import NotFoundException

from support import PATIENCE
from support.client import KEYSPACE, ONE, between, encode, parent, path
from support.limits import MB, memory
from support.server import LOOPS, storage_conf

PLACE = path("Standard", b"c")
RESET = struct.pack("ii", 1, 0)  # as SO_LINGER, it makes a close send a reset


def assert_every_loop_answers(server):
    for number in range(8 * LOOPS):
        client = server.connect()
        client.put("Standard", "probe", b"c", b"%d" % number, time.time_ns())
        assert client.row("Standard", "probe") == {b"c": b"%d" % number}
        client.close()


def open_files(server):
    return len(os.listdir(f"/proc/{server.process.child.pid}/fd"))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def count_loops(server):
    threads = Path(f"/proc/{server.process.child.pid}/task")
    return sum(name.read_text() == "loop\n" for name in threads.glob("*/comm"))


@pytest.mark.parametrize(("setting", "loops"), [(5, 5), ("", 1)])
def test_number_of_event_loops(new_server, setting, loops):
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    server = new_server(storage_conf(EventLoops=setting)).start(wrapper=["taskset", "-c", cores])
    # A loop that has answered has also named its thread.
    assert_every_loop_answers(server)
    assert count_loops(server) == loops


def test_a_thousand_connections(new_server):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # The server starts with the soft limit that most systems give.
    server = new_server().start(wrapper=["prlimit", "--nofile=1024:"])
    clients = {str(number): server.connect(framed=number % 2) for number in range(1000)}
    for key, client in clients.items():
        client.send_insert(KEYSPACE, key, PLACE, key.encode(), 1, ONE)
        client.send_get(KEYSPACE, key, PLACE, ONE)
    for key, client in clients.items():
        client.recv_insert()
        assert client.recv_get().column.value == key.encode()


def test_replies_that_are_sent_together(new_server, dialect):
    """One loop finds calls from more clients than a batch of replies holds, and some have left."""
    server = new_server(storage_conf(EventLoops=1)).start()
    clients = {f"{number:03}": server.connect(**dialect) for number in range(100)}
    for key, client in clients.items():
        client.put("Standard", key, b"c", key.encode())

    def get(key):
        return encode("get", KEYSPACE, key, PLACE, ONE, **dialect)

    # This call just fills an input buffer, so the next is read while its reply is waiting.
    filler = get("k" * (1024 - len(get(""))))
    server.process.child.send_signal(signal.SIGSTOP)
    try:
        for number, (key, client) in enumerate(clients.items()):
            client.socket.sendall(filler * (number % 2) + get(key))
            if number % 5 == 0:
                client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET)
                client.close()
            elif number % 3 == 0:
                client.socket.shutdown(socket.SHUT_WR)
    finally:
        server.process.child.send_signal(signal.SIGCONT)

    for number, (key, client) in enumerate(clients.items()):
        if number % 5 == 0:
            continue
        if number % 2:
            with pytest.raises(NotFoundException):
                client.recv_get()
        assert client.recv_get().column.value == key.encode()
        assert number % 3 or client.at_end()


def test_running_out_of_descriptors_passes(new_server):
    limit = 128 + 8 * LOOPS
    server = new_server().start(wrapper=["prlimit", f"--nofile={limit}"])
    first = server.connect()
    first.put("Standard", "k", b"c", b"v")
    crowd = [server.connect() for _ in range(limit)]
    assert first.row("Standard", "k") == {b"c": b"v"}
    for client in crowd:
        client.close()
    wait_until(lambda: open_files(server) < limit - 32)
    assert_every_loop_answers(server)


def test_client_that_never_reads(server):
    hoarder = server.connect()
    hoarder.put("Standard", "large", b"c", bytes(MB))
    before = memory(server, "VmHWM")
    hoarder.socket.sendall(encode("get", KEYSPACE, "large", PLACE, ONE) * 1000)
    assert_every_loop_answers(server)
    assert memory(server, "VmHWM") - before < 400 * MB, "the server made every reply at once"
    for _ in range(50):
        assert len(hoarder.recv_get().column.value) == MB


def test_clients_that_stall_inside_a_message(server, dialect):
    call = encode("insert", KEYSPACE, "k", PLACE, b"v", 1, ONE, **dialect)
    stalled = {cut: server.connect(**dialect) for cut in range(len(call))}
    for cut, client in stalled.items():
        client.socket.sendall(call[:cut])
    assert_every_loop_answers(server)
    for cut, client in stalled.items():
        client.socket.sendall(call[cut:])
        client.recv_insert()


@pytest.mark.parametrize("sync", ["periodic", "batch"])
def test_half_closed_client_gets_its_replies(new_server, dialect, sync):
    client = new_server(storage_conf(CommitLogSync=sync)).start().connect(**dialect)
    client.send_insert(KEYSPACE, "k", PLACE, bytes(MB), 1, ONE)
    for _ in range(20):
        client.send_get(KEYSPACE, "k", PLACE, ONE)
    client.send_get_key_range(KEYSPACE, "Standard", "", "", 10, ONE)
    client.socket.shutdown(socket.SHUT_WR)

    client.recv_insert()
    for _ in range(20):
        assert len(client.recv_get().column.value) == MB
    assert client.recv_get_key_range() == ["k"]
    assert client.at_end()


@pytest.mark.parametrize("sync", ["periodic", "batch"])
def test_clients_that_vanish_with_calls_under_way(new_server, sync):
    server = new_server(storage_conf(CommitLogSync=sync)).start()
    server.connect().put("Standard", "large", b"c", bytes(MB))
    assert_every_loop_answers(server)
    before = open_files(server)
    scan = (KEYSPACE, parent("Standard"), between(), "", "", 10, ONE)
    calls = [
        encode("insert", KEYSPACE, "k", PLACE, b"v", 1, ONE),
        encode("get", KEYSPACE, "large", PLACE, ONE),
        encode("get_range_slice", *scan),
    ]
    for number in range(150):
        client = server.connect()
        if number % 2:
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET)
        client.socket.sendall(calls[number % 3] * 3)
        client.close()
    assert_every_loop_answers(server)
    wait_until(lambda: open_files(server) <= before + 10)
