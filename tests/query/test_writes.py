"""Writes that depend on what is there, from many connections at once."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor


def together(server, work, count=4):
    clients = [server.connect_cql("app") for _ in range(count)]
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, clients))


def test_conditions_lose_no_update(server, db):
    db("CREATE TABLE t (k int, c int, next int static, PRIMARY KEY (k, c))")
    db("INSERT INTO t (k, next) VALUES (0, 0) IF NOT EXISTS")

    def claim(client):
        claimed, number = [], 0
        while len(claimed) < 25:
            ((applied, *current),) = client(f"""BEGIN BATCH
                UPDATE t SET next = {number + 1} WHERE k = 0 IF next = {number};
                INSERT INTO t (k, c) VALUES (0, {number}); APPLY BATCH""")
            claimed += [number] * applied
            number = number + 1 if applied else current[-1]
        return claimed

    assert sorted(number for claimed in together(server, claim) for number in claimed) == [
        *range(100)
    ]
    assert db("SELECT c, next FROM t") == [(c, 100) for c in range(100)]


def test_appends_and_counts_all_arrive(server, db):
    db("CREATE TABLE t (k int PRIMARY KEY, l list<int>)")
    db("CREATE TABLE n (k int PRIMARY KEY, n counter)")

    def add(client):
        for _ in range(20):
            client("UPDATE t SET l = l + [1, 2], l = [0] + l WHERE k = 0")
            client("UPDATE n SET n = n + 1 WHERE k = 0")

    together(server, add)
    assert db("SELECT l FROM t") == [([0] * 80 + [1, 2] * 80,)]
    assert db("SELECT n FROM n") == [(80,)]


def test_a_long_list_keeps_its_order(db):
    db("CREATE TABLE t (k int PRIMARY KEY, l list<int>)")
    numbers = list(range(70000))
    db("UPDATE t SET l = ? WHERE k = 0", numbers[300:])
    db("UPDATE t SET l = ? + l WHERE k = 0", numbers[:300])
    db("UPDATE t SET l = l - ? WHERE k = 0", numbers[1::2])
    assert db("SELECT l FROM t") == [(numbers[::2],)]


def test_now_is_unique_and_ascends(db):
    db("CREATE TABLE t (k int, c timeuuid, n int, PRIMARY KEY (k, c))")
    inserts = (f"INSERT INTO t (k, c, n) VALUES (0, now(), {n})" for n in range(200))
    db(f"BEGIN BATCH {' '.join(inserts)} APPLY BATCH")
    rows = db("SELECT c, n FROM t")
    assert [n for _, n in rows] == list(range(200))
    assert {(c.version, c.variant) for c, _ in rows} == {(1, uuid.RFC_4122)}


def test_a_generated_key_is_checked_and_written_as_one(db):
    db("CREATE TABLE t (k uuid PRIMARY KEY, v int)")
    assert db("INSERT INTO t (k, v) VALUES (uuid(), 1) IF NOT EXISTS") == [(True,)]
    ((key,),) = db("SELECT k FROM t")
    assert db("SELECT v FROM t WHERE k = ?", key) == [(1,)]


def test_expired_cells_leave_the_indexes(db):
    db("CREATE TABLE t (k int, c int, v int, l list<int>, PRIMARY KEY (k, c))")
    for column in "cvl":
        db(f"CREATE INDEX ON t ({column})")
    db("INSERT INTO t (k, c, v, l) VALUES (0, 1, 1, [1, 1])")
    db("INSERT INTO t (k, c, v, l) VALUES (1, 1, 1, [1]) USING TTL 1")
    db("DELETE l[0] FROM t WHERE k = 0 AND c = 1")
    while db("SELECT k FROM t WHERE k = 1"):
        time.sleep(0.05)
    for where in ("c = 1", "v = 1", "l CONTAINS 1"):
        assert db(f"SELECT k FROM t WHERE {where}") == [(0,)]


def test_in_keeps_apart_partition_keys_that_are_equal_in_value(db):
    db("CREATE TABLE prices (k decimal PRIMARY KEY, v int)")
    db("UPDATE prices SET v = 1 WHERE k IN (1.0, 1.00, 1.0)")
    rows = db("SELECT k FROM prices WHERE k IN (1.00, 1.0)")
    assert sorted(str(k) for (k,) in rows) == ["1.0", "1.00"]
