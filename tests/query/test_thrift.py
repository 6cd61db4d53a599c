"""CQL3 over the 19.x methods."""

import struct
import zlib

import pytest
from v19.cassandra import ttypes

from support.v19 import MARSHAL, ONE, Invalid

PLAIN, GZIP = ttypes.Compression.NONE, ttypes.Compression.GZIP


@pytest.fixture
def run(client19):
    def execute(text):
        return client19.execute_cql3_query(text.encode(), PLAIN, ONE)

    execute("CREATE TABLE t (k int PRIMARY KEY, v text, l list<text>)")
    return execute


def values_of(result):
    return [{column.name: column.value for column in row.columns} for row in result.rows]


def test_results_say_their_types_and_leave_null_unset(run):
    assert run("INSERT INTO t (k) VALUES (1)").type == ttypes.CqlResultType.VOID
    result = run("SELECT k, v FROM t")
    assert values_of(result) == [{b"k": b"\0\0\0\1", b"v": None}]
    assert result.schema.value_types == {b"k": f"{MARSHAL}Int32Type", b"v": f"{MARSHAL}UTF8Type"}
    assert values_of(run("UPDATE t SET v = 'x' WHERE k = 1 IF v = null")) == [{b"[applied]": b"\1"}]


def test_prepared_statements_take_collections_with_short_lengths(server, client19, run):
    prepared = client19.prepare_cql3_query(b"INSERT INTO t (k, l) VALUES (?, :items)", PLAIN)
    assert (prepared.count, prepared.variable_names) == (2, ["k", "items"])
    assert prepared.variable_types[1] == f"{MARSHAL}ListType({MARSHAL}UTF8Type)"
    items = b"\0\2" + b"\0\1a" + b"\0\2bc"
    server.connect19(None).execute_prepared_cql3_query(prepared.itemId, [bytes(4), items], ONE)
    assert values_of(run("SELECT l FROM t")) == [{b"l": items}]
    assert server.connect_cql("Library")("SELECT l FROM t") == [(["a", "bc"],)]
    for values, cause in (([bytes(4), items[:-1]], "2 bytes"), ([bytes(4)], "2 markers")):
        with pytest.raises(Invalid, match=cause):
            client19.execute_prepared_cql3_query(prepared.itemId, values, ONE)
    with pytest.raises(Invalid, match="prepare it again"):
        client19.execute_prepared_cql3_query(prepared.itemId ^ 1, [], ONE)


def test_a_prepared_id_is_for_the_types_that_its_markers_had(server, client19, run):
    text = b"UPDATE n SET v = ? WHERE k = 0"
    run("CREATE TABLE n (k int PRIMARY KEY, v int)")
    old = client19.prepare_cql3_query(text, PLAIN).itemId
    run("ALTER TABLE n ADD w int")
    client19.execute_prepared_cql3_query(old, [b"\0\0\0\5"], ONE)
    run("DROP TABLE n")
    run("CREATE TABLE n (k int PRIMARY KEY, v float)")
    for connect in server.connect19, lambda: server.restart().connect19():
        client = connect()
        assert client.prepare_cql3_query(text, PLAIN).itemId != old
        with pytest.raises(Invalid, match="prepare it again"):
            client.execute_prepared_cql3_query(old, [b"\0\0\0\5"], ONE)
    assert server.connect_cql("Library")("SELECT * FROM n") == []


def test_a_collection_that_short_lengths_cannot_hold_is_refused(run):
    run(f"INSERT INTO t (k, l) VALUES (1, ['{'x' * 70000}'])")
    with pytest.raises(Invalid, match="native protocol"):
        run("SELECT l FROM t")


def test_use_and_set_keyspace_are_one(client19, run):
    run("USE system")
    assert values_of(run("SELECT key FROM local")) == [{b"key": b"local"}]
    run('USE "Library"')
    client19.put("Standard", b"k", b"c", b"v")
    assert len(run('SELECT * FROM "Standard"').rows) == 1


def test_the_old_schema_tables_describe_families(run):
    where = "WHERE keyspace_name = 'Library' AND columnfamily_name = 't'"
    (family,) = values_of(
        run(f"SELECT key_aliases, is_dense FROM system.schema_columnfamilies {where}")
    )
    assert family == {b"key_aliases": b'["k"]', b"is_dense": b"\0"}
    columns = values_of(run(f"SELECT column_name, type FROM system.schema_columns {where}"))
    assert [tuple(column.values()) for column in columns] == [
        (b"k", b"partition_key"),
        (b"l", b"regular"),
        (b"v", b"regular"),
    ]


@pytest.mark.usefixtures("run")
def test_a_query_may_be_compressed(client19):
    result = client19.execute_cql3_query(zlib.compress(b"SELECT count(*) FROM t"), GZIP, ONE)
    assert values_of(result) == [{b"count": struct.pack(">q", 0)}]
    for query in (b"SELECT", zlib.compress(b" " * (17 << 20))):
        with pytest.raises(Invalid, match="zlib"):
            client19.execute_cql3_query(query, GZIP, ONE)


def test_cql2_is_refused_by_name(client19):
    client19.set_cql_version("3.0.0")
    for call in (
        lambda: client19.set_cql_version("2.0.0"),
        lambda: client19.execute_cql_query(b"SELECT 1", PLAIN),
        lambda: client19.prepare_cql_query(b"SELECT 1", PLAIN),
        lambda: client19.execute_prepared_cql_query(1, []),
    ):
        with pytest.raises(Invalid, match="CQL2"):
            call()
