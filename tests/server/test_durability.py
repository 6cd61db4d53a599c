"""However the server ends, what it acknowledged is there, and a request is whole or absent."""

import concurrent.futures
import itertools
import random
import signal
import socket
import threading

import pytest
from thrift.transport.TTransport import TTransportException

from support import EFFORT, PATIENCE
from support.client import KEYSPACE, ONE, delete, encode, named, path, write
from support.server import storage_conf

MB = 1 << 20
PLACE = path("Standard", b"c")


@pytest.fixture(params=["periodic", "batch"])
def server(new_server, request):
    return new_server(storage_conf(CommitLogSync=request.param)).start()


class Writer:
    """Changes rows of its own, and knows what they hold.

    A cell is (family, key, super column or None, name). A change is (cell, value) for a write, or
    (the start of a cell, None) for a delete of all that start so. Timestamps only rise.
    """

    def __init__(self, name, seed):
        self.rng = random.Random(seed)
        self.keys = [f"{name}-{number}" for number in range(4)]
        self.clock = itertools.count(1)
        self.cells = {}
        self.unanswered = []

    def random_change(self):
        rng = self.rng
        family, group = rng.choice([("Standard", None), ("Super", b"s%d" % rng.randrange(4))])
        cell = (family, rng.choice(self.keys), group, b"c%d" % rng.randrange(30))
        if rng.random() < 0.75:
            return cell, rng.randbytes(rng.choice([1, 20, 2000]))
        return cell[: rng.choices([4, 3, 2], [30, 2, 1])[0]], None

    def send(self, client, changes):
        batch = {}
        for place, value in changes:
            family, key, group, name = (*place, None, None)[:4]
            now = next(self.clock)
            if len(changes) == 1 and value:
                return client.put(family, key, name, value, now, group)
            if len(changes) == 1:
                return client.remove(KEYSPACE, key, path(family, name, group), now, ONE)
            if value:
                mutation = write(group, {name: value}, now) if group else write(name, value, now)
            else:
                mutation = delete(now, name and named(name), group)
            batch.setdefault(key, {}).setdefault(family, []).append(mutation)
        return client.batch_mutate(KEYSPACE, batch, ONE)

    def after(self, changes):
        cells = dict(self.cells)
        for place, value in changes:
            if value:
                cells[place] = value
            else:
                cells = {cell: it for cell, it in cells.items() if cell[: len(place)] != place}
        return cells

    def work(self, client, acknowledged):
        """Goes on until the server is gone."""
        for _ in range(100_000):
            self.unanswered = [self.random_change() for _ in range(self.rng.choice([1, 1, 12]))]
            try:
                self.send(client, self.unanswered)
            except TTransportException:
                return
            self.cells = self.after(self.unanswered)
            acknowledged.release()

    def verify(self, client):
        found = {}
        for key in self.keys:
            for name, value in client.row("Standard", key).items():
                found["Standard", key, None, name] = value
            for group, columns in client.row("Super", key).items():
                found |= {("Super", key, group, name): value for name, value in columns.items()}
        if found == self.after(self.unanswered):
            self.cells = found
        assert found == self.cells


def end_under_load(server, rng, how, rounds):
    writers = [Writer(f"writer{number}", rng.random()) for number in range(8)]
    for _ in range(rounds):
        acknowledged = threading.Semaphore(0)
        with concurrent.futures.ThreadPoolExecutor(len(writers)) as pool:
            jobs = [pool.submit(writer.work, server.connect(), acknowledged) for writer in writers]
            try:
                for _ in range(rng.randint(100, 1000)):
                    assert acknowledged.acquire(timeout=PATIENCE)
            finally:
                server.process.stop(how)
        for job in jobs:
            job.result()
        client = server.start().connect()
        for writer in writers:
            writer.verify(client)
    assert any(writer.cells for writer in writers)


def test_sigkill_under_load(server, rng):
    end_under_load(server, rng, signal.SIGKILL, 5 * EFFORT)


def test_sigterm_under_load(server, rng):
    end_under_load(server, rng, signal.SIGTERM, 2 * EFFORT)


def test_delete_still_suppresses_older_writes_after_a_kill(server):
    server.connect().remove(KEYSPACE, "k", path("Standard"), 10, ONE)
    server.kill()
    client = server.start().connect()
    client.put("Standard", "k", b"older", b"v", 10)
    client.put("Standard", "k", b"newer", b"v", 11)
    assert list(client.row("Standard", "k")) == [b"newer"]


def test_delete_of_a_wide_row_survives_a_kill(server):
    client = server.connect()
    for start in range(0, 60_000, 10_000):
        columns = [write(b"%06d" % number, b"") for number in range(start, start + 10_000)]
        client.batch_mutate(KEYSPACE, {"wide": {"Standard": columns}}, ONE)
    client.put("Standard", "wide", b"newer", b"v", 3)
    client.remove(KEYSPACE, "wide", path("Standard"), 2, ONE)
    server.kill()
    assert server.start().connect().row("Standard", "wide") == {b"newer": b"v"}


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "SIGINT"])
def test_drain_finishes_what_has_arrived(server, how):
    client = server.connect()
    client.put("Standard", "large", b"c", bytes(20 * MB))
    # The first reply is larger than the sockets' buffers, so the rest is still to do at the signal.
    calls = [encode("get", KEYSPACE, "large", PLACE, ONE)]
    calls += [encode("insert", KEYSPACE, f"k{n}", PLACE, b"v", 1, ONE) for n in range(20)]
    client.socket.sendall(b"".join(calls))
    client.socket.recv(1, socket.MSG_PEEK)
    server.process.child.send_signal(how)

    assert len(client.recv_get().column.value) == 20 * MB
    for _ in range(20):
        client.recv_insert()
    assert client.at_end()
    client.close()
    server.process.expect_exit(0)
    assert server.start().connect().row("Standard", "k19") == {b"c": b"v"}


def test_no_client_can_hold_up_the_exit(new_server):
    server = new_server().start()
    idle, stalled, hoarder = (server.connect() for _ in range(3))
    idle.put("Standard", "large", b"c", bytes(MB))
    stalled.socket.sendall(encode("describe_version")[:9])
    hoarder.socket.sendall(encode("get", KEYSPACE, "large", PLACE, ONE) * 100)
    hoarder.socket.recv(1, socket.MSG_PEEK)
    server.stop()
    assert idle.at_end()
    assert stalled.at_end()
