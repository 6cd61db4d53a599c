"""No bytes on a socket stop the server, or harm a row that they do not name."""

import collections
import contextlib
import socket

import pytest
from classic.cassandra import Cassandra, ttypes
from thrift.protocol.TProtocol import TProtocolException
from thrift.Thrift import TApplicationException, TType

from support import EFFORT
from support.client import DIALECTS, KEYSPACE, ONE, as_string, delete, encode, named, write
from support.raw import frame, i32
from support.recorded import fields
from support.server import FAMILIES

METHODS = [name for name in vars(Cassandra.Iface) if not name.startswith("_")]
BYTES = [
    b"",
    b"a",
    b"b",
    b"\0",
    b"\xff\xfe",
    b"%s%n",
    bytes(8),
    b"\x7f" * 8,
    b"0",
    b"-1",
    b"9" * 50,
]
NUMBERS = [0, 1, 1, 1, 2, 5, 100, -1, 2**31 - 1, -(2**31)]
REFUSALS = (ttypes.InvalidRequestException, ttypes.NotFoundException, TApplicationException)

# Where random strings would never get past the first check.
PLAUSIBLE = {
    "keyspace": [KEYSPACE],
    "column_family": list(FAMILIES),
    "cfmap": list(FAMILIES),
    "mutation_map": list(FAMILIES),
    "property": ["cluster name", "config file", "keyspaces", "token map", "version"],
}


def random_fields(rng, struct):
    """Leaves a field out now and then, and more often where the struct can do without it."""
    values = {name: random_value(rng, name, *kind) for name, *kind in fields(struct)}
    for name in values:
        if rng.random() < (0.4 if is_optional(struct, values, name) else 0.01):
            values[name] = None
    return values


def is_optional(struct, values, name):
    try:
        struct(**{**values, name: None}).validate()
    except TProtocolException:
        return False
    return True


def random_value(rng, name, kind, details):
    match kind:
        case TType.STRING if name in PLAUSIBLE and rng.random() < 0.95:
            return rng.choice(PLAUSIBLE[name])
        case TType.STRING:
            return rng.choice(BYTES) if details == "BINARY" else as_string(rng.choice(BYTES))
        case TType.STRUCT:
            return details[0](**random_fields(rng, details[0]))
        case TType.LIST:
            return [random_value(rng, name, *details[:2]) for _ in range(rng.randrange(3))]
        case TType.MAP:
            return {
                random_value(rng, name, *details[:2]): random_value(rng, name, *details[2:4])
                for _ in range(rng.randrange(3))
            }
        case TType.BOOL:
            return rng.random() < 0.5
    return ONE if name == "consistency_level" and rng.random() < 0.9 else rng.choice(NUMBERS)


def random_call(rng):
    method = rng.choice(METHODS)
    return method, *random_fields(rng, getattr(Cassandra, f"{method}_args")).values()


def mutate(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        match rng.randrange(5):
            case 0:
                data[at : at + 1] = rng.randbytes(1)
            case 1:
                data[at : at + 1] = bytes([rng.randrange(17)])  # a type's code
            case 2:
                data[at : at + 4] = i32(rng.choice(NUMBERS))
            case 3:
                del data[at : at + rng.randint(1, 12)]
            case 4:
                data[at:at] = data[rng.randint(0, at) : at]
    return bytes(data)


def send_and_hang_up(server, data):
    """The server may answer or not, but must then close its end too."""
    client = server.connect()
    with contextlib.suppress(ConnectionError):
        client.socket.sendall(data)
        with contextlib.suppress(OSError):  # it has closed already
            client.socket.shutdown(socket.SHUT_WR)
        while client.socket.recv(1 << 16):
            pass
    client.close()


@pytest.fixture(autouse=True)
def _bystander(client):
    client.put("Standard", "bystander", b"c", b"v")
    yield
    assert client.row("Standard", "bystander") == {b"c": b"v"}


def test_well_formed_calls_with_random_arguments(server, rng):
    client = server.connect()
    served = collections.Counter()
    for _ in range(6000 * EFFORT):
        method, *arguments = random_call(rng)
        try:
            getattr(client, method)(*arguments)
            served[method] += 1
        except REFUSALS:
            assert client.protocol.header[0] == method
    assert set(served) == set(METHODS), "the arguments are too random to reach every method"


def test_mutated_calls(server, rng):
    for _ in range(3000 * EFFORT):
        dialect = rng.choice(list(DIALECTS.values()))
        call = random_call(rng)
        if rng.random() < 0.5:
            data = mutate(rng, encode(*call, **dialect))
        else:  # within a frame whose size is true
            body = encode(*call, versioned=dialect["versioned"])
            data = frame(mutate(rng, body), dialect["framed"])
        send_and_hang_up(server, data + encode(*random_call(rng), **dialect))


def test_random_bytes(server, rng):
    for _ in range(500 * EFFORT):
        lead = rng.choice([b"", b"\x80\x01\0\1", i32(rng.randrange(64))])
        send_and_hang_up(server, lead + rng.randbytes(rng.randrange(200)))


def test_truncated_batch_writes_nothing(server, client, dialect):
    changes = {
        "k": {"Super": [write(b"s", {b"c": b"v"})]},
        "bystander": {"Standard": [delete(9, named(b"c"))]},
    }
    call = encode("batch_mutate", KEYSPACE, changes, ONE, **dialect)
    for cut in range(len(call)):
        send_and_hang_up(server, call[:cut])
    assert client.row("Super", "k") == {}
