"""No bytes on a socket stop the server, or harm a row that they do not name."""

import contextlib
import socket

import pytest
from classic.cassandra import Cassandra
from thrift.protocol.TProtocol import TProtocolException
from thrift.Thrift import TException, TType

from support import EFFORT, v19
from support.client import DIALECTS, KEYSPACE, ONE, as_string, delete, encode, named, write
from support.raw import frame, i32
from support.recorded import fields
from support.server import FAMILIES, storage_conf

SERVICES = {"classic": Cassandra, "v19": v19.Cassandra}
BYTES = [
    b"",
    *[b"a"] * 10,  # so that calls often meet in one place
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
REFUSALS = ("InvalidRequestException", "NotFoundException", "TApplicationException")

# Where random values would never get past the first check: by a field's name, or by its struct's.
KEYSPACES = [KEYSPACE] * 6 + ["Made"]
FAMILY_NAMES = [*FAMILIES, "Hits", "People", "People", "Made"]
TYPES = [
    *["BytesType"] * 12,
    *["LongType", "UTF8Type", "DecimalType", v19.COUNTER, "ReversedType(IntegerType)"],
    *["CompositeType(BytesType,BooleanType)", "DynamicCompositeType(a=>AsciiType)", "Composite(("],
]
PLAUSIBLE = {
    "keyspace": KEYSPACES,
    "KsDef.name": [KEYSPACE, "Made"],
    **dict.fromkeys(["column_family", "cfmap", "cfname", "cfName", "CfDef.name"], FAMILY_NAMES),
    "mutation_map": FAMILY_NAMES,
    "property": ["cluster name", "config file", "keyspaces", "token map", "version"],
    **dict.fromkeys(["start_token", "end_token"], ("0", "1", "9" * 38)),
    **dict.fromkeys(["comparator_type", "subcomparator_type", "validation_class"], TYPES),
    **dict.fromkeys(["key_validation_class", "default_validation_class"], TYPES),
    "column_type": ["Standard", "Standard", "Super"],
    "strategy_class": ["SimpleStrategy", "NetworkTopologyStrategy"],
    **dict.fromkeys(["consistency_level", "commit_consistency_level"], (ONE,)),
    "serial_consistency_level": [v19.ttypes.ConsistencyLevel.SERIAL],
    "column_name": ["a", "a", "b"],
    "op": [v19.EQ] * 4 + [1, 2, 3, 4],
    **dict.fromkeys(["index_type", "default_time_to_live"], (0,)),
    "strategy_options": ["replication_factor", "1"],
}

# The fields of a struct that exclude each other.
CHOICES = {
    "SlicePredicate": [["column_names"], ["slice_range"]],
    "KeyRange": [["start_key", "end_key"], ["start_token", "end_token"]],
    "Mutation": [["column_or_supercolumn"], ["deletion"]],
    "ColumnOrSuperColumn": [
        ["column"],
        ["super_column"],
        ["counter_column"],
        ["counter_super_column"],
    ],
}


def methods(service):
    return [name for name in vars(service.Iface) if not name.startswith("_")]


def random_fields(rng, struct):
    """Leaves a field out now and then, and more often where the struct can do without it."""
    values = {}
    for name, *kind in fields(struct):
        key = f"{struct.__name__}.{name}"
        values[name] = random_value(rng, key if key in PLAUSIBLE else name, *kind)
    if struct.__name__ in CHOICES and rng.random() < 0.9:
        groups = [group for group in CHOICES[struct.__name__] if group[0] in values]
        groups.remove(rng.choice(groups))
        return values | {name: None for group in groups for name in group}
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
    if (
        name in PLAUSIBLE
        and kind not in (TType.MAP, TType.STRUCT, TType.LIST)
        and rng.random() < 0.95
    ):
        value = rng.choice(PLAUSIBLE[name])
        return value.encode() if details == "BINARY" else value
    match kind:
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
    return rng.choice(NUMBERS)


def random_call(rng, service):
    """Favours single writes, and seldom truncates, so that reads have something to find."""
    names = methods(service)
    (method,) = rng.choices(names, [{"insert": 5, "truncate": 0.1}.get(name, 1) for name in names])
    return method, *random_fields(rng, getattr(service, f"{method}_args")).values()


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
