"""Past a limit, a client is told which, the log gets a line, and the other clients go on."""

import re
import resource
import socket
import struct
import time

import pytest
from classic.cassandra.ttypes import InvalidRequestException, KeyRange
from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TTransportException

from support import PATIENCE
from support.client import KEYSPACE, ONE, between, encode, parent, path, write
from support.limits import MB, SANITIZED, cap, fill, memory
from support.monitor import metric
from support.server import storage_conf

PLACE = path("Standard", b"c")


@pytest.fixture
def serve(new_server):
    return lambda wrapper=(), **settings: new_server(storage_conf(**settings)).start(
        wrapper=wrapper
    )


def eventually(attempt):
    """Repeats a call that is refused until the server has noticed that another client is gone."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return attempt()
        except (TApplicationException, InvalidRequestException):
            assert time.monotonic() < deadline
            time.sleep(0.02)


def ask_and_stall(server):
    """Returns a client whose large reply has begun, and which reads no more of it."""
    client = server.connect()
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
    client.send_get_slice(KEYSPACE, "huge", parent("Standard"), between(), ONE)
    client.socket.recv(1, socket.MSG_PEEK)
    return client


# Sizes


def test_message(serve, dialect):
    server = serve(MaxMessageSizeInMB=1)
    client = server.connect(**dialect)
    client.put("Standard", "k", b"c", bytes(MB - 200))
    with pytest.raises(TApplicationException, match="MaxMessageSizeInMB"):
        client.put("Standard", "k", b"c", bytes(20 * MB), 2)
    assert re.search("127.0.0.1.*MaxMessageSizeInMB", server.warnings())


@pytest.mark.parametrize("setting", ["MaxReplySizeInMB", "MaxBufferedInMB"])
@pytest.mark.parametrize("family", ["Standard", "Super"])
def test_reply(serve, setting, family):
    server = serve()
    fill(server.connect(), family, 6, size=4096)
    client = server.restart(storage_conf(**{setting: 4})).connect()
    for read in (
        lambda: client.row(family, "huge"),
        lambda: client.multiget_slice(KEYSPACE, ["a", "huge"], parent(family), between(), ONE),
        lambda: client.get_range_slices(KEYSPACE, parent(family), between(), KeyRange("", ""), ONE),
    ):
        with pytest.raises(InvalidRequestException, match=f"{family}.*{setting}"):
            read()
    assert len(re.findall(f"127.0.0.1.*{family}.*{setting}", server.warnings())) == 3
    place = parent(family, b"s" if family == "Super" else None)
    assert len(client.get_slice(KEYSPACE, "huge", place, between(count=900), ONE)) == 900
    assert client.get_count(KEYSPACE, "huge", place, ONE) == 6 * 256


def await_waiting(server):
    deadline = time.monotonic() + PATIENCE
    while not metric(server, "memory_waiting"):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_replies_share_the_buffers(serve):
    server = serve(MaxBufferedInMB=40, MetricsPort=0)
    client = server.connect()
    fill(client, "Standard", 24)
    for leave in "reading", "closing", "resetting":
        holder = ask_and_stall(server)
        client.send_get_slice(KEYSPACE, "huge", parent("Standard"), between(), ONE)
        await_waiting(server)
        if leave == "reading":
            assert len(holder.recv_get_slice()) == 24
        elif leave == "resetting":
            holder.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        holder.close()
        assert len(client.recv_get_slice()) == 24
    assert "MaxBufferedInMB" not in server.warnings()

    holder = ask_and_stall(server)
    with pytest.raises(InvalidRequestException, match="MaxBufferedInMB"):
        client.row("Standard", "huge")
    assert len(holder.recv_get_slice()) == 24
    assert len(eventually(lambda: client.row("Standard", "huge"))) == 24


def test_requests_share_the_buffers_and_small_calls_go_on(serve, dialect):
    server = serve(MaxBufferedInMB=2, MetricsPort=0)
    call = encode("insert", KEYSPACE, "k", PLACE, bytes(150_000), 1, ONE, **dialect)
    crowd = [server.connect(**dialect) for _ in range(60)]
    for client in crowd:
        client.socket.sendall(call[:-1])
    await_waiting(server)

    small = server.connect(**dialect)
    small.put("Standard", "small", b"c", bytes(30_000))
    small.socket.sendall(encode("get", KEYSPACE, "small", PLACE, ONE, **dialect) * 100)
    assert all(len(small.recv_get().column.value) == 30_000 for _ in range(100))
    assert metric(server, "memory_waiting")

    for client in crowd:
        client.socket.sendall(call[-1:])
    for client in crowd:
        client.recv_insert()
    small.put("Standard", "k", b"c", bytes(MB // 2), 2)
    with pytest.raises(InvalidRequestException, match="MaxBufferedInMB"):
        small.put("Standard", "k", b"c", bytes(MB + MB // 2), 3)
    assert small.row("Standard", "k") == {b"c": bytes(MB // 2)}
    with pytest.raises(TApplicationException, match="MaxBufferedInMB"):
        small.put("Standard", "k", b"c", bytes(3 * MB), 4)


def test_connections_take_from_the_buffers(serve):
    server = serve(MaxBufferedInMB=1)
    most = int(server.process.wait_for(r"at most (\d+) connections, because of MaxBufferedInMB")[1])
    assert 1000 < most < 1500


@pytest.mark.skipif(SANITIZED, reason="a sanitizer maps terabytes")
def test_settings_follow_a_cap(serve):
    server = serve(["prlimit", "--stack=1048576", f"--data={1000 * MB}"])
    found = server.process.wait_for(
        r"MemoryInMB is (\d+) and MaxBufferedInMB is (\d+), to fit ulimit -d of 1000 MB"
    )
    assert int(found[1]) + int(found[2]) <= 250
    # The store repeats the name of a super column for each of its columns.
    wide = write(b"s" * 60_000, {b"%d" % number: b"" for number in range(10_000)})
    with pytest.raises(InvalidRequestException, match=f"{found[2]} MB.*MaxBufferedInMB"):
        server.connect().batch_mutate(KEYSPACE, {"k": {"Super": [wide]}}, ONE)
    assert "may be killed" not in server.warnings()
    server.stop()
    server.configure(storage_conf(MemoryInMB=2000))
    server.start(wrapper=["prlimit", f"--data={1000 * MB}"])
    assert re.search("MemoryInMB is 2000.*ulimit -d of 1000 MB.*may be killed", server.warnings())


# Connections


def test_connections(serve, dialect):
    server = serve(MaxConnections=3)
    admitted = [server.connect(), server.connect(), server.connect19()]
    for client in admitted:
        client.describe_version()
    patient = server.connect(**dialect)
    for _ in range(400):  # more than there are spare sockets
        refused = server.connect(**dialect)
        with pytest.raises(TApplicationException, match=r"limit of 3 .*MaxConnections"):
            refused.put("Standard", "k", b"c", b"v")
        assert refused.at_end()
        refused.close()
    assert 0 < server.warnings().count("MaxConnections") < 400

    leaving = admitted.pop()
    leaving.socket.shutdown(socket.SHUT_WR)
    assert leaving.at_end()
    assert patient.row("Standard", "k") == admitted[0].row("Standard", "k") == {}


def test_clients_leave_descriptors_for_the_store(serve):
    files = 512
    server = serve(["prlimit", f"--nofile={files}"], MemoryInMB=64)
    most = int(server.process.wait_for(r"taking at most (\d+) connections")[1])
    first = server.connect()
    crowd = [server.connect() for _ in range(most + 20)]
    with pytest.raises(TApplicationException, match="ulimit"):
        server.connect().describe_version()

    crowd += [server.connect() for _ in range(files - most)]
    before = len(list(server.data_dir.rglob("*.sst")))
    fill(first, "Standard", 64)
    assert len(list(server.data_dir.rglob("*.sst"))) > before
    assert crowd[most - 2].get_count(KEYSPACE, "huge", parent("Standard"), ONE) == 64


def test_running_out_of_descriptors_all_the_same(server, client):
    client.put("Standard", "k", b"c", b"v")
    before = cap(server, resource.RLIMIT_NOFILE, 10)
    waiting = server.connect()
    waiting.send_get(KEYSPACE, "k", PLACE, ONE)
    server.process.wait_for("cannot accept connections")
    assert client.row("Standard", "k") == {b"c": b"v"}
    cap(server, resource.RLIMIT_NOFILE, before)
    assert waiting.recv_get().column.value == b"v"
    assert server.warnings().count("cannot accept") == 1


def test_ten_thousand_idle_connections(server):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < 12_000:
        pytest.skip("needs 12,000 file descriptors")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    before = memory(server, "VmRSS")
    crowd = []
    for _ in range(10_000):
        crowd.append(server.connect())
        assert crowd[-1].row("Standard", "k") == {}
    assert SANITIZED or memory(server, "VmRSS") - before < 10_000 * 4096
    server.connect().put("Standard", "k", b"c", b"v")
    assert all(client.row("Standard", "k") == {b"c": b"v"} for client in crowd[::10])
    server.stop()


# Time


def test_idle(serve):
    server = serve(IdleTimeoutInSeconds=2)
    busy, silent = server.connect(), server.connect()
    idle = [server.connect(framed=False), server.connect(framed=True)]
    start = time.monotonic()
    for client in idle:
        client.describe_version()
    while server.warnings().count("IdleTimeoutInSeconds") < 3:
        assert time.monotonic() - start < PATIENCE
        busy.describe_version()
        time.sleep(0.05)
    assert time.monotonic() - start > 1.9
    assert silent.at_end()
    for client in idle:
        with pytest.raises(TApplicationException, match="IdleTimeoutInSeconds"):
            client.put("Standard", "k", b"c", b"v")
    assert busy.row("Standard", "k") == {}


def test_stalls(serve):
    server = serve(StallTimeoutInSeconds=1)
    resting = server.connect()
    fill(resting, "Standard", 24)
    quiet = len(server.process.log())
    deaf, in_header = ask_and_stall(server), server.connect()
    in_body = {framed: server.connect(framed=framed) for framed in (False, True)}
    in_header.socket.sendall(b"\x80")
    for framed, client in in_body.items():
        client.socket.sendall(encode("get", KEYSPACE, "k", PLACE, ONE, framed=framed)[:-1])

    for client in in_body.values():
        with pytest.raises(TApplicationException, match="StallTimeoutInSeconds"):
            client.recv_get()
    assert in_header.at_end()
    server.process.wait_for("StallTimeoutInSeconds", since=quiet + 3)
    with pytest.raises(TTransportException):
        deaf.recv_get_slice()
    assert resting.row("Standard", "k") == {}


def test_slow_is_not_stalled(serve):
    server = serve(StallTimeoutInSeconds=2, IdleTimeoutInSeconds=2)
    fill(server.connect(), "Standard", 48)
    reader, sender = ask_and_stall(server), server.connect()
    call = encode("describe_version")
    for byte in call:
        sender.socket.sendall(bytes([byte]))
        reader.transport.readAll(48 * MB // len(call))
        time.sleep(4 / len(call))
    assert sender.recv_describe_version()
