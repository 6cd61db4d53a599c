"""Framing, headers and messages that are odd or wrong, each in every dialect."""

import time

import pytest
from classic.cassandra.ttypes import InvalidRequestException, KeyRange
from thrift.Thrift import TApplicationException, TMessageType, TType

from support.client import DIALECTS, KEYSPACE, ONE, as_dict, between, encode, parent, path
from support.raw import field, i32, message, record, string, string_field
from support.server import storage_conf

MB = 1 << 20

# The arguments of an insert of the column "c" in the row "k".
INSERT = [
    string_field(1, KEYSPACE.encode()),
    string_field(2, b"k"),
    field(TType.STRUCT, 3, record(string_field(5, b"c"), string_field(3, b"Standard"))),
    string_field(4, b"v"),
    field(TType.I64, 5, bytes(8)),
    field(TType.I32, 6, i32(ONE)),
]

# One field of each type, with ids that nothing has.
UNKNOWN = [
    field(TType.BOOL, 90, b"\1"),
    field(TType.BYTE, 91, b"\7"),
    field(TType.DOUBLE, 92, bytes(8)),
    field(TType.I16, 93, bytes(2)),
    field(TType.I32, 94, bytes(4)),
    field(TType.I64, -1, bytes(8)),
    string_field(96, b"\0\xff"),
    field(TType.STRUCT, 97, record(string_field(1, b"inner"))),
    field(TType.MAP, 98, bytes([TType.STRING, TType.STRUCT]) + i32(1) + string(b"k") + record()),
    field(TType.SET, 99, bytes([TType.I16]) + i32(2) + bytes(4)),
    field(TType.LIST, 32767, bytes([TType.LIST]) + i32(1) + bytes([TType.STRING]) + i32(0)),
]

# One call that the server decodes itself and one that it gives to the generated processor.
ARGUMENTS = {"insert": INSERT, "describe_keyspace": INSERT[:1]}


@pytest.fixture
def client(server, dialect):
    return server.connect(**dialect)


def exchange(client, method, data):
    client.socket.sendall(data)
    return getattr(client, f"recv_{method}")()


def assert_goes_on(client):
    assert client.row("Standard", "k") == {}


def test_dialects_share_a_port(server):
    clients = {name.encode(): server.connect(**dialect) for name, dialect in DIALECTS.items()}
    for name, client in clients.items():
        client.put("Standard", "k", name, b"")
    for client in clients.values():
        assert list(client.row("Standard", "k")) == sorted(clients)


@pytest.mark.parametrize("sync", ["periodic", "batch"])
def test_pipelined_calls_keep_their_order(new_server, dialect, sync):
    """Writes, reads, scans and refusals take different paths through the server."""
    client = new_server(storage_conf(CommitLogSync=sync)).start().connect(**dialect)
    whole = (parent("Standard"), between())
    rounds = range(100)
    calls = []
    for number in rounds:
        calls += [
            ("insert", KEYSPACE, "k", path("Standard", b"c"), b"%d" % number, number, ONE),
            ("get_slice", KEYSPACE, "k", *whole, ONE),
            ("get_range_slices", KEYSPACE, *whole, KeyRange("", ""), ONE),
            ("remove", KEYSPACE, "k", path("Nowhere"), number, ONE),
            ("describe_version",),
        ]
    client.socket.sendall(b"".join(encode(*it, seqid=n, **dialect) for n, it in enumerate(calls)))

    for number in rounds:
        client.recv_insert()
        assert as_dict(client.recv_get_slice()) == {b"c": b"%d" % number}
        assert as_dict(client.recv_get_range_slices()[0].columns) == {b"c": b"%d" % number}
        with pytest.raises(InvalidRequestException):
            client.recv_remove()
        client.recv_describe_version()
        assert client.protocol.header == ("describe_version", TMessageType.REPLY, number * 5 + 4)


def test_a_byte_at_a_time(client, dialect):
    data = message("insert", record(*UNKNOWN, *INSERT), **dialect)
    data += encode("get", KEYSPACE, "k", path("Standard", b"c"), ONE, **dialect)
    for byte in data:
        client.socket.sendall(bytes([byte]))
        time.sleep(0.001)
    client.recv_insert()
    assert client.recv_get().column.value == b"v"


def test_reply_repeats_any_sequence_id(client, dialect):
    for seqid in -(2**31), -1, 2**31 - 1:
        for method, fields in ARGUMENTS.items():
            exchange(client, method, message(method, record(*fields), seqid=seqid, **dialect))
            assert client.protocol.header == (method, TMessageType.REPLY, seqid)


def test_fields_in_any_order_among_unknown_ones(client, dialect, rng):
    expected = {}
    for number in range(20):
        name = b"%02d" % number
        place = [string_field(3, b"Standard"), string_field(5, name), *UNKNOWN]
        rng.shuffle(place)
        fields = [*INSERT[:2], field(TType.STRUCT, 3, record(*place)), *INSERT[3:], *UNKNOWN]
        rng.shuffle(fields)
        exchange(client, "insert", message("insert", record(*fields), **dialect))
        expected[name] = b"v"
    assert client.row("Standard", "k") == expected

    call = message("describe_keyspace", record(*UNKNOWN, INSERT[0], *UNKNOWN), **dialect)
    assert "Standard" in exchange(client, "describe_keyspace", call)


def test_fields_around_the_column_of_a_mutation(client, dialect):
    def mutate(name, in_entry=(), in_mutation=()):
        column = record(string_field(1, name), string_field(2, b"v"), field(TType.I64, 3, bytes(8)))
        entry = record(field(TType.STRUCT, 1, column), *in_entry)
        mutation = record(field(TType.STRUCT, 1, entry), *in_mutation)
        families = bytes([TType.STRING, TType.LIST]) + i32(1) + string(b"Standard")
        rows = bytes([TType.STRING, TType.MAP]) + i32(1) + string(b"k") + families
        rows += bytes([TType.STRUCT]) + i32(2) + mutation * 2
        call = message("batch_mutate", record(INSERT[0], field(TType.MAP, 2, rows)), **dialect)
        exchange(client, "batch_mutate", call)

    mutate(b"a")
    mutate(b"b", in_entry=UNKNOWN)
    mutate(b"c", in_mutation=UNKNOWN)
    with pytest.raises(InvalidRequestException, match="exactly one"):
        mutate(b"d", in_entry=[field(TType.STRUCT, 2, record())])
    with pytest.raises(InvalidRequestException, match="either"):
        mutate(b"e", in_mutation=[field(TType.STRUCT, 2, record())])
    assert client.row("Standard", "k") == dict.fromkeys([b"a", b"b", b"c"], b"v")


def test_messages_around_each_size_of_the_input_buffer(server, dialect):
    def insert(value):
        return encode("insert", KEYSPACE, "k", path("Standard", b"c"), value, 1, ONE, **dialect)

    for size in (edge + more for edge in (1024, 2048, 16384) for more in (-1, 0, 1)):
        client = server.connect(**dialect)
        assert client.row("Standard", "none") == {}
        value = b"v" * (size - len(insert(b"")))
        for calls in (1, 1, 3):
            client.socket.sendall(insert(value) * calls)
            for _ in range(calls):
                client.recv_insert()
            assert client.row("Standard", "k") == {b"c": value}


def test_argument_with_a_default_is_not_required(client, dialect):
    """As in Cassandra's generated code, even where the IDL says `required`."""
    mistyped = field(TType.BOOL, 6, b"\1")
    exchange(client, "insert", message("insert", record(*INSERT[:5], mistyped), **dialect))
    client.insert(KEYSPACE, "k", path("Standard", b"d"), b"w", 1, None)
    found = client.get_slice(KEYSPACE, "k", parent("Standard"), between(), None)
    assert as_dict(found) == {b"c": b"v", b"d": b"w"}
    client.remove(KEYSPACE, "k", path("Standard"), 2, None)
    assert client.row("Standard", "k") == {}


def test_unknown_method(client, dialect):
    with pytest.raises(TApplicationException, match="set_keyspace") as refusal:
        exchange(client, "insert", message("set_keyspace", record(*UNKNOWN), seqid=9, **dialect))
    assert refusal.value.type == TApplicationException.UNKNOWN_METHOD
    assert client.protocol.header == ("set_keyspace", TMessageType.EXCEPTION, 9)
    assert_goes_on(client)


@pytest.mark.parametrize("stand_in", [b"", b"\1"], ids=["missing", "mistyped"])
def test_required_field(client, dialect, stand_in):
    for method, fields in ARGUMENTS.items():
        for index in range(len(fields) - (method == "insert")):  # not its consistency level
            others = fields[:index] + fields[index + 1 :]
            wrong = stand_in and field(TType.BOOL, index + 1, stand_in)
            with pytest.raises(TApplicationException):
                exchange(client, method, message(method, record(wrong, *others), **dialect))
    assert_goes_on(client)


def test_required_field_inside_a_struct(client):
    with pytest.raises(TApplicationException):
        client.insert(KEYSPACE, "k", path(None, b"c"), b"v", 1, ONE)
    with pytest.raises(TApplicationException):
        client.get_slice(KEYSPACE, "k", parent("Standard"), between(start=None), ONE)
    assert_goes_on(client)


def nested_structs(depth):
    return field(TType.STRUCT, 99, b"") * depth + record() * depth


def nested_lists(depth):
    lists = (bytes([TType.LIST]) + i32(1)) * (depth - 1)
    return field(TType.LIST, 99, lists + bytes([TType.BYTE]) + i32(0))


@pytest.mark.parametrize("nested", [nested_structs, nested_lists])
def test_nesting(server, dialect, nested):
    for method, fields in ARGUMENTS.items():
        for depth in 65, 100_000:
            client = server.connect(**dialect)
            exchange(client, method, message(method, record(nested(60), *fields), **dialect))
            with pytest.raises(TApplicationException):
                exchange(client, method, message(method, record(nested(depth)), **dialect))
            assert client.at_end()


# Each starts a field, and claims a size that it does not have.
FALSE_SIZES = {
    "huge-string": field(TType.STRING, 1, i32(2**31 - 1)),
    "huge-list": field(TType.LIST, 99, bytes([TType.I64]) + i32(2**29)),
    "huge-list-of-structs": field(TType.LIST, 99, bytes([TType.STRUCT]) + i32(2**31 - 1)),
    "huge-map": field(TType.MAP, 99, bytes([TType.STRING, TType.STRING]) + i32(2**31 - 1)),
    "negative-string": field(TType.STRING, 1, i32(-1)),
    "negative-list": field(TType.LIST, 99, bytes([TType.BYTE]) + i32(-(2**31))),
    "negative-map": field(TType.MAP, 99, bytes([TType.I32, TType.I32]) + i32(-1)),
    "no-such-type": field(99, 1, b""),
}


@pytest.mark.parametrize("start", FALSE_SIZES.values(), ids=FALSE_SIZES)
def test_impossible_message_is_refused_without_waiting_for_the_rest(server, start):
    for dialect in DIALECTS.values():
        for method in ARGUMENTS:
            client = server.connect(**dialect)
            with pytest.raises(TApplicationException):
                exchange(client, method, message(method, start, **dialect))
    assert_goes_on(server.connect())


def test_message_limit(new_server, dialect):
    server = new_server(storage_conf(MaxMessageSizeInMB=1)).start()
    client = server.connect(**dialect)
    client.put("Standard", "fits", b"c", bytes(MB - 200))
    # The client reads only after it has sent everything, and must still learn why.
    with pytest.raises(TApplicationException, match="MaxMessageSizeInMB"):
        client.put("Standard", "k", b"c", bytes(8 * MB))
    assert client.at_end()
    assert_goes_on(server.connect())


def test_frame_past_the_default_limit_is_refused_at_its_header(server):
    client = server.connect(framed=True)
    with pytest.raises(TApplicationException, match="MaxMessageSizeInMB"):
        exchange(client, "insert", i32(64 * MB + 100) + message("insert", b""))
    assert client.at_end()


def test_frame_shorter_than_its_message(server):
    client = server.connect(framed=True)
    with pytest.raises(TApplicationException):
        exchange(client, "insert", message("insert", record(*INSERT)[:-1], framed=True))
    assert_goes_on(server.connect())


def test_a_reply_is_not_taken_for_a_call(server, client, dialect):
    data = message("insert", record(*INSERT), kind=TMessageType.REPLY, **dialect)
    with pytest.raises(TApplicationException):
        exchange(client, "insert", data)
    assert_goes_on(server.connect())


# What is sent, whether it passes for a frame, and the cause that the reply names.
STRANGERS = {
    "http": (b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", False, "binary protocol.*GET /"),
    "negative-frame": (i32(-5) + bytes(20), True, "larger than the limit"),
    "negative-name": (b"\x80\x01\0\1" + i32(-1) + bytes(20), False, "binary protocol"),
    "huge-name": (b"\x80\x01\0\1" + i32(2**31 - 1) + bytes(20), False, "binary protocol"),
    "compact": (b"\x82\x21\0\x10describe_version\0", False, "binary protocol"),
    "framed-compact": (string(b"\x82\x21\0\x10describe_version\0"), True, "binary protocol"),
}


@pytest.mark.parametrize(("data", "framed", "cause"), STRANGERS.values(), ids=STRANGERS)
def test_another_protocol_gets_one_reply_and_is_hung_up_on(server, data, framed, cause):
    client = server.connect(framed=framed)
    with pytest.raises(TApplicationException, match=cause) as refusal:
        exchange(client, "insert", data)
    assert refusal.value.type == TApplicationException.PROTOCOL_ERROR
    assert client.at_end()
    assert_goes_on(server.connect())


CF_DEF = [string_field(1, KEYSPACE.encode()), string_field(2, b"Odd")]


def items(kind, *values):
    return bytes([kind]) + i32(len(values)) + b"".join(values)


@pytest.mark.parametrize(
    "fields",
    [
        CF_DEF[:1],
        [*CF_DEF[:1], string_field(2, b"Odd\0er")],
        [*CF_DEF, string_field(8, b"\xff")],
        [*CF_DEF, field(TType.LIST, 13, items(TType.I32, i32(1)))],
        [*CF_DEF, field(TType.LIST, 13, items(TType.STRUCT, record(string_field(1, b"c"))))],
        [*CF_DEF, field(TType.MAP, 30, b"\x0b" + items(TType.I32, string(b"k") + i32(MB)))],
        [
            *CF_DEF,
            field(TType.MAP, 30, b"\x0b" + items(TType.STRING, string(b"k") + string(b"\0"))),
        ],
        [*CF_DEF, string_field(8, b"x" * 2 * MB)],
    ],
    ids=["no name", "NUL", "not UTF-8", "items", "column", "map type", "map text", "too large"],
)
def test_malformed_definition(client19, fields):
    method = "system_add_column_family"
    body = record(field(TType.STRUCT, 1, record(*fields)))
    with pytest.raises(TApplicationException, match=f"the arguments of {method}") as refusal:
        exchange(client19, method, message(method, body, framed=True))
    assert refusal.value.type == TApplicationException.PROTOCOL_ERROR
    assert "Odd" not in client19.families()
