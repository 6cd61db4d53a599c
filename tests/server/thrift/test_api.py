"""Each call that reads or writes rows. The recorded cases hold the finer points of order."""

import concurrent.futures

import pytest
from classic.cassandra.ttypes import (
    Column,
    ColumnOrSuperColumn,
    ConsistencyLevel,
    InvalidRequestException,
    KeyRange,
    Mutation,
    NotFoundException,
)

from support.client import (
    KEYSPACE,
    ONE,
    as_dict,
    as_string,
    between,
    delete,
    entry,
    named,
    parent,
    path,
    write,
)
from support.server import storage_conf

MB = 1 << 20


def test_insert_get_remove(client):
    place = path("Standard", b"title")
    client.insert(KEYSPACE, "book", place, b"Atlas", 7, ONE)
    assert client.get(KEYSPACE, "book", place, ONE).column == Column(b"title", b"Atlas", 7)
    client.remove(KEYSPACE, "book", place, 6, ONE)
    assert client.row("Standard", "book") == {b"title": b"Atlas"}
    client.remove(KEYSPACE, "book", place, 7, ONE)
    with pytest.raises(NotFoundException):
        client.get(KEYSPACE, "book", place, ONE)


def test_batch_insert_slice_and_count(client):
    shelves = {b"east": {b"a": b"1", b"b": b"2", b"c": b""}, b"west": {b"z": b"3"}}
    families = {
        "Super": [entry(*shelf) for shelf in shelves.items()],
        "Standard": [entry(b"floor", b"2")],
    }
    client.batch_insert(KEYSPACE, "hall", families, ONE)

    assert client.row("Standard", "hall") == {b"floor": b"2"}
    assert list(client.row("Super", "hall", reverse=True).items()) == [*shelves.items()][::-1]
    east = parent("Super", b"east")
    assert as_dict(client.get_slice(KEYSPACE, "hall", east, named(b"b", b"x"), ONE)) == {b"b": b"2"}
    assert client.get_count(KEYSPACE, "hall", parent("Super"), ONE) == 2
    assert client.get_count(KEYSPACE, "hall", east, ONE) == 3


def test_batch_mutate_writes_and_deletes_together(client):
    client.put("Super", "a", b"old", b"1", super_column=b"gone")
    changes = {
        "a": {"Super": [delete(2, super_column=b"gone"), write(b"kept", {b"new": b"2"}, 2)]},
        "b": {"Standard": [write(b"x", b"late", 3), write(b"x", b"early", 2)]},
    }
    client.batch_mutate(KEYSPACE, changes, ONE)
    assert client.row("Super", "a") == {b"kept": {b"new": b"2"}}
    assert client.row("Standard", "b") == {b"x": b"late"}


def test_multigets_answer_each_key_once(client, monkeypatch):
    client.put("Standard", "here", b"c", b"v")
    keys = ["here", "absent", "here"]
    # A dict would hide a key that came twice.
    sizes = []
    read_header = client.protocol.readMapBegin

    def note_size():
        header = read_header()
        sizes.append(header[2])
        return header

    monkeypatch.setattr(client.protocol, "readMapBegin", note_size)
    assert client.multiget(KEYSPACE, keys, path("Standard", b"c"), ONE) == {
        "here": entry(b"c", b"v"),
        "absent": ColumnOrSuperColumn(),
    }
    assert client.multiget_slice(KEYSPACE, keys, parent("Standard"), between(), ONE) == {
        "here": [entry(b"c", b"v")],
        "absent": [],
    }
    assert sizes == [2, 2]


def test_scans_differ_on_deleted_rows(new_server):
    client = new_server(storage_conf(Partitioner="OrderPreservingPartitioner")).start().connect()
    for key in "abcd":
        client.put("Standard", key, b"c", b"v")
    client.remove(KEYSPACE, "b", path("Standard"), 2, ONE)
    scan = (KEYSPACE, parent("Standard"), between())

    rows = client.get_range_slices(*scan, KeyRange("a", "c"), ONE)
    assert [(row.key, len(row.columns)) for row in rows] == [("a", 1), ("b", 0), ("c", 1)]
    assert client.get_range_slice(*scan, "a", "c", 100, ONE) == rows
    assert client.get_key_range(KEYSPACE, "Standard", "a", "c", 100, ONE) == ["a", "c"]


@pytest.mark.parametrize("partitioner", ["Random", "OrderPreserving", "CollatingOrderPreserving"])
def test_row_keys_hold_any_bytes(new_server, partitioner):
    client = new_server(storage_conf(Partitioner=f"{partitioner}Partitioner")).start().connect()
    raw = [b"\0", b"\0\0", b"a", b"a\0", b"a\0b", b"\xff", b"\xff\0", "é".encode(), b"k" * 65535]
    rows = {as_string(key): {b"key": key} for key in raw}
    changes = {key: {"Standard": [write(b"key", row[b"key"])]} for key, row in rows.items()}
    client.batch_mutate(KEYSPACE, changes, ONE)

    got = client.multiget_slice(KEYSPACE, list(rows), parent("Standard"), between(), ONE)
    assert {key: as_dict(entries) for key, entries in got.items()} == rows
    assert sorted(client.get_key_range(KEYSPACE, "Standard", "", "", 100, ONE)) == sorted(rows)


def test_every_consistency_level_is_served(client):
    for name, level in ConsistencyLevel._NAMES_TO_VALUES.items():
        client.insert(KEYSPACE, name, path("Standard", b"c"), b"v", 1, level)
        assert client.row("Standard", name) == {b"c": b"v"}


def test_large_values_and_wide_rows(server, dialect, rng):
    client = server.connect(**dialect)
    value = rng.randbytes(5 * MB)
    client.put("Standard", "large", b"c", value)
    assert client.row("Standard", "large") == {b"c": value}

    wide = {b"%05d" % number: b"v" for number in range(5000)}
    client.batch_insert(KEYSPACE, "wide", {"Super": [entry(b"all", wide)]}, ONE)
    assert list(client.row("Super", "wide")[b"all"]) == list(wide)


def test_reply_past_the_limit_is_refused(new_server):
    client = new_server(storage_conf(MaxReplySizeInMB=1)).start().connect()
    for name in b"a", b"b", b"c":
        client.put("Standard", "k", name, bytes(MB * 2 // 5))
    whole = (parent("Standard"), between())
    for call in (
        lambda: client.get_slice(KEYSPACE, "k", *whole, ONE),
        lambda: client.multiget_slice(KEYSPACE, ["k"], *whole, ONE),
        lambda: client.get_range_slices(KEYSPACE, *whole, KeyRange("", ""), ONE),
    ):
        with pytest.raises(InvalidRequestException, match="MaxReplySizeInMB"):
            call()
    assert list(client.row("Standard", "k", count=2)) == [b"a", b"b"]


def test_highest_timestamp_wins_among_concurrent_writers(server, rng):
    timestamps = rng.sample(range(10**6), 1600)
    clients = [server.connect() for _ in range(8)]

    def work(number):
        for turn, timestamp in enumerate(timestamps[number::8]):
            clients[number].put("Standard", "hot", b"%d" % turn, b"%d" % timestamp, timestamp)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert clients[0].row("Standard", "hot") == {
        b"%d" % turn: b"%d" % max(timestamps[turn * 8 : turn * 8 + 8]) for turn in range(200)
    }


# A fault in the middle of a batch: its family, the mutation, and a word of the cause.
FAULTS = {
    "unknown-family": ("Nowhere", write(b"c", b"v"), "family"),
    "name-of-wrong-type": ("Longs", write(b"short", b"v"), "8 bytes"),
    "super-name-of-wrong-type": ("Super", write(b"\xff", {b"c": b"v"}), "UTF-?8"),
    "empty-name": ("Standard", write(b"", b"v"), "empty"),
    "long-name": ("Standard", write(b"n" * 65536, b"v"), "65,?535"),
    "column-in-super-family": ("Super", write(b"c", b"v"), "super.column"),
    "super-column-in-standard-family": ("Longs", write(b"s", {b"c": b"v"}), "super.column"),
    "empty-mutation": ("Longs", Mutation(), "mutation"),
}


@pytest.mark.parametrize(("family", "mutation", "cause"), FAULTS.values(), ids=FAULTS)
def test_bad_batch_is_explained_and_writes_nothing(client, family, mutation, cause):
    good = {"Standard": [write(b"c", b"v")]}
    with pytest.raises(InvalidRequestException, match=f"(?i){cause}") as refusal:
        client.batch_mutate(KEYSPACE, {"a": good, "b": {family: [mutation]}, "c": good}, ONE)
    assert KEYSPACE in refusal.value.why
    assert family in refusal.value.why
    assert len(refusal.value.why) < 1000
    assert client.get_key_range(KEYSPACE, "Standard", "", "", 10, ONE) == []


LONG_1, LONG_2 = (number.to_bytes(8, "big") for number in (1, 2))

# A call on the family Longs, without its keyspace and level, and a word of the cause.
REFUSALS = {
    "empty-key": ("insert", ("", path("Longs", LONG_1), b"v", 1), "key"),
    "long-key": ("insert", ("k" * 65536, path("Longs", LONG_1), b"v", 1), "65,?535"),
    "no-column": ("get", ("k", path("Longs")), "column"),
    "bad-name": ("remove", ("k", path("Longs", b"abc"), 1), "8 bytes"),
    "bad-bound": ("get_slice", ("k", parent("Longs"), between(b"abc")), "8 bytes"),
    "bounds-backwards": ("get_slice", ("k", parent("Longs"), between(LONG_2, LONG_1)), "start"),
    "negative-count": ("get_slice", ("k", parent("Longs"), between(count=-1)), "count"),
    "not-super": ("get_count", ("k", parent("Longs", b"s")), "super.column"),
    "bad-token": (
        "get_range_slices",
        (parent("Longs"), between(), KeyRange(start_token="x", end_token="1")),
        "token",
    ),
}


@pytest.mark.parametrize(("method", "arguments", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_refusal_names_keyspace_family_and_cause(client, method, arguments, cause):
    with pytest.raises(InvalidRequestException, match=f"(?i){cause}") as refusal:
        getattr(client, method)(KEYSPACE, *arguments, ONE)
    assert KEYSPACE in refusal.value.why
    assert "Longs" in refusal.value.why


def test_unknown_keyspace_and_level_are_named(client):
    place = path("Standard", b"c")
    with pytest.raises(InvalidRequestException, match="Elsewhere"):
        client.get("Elsewhere", "k", place, ONE)
    with pytest.raises(InvalidRequestException, match=r"(?i)consistency.*99|99.*consistency"):
        client.insert(KEYSPACE, "k", place, b"v", 1, 99)
    assert client.row("Standard", "k") == {}


@pytest.mark.parametrize("name", [b"Standard\0x", b"\xff\xfe"], ids=["nul", "not-utf8"])
def test_refusal_is_text_whatever_it_quotes(client, name):
    with pytest.raises(InvalidRequestException) as refusal:
        client.put(as_string(name), "k", b"c", b"v")
    assert refusal.value.why.isprintable()
