"""No bytes on a socket stop the server, or harm a row that they do not name."""

import contextlib
import socket

import pytest
from classic.cassandra import Cassandra
from thrift.Thrift import TException

from support import EFFORT
from support.client import DIALECTS, KEYSPACE, ONE, delete, encode, named, write
from support.random_calls import NUMBERS, SERVICES, methods, random_call
from support.raw import frame, i32
from support.server import storage_conf

REFUSALS = ("InvalidRequestException", "NotFoundException", "TApplicationException")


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


def connect(server, service):
    return server.connect() if service is Cassandra else server.connect19()


def send_and_hang_up(client, data):
    """The server may answer or not, but must then close its end too."""
    with contextlib.suppress(ConnectionError):
        client.socket.sendall(data)
        with contextlib.suppress(OSError):  # it has closed already
            client.socket.shutdown(socket.SHUT_WR)
        while client.socket.recv(1 << 16):
            pass
    client.close()


@pytest.fixture(params=SERVICES)
def service(request):
    return SERVICES[request.param]


@pytest.fixture
def server(new_server):
    """Has a row that no call names, in a family that none names, since they may truncate."""
    more = """<ColumnFamily Name="People"><Column Name="a" Indexed="true"/></ColumnFamily>
              <ColumnFamily Name="Hits" ValueType="CounterColumnType"/>
              <ColumnFamily Name="Aside"/>"""
    server = new_server(storage_conf(in_keyspace=more)).start()
    server.connect().put("Aside", "bystander", b"c", b"v")
    yield server
    # Whatever the calls made of the schema, the server must be able to start from it.
    schema = server.connect19().describe_keyspaces()
    assert server.restart().connect19().describe_keyspaces() == schema
    assert server.connect().row("Aside", "bystander") == {b"c": b"v"}


def test_well_formed_calls_with_random_arguments(server, service, rng):
    client = connect(server, service)
    unserved = {method for method in methods(service) if "cql" not in method}
    for number in range(50_000 * EFFORT):
        method, *arguments = random_call(rng, service)
        try:
            getattr(client, method)(*arguments)
            unserved.discard(method)
            refusal = None
        except TException as error:
            refusal = type(error).__name__
        assert refusal in (None, *REFUSALS), f"{method}{arguments}"
        assert client.protocol.header[0] == method
        if number >= 6000 * EFFORT and not unserved:
            break
    assert not unserved, "the arguments are too random to reach every method"


def test_mutated_calls(server, service, rng):
    for _ in range(3000 * EFFORT):
        dialect = rng.choice(list(DIALECTS.values()))
        call, then = random_call(rng, service), random_call(rng, service)
        if rng.random() < 0.5:
            data = mutate(rng, encode(*call, service=service, **dialect))
        else:  # within a frame whose size is true
            body = encode(*call, service=service, versioned=dialect["versioned"])
            data = frame(mutate(rng, body), dialect["framed"])
        send_and_hang_up(connect(server, service), data + encode(*then, service=service, **dialect))


def test_random_bytes(server, service, rng):
    for _ in range(500 * EFFORT):
        lead = rng.choice([b"", b"\x80\x01\0\1", i32(rng.randrange(64))])
        send_and_hang_up(connect(server, service), lead + rng.randbytes(rng.randrange(200)))


def test_truncated_batch_writes_nothing(server, client, dialect):
    changes = {
        "k": {"Super": [write(b"s", {b"c": b"v"})]},
        "bystander": {"Aside": [delete(9, named(b"c"))]},
    }
    call = encode("batch_mutate", KEYSPACE, changes, ONE, **dialect)
    for cut in range(len(call)):
        send_and_hang_up(server.connect(), call[:cut])
    assert client.row("Super", "k") == {}
