"""Random calls give the same answers on a cluster as on the embedded store."""

import itertools
import struct

import pytest
from v19.cassandra import ttypes

from support import EFFORT, cassandra, v19
from support.server import storage_conf
from support.v19 import ONE, between, delete, family_def, named, parent, write

WORDS = [b"a", b"A", b"ab", b"aB", b"b", b"\xc3\xa9", b"\xc3\x89", b"z"]
LONGS = [struct.pack(">q", n) for n in (-(2**63), -300, -1, 0, 1, 2, 255, 2**40)]
BLOBS = [b"\0", b"\0\0", b"a", b"a\0", b"\x7f", b"\x80", b"\xff", b"\xff\xff"]
INTEGERS = [b"\x80\0", b"\xff", b"\0", b"\1", b"\0\x80", b"\1\0\0"]
SYNONYMS = [b"\xff", b"\xff\xff", b"\1", b"\0\1"]
UUIDS = [bytes([a]) * 8 + bytes([b]) * 8 for a in (0, 0x7F, 0x80) for b in (1, 0x7F, 0x80)]


def composite(*parts, end=0):
    ends = [0] * (len(parts) - 1) + [end]
    return b"".join(
        struct.pack(f">H{len(p)}sb", len(p), p, e) for p, e in zip(parts, ends, strict=True)
    )


COMPOSITES = [composite(word, end=end) for word in WORDS[:3] for end in (-1, 0, 1)] + [
    composite(word, number) for word in (b"", *WORDS[:3]) for number in LONGS[2:4]
]

NAMES = {
    "BytesType": BLOBS,
    "DateType": LONGS,
    "ReversedType(LongType)": LONGS,
    "IntegerType": INTEGERS,
    "LexicalUUIDType": UUIDS,
    "CaseInsensitiveType": WORDS,
    "ReversedType(CaseInsensitiveType)": WORDS,
    "CompositeType(UTF8Type,ReversedType(LongType))": COMPOSITES,
    "CompositeType(CaseInsensitiveType,LongType)": COMPOSITES,
}
SHAPES = [(comparator,) for comparator in NAMES] + [
    ("BytesType", "ReversedType(LongType)"),
    ("ReversedType(LongType)", "LexicalUUIDType"),
    ("IntegerType", "IntegerType"),
    ("CaseInsensitiveType", "CaseInsensitiveType"),
    ("CompositeType(UTF8Type,ReversedType(LongType))", "CaseInsensitiveType"),
]
KEYS = [b"k%d" % n for n in range(6)] + [b"\0", b"\xff\xfe"]


@pytest.fixture
def twins(new_server, node, keyspace):
    """Makes a family in both stores, and returns a client of each."""

    def make(**options):
        config = storage_conf(Partitioner="Murmur3Partitioner")
        embedded = new_server(config).start()
        front = new_server("<Storage><Keyspaces/></Storage>").start("--cluster", node.contact_point)
        clients = [server.connect19(None) for server in (embedded, front)]
        for client in clients:
            family = family_def("F", keyspace, **options)
            client.system_add_keyspace(v19.keyspace_def(keyspace, family))
            client.set_keyspace(keyspace)
        return clients

    return make


def answer(client, method, *args):
    try:
        return getattr(client, method)(*args)
    except ttypes.InvalidRequestException as error:
        return error.why


def agree(clients, method, *args):
    embedded, cluster = (answer(client, method, *args) for client in clients)
    assert cluster == embedded, (method, args)
    return embedded


class Calls:
    """Makes the arguments of calls on a family of this shape."""

    def __init__(self, rng, shape):
        self.rng = rng
        self.levels = [NAMES[comparator] for comparator in shape]
        self.clock = itertools.count(1)

    def timestamp(self):
        """Each is unique, though often in the past: the two stores break ties differently."""
        tick = next(self.clock)
        return (tick - self.rng.randrange(40)) * 10**6 + tick

    def place(self):
        """Returns a super column or None, and the names in that."""
        if len(self.levels) > 1 and self.rng.random() < 0.5:
            return self.rng.choice(self.levels[0]), self.levels[1]
        return None, self.levels[0]

    def bound(self, names):
        return self.rng.choice([b""] * (len(names) // 2) + names)

    def predicate(self, names):
        if self.rng.random() < 0.3:
            return named(*self.rng.choices(names, k=self.rng.randrange(5)))
        count = self.rng.choice([0, 1, 2, 3, v19.ALL])
        return between(self.bound(names), self.bound(names), self.rng.random() < 0.5, count)

    def mutation(self):
        if self.rng.random() < 0.1:
            super_column, names = self.place()
            predicate = self.predicate(names) if self.rng.random() < 0.8 else None
            return delete(self.timestamp(), predicate, super_column)
        value = self.rng.randbytes(self.rng.randrange(3))
        for names in reversed(self.levels[1:]):
            value = {self.rng.choice(names): value}
        return write(self.rng.choice(self.levels[0]), value, self.timestamp())

    def key_range(self):
        count = self.rng.choice([1, 3, 100])
        if self.rng.random() < 0.5:
            return ttypes.KeyRange(self.bound(KEYS), self.bound(KEYS), count=count)
        tokens = [str(n * 2**61) for n in range(-4, 4)]
        start, end = self.rng.choices(tokens, k=2)
        return ttypes.KeyRange(start_token=start, end_token=end, count=count)


@pytest.mark.parametrize("shape", SHAPES, ids="/".join)
def test_writes_and_reads(twins, rng, shape):
    options = {"column_type": "Super", "subcomparator_type": shape[1]} if len(shape) > 1 else {}
    clients = twins(comparator_type=shape[0], **options)
    calls = Calls(rng, shape)
    found = 0
    for _ in range(int(20 * EFFORT**0.5)):
        rows = {key: {"F": [calls.mutation() for _ in range(4)]} for key in rng.sample(KEYS, 2)}
        agree(clients, rng.choice(["batch_mutate", "atomic_batch_mutate"]), rows, ONE)
        super_column, names = calls.place()
        where = parent("F", super_column), calls.predicate(names), ONE
        entries = agree(clients, "multiget_slice", KEYS, *where)
        found += isinstance(entries, dict) and any(entries.values())
        agree(clients, "get_count", rng.choice(KEYS), *where)
        ranges = [ttypes.ColumnSlice(calls.bound(names), calls.bound(names)) for _ in range(2)]
        ranges += [ttypes.ColumnSlice(name, name) for name in rng.choices(names, k=3)]
        request = ttypes.MultiSliceRequest(
            rng.choice(KEYS), where[0], rng.sample(ranges, 3), rng.random() < 0.5, 4, ONE
        )
        agree(clients, "get_multi_slice", request)
    assert found


def test_scans_and_indexes(twins, rng):
    """No row is emptied, since only the embedded store would go on showing it."""
    columns = [
        v19.indexed(b"a"),
        v19.indexed(b"n", "IntegerType"),
        ttypes.ColumnDef(b"z", "UTF8Type"),
    ]
    clients = twins(column_metadata=columns)
    values = {b"a": [b"", b"x", b"\xff"], b"b": [b"x", b"y"], b"n": SYNONYMS, b"z": WORDS}
    calls = Calls(rng, ["BytesType"])
    found = 0
    for _ in range(int(30 * EFFORT**0.5)):
        changes = [write(name, rng.choice(values[name]), calls.timestamp()) for name in values]
        changes.append(delete(calls.timestamp(), named(rng.choice([b"a", b"n"]))))
        agree(clients, "batch_mutate", {rng.choice(KEYS): {"F": changes}}, ONE)

        filters = [
            ttypes.IndexExpression(
                name, rng.choice([v19.EQ] * 4 + [1, 2, 3, 4]), rng.choice(values[name])
            )
            for name in rng.sample(list(values), rng.randint(1, 2))
        ]
        predicate = calls.predicate(list(values))
        clause = ttypes.IndexClause(filters, calls.bound(KEYS), rng.choice([1, 100]))
        rows = agree(clients, "get_indexed_slices", parent("F"), clause, predicate, ONE)
        found += isinstance(rows, list) and bool(rows)
        keys = calls.key_range()
        agree(clients, "get_paged_slice", "F", keys, calls.bound(list(values)), ONE)
        keys.row_filter = rng.choice([None, filters])
        agree(clients, "get_range_slices", parent("F"), predicate, keys, ONE)
    assert found
    agree(clients, "describe_splits_ex", "F", "0", "0", 3)


def test_scans_in_the_order_of_keys(new_server):
    config = storage_conf(Partitioner="ByteOrderedPartitioner")
    with cassandra.running(partitioner="ByteOrdered") as ring:
        front = new_server(config).start(*cassandra.cluster_flags(*ring.nodes))
        clients = [server.connect19() for server in (new_server(config).start(), front)]
        agree(clients, "batch_mutate", {k: {"Standard": [write(k, k)]} for k in BLOBS}, ONE)
        assert list(clients[1].rows("Standard")) == BLOBS
        for start, end in itertools.product([b"", b"b", *BLOBS[::3]], repeat=2):
            tokens = ttypes.KeyRange(start_token=start.hex(), end_token=end.hex())
            for keys in ttypes.KeyRange(start, end, count=3), tokens:
                agree(clients, "get_range_slices", parent("Standard"), between(), keys, ONE)
            agree(clients, "describe_splits_ex", "Standard", start.hex(), end.hex(), 2)


def test_rows_and_super_columns_of_many_pages(twins):
    clients = twins(column_type="Super", comparator_type="LongType")
    supers = {struct.pack(">q", n): {b"c": b"%d" % n} for n in range(2100)}
    supers[struct.pack(">q", 7)] = {b"%05d" % n: b"v" for n in range(4100)}
    agree(clients, "batch_mutate", {b"k": {"F": [write(*each) for each in supers.items()]}}, ONE)
    rows = {b"r%d" % n: {"F": [write(LONGS[0], {b"c": b"v"})]} for n in range(1100)}
    agree(clients, "batch_mutate", rows, ONE)

    for reverse, count in itertools.product([False, True], [9, v19.ALL]):
        entries = agree(
            clients, "get_slice", b"k", parent("F"), between(b"", b"", reverse, count), ONE
        )
        assert len(entries) == min(count, 2100)
    assert (
        len(agree(clients, "get_slice", b"k", parent("F"), named(*list(supers)[:450]), ONE)) == 450
    )
    wide = parent("F", struct.pack(">q", 7))
    assert agree(clients, "get_count", b"k", wide, between(), ONE) == 4100
    assert len(agree(clients, "multiget_count", [b"k", *rows], parent("F"), between(), ONE)) == 1101
    everything = ttypes.KeyRange(b"", b"", count=5000)
    assert (
        len(agree(clients, "get_range_slices", parent("F"), between(count=1), everything, ONE))
        == 1101
    )
