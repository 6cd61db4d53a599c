"""Statements whose cost must grow with their size or with their data, and not with the product.

The store's lookups count what a statement reads. A scan bypasses the cache, so there the bytes
read from files count. Where only CPU is at stake, a test checks the answer at a size that takes
the path for large inputs, and at which the product would be very slow.
"""

import re
from pathlib import Path

import pytest

from support import native
from support.command import run
from support.limits import MB, SANITIZED, memory
from support.monitor import metric
from support.server import storage_conf

ROW = "WHERE k = 0 AND c = 0"
INDEXED = """<ColumnFamily Name="People" CompareWith="UTF8Type" KeyType="Int32Type">
  <Column Name="kind" ValueType="Int32Type" Indexed="true"/>
  <Column Name="number" ValueType="Int32Type" Indexed="true"/>
</ColumnFamily>"""


@pytest.fixture
def server(new_server):
    return new_server(storage_conf({}, INDEXED)).start("--metrics-port", "0", "--cql-port", "0")


@pytest.fixture
def db(server):
    db = native.connect(server).create_keyspace("app")
    db("""CREATE TABLE t (k int, c int, v int, s int static, l list<int>, m map<int, int>,
          PRIMARY KEY (k, c))""")
    return db


def listed(items):
    return native.integer(len(items)) + b"".join(map(native.value, items))


def mapped(entries):
    pairs = (native.value(key) + native.value(value) for key, value in entries.items())
    return native.integer(len(entries)) + b"".join(pairs)


def run_batch(db, text, rows):
    statement = db.prepare(text)
    return db.insist(native.batch(*([statement, *values] for values in rows)))


def cell(db, column):
    return db.insist(native.query(f"SELECT {column} FROM t {ROW}")).cells[0][0]


def is_applied(response):
    return response.cells[0][0] == b"\1"


def counting_lookups(server, run):
    def lookups():
        return metric(server, "cache_hits_total") + metric(server, "cache_misses_total")

    before = lookups()
    return run(), lookups() - before


def read_cold(server, text, *values):
    """Returns the rows of a query on a server that has just started, and the bytes that it read."""

    def bytes_read():
        counters = Path(f"/proc/{server.process.child.pid}/io").read_text()
        return int(re.search(r"rchar: (\d+)", counters)[1])

    db = native.connect(server.restart(), "app")
    before = bytes_read()
    return db(text, *values), bytes_read() - before


@pytest.mark.parametrize(
    ("edit", "bind", "odd"),
    [
        (f"UPDATE t SET l = l - ? {ROW}", lambda n: listed([n]), None),
        (f"DELETE l[?] FROM t {ROW}", lambda n: n, None),
        (f"UPDATE t SET l[?] = -1 {ROW}", lambda n: n, -1),
    ],
)
def test_a_batch_reads_a_list_once(server, db, edit, bind, odd):
    size = 2000
    db(f"UPDATE t SET l = ? {ROW}", listed(range(size)))
    edits = [[bind(n)] for n in reversed(range(1, size, 2))]
    _, lookups = counting_lookups(server, lambda: run_batch(db, edit, edits))
    left = [odd if n % 2 else n for n in range(size)]
    assert cell(db, "l") == listed([n for n in left if n is not None])
    assert lookups < len(edits)


def test_the_lists_of_a_batch_are_kept_apart(db):
    db("ALTER TABLE t ADD shared list<int> static")
    keys = [(k, c) for k in range(2) for c in range(2)]
    for k, c in keys:
        db("UPDATE t SET l = ? WHERE k = ? AND c = ?", listed([k, c, 7, 7, 8]), k, c)
        db("UPDATE t SET shared = ? WHERE k = ?", listed([k, 7, 9]), k)
    text = "UPDATE t SET l = l - ?, shared = shared - ? WHERE k = ? AND c = ?"
    values = [listed([7, 7]), listed([8])]
    run_batch(db, text, [[gone, gone, k, c] for gone in values for k, c in keys])
    for k, c in keys:
        found = db.insist(native.query("SELECT l, shared FROM t WHERE k = ? AND c = ?", k, c))
        assert list(found.cells[0]) == [listed([k, c]), listed([k, 9])]


def test_many_removals_in_one_statement(db):
    db(f"UPDATE t SET l = ? {ROW}", listed(range(60000)))
    db(f"UPDATE t SET {', '.join(f'l = l - [{n}]' for n in range(20000))}, l[0] = -1 {ROW}")
    assert cell(db, "l") == listed([-1, *range(20001, 60000)])


def test_a_conditional_batch_reads_a_row_once(server, db):
    size = 1000
    db(f"UPDATE t SET m = ? {ROW}", mapped({n: -n for n in range(size)}))
    text = f"UPDATE t SET v = 1 {ROW} IF m[?] = ?"
    true = [[n, -n] for n in range(size)] + [[size, None]]
    assert not is_applied(run_batch(db, text, [*true, [5, 5]]))
    assert cell(db, "v") is None
    response, lookups = counting_lookups(server, lambda: run_batch(db, text, true))
    assert is_applied(response)
    assert lookups < size


def test_each_condition_of_a_batch_meets_its_own_row(db, rng):
    """Rows 0 and 2 exist in partitions 1 and 2, and the static value in partitions 2 and 3."""
    run_batch(db, "INSERT INTO t (k, c, v) VALUES (?, ?, ?)", [[1, 0, 0], [1, 2, 2]])
    run_batch(db, "INSERT INTO t (k, c, v) VALUES (?, ?, ?)", [[2, 0, 0], [2, 2, 2]])
    db("UPDATE t SET s = 5 WHERE k IN (2, 3)")

    def draw(k):
        """Returns a statement that changes nothing, and whether its condition holds."""
        c = rng.randrange(4)
        exists, has_static = k in (1, 2) and c % 2 == 0, k > 1
        row = f"UPDATE t SET m[0] = null WHERE k = {k} AND c = {c} IF"
        statics = f"UPDATE t SET s = {5 if has_static else 'null'} WHERE k = {k} IF"
        return rng.choice(
            [
                (f"{row} EXISTS", exists),
                (f"{row} v = {c}", exists),
                (f"{row} v = null", not exists),
                (f"{row} s = 5", has_static),
                (f"{row} v = null AND s != null", has_static and not exists),
                (f"{statics} EXISTS", has_static),
                (f"{statics} s = null", not has_static),
            ]
        )

    for k in list(range(4)) * 60:
        drawn = [draw(k) for _ in range(rng.randrange(1, 4))]
        response = db.insist(native.batch(*([text] for text, _ in drawn)))
        assert is_applied(response) == all(holds for _, holds in drawn), drawn


@pytest.mark.skipif(SANITIZED, reason="measures memory")
def test_a_conditional_batch_on_a_broad_table_takes_little_memory(server, db):
    columns = ", ".join(f"c{n} int" for n in range(4000))
    db(f"CREATE TABLE broad (k int, c int, {columns}, PRIMARY KEY (k, c))")
    before = memory(server, "VmHWM")
    text = "UPDATE broad SET c1 = 1 WHERE k = 0 AND c = ? IF c2 = null"
    assert is_applied(run_batch(db, text, [[c] for c in range(1000)]))
    assert memory(server, "VmHWM") - before < 32 * MB
    assert db("SELECT c, c1, c2 FROM broad WHERE k = 0") == [(c, 1, None) for c in range(1000)]


@pytest.mark.parametrize(
    ("term", "miss"),
    [
        (lambda n: f"l CONTAINS {-n}", "l CONTAINS 1"),
        (lambda n: f"m CONTAINS {-n} AND m CONTAINS KEY {n}", "m CONTAINS KEY -1"),
        (lambda n: f"m[{n}] = {-n}", "m[1] = 1"),
    ],
)
def test_many_predicates_on_one_collection(db, term, miss):
    entries = {n: -n for n in range(15000)}
    db(f"UPDATE t SET l = ?, m = ? {ROW}", listed(entries.values()), mapped(entries))
    select = f"SELECT c FROM t WHERE {' AND '.join(map(term, entries))}"
    assert db(f"{select} ALLOW FILTERING") == [(0,)]
    assert db(f"{select} AND {miss} ALLOW FILTERING") == []


def test_many_conditions_on_the_places_of_a_list(db):
    db(f"UPDATE t SET l = ? {ROW}", listed(range(100)))
    update = f"UPDATE t SET v = 1 {ROW} IF {' AND '.join(f'l[{n}] = {n}' for n in range(100))}"
    assert is_applied(db.insist(native.query(f"{update} AND l[100] = null")))
    assert not is_applied(db.insist(native.query(f"{update} AND l[99] = null")))


def test_a_long_in_list_as_a_filter(db, rng):
    size = 20000
    db("CREATE TABLE pairs (k int, a int, b int, c int, PRIMARY KEY (k, a, b, c))")
    run_batch(db, "INSERT INTO pairs (k, a, b, c) VALUES (0, 0, ?, 1)", [[b] for b in range(size)])
    wanted = [rng.randrange(-size, size) for _ in range(3 * size)]
    select = "SELECT b FROM pairs WHERE k = 0 AND {} ALLOW FILTERING"
    expected = [(b,) for b in sorted(set(wanted)) if b >= 0]
    assert db(select.format("b IN ?"), listed(wanted)) == expected
    assert db(select.format("b IN ()")) == []
    tuples = "(b, c) IN ((9, 1), (3, 2), (-1, 1), (3, 1), (5, 0), (9, 1))"
    assert db(select.format(tuples)) == [(3,), (9,)]


def test_a_filter_on_a_static_column_leaves_a_partition_at_its_first_row(server, db):
    rows = [[k, c] for k in range(3) for c in range(3000)]
    run_batch(db, "INSERT INTO t (k, c) VALUES (?, ?)", rows)
    run_batch(db, "UPDATE t SET s = ? WHERE k = ?", [[k % 2, k] for k in range(4)])
    count = "SELECT count(*) FROM t WHERE {} ALLOW FILTERING"
    assert db(count.format("s = 1")) == [(3001,)]
    assert db(count.format("s = 0 AND k > 0 AND c < 10")) == [(10,)]
    found, whole = counting_lookups(server, lambda: db(count.format("k = 1 AND s = 1")))
    none, left = counting_lookups(server, lambda: db(count.format("k = 1 AND s = 0")))
    assert (found, none) == ([(3000,)], [(0,)])
    assert left < whole / 3


def test_a_whole_primary_key_needs_no_index(db):
    db("CREATE INDEX ON t (v)")
    run_batch(db, "INSERT INTO t (k, c, v) VALUES (0, ?, ?)", [[c, c % 2] for c in range(60000)])
    select = db.prepare("SELECT c FROM t WHERE k = 0 AND c IN ? AND v = 1")
    assert db(select, listed(range(60000))) == [(c,) for c in range(1, 60000, 2)]


def test_the_rarest_indexed_value_decides_the_cost_in_a_family(db):
    size = 20000
    insert = 'INSERT INTO "Library"."People" (key, kind, number) VALUES (?, 1, ?)'
    run_batch(db, insert, [[n, n] for n in range(size)])
    select = 'SELECT key FROM "Library"."People" WHERE kind = ? AND number = ? ALLOW FILTERING'
    for n in range(0, size, 10):
        assert db(select, n % 3, n) == ([(n,)] if n % 3 == 1 else [])


def test_a_write_to_a_broad_table_finds_its_indexes(db):
    names = [f"c{n}" for n in range(4000)]
    db(f"CREATE TABLE broad (k int, c int, {' int, '.join(names)} int, PRIMARY KEY (k, c))")
    for column in "c", "c777":
        db(f"CREATE INDEX ON broad ({column})")
    db(f"UPDATE broad SET {' = 1, '.join(names)} = 1 WHERE k = 0 AND c = 2")
    for where in "c = 2", "c777 = 1":
        assert db(f"SELECT k, c9 FROM broad WHERE {where}") == [(0, 1)]


def test_many_names_in_many_small_partitions(db):
    size = 20000
    run_batch(db, "INSERT INTO t (k, c) VALUES (?, ?)", [[n, n] for n in range(size)])
    evens = listed(range(0, 2 * size, 2))
    assert db("SELECT count(*) FROM t WHERE c IN ? ALLOW FILTERING", evens) == [(size // 2,)]


def test_a_collection_that_is_not_selected_is_not_read(server, db):
    db("ALTER TABLE t ADD shared list<int> static")
    many = range(20000)
    entries = mapped({n: n for n in many})
    db(f"UPDATE t SET m = ?, shared = ?, s = 1, v = 2 {ROW}", entries, listed(many))
    _, whole = counting_lookups(server, lambda: cell(db, "m"))
    for text, expected in [
        (f"SELECT s, v FROM t {ROW}", (1, 2)),
        ("SELECT s, v FROM t WHERE k = 0 ORDER BY c DESC", (1, 2)),
        ("SELECT count(*) FROM t WHERE k = 0", (1,)),
        (f"UPDATE t SET v = 2 {ROW} IF v = 2 AND s = 1", (True,)),
    ]:
        rows, lookups = counting_lookups(server, lambda text=text: db(text))
        assert rows == [expected]
        assert lookups < whole / 10, text


def test_a_large_value_that_is_not_selected_is_not_read(server, db, rng):
    db("ALTER TABLE t ADD large blob")
    db(f"UPDATE t SET v = 1, large = ? {ROW}", rng.randbytes(2 * MB))
    rows, size = read_cold(server, f"SELECT v FROM t {ROW}")
    assert rows == [(1,)]
    assert size < MB / 2


def test_a_large_value_is_read_only_for_its_bytes(server, db, rng):
    large = rng.randbytes(2 * MB)
    db("ALTER TABLE t ADD large blob")
    db(f"UPDATE t USING TIMESTAMP 7 AND TTL 1000 SET v = 1, large = ? {ROW}", large)
    rows, size = read_cold(server, f"SELECT writetime(large), ttl(large) FROM t {ROW}")
    assert [(written, ttl > 0) for written, ttl in rows] == [(7, True)]
    assert size < MB / 2
    db = native.connect(server, "app")
    assert db(f"SELECT writetime(large), large FROM t {ROW}") == [(7, large)]
    for value, found in (large, [(7,)]), (b"", []):
        text = f"SELECT writetime(large) FROM t {ROW} AND large = ? ALLOW FILTERING"
        assert db(text, value) == found
    assert db(f"UPDATE t SET v = 2 {ROW} IF large = ?", b"") == [(False, large)]


@pytest.mark.parametrize("options", ["", "WITH COMPACT STORAGE"])
def test_a_partition_that_a_filter_rejects_is_not_read(server, db, rng, options):
    db(f"CREATE TABLE wide (k int, c int, v blob, PRIMARY KEY (k, c)) {options}")
    rows = [[k, c, rng.randbytes(500)] for k in range(2) for c in range(4000)]
    run_batch(db, "INSERT INTO wide (k, c, v) VALUES (?, ?, ?)", [*rows, [2, 7, b""]])
    found, size = read_cold(server, "SELECT k, c FROM wide WHERE k > 1 ALLOW FILTERING")
    assert found == [(2, 7)]
    assert size < MB / 2


def test_the_narrowest_restriction_decides_the_cost_in_a_table(server, db, rng):
    """The long clustering values make 4 MB of entries in each index."""
    db("""CREATE TABLE wide (k int, c int, pad blob, s int static, common int, rare int,
          PRIMARY KEY (k, c, pad))""")
    for column in "s", "common", "rare":
        db(f"CREATE INDEX ON wide ({column})")
    insert = "INSERT INTO wide (k, c, pad, s, common, rare) VALUES (0, ?, ?, 1, 1, ?)"
    run_batch(db, insert, [[c, rng.randbytes(500), c] for c in range(8000)])
    run("compact", "--data-dir", server.data_dir)  # That leaves no background work to be counted.
    for where, expected in [
        ("common = 1 AND k = 0 AND c < 2", [0, 1]),
        ("common = 1 AND c > 7997", [7998, 7999]),
        ("common = 1 AND k = 0 AND c IN (5, 4000, 9000)", [5, 4000]),
        ("common = 1 AND rare = 4000", [4000]),
        ("s = 1 AND rare = 4000", [4000]),
        ("common = 1 AND s = 2", []),
    ]:
        rows, size = read_cold(server, f"SELECT c FROM wide WHERE {where} ALLOW FILTERING")
        assert rows == [(c,) for c in expected]
        assert size < MB, where
