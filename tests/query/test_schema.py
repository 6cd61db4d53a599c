"""Changes to the schema under stored rows."""


def fill(db, count):
    """One partition of many pages, and many of one row."""
    for start in range(0, count, 500):
        inserts = (
            f"INSERT INTO t (k, c, v, m) VALUES ({k}, {c}, {c % 7}, {{{c % 3}: 'x'}})"
            for c in range(start, start + 500)
            for k in {0, c // 10 * (c % 10 == 0)}
        )
        db(f"BEGIN BATCH USING TIMESTAMP 9000000000000000000 {' '.join(inserts)} APPLY BATCH")


TABLE = "CREATE TABLE t (k int, c int, v int, m map<int, text>, PRIMARY KEY (k, c))"


def test_a_dropped_column_never_comes_back(server, db):
    db(TABLE)
    db("CREATE INDEX ON t (c)")
    fill(db, 8000)
    db("UPDATE t SET v = 1 WHERE k = -1 AND c = 0")
    db("ALTER TABLE t DROP (v, m)")
    assert db("SELECT * FROM t WHERE k = -1") == []
    assert len(server.connect19("app").row("t", bytes(4))) == 8000
    db("ALTER TABLE t ADD (v text, m set<text>)")
    assert db("SELECT count(*), count(v), count(m) FROM t") == [(8799, 0, 0)]
    db("UPDATE t USING TIMESTAMP 1 SET v = 'new' WHERE k = 0 AND c = 20")
    assert sorted(db("SELECT k, v FROM t WHERE c = 20"), key=str) == [(0, "new"), (2, None)]


def test_an_index_is_built_over_wide_partitions(server, db):
    db(TABLE)
    fill(db, 5000)
    by_value, by_key = "SELECT k, c FROM t WHERE v = 3", "SELECT k, c FROM t WHERE m CONTAINS KEY 1"
    expected = [db(f"{query} ALLOW FILTERING") for query in (by_value, by_key)]
    assert all(len(rows) > 700 for rows in expected)
    db("CREATE INDEX ON t (v)")
    db("CREATE INDEX ON t (KEYS(m))")
    assert [db(query, fetch=300) for query in (by_value, by_key)] == expected
    # Adding a dropped column again waits for the background work, and so for the builds.
    for statement in ("ADD x int", "DROP x", "ADD x int"):
        db(f"ALTER TABLE t {statement}")
    assert [db(query, fetch=300) for query in (by_value, by_key)] == expected
    db.close()
    assert server.restart().connect_cql("app")(by_value) == expected[0]


def test_a_user_type_grows_wherever_it_is_used(server, db):
    db("CREATE TYPE point (x int)")
    db("CREATE TYPE line (a frozen<point>)")
    db("""CREATE TABLE t (k int, c frozen<point>, s set<frozen<line>>, p point, f frozen<point>,
          PRIMARY KEY (k, c))""")
    db("CREATE INDEX ON t (f)")
    db("INSERT INTO t (k, c, s, p, f) VALUES (0, {x: 1}, {{a: {x: 2}}}, {x: 3}, {x: 4})")
    db("ALTER TYPE point ADD y int")
    db("ALTER TYPE point RENAME x TO east")
    db("UPDATE t SET p.y = 5, s = s - {{a: {east: 2}}} WHERE k = 0 AND c = {east: 1}")
    db("INSERT INTO t (k, c) VALUES (0, {east: 1, y: 0})")
    assert "still used" in db.refusal("DROP TYPE point")
    db.close()
    again = server.restart().connect_cql("app")
    assert again("SELECT c.y, s, p.east, p.y FROM t") == [(None, None, 3, 5), (0, None, None, None)]
    assert again("SELECT c.east FROM t WHERE f = {east: 4}") == [(1,)]


def test_options_are_given_back(server, db):
    db("""CREATE TABLE t (k int PRIMARY KEY) WITH comment = 'it''s' AND gc_grace_seconds = 7
          AND compaction = {'class': 'LeveledCompactionStrategy', 'sstable_size_in_mb': 5}""")
    db("ALTER TABLE t WITH compaction = {'class': 'TimeWindowCompactionStrategy'} AND cdc = false")
    spread = "{'class': 'NetworkTopologyStrategy', 'east': 2, 'west': 1}"
    db(f"ALTER KEYSPACE app WITH replication = {spread}")
    db.close()
    again = server.restart().connect_cql()
    columns = "comment, gc_grace_seconds, compaction"
    ((comment, grace, compaction),) = again(
        f"SELECT {columns} FROM system_schema.tables WHERE keyspace_name = 'app'"
    )
    assert (comment, grace) == ("it's", 7)
    assert compaction == {
        "class": "org.apache.cassandra.db.compaction.TimeWindowCompactionStrategy"
    }
    assert server.connect19().describe_keyspace("app").strategy_options == {
        "east": "2",
        "west": "1",
    }


def test_system_tables_are_paged_and_cannot_be_changed(db):
    everything = db("SELECT * FROM system_schema.columns")
    assert len(everything) > 100
    assert db("SELECT * FROM system_schema.columns", fetch=30) == everything
    assert db("SELECT * FROM system_schema.columns LIMIT 50", fetch=30) == everything[:50]
    names = db("SELECT DISTINCT keyspace_name FROM system_schema.tables", fetch=2)
    assert names == [("Library",), ("system",), ("system_schema",), ("system_virtual_schema",)]
    for text in ("DELETE FROM system.local WHERE key = 'local'", "DROP KEYSPACE system_schema"):
        assert "server's own" in db.refusal(text)


def test_system_tables_are_looked_up_by_name(db):
    for name in "cab":
        db(f"CREATE TABLE {name} (k int PRIMARY KEY, v int)")
    query = "SELECT keyspace_name, table_name, column_name FROM system_schema.columns"
    everything = db(query)
    for keyspaces, tables in [
        (["app"], ["b"]),
        (["app"], ["c", "none", "a", "c", ""]),
        (["system", "none", "app", "system"], ["local", "a"]),
        (["App"], ["a"]),
    ]:
        lists = [", ".join(f"'{name}'" for name in names) for names in (keyspaces, tables)]
        where = f"WHERE keyspace_name IN ({lists[0]}) AND table_name IN ({lists[1]})"
        expected = [row for row in everything if row[0] in keyspaces and row[1] in tables]
        assert db(f"{query} {where}", fetch=3) == expected
    later = db(f"{query} WHERE keyspace_name = 'app' AND table_name > 'b'")
    assert later == [("app", "c", "k"), ("app", "c", "v")]


def test_system_tables_are_sorted_before_the_limit(db):
    db('CREATE TABLE "A" (k int PRIMARY KEY)')
    assert db("""SELECT keyspace_name, table_name FROM system_schema.tables
                 WHERE keyspace_name IN ('Library', 'app') ORDER BY table_name LIMIT 2""") == [
        ("app", "A"),
        ("Library", "Longs"),
    ]
