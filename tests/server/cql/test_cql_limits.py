"""The server's limits, TLS and metrics hold on this port as on the others."""

import re
import socket
import ssl

import pytest

from support import native
from support.disk import eventually
from support.limits import MB
from support.monitor import metric
from support.native import INVALID, OVERLOADED, Connection, batch, frame, query
from support.server import storage_conf
from support.tls import Certificate, trusting

HELLO = native.startup(CQL_VERSION="3.0.0")
INSERT = 'INSERT INTO "Library"."Standard" (key, column1, value) VALUES (?, ?, ?)'
SELECT = 'SELECT value FROM "Library"."Standard" WHERE key = ?'


@pytest.fixture
def serve(new_server):
    return lambda **settings: new_server(storage_conf(**settings)).start("--metrics-port", "0")


def assert_noted(server, setting, times):
    assert len(re.findall(f"127.0.0.1.*{setting}", server.warnings())) == times
    assert metric(server, "limit_refusals_total", setting=setting) == times


def test_message(serve):
    server = serve(MaxMessageSizeInMB=2)
    native.connect(server)(INSERT, "k", "c", bytes(2 * MB - 200))
    large = query(INSERT, "k", "c", b"x" * 2 * MB)
    for sent in (
        frame(large),
        frame(large)[:9],
        frame(large)[:5] + native.integer(-1),
        frame((large[0], native.compress(large[1])), flags=native.COMPRESSED),
    ):
        wire = native.connect(server, COMPRESSION="lz4")
        wire.socket.sendall(sent)
        response = wire.receive()
        assert response.code == INVALID
        assert "MaxMessageSizeInMB" in response.message
        assert wire.at_end()
    assert_noted(server, "MaxMessageSizeInMB", 4)
    assert native.connect(server)(SELECT, "k") == [(bytes(2 * MB - 200),)]


def test_large_message_needs_a_startup(shared):
    wire = Connection(shared)
    wire.socket.sendall(frame(HELLO)[:5] + native.integer(2 * MB))
    assert "STARTUP" in wire.receive().message
    assert wire.at_end()


@pytest.mark.parametrize("setting", ["MaxReplySizeInMB", "MaxBufferedInMB"])
def test_reply(serve, setting):
    server = serve(**{setting: 2})
    wire = native.connect(server)
    for number in range(30):
        wire(INSERT, "k", number, bytes(100_000))
    assert setting in wire.ask(query(SELECT, "k")).message
    assert_noted(server, setting, 1)
    assert len(wire(SELECT, "k", page=5)) == 5


def test_page_ends_before_the_reply_is_too_large(serve):
    wire = native.connect(serve(MaxReplySizeInMB=1))
    for number in range(30):
        wire(INSERT, "k", number, bytes(100_000))
    pages = [wire.insist(query(SELECT, "k", page=5000))]
    while pages[-1].state:
        pages.append(wire.insist(query(SELECT, "k", page=5000, state=pages[-1].state)))
    assert sum(len(it.cells) for it in pages) == 30


def test_requests_share_the_buffers_and_small_ones_go_on(serve):
    server = serve(MaxBufferedInMB=2)
    sent = frame(query(INSERT, "k", "c", bytes(150_000)), stream=3)
    crowd = [native.connect(server) for _ in range(40)]
    for wire in crowd:
        wire.socket.sendall(sent[:-1])
    eventually(lambda: metric(server, "memory_waiting"))
    small = native.connect(server)
    small(INSERT, "small", "c", bytes(20_000))
    assert small(SELECT, "small") == [(bytes(20_000),)]

    for wire in crowd:
        wire.socket.sendall(sent[-1:])
    assert {(it.stream, it.code) for it in (wire.receive() for wire in crowd)} == {(3, None)}

    response = small.ask(query(INSERT, "k", "c", bytes(3 * MB)))
    assert response.code == OVERLOADED
    assert "MaxBufferedInMB" in response.message
    small.close()

    wire = native.connect(server, COMPRESSION="lz4")
    opcode, body = query(INSERT, "k", "c", bytes(8 * MB))
    assert wire.ask((opcode, native.compress(body)), native.COMPRESSED).code == OVERLOADED
    eventually(lambda: metric(server, "buffered_bytes") == 0)


def test_connections_of_all_ports_count_together(serve):
    server = serve(MaxConnections=2)
    admitted = native.connect(server)
    server.connect().describe_version()
    for version in 3, 4:
        refused = Connection(server, version)
        response = refused.ask(HELLO)
        assert response.code == OVERLOADED
        assert "MaxConnections" in response.message
        assert refused.at_end()
    assert_noted(server, "MaxConnections", 2)
    admitted.socket.shutdown(socket.SHUT_WR)
    assert admitted.at_end()
    eventually(lambda: Connection(server).ask(HELLO).opcode == native.READY)


def test_idle_and_stalled(serve):
    server = serve(IdleTimeoutInSeconds=1, StallTimeoutInSeconds=1)
    idle, stalled = native.connect(server), Connection(server)
    stalled.socket.sendall(frame(HELLO, stream=3)[:-1])
    response = stalled.receive()
    assert response.stream == 3
    assert "StallTimeoutInSeconds" in response.message
    assert stalled.at_end()
    assert idle.at_end()


def test_tls(serve, tmp_path, rng):
    own, known, unknown = (Certificate(tmp_path, name) for name in ("own", "known", "unknown"))
    server = serve(**own.settings(), TlsClientCAFile=known.path)
    wire, listener = (native.connect(server, tls=trusting(own, known)) for _ in range(2))
    listener.insist(native.register("SCHEMA_CHANGE"))
    values = [rng.randbytes(rng.choice([1, 20_000])) for _ in range(200)]
    wire.send(*(query(INSERT, "k", *each) for each in enumerate(values)))
    assert {it.kind for it in wire.receive_all(200)} == {native.VOID}
    assert wire(SELECT, "k") == [(it,) for it in values]
    wire.create_keyspace("app")
    assert listener.receive().change == "CREATED KEYSPACE app"  # which it has not asked for

    for stranger in trusting(own), trusting(own, unknown):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            native.connect(server, tls=stranger)
    plain = Connection(server)
    plain.send(HELLO)
    plain.socket.shutdown(socket.SHUT_WR)
    assert frame((native.READY, b""), 0x84) not in plain.input.read()


def test_metrics(serve):
    server = serve()
    wire = native.connect(server)
    insert = wire.prepare(INSERT)
    wire.send(*(query(insert, "k", number, "v") for number in range(20)))
    wire.receive_all(20)
    wire(SELECT, "k")
    wire.insist(batch([insert, "k", "c", "v"]))
    wire.create_keyspace("app")
    for text in "nonsense", "SELECT * FROM invented":
        assert wire.ask(query(text)).code

    def calls(name="calls_total", **labels):
        return metric(server, name, api="cql", **labels)

    family = {"keyspace": "Library", "family": "Standard"}
    assert [calls(method=it, **family) for it in ("insert", "select", "batch")] == [20, 1, 1]
    assert [calls(method=it) for it in ("prepare", "schema", "use")] == [1, 1, 1]
    assert calls() == calls("call_seconds_count") == 27
    assert calls("call_errors_total") == calls("call_errors_total", fault="client") == 2
    assert metric(server, "connections") == 1
