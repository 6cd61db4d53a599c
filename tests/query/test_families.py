"""Thrift's families as tables, and tables as Thrift's families."""

import re
import struct

import pytest

from support import v19
from support.v19 import ONE, Invalid

CONFIG = """<Storage><Keyspaces><Keyspace Name="Library">
  <ColumnFamily Name="Posts" ColumnType="Super" CompareWith="UTF8" CompareSubcolumnsWith="UTF8"
                KeyType="UTF8" ValueType="UTF8"/>
  <ColumnFamily Name="Users" CompareWith="UTF8" KeyType="UTF8" ValueType="UTF8">
    <Column Name="born" ValueType="Long" Indexed="true"/><Column Name="Mail" ValueType="UTF8"/>
  </ColumnFamily>
  <ColumnFamily Name="Grid" CompareWith="Composite(Int32,Reversed(UTF8))"
                KeyType="Composite(UTF8,Int32)"/>
  <ColumnFamily Name="Hits" ColumnType="Super" ValueType="CounterColumnType"/>
  <ColumnFamily Name="Brief" DefaultTTLSeconds="500"/>
</Keyspace></Keyspaces></Storage>"""


@pytest.fixture
def server(new_server):
    return new_server(CONFIG).start()


@pytest.fixture
def db(server):
    return server.connect_cql("Library")


def composite(*parts):
    return b"".join(struct.pack(">H", len(part)) + part + b"\0" for part in parts)


def int32(number):
    return struct.pack(">i", number)


def test_super_columns_go_both_ways(db, client19):
    client19.put("Posts", b"blog", b"title", b"Hello", super_column=b"first")
    db("""INSERT INTO "Posts" (key, column1, column2, value)
          VALUES ('blog', 'first', 'by', 'me')""")
    db("""UPDATE "Posts" SET value = 'Bye' WHERE key = 'blog' AND column1 = 'last'
          AND column2 = 'title'""")
    posts = {b"first": {b"by": b"me", b"title": b"Hello"}, b"last": {b"title": b"Bye"}}
    assert client19.row("Posts", b"blog") == posts
    assert db("""SELECT column1, value FROM "Posts" WHERE column2 = 'title' ALLOW FILTERING""") == [
        ("first", "Hello"),
        ("last", "Bye"),
    ]
    db("""DELETE FROM "Posts" WHERE key = 'blog' AND column1 = 'first'""")
    assert client19.row("Posts", b"blog") == {b"last": {b"title": b"Bye"}}
    assert "column2" in db.refusal(
        """INSERT INTO "Posts" (key, column1, value) VALUES ('a', 'b', '')"""
    )


def test_a_condition_on_a_super_column(db):
    insert = """INSERT INTO "Posts" (key, column1, column2, value) VALUES ('k', 's', 'c', ?)
                IF NOT EXISTS"""
    assert db(insert, "one") == [(True,)]
    assert db(insert, "two") == [(False, "k", "s", "c", "one")]


def test_described_columns_are_named_and_the_rest_is_cells(db, client19):
    db("""INSERT INTO "Users" (key, born, "Mail") VALUES ('ann', 1985, 'a@example.org')""")
    client19.put("Users", b"ann", b"nickname", b"A")
    assert db('SELECT * FROM "Users" WHERE born = 1985') == [("ann", "a@example.org", 1985)]
    assert client19.find("Users", b"born", struct.pack(">q", 1985)) == [b"ann"]
    cells = """SELECT column1, value FROM "Users" WHERE key = 'ann' AND column1 > 'c'"""
    assert db(cells) == [("nickname", b"A")]
    bad = """INSERT INTO "Users" (key, column1, value) VALUES ('ann', 'born', 0x01)"""
    assert "failed validation" in db.refusal(bad)
    assert 'there is "Mail"' in db.refusal('SELECT mail FROM "Users"')


def test_composites_are_split_into_columns(db, client19):
    key = composite(b"k", int32(7))
    client19.put("Grid", key, composite(int32(1)), b"prefix")
    db("""INSERT INTO "Grid" (key, key2, column1, column2, value) VALUES ('k', 7, 1, 'a', 0x01)""")
    db("""INSERT INTO "Grid" (key, key2, column1, column2, value) VALUES ('k', 7, 1, 'b', 0x02)""")
    assert db('SELECT * FROM "Grid"', fetch=1) == [
        ("k", 7, 1, None, b"prefix"),
        ("k", 7, 1, "b", b"\2"),
        ("k", 7, 1, "a", b"\1"),
    ]
    assert client19.row("Grid", key)[composite(int32(1), b"a")] == b"\1"


def test_counters_and_default_ttls_are_shared(db, client19):
    client19.bump("Hits", b"k", b"c", 5, super_column=b"s")
    db('UPDATE "Hits" SET value = value - 2 WHERE key = 0x6b AND column1 = 0x73 AND column2 = 0x63')
    assert client19.row("Hits", b"k") == {b"s": {b"c": 3}}
    db('INSERT INTO "Brief" (key, column1, value) VALUES (0x6b, 0x63, 0x)')
    assert client19.get(b"k", v19.path("Brief", b"c"), ONE).column.ttl == 500
    assert 400 < db('SELECT ttl(value) FROM "Brief"')[0][0] <= 500


def test_names_given_in_cql_outlast_the_file_and_thrift(server, db, client19):
    db('ALTER TABLE "Posts" RENAME column1 TO post AND value TO body')
    client19.system_update_column_family(client19.families()["Posts"])
    db.close()
    again = server.restart().connect_cql("Library")
    assert again('SELECT post, column2, body FROM "Posts"') == []


def test_the_file_keeps_what_it_declares(db):
    assert "storage-conf.xml" in db.refusal('DROP TABLE "Posts"')
    assert "storage-conf.xml" in db.refusal('DROP INDEX "Users_born_idx"')
    assert "storage-conf.xml" in db.refusal('DROP KEYSPACE "Library"')


@pytest.fixture
def table(db):
    db("""CREATE TABLE t (k text, c int, s text static, v int, tags set<int>, PRIMARY KEY (k, c))
          WITH CLUSTERING ORDER BY (c DESC)""")
    db("INSERT INTO t (k, c, s, v, tags) VALUES ('k', 1, 'shared', 5, {2, -1})")


@pytest.mark.usefixtures("table")
def test_a_table_is_cells_to_thrift(db, client19):
    assert list(client19.row("t", b"k").items()) == [
        (b"\xff\xff" + composite(b"", b"s"), b"shared"),
        (composite(int32(1), b""), b""),
        (composite(int32(1), b"tags", int32(-1)), b""),
        (composite(int32(1), b"tags", int32(2)), b""),
        (composite(int32(1), b"v"), int32(5)),
    ]
    client19.put("t", b"k", composite(int32(2), b"v"), int32(6))
    assert db("SELECT c, s, v FROM t") == [(2, "shared", 6), (1, "shared", 5)]


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize(
    ("name", "value"),
    [
        (composite(int32(1)), b""),
        (composite(int32(1), b"nope"), b""),
        (composite(int32(1), b"k"), b""),
        (composite(int32(1), b"v"), b"12345"),
        (composite(int32(1), b"v", b"x"), int32(1)),
        (composite(int32(1), b"v")[:-1] + b"\1", int32(1)),
        (composite(int32(1), b"s"), b""),
        (composite(int32(1), b"tags"), b""),
        (composite(int32(1), b"tags", b"x"), b""),
        (b"\xff\xff" + composite(b"", b"v"), int32(1)),
        (b"\xff\xff" + composite(int32(1), b"s"), b""),
        (b"\xff\xff", b""),
    ],
)
def test_thrift_cannot_write_what_is_no_cell_of_a_table(client19, name, value):
    with pytest.raises(Invalid, match="failed validation"):
        client19.put("t", b"k", name, value)


def test_thrift_cannot_write_a_set_that_cql_would_not_find(db, client19):
    def numbers(*items):
        return struct.pack(">i", len(items)) + b"".join(struct.pack(">ii", 4, it) for it in items)

    def put(key, clustering, value):
        client19.put("sets", key, composite(clustering, b"v"), value)

    kind = "frozen<set<int>>"
    db(f"CREATE TABLE sets (k {kind}, c {kind}, v {kind}, PRIMARY KEY (k, c))")
    good = numbers(1, 2)
    for bad in numbers(2, 1), numbers(1, 1, 2):
        for parts in (bad, good, good), (good, bad, good), (good, good, bad):
            with pytest.raises(Invalid, match="sort them"):
                put(*parts)
    put(good, good, good)
    assert db("DELETE FROM sets WHERE k = {2, 1} AND c = {2, 1} IF v = {2, 1}") == [(True,)]


@pytest.mark.usefixtures("table")
def test_thrift_cannot_redefine_a_table(client19):
    described = client19.families()["t"]
    with pytest.raises(Invalid, match="ALTER TABLE"):
        client19.system_update_column_family(described)
    with pytest.raises(Invalid, match="ALTER TABLE"):
        client19.system_update_column_family(v19.family_def("t"))
    described.name = "twin"
    with pytest.raises(Invalid, match="CREATE TABLE"):
        client19.system_add_column_family(described)


def test_a_plug_in_can_order_a_table(new_server):
    server = new_server().start()
    db = server.connect_cql("Library")
    db("CREATE TABLE t (k int, c 'CaseInsensitiveType', a int, b int, PRIMARY KEY (k, c))")
    db("INSERT INTO t (k, c, a) VALUES (0, 'b', 1)")
    db("UPDATE t SET b = 2 WHERE k = 0 AND c = 'B'")
    db("INSERT INTO t (k, c) VALUES (0, 'C')")
    db("CREATE INDEX ON t (c)")
    assert db("SELECT c, a, b FROM t") == [(b"b", 1, 2), (b"C", None, None)]
    assert db("SELECT a, b FROM t WHERE c = 'B'") == [(1, 2)]


@pytest.mark.parametrize("key", [composite(int32(1)), composite(int32(1), int32(2))[:-1] + b"\1"])
def test_thrift_cannot_write_a_key_that_cql_could_not_name(db, client19, key):
    db("CREATE TABLE pairs (k int, j int, v int, PRIMARY KEY ((k, j)))")
    with pytest.raises(Invalid, match="every part"):
        client19.put("pairs", key, composite(b"v"), int32(1))


def test_a_value_older_than_its_type_is_named(db):
    db("CREATE TABLE old (k text PRIMARY KEY, a int) WITH COMPACT STORAGE")
    db("INSERT INTO old (k, column1, value) VALUES ('row', 'late', 0x01)")
    db("ALTER TABLE old ADD late int")
    assert re.search("row.*late.*older than its type", db.refusal("SELECT * FROM old"))
    db("UPDATE old SET late = 1 WHERE k = 'row'")
    assert db("SELECT late FROM old") == [(1,)]


def test_described_columns_keep_the_names_column1_and_value(db):
    db("CREATE TABLE own (k int PRIMARY KEY, column1 text, value int) WITH COMPACT STORAGE")
    db("INSERT INTO own (k, column1, value) VALUES (1, 'q', 2)")
    assert "primary key alone" in db.refusal("DELETE FROM own WHERE k = 1 AND column1 = 'value'")
    assert db("SELECT column1_, value_ FROM own") == [("column1", b"q"), ("value", int32(2))]
