"""--api cql: that it moves the same data as Thrift, and checks its replies as strictly."""

import re
import struct

from support import SOURCE
from support.bench import SCHEMA, relay
from support.logins import SIMPLE, set_users
from support.tls import Certificate

ERROR, READY, QUERY, RESULT, PREPARE, EXECUTE, BATCH = 0, 2, 7, 8, 9, 10, 13
VOID, ROWS = struct.pack(">i", 1), struct.pack(">i", 2)
HEADER = struct.Struct(">BBhBi")
HAS_MORE_PAGES = 2


def at(port):
    return "--api", "cql", "--port", port


def frame(opcode, body, version=0x84, flags=0, stream=0):
    return HEADER.pack(version, flags, stream, opcode, len(body)) + body


def read_frame(stream):
    header = stream.read(HEADER.size)
    return header and header + stream.read(HEADER.unpack(header)[-1])


def cql_relay(server, spoil):
    return relay(server.cql_port, spoil, read_frame, bytes)


def pack(value):
    return struct.pack(">i", -1) if value is None else struct.pack(">i", len(value)) + value


def in_rows(change):
    """Applies `change` to the list of rows, each a list of values, that an EXECUTE returns."""

    def spoil(call, reply):
        if call[4] != EXECUTE or reply[9:13] != ROWS:
            return None
        flags, width, length = struct.unpack_from(">iii", reply, 13)
        rows, start = [[] for _ in range(length)], 25
        for i in range(length * width):
            end = start + 4 + int.from_bytes(reply[start : start + 4], "big")
            rows[i // width].append(reply[start + 4 : end])
            start = end
        state = change(rows) == "more" and pack(b"state")
        body = ROWS + struct.pack(">ii", flags | HAS_MORE_PAGES * bool(state), width)
        body += (state or b"") + struct.pack(">i", len(rows))
        return frame(RESULT, body + b"".join(pack(value) for row in rows for value in row))

    return spoil


def last_row(column, change):
    def apply(rows):
        rows[-1][column] = change(rows[-1][column])

    return apply


def flip_a_bit(value):
    return value[:-1] + bytes([value[-1] ^ 1])


def test_the_data_has_the_shapes_described(bench, ready_server):
    workloads = ["read", "append", "timeline", "comments", "subcolumn", "queue"]
    results = bench.results(*at(ready_server.cql_port), *workloads)
    db = ready_server.connect_cql("ColonnadeBench")
    for table, count in {
        "rows": 200,
        "sensors": results["append"]["calls"],
        "timelines": 100 * 200,
        "comments": 2 * 50,
        "fat": 200,
    }.items():
        assert db(f"SELECT COUNT(*) FROM cql_{table}") == [(count,)]
    [(_, *values)] = db("SELECT * FROM cql_rows WHERE key = 'key000000199'")
    assert [len(value) for value in set(values)] == [34] * 5
    assert db("SELECT place FROM cql_queue") == [(200,)]


def test_it_sends_what_the_manual_lists_and_drops_its_keyspace(bench, server):
    texts = set()

    def note(call, _):
        if call[4] in (QUERY, PREPARE):
            texts.add(call[13 : 13 + int.from_bytes(call[9:13], "big")].decode())

    with cql_relay(server, note) as port:
        status, output, _ = bench.run(*at(port), "--clients", "1", "blob-tag", "series", "trim")
    assert (status, f"127.0.0.1:{port}, CQL 3." in output) == (0, True)
    manual = " ".join((SOURCE / "docs/bench.md").read_text().split())
    assert {
        text.replace('IF NOT EXISTS "ColonnadeBench".', "") for text in texts if "cql_" in text
    } == set(re.findall(r"((?:CREATE|INSERT|DELETE|SELECT) [^;`]*cql_[^;`]*);", manual))
    assert "ColonnadeBench" not in server.connect().describe_keyspaces()


def test_a_wrong_result_is_caught(bench, ready_server):
    for workload, change, complaint in [
        ("read", list.pop, "the number of rows is 0, not 1"),
        ("read", last_row(8, flip_a_bit), "the value of column 5 is"),
        ("read", last_row(9, lambda _: None), "column 5 has no timestamp"),
        ("read", lambda rows: rows[0].append(b""), "bytes follow the last row"),
        ("comments", list.reverse, "the name of super column 1 is"),
        ("comments", last_row(8, lambda _: bytes(8)), "column 4 is from before this run"),
        ("subcolumn", last_row(0, flip_a_bit), "the name of column 1 is"),
        ("subcolumn", lambda _: "more", "it takes more than one page"),
        ("blob-read", last_row(1, flip_a_bit), "the value of column 1 is"),
        ("feed", last_row(1, flip_a_bit), "the value of column 1000 is"),
    ]:
        with cql_relay(ready_server, in_rows(change)) as port:
            errors = bench.failure(3, *at(port), "--seconds", "0.01", "--clients", "1", workload)
        assert errors.startswith(f"colonnade: {workload}: a wrong result for key ")
        assert complaint in errors


def test_a_write_must_be_acknowledged(bench, ready_server):
    for reply, status, complaint in [
        (frame(ERROR, b"\0\0\0\0\0\x04full"), 1, 'refused EXECUTE: "full"'),
        (frame(ERROR, b"\0\0\0\0\0\x09full"), 3, "not one reply to EXECUTE"),
        (frame(READY, VOID), 3, "not one reply to EXECUTE"),
        (frame(RESULT, ROWS), 3, "not one reply to EXECUTE"),
        (frame(RESULT, VOID, stream=7), 3, "not one reply to EXECUTE"),
        (frame(RESULT, VOID) + b"x", 3, "not one reply to EXECUTE"),
        (b"HTTP/1.1 400 Bad Request", 3, "not in CQL's native protocol"),
        (b"", 4, "the server closed it"),
    ]:

        def spoil(call, _, reply=reply):
            return reply if call[4] == EXECUTE else None

        with cql_relay(ready_server, spoil) as port:
            flags = "--seconds", "0.01", "--clients", "1", "append"
            assert complaint in bench.failure(status, *at(port), *flags)


def test_a_batch_is_unlogged_and_may_be_warned_of_as_by_cassandra(bench, ready_server):
    batches = []

    def warn(call, reply):
        if call[4] != BATCH:
            return None
        batches.append(struct.unpack_from(">BH", call, 9))
        return frame(RESULT, b"\0\1\0\5large" + reply[9:], flags=8)

    with cql_relay(ready_server, warn) as port:
        assert "queue" in bench.results(*at(port), "queue")
    assert sorted(batches) == [(1, 99), (1, 100), (1, 100), (1, 100)]


def test_the_wrong_port_is_named(bench, server):
    assert "use --api classic or 19.x" in bench.run(*at(server.port))[2]
    assert "use --api cql" in bench.run("--port", server.cql_port)[2]


def test_logins_and_tls(bench, new_server, tmp_path_factory, monkeypatch):
    certificate = Certificate(tmp_path_factory.mktemp("certificates"), "server")
    settings = certificate.settings() | {"Authenticator": SIMPLE}
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in settings.items())
    server = new_server(f"<Storage><Keyspaces>{SCHEMA}</Keyspaces>{elements}</Storage>")
    set_users(server, "ann=sé cret\nbob=sé cret", "ColonnadeBench=ann").start()
    plain = *at(server.cql_port), "--clients", "2", "append"
    sealed = *plain, "--tls-ca", certificate.path
    monkeypatch.setenv("COLONNADE_PASSWORD", "sé cret")
    assert "append" in bench.results(*sealed, "--user", "ann")
    assert "could not create the keyspace" in bench.failure(1, *sealed, "--user", "bob")
    assert "the password is wrong" in bench.failure(1, *sealed, "--user", "eve")
    assert "give --user" in bench.failure(1, *sealed)
    assert "needs TLS" in bench.failure(1, *plain)
