"""A write that was decided by reading its row takes effect, whatever timestamps the row has."""

import itertools
import time

import pytest

from support.v19 import ONE, Invalid, between, delete, named, parent, ttypes

AHEAD = time.time_ns() // 1000 + 10**12
HIGHEST = 2**63 - 1
COLUMNS = "k int, c int, s int static, v int, w int, l list<int>, m map<int, int>"
ROW = "WHERE k = 0 AND c = 0"
INSERT = "INSERT INTO t (k, c, s, v, l, m) VALUES (0, 0, 1, 1, [1], {1: 1})"
WRITE = "UPDATE t SET s = 2, v = 2, l = [2], m[1] = 2 " + ROW
APPLIED = [(True,)]

# What is in the way of the writes to row (0, 0). Each {} is its timestamp.
OBSTACLES = {
    "cells": INSERT.replace("{1: 1}", "{{1: 1}}") + " USING TIMESTAMP {}",
    "column tombstones": "DELETE v, l, m[1] FROM t USING TIMESTAMP {} " + ROW,
    "static tombstone": "DELETE s FROM t USING TIMESTAMP {} WHERE k = 0",
    "row tombstone": "DELETE FROM t USING TIMESTAMP {} " + ROW,
    "range tombstone": "DELETE FROM t USING TIMESTAMP {} WHERE k = 0 AND c > -5 AND c < 5",
    "partition tombstone": "DELETE FROM t USING TIMESTAMP {} WHERE k = 0",
}


@pytest.fixture
def db(db):
    db(f"CREATE TABLE t ({COLUMNS}, PRIMARY KEY (k, c))")
    return db


def row(db):
    return db(f"SELECT s, v, l, m FROM t {ROW}")


def test_a_lock_has_one_holder(server, db):
    db("CREATE TABLE locks (k int PRIMARY KEY, o text)")
    for key in range(2):
        db(f"INSERT INTO locks (k, o) VALUES ({key}, 'free') USING TIMESTAMP {AHEAD}")
    for key in range(2):
        take = f"UPDATE locks SET o = ? WHERE k = {key} IF o = 'free'"
        assert (db(take, "one"), db(take, "two")) == (APPLIED, [(False, "one")])
        assert db(f"SELECT writetime(o) FROM locks WHERE k = {key}") == [(AHEAD + 1,)]
        db.close()
        db = server.restart().connect_cql("app")


def test_conditions_write_above_cells_and_tombstones(db):
    forms = [
        WRITE + " IF w = null",
        f"BEGIN BATCH {WRITE}; DELETE w FROM t {ROW} IF w = null; APPLY BATCH",
    ]
    for (name, obstacle), write in itertools.product(OBSTACLES.items(), forms):
        db("TRUNCATE t")
        db(obstacle.format(AHEAD))
        assert (db(write), row(db)) == (APPLIED, [(2, 2, [2], {1: 2})]), name


def test_conditions_that_cannot_take_effect_are_refused_whole(db):
    for name, obstacle in OBSTACLES.items():
        db("TRUNCATE t")
        db(obstacle.format(HIGHEST))
        before = db("SELECT * FROM t")
        assert "highest possible timestamp" in db.refusal(WRITE + " IF w = null"), name
        assert db("SELECT * FROM t") == before


def test_an_insert_writes_above_expired_cells_and_row_markers(db):
    db(f"{INSERT} USING TIMESTAMP {AHEAD} AND TTL 1")
    db(f"INSERT INTO t (k, c) VALUES (1, 0) USING TIMESTAMP {AHEAD} AND TTL 1")
    while db("SELECT k FROM t"):
        time.sleep(0.05)
    assert (db(INSERT + " IF NOT EXISTS"), row(db)) == (APPLIED, [(1, 1, [1], {1: 1})])
    assert db("INSERT INTO t (k, c) VALUES (1, 0) IF NOT EXISTS") == APPLIED
    assert db("SELECT c FROM t WHERE k = 1") == [(0,)]


def test_conditional_deletes_remove_what_is_ahead(db):
    for timestamp in (AHEAD, HIGHEST):
        db("TRUNCATE t")
        db(f"{INSERT} USING TIMESTAMP {timestamp}")
        assert db(f"DELETE s, v, l[0], m[1] FROM t {ROW} IF v = 1") == APPLIED
        assert row(db) == [(None, None, None, None)]
        assert (db(f"DELETE FROM t {ROW} IF EXISTS"), row(db)) == (APPLIED, [])


def test_a_row_can_be_deleted_and_inserted_again_and_again(db):
    db(f"{INSERT} USING TIMESTAMP {AHEAD}")
    for _ in range(3):
        assert (db(f"DELETE FROM t {ROW} IF EXISTS"), row(db)) == (APPLIED, [])
        assert (db(INSERT + " IF NOT EXISTS"), row(db)) == (APPLIED, [(1, 1, [1], {1: 1})])


@pytest.mark.parametrize("grace", [0, 1000])
def test_a_collection_of_many_pages_is_replaced_whole(db, grace):
    db(f"ALTER TABLE t WITH gc_grace_seconds = {grace}")
    db(f"UPDATE t SET m = ? {ROW}", dict.fromkeys(range(5000), 0))
    db(f"UPDATE t USING TIMESTAMP {AHEAD} SET m[4000] = 1 {ROW}")
    for value in ({4500: 2}, {4501: 3}):
        assert db(f"UPDATE t SET m = ? {ROW} IF w = null", value) == APPLIED
        assert db("SELECT m FROM t") == [(value,)]


def test_a_delete_still_wins_within_its_batch(db):
    db(f"UPDATE t USING TIMESTAMP {AHEAD} SET v = 1 {ROW}")
    db(f"DELETE w FROM t USING TIMESTAMP {AHEAD + 5} {ROW}")
    batch = f"BEGIN BATCH UPDATE t SET w = 2 {ROW} IF v = 1; DELETE FROM t {ROW}; APPLY BATCH"
    assert (db(batch), row(db)) == (APPLIED, [])


def test_only_the_columns_that_need_it_are_stamped_ahead(db):
    db(f"UPDATE t USING TIMESTAMP {AHEAD} SET v = 1 {ROW}")
    db(f"DELETE l FROM t USING TIMESTAMP {HIGHEST} {ROW}")
    assert db(f"UPDATE t SET v = 2, w = 2 {ROW} IF v = 1") == APPLIED
    ((v, w),) = db("SELECT writetime(v), writetime(w) FROM t")
    assert v == AHEAD + 1
    assert w <= time.time_ns() // 1000


def test_a_conditional_delete_does_not_hide_later_writes_beside_it(db):
    for delete_it in (
        f"DELETE FROM t {ROW} IF EXISTS",
        f"""BEGIN BATCH DELETE w FROM t {ROW} IF v = 1;
            DELETE FROM t WHERE k = 0 AND c >= 0; APPLY BATCH""",
        f"UPDATE t SET m = {{2: 2}}, v = null {ROW} IF EXISTS",
    ):
        db("TRUNCATE t")
        db(f"UPDATE t USING TIMESTAMP {AHEAD} SET v = 1, m[1] = 1 {ROW}")
        assert db(delete_it) == APPLIED
        db(f"UPDATE t SET w = 3, m[3] = 3 {ROW}")
        db("UPDATE t SET w = 4 WHERE k = 0 AND c = 77")
        ((v, w, m), other) = db("SELECT v, w, m FROM t")
        assert (v, w, m.keys() - {2}, other) == (None, 3, {3}, (None, 4, None)), delete_it


# Thrift's cas


def put_obstacles(client, timestamp):
    """Returns the keys of rows that each have something else in the way of the column "c"."""
    client.put("Standard", b"live", b"c", b"old", timestamp)
    client.put("Standard", b"expired", b"c", b"old", timestamp, ttl=1)
    deletes = {b"column": named(b"c"), b"range": between(b"a", b"z"), b"row": None}
    for key, predicate in deletes.items():
        client.batch_mutate({key: {"Standard": [delete(timestamp, predicate)]}}, ONE)
    while client.row("Standard", b"expired"):
        time.sleep(0.05)
    return [b"live", b"expired", *deletes]


def cas(client, key):
    expected = [ttypes.Column(b"c", b"old")] if key == b"live" else []
    return client.cas(key, "Standard", expected, [ttypes.Column(b"c", b"new")], None, None).success


def test_cas_writes_above_cells_and_tombstones(client19):
    for key in put_obstacles(client19, AHEAD):
        assert (cas(client19, key), cas(client19, key)) == (True, False), key
        (entry,) = client19.get_slice(key, parent("Standard"), between(), ONE)
        assert (entry.column.value, entry.column.timestamp) == (b"new", AHEAD + 1)


def test_a_cas_that_cannot_take_effect_is_refused(client19):
    for key in put_obstacles(client19, HIGHEST):
        with pytest.raises(Invalid, match="highest possible timestamp"):
            cas(client19, key)
