"""A new type for keys or values strands no row."""

import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from v19.cassandra import ttypes

from support.client import KEYSPACE
from support.server import storage_conf
from support.v19 import ONE, Invalid, between, delete, family_def, parent, path, write

SERIAL = ttypes.ConsistencyLevel.SERIAL
LONG = (7).to_bytes(8, "big")


def by_file(server, attributes):
    taken, said = server.reload(storage_conf({"F": attributes}))
    return None if taken else said


def by_call(server, options):
    try:
        server.connect19().system_update_column_family(family_def("Made", **options))
    except Invalid as refusal:
        return refusal.why
    return None


@pytest.fixture
def server(new_server):
    server = new_server(storage_conf({"F": ""})).start()
    server.connect19().system_add_column_family(family_def("Made"))
    return server


@pytest.mark.parametrize(
    ("retype", "family", "change"),
    [
        (by_file, "F", 'KeyType="LongType"'),
        (by_file, "F", 'ValueType="LongType"'),
        (by_call, "Made", {"key_validation_class": "LongType"}),
        (by_call, "Made", {"default_validation_class": "LongType"}),
    ],
    ids=["file-key", "file-value", "call-key", "call-value"],
)
def test_a_type_that_a_row_does_not_suit_is_refused(server, client19, retype, family, change):
    for number in range(20):
        client19.put(family, number.to_bytes(8, "big"), b"c", LONG)
    # The one bad value is in the middle of a row of many pages.
    columns = [write(b"%05d" % it, b"text" if it == 2500 else LONG) for it in range(5000)]
    client19.batch_mutate({b"odd": {family: columns}}, ONE)
    refusal = retype(server, change)
    assert "from BytesType to LongType" in refusal
    assert 'row "odd"' in refusal
    client19.put(family, b"odd", b"more", b"text")

    client19.remove(b"odd", path(family), 2, ONE)
    assert retype(server, change) is None
    with pytest.raises(Invalid, match="failed validation as LongType"):
        client19.put(family, b"odd", b"c", b"text", 3)
    assert client19.row(family, LONG) == {b"c": LONG}


def test_the_type_of_one_column(server, client19):
    def described(**types):
        return {"column_metadata": [ttypes.ColumnDef(n.encode(), it) for n, it in types.items()]}

    assert by_call(server, described(a="UTF8Type", b="UTF8Type")) is None
    client19.put("Made", b"k", b"a", b"8 bytes!")
    client19.put("Made", b"k", b"b", b"text")
    assert 'column "b" cannot change' in by_call(server, described(a="UTF8Type", b="LongType"))
    assert "another meaning" in by_call(server, described(a="LongType", b="UTF8Type"))
    assert by_call(server, described(a="BytesType", b="UTF8Type")) is None
    assert by_call(server, described(a="LongType", b="UTF8Type")) is None
    strict = {"default_validation_class": "LongType"}
    assert by_call(server, strict | described(b="UTF8Type")) is None
    assert 'column "b" cannot change' in by_call(server, strict)


def test_a_value_keeps_its_meaning(server, client19):
    assert by_file(server, 'ValueType="LongType"') is None
    client19.put("F", b"k", b"c", LONG)
    assert "another meaning" in by_file(server, 'ValueType="DoubleType"')
    assert by_file(server, 'ValueType="IntegerType"') is None


def test_a_row_that_is_written_during_the_check_refuses_the_change(server, client19):
    """Either the write or the change is refused, whichever comes second."""
    columns = [write(b"%06d" % it, LONG) for it in range(50_000)]
    client19.batch_mutate({b"wide": {"F": columns}}, ONE)
    with ThreadPoolExecutor() as pool:
        for timestamp in range(1, 20, 2):
            change = pool.submit(by_file, server, 'ValueType="LongType"')
            time.sleep(timestamp / 2000)
            try:
                client19.put("F", b"late", b"c", b"text", timestamp)
            except Invalid:
                assert change.result() is None
            else:
                assert 'row "late"' in change.result()
            client19.remove(b"late", path("F"), timestamp + 1, ONE)
            assert by_file(server, "") is None


def test_super_columns_and_a_restart(new_server):
    shape = 'ColumnType="Super" CompareSubcolumnsWith="LongType"'
    server = new_server(storage_conf({"F": shape})).start()
    server.connect19().put("F", b"k", LONG, b"\xff", super_column=b"s")
    server.stop()
    server.configure(storage_conf({"F": f'{shape} ValueType="UTF8Type"'}))
    assert 'UTF8Type, which refuses the one in row "k"' in server.refusal()


def test_rows_that_the_release_stranded(new_server):
    """Version 0.1.0 stored the rows below, and was then given LongType for keys and values."""
    server = new_server()
    with tarfile.open(Path(__file__).with_name("stranded-rows.tar.xz")) as sample:
        sample.extractall(server.folder)
    classic, modern = server.start().connect(), server.connect19()
    assert set(modern.rows("F")) == {b"one", b"two", b"three", b"four", LONG}
    assert classic.row("F", "one") == modern.row("F", b"one") == {b"c": b"v"}
    assert len(modern.multiget_slice([b"two"], parent("F"), between(), ONE)[b"two"]) == 1

    with pytest.raises(Invalid, match="the row key"):
        modern.batch_mutate({b"one": {"F": [delete(2), write(b"c", LONG, 3)]}}, ONE)
    with pytest.raises(Invalid, match="the row key"):
        modern.cas(b"new", "F", [], [ttypes.Column(b"c", LONG, 1)], SERIAL, ONE)
    assert modern.row("F", b"one") == {b"c": b"v"}

    modern.remove(b"one", path("F"), 2, ONE)
    modern.remove(b"two", path("F", b"c"), 2, ONE)
    modern.batch_mutate({b"three": {"F": [delete(2)]}}, ONE)
    assert classic.get_key_range(KEYSPACE, "F", "four", "four", 9, ONE) == ["four"]
    assert {key for key, row in modern.rows("F").items() if row} == {b"four", LONG}
    assert by_file(server, "") is None
