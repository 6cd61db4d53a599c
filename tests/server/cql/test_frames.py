"""Versions, the start of a connection, compression, and frames that are broken."""

import socket

import pytest

from support import native
from support.client import encode
from support.native import PROTOCOL_ERROR, Connection, batch, frame, query, startup

HELLO = startup(CQL_VERSION="3.0.0")
OPTIONS = native.OPTIONS, b""
PING = query("SELECT key FROM system.local")
INSERT = "INSERT INTO app.t (k, c, v) VALUES (?, ?, ?)"
SELECT = "SELECT c, v FROM app.t WHERE k = ?"

# Versions


@pytest.mark.parametrize(("asked", "answered"), [(66, 4), (65, 4), (6, 4), (5, 5), (2, 2), (1, 1)])
@pytest.mark.parametrize("first", [OPTIONS, HELLO], ids=["OPTIONS", "STARTUP"])
def test_other_versions_are_told_to_step_down(shared, asked, answered, first):
    wire = Connection(shared, asked)
    wire.send(first, first=5)
    response = wire.receive()
    assert (response.version, response.stream, response.code) == (answered, 5, PROTOCOL_ERROR)
    assert f"Invalid or unsupported protocol version ({asked})" in response.message
    assert wire.at_end()


def test_startup_fixes_the_version(wire):
    wire.socket.sendall(frame(PING, 7 - wire.version))
    assert wire.receive().code == PROTOCOL_ERROR
    assert wire.at_end()


def test_response_is_no_request(wire):
    wire.socket.sendall(frame(PING, 0x80 | wire.version))
    assert wire.receive().code == PROTOCOL_ERROR
    assert wire.at_end()


def test_thrift_client_is_told_of_the_port(shared, dialect):
    wire = Connection(shared)
    wire.socket.sendall(encode("describe_version", **dialect))
    assert "not one for Thrift" in wire.receive().message
    assert wire.at_end()


# STARTUP


def test_options_at_any_time(shared, version):
    wire = Connection(shared, version)
    offered = wire.ask(OPTIONS).options
    assert offered["COMPRESSION"] == ["lz4"]
    assert wire.ask(startup(CQL_VERSION=offered["CQL_VERSION"][0])).opcode == native.READY
    assert wire.ask(OPTIONS).options == offered


def test_startup_comes_first_and_once(shared, version):
    wire = Connection(shared, version)
    for early in PING, native.prepare("USE app"), batch(), native.register(), native.login("", ""):
        assert wire.ask(early).code == PROTOCOL_ERROR
    assert wire.ask(startup(CQL_VERSION="3.4.4", DRIVER_NAME="any")).opcode == native.READY
    assert wire.ask(HELLO).code == PROTOCOL_ERROR
    assert wire.ask(PING).rows == [("local",)]


@pytest.mark.parametrize(
    ("hello", "said"),
    [
        (startup(), "CQL_VERSION"),
        (startup(CQL_VERSION="2.0.0"), "CQL2"),
        (startup(CQL_VERSION="3.0.0", COMPRESSION="snappy"), "snappy"),
        (startup(CQL_VERSION=b"\xff"), "CQL_VERSION"),
        ((native.STARTUP, HELLO[1][:-1]), "ends too early"),
    ],
    ids=["empty", "CQL2", "snappy", "not UTF-8", "cut"],
)
def test_refused_startup_starts_nothing(shared, version, hello, said):
    wire = Connection(shared, version)
    response = wire.ask(hello)
    assert response.code == PROTOCOL_ERROR
    assert said in response.message
    assert wire.ask(PING).code == PROTOCOL_ERROR
    assert wire.ask(HELLO).opcode == native.READY


# Flags


def test_lz4_both_ways(shared, version, key, rng):
    wire = native.connect(shared, version=version, COMPRESSION="lz4")
    for text in "a" * 300_000, "b" * 1000, "":
        opcode, body = query(INSERT, key, 1, text)
        assert wire.ask((opcode, native.compress(body)), native.COMPRESSED).kind == native.VOID
        response = wire.ask(query(SELECT, key))
        assert response.rows == [(1, text)]
        assert response.flags == native.COMPRESSED or not text
    noise = rng.randbytes(50_000)
    wire('INSERT INTO "Library"."Standard" (key, column1, value) VALUES (?, 0x00, ?)', key, noise)
    assert wire('SELECT value FROM "Library"."Standard" WHERE key = ?', key) == [(noise,)]
    assert wire.ask((native.OPTIONS, native.compress(b"")), native.COMPRESSED).options


def test_nothing_is_compressed_unasked(wire, key):
    wire(INSERT, key, 1, "a" * 1000)
    assert wire.ask(query(SELECT, key)).flags == 0


PACKED = native.compress(PING[1])
BAD_LZ4 = {
    "no size": PACKED[:3],
    "cut": PACKED[:-1],
    "longer": PACKED + b"\0",
    "size too small": native.integer(len(PING[1]) - 1) + PACKED[4:],
    "size too large": native.integer(len(PING[1]) + 1) + PACKED[4:],
    "size huge": native.integer(2**31 - 1) + PACKED[4:],
    "size negative": native.integer(-1) + PACKED[4:],
    "match before the start": native.integer(40) + b"\x1fa\xff\xff\x00",
    "plain": PING[1],
}


@pytest.mark.parametrize("name", BAD_LZ4)
def test_bad_lz4(shared, name):
    wire = native.connect(shared, COMPRESSION="lz4")
    assert wire.ask((native.QUERY, BAD_LZ4[name]), native.COMPRESSED).code == PROTOCOL_ERROR
    assert wire.at_end()


def test_custom_payload_is_ignored(shared, key):
    wire = native.connect(shared, COMPRESSION="lz4")
    entries = {"a": "b", "null": None}
    payload = native.counted(native.string(k) + native.value(v) for k, v in entries.items())

    def ask(request):
        body = native.compress(payload + request[1])
        return wire.ask((request[0], body), native.HAS_PAYLOAD | native.COMPRESSED)

    insert = ask(native.prepare(INSERT))
    ask(query(insert, key, 1, "a"))
    ask(batch([insert, key, 2, "b"]))
    assert ask(query(SELECT, key)).rows == [(1, "a"), (2, "b")]
    assert wire.ask((native.QUERY, payload[:-1]), native.HAS_PAYLOAD).code == PROTOCOL_ERROR


def test_tracing_and_unknown_flags_do_no_harm(wire):
    for flags in native.TRACED, 0xE0:
        assert wire.ask(PING, flags).rows == [("local",)]


# Broken frames


def test_other_opcodes(wire):
    for opcode in 0x00, 0x02, 0x03, 0x04, 0x06, 0x08, 0x0C, 0x0E, 0x0F, 0x10, 0x11, 0xFF:
        assert wire.ask((opcode, bytes(8))).code == PROTOCOL_ERROR
    assert wire.ask(PING).rows == [("local",)]


def test_body_cut_anywhere_is_refused_and_does_nothing(wire, key):
    insert = wire.prepare(INSERT)
    named = {"k": key, "c": 1, "v": "a"}
    for opcode, body in (
        query(INSERT, key, 1, "a", page=5, serial=8, timestamp=1),
        query(insert, named=named, state=b"abc"),
        batch([INSERT, key, 1, "a"], [insert, key, 2, "b"], serial=8, timestamp=1),
        native.prepare(INSERT),
        native.register("STATUS_CHANGE", "SCHEMA_CHANGE"),
    ):
        wire.send(*((opcode, body[:size]) for size in range(len(body))))
        assert [it.code for it in wire.receive_all(len(body))] == [PROTOCOL_ERROR] * len(body)
    assert wire(SELECT, key) == []


def test_malformed_bodies(wire):
    text = native.value("SELECT * FROM t WHERE k = ?")
    for request in (
        query("SELECT * FROM t", level=11),
        query("SELECT * FROM t", serial=99),
        (native.QUERY, native.integer(-1) + native.options()),
        (native.QUERY, text + b"\0\1\1\xff\xff" + native.value(1)),
        (native.QUERY, text + b"\0\1\1\0\1" + native.integer(2**31 - 1)),
        batch(kind=3),
        batch(page=1),
        (native.BATCH, b"\0\0\1\2" + text + b"\0\0" + native.options()),
        native.register("WEATHER_CHANGE"),
    ):
        assert wire.ask(request).code == PROTOCOL_ERROR, request
    for text in b"SELECT \xff FROM t", b"SELECT * FROM t\0", b"":
        assert wire.ask(query(text)).code in (native.INVALID, native.SYNTAX_ERROR)


def test_changed_bytes_get_one_answer_each(wire, key, rng):
    wire(f"CREATE TABLE c{key} (k int, c int, v text, PRIMARY KEY (k, c))")
    insert = wire.prepare(INSERT.replace("app.t", f"c{key}"))
    sound = [query(SELECT, key, page=1), batch([insert, key, 1, "a"], timestamp=1)]
    requests = []
    for opcode, body in rng.choices(sound, k=300):
        changed = bytearray(body)
        changed[rng.choice([at for at in range(len(body)) if body[at] == 0])] = rng.randrange(256)
        requests.append((opcode, bytes(changed)))
    wire.send(*requests)
    codes = {it.code for it in wire.receive_all(len(requests))}
    assert PROTOCOL_ERROR in codes
    assert 0 not in codes, "the server has blamed itself"


def test_byte_by_byte(shared, version, key):
    wire, other = Connection(shared, version), native.connect(shared)
    for request in HELLO, query(INSERT, key, 1, "a"), query(SELECT, key):
        for byte in frame(request, version, 32767):
            wire.socket.sendall(bytes([byte]))
            other.ask(OPTIONS)  # time for the byte to be read alone
        response = wire.receive()
        assert (response.stream, response.code) == (32767, None)
    assert response.rows == [(1, "a")]


@pytest.mark.parametrize("size", [1, 8, 9, -1])
def test_input_that_ends_within_a_frame(wire, key, size):
    wire.socket.sendall(
        frame(PING, wire.version) + frame(query(INSERT, key, 1, ""), wire.version)[:size]
    )
    wire.socket.shutdown(socket.SHUT_WR)
    assert wire.receive().rows == [("local",)]
    assert wire.at_end()
