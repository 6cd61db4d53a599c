"""List edits that read the list, and values that would erase a collection."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import native
from support.v19 import ONE, Invalid, ttypes

AHEAD = time.time_ns() // 1000 + 10**12


def update(assignments):
    return f"UPDATE t SET {assignments} WHERE k = 0"


def remove(parts):
    return f"DELETE {parts} FROM t WHERE k = 0"


def batch(*statements):
    return f"BEGIN BATCH {'; '.join(statements)}; APPLY BATCH"


# What Cassandra 5.0 makes of [1, 2, 3, 4]. It refuses those that have REFUSED.
REFUSED = "refused"
EDITS = {
    update("l = l - [1], l[0] = 9"): [9, 3, 4],
    remove("l[0], l[1]"): [2, 4],
    remove("l[0], l[0], l[0], l[0]"): None,
    remove("l[3], l[3]"): REFUSED,
    remove("l[0], l"): None,
    remove("l, l[0]"): REFUSED,
    update("l[0] = null, l[0] = 9"): [9, 3, 4],
    update("l[0] = 9, l = l - [9]"): [2, 3, 4],
    update("l[0] = 9, l = l - [1]"): [9, 2, 3, 4],
    update("l = l + [5, 6], l[4] = 9"): [1, 2, 3, 4, 9, 6],
    update("l = [0] + l, l[1] = 9"): [0, 9, 2, 3, 4],
    update("l = l + [1, 5], l = l - [1]"): [2, 3, 4, 5],
    update("l = l - [1], l = l + [1]"): [2, 3, 4, 1],
    update("l = l - [1, 2], l[2] = 9"): REFUSED,
    update("l[-1] = 9"): REFUSED,
    # Two values for one element have one timestamp, so the greater wins.
    update("l[0] = 9, l[0] = 8"): [9, 2, 3, 4],
    update("l[0] = 9, l[0] = 8, l = l - [8]"): [9, 2, 3, 4],
    # The statements of a batch each see the list as it was before the batch.
    batch(remove("l[0]"), remove("l[1]")): [3, 4],
    batch(update("l = l - [1]"), update("l[0] = 9")): [2, 3, 4],
    batch(update("l = l + [5]"), update("l = l - [5]")): [1, 2, 3, 4, 5],
    batch(update("l = l + [5]"), update("l[4] = 9")): REFUSED,
    batch(remove("l[0], l[1]"), update("l[1] = 9")): [9, 4],
    # An edit with an old timestamp of its own loses, and the next sees that.
    "UPDATE t USING TIMESTAMP 1 SET l = l - [1, 2], l[3] = 9 WHERE k = 0": [1, 2, 3, 4],
    update("l = l - [1], l[0] = 9") + " IF v = 0": [9, 3, 4],
    remove("l[0], l[1]") + " IF EXISTS": [2, 4],
}


@pytest.fixture
def db(db):
    db("CREATE TABLE t (k int PRIMARY KEY, v int, l list<int>)")
    return db


def the_list(db, key=0):
    return db(f"SELECT l FROM t WHERE k = {key}")[0][0]


@pytest.mark.parametrize("stamp", ["", f"USING TIMESTAMP {AHEAD}"], ids=["now", "ahead"])
def test_each_operation_sees_the_one_before(db, stamp):
    for statement, expected in EDITS.items():
        db("TRUNCATE t")
        db(f"UPDATE t {stamp} SET v = 0, l = l + [1, 2, 3, 4] WHERE k = 0")
        (db.refusal if expected is REFUSED else db)(statement)
        assert the_list(db) == ([1, 2, 3, 4] if expected is REFUSED else expected), statement


def test_an_empty_element_keeps_its_place(db):
    db("ALTER TABLE t ADD words list<text>")
    db(update("words = ['', 'a', 'b']"))
    db(update("words = words - ['a'], words[1] = ''"))
    assert db("SELECT words FROM t") == [(["", ""],)]


def test_one_write_edits_many_rows_whole_or_not_at_all(db):
    db("CREATE TABLE s (k int, c int, l list<int>, s list<int> static, PRIMARY KEY (k, c))")
    rows = "WHERE k IN (0, 1) AND c IN (0, 1)"
    db(f"UPDATE s SET l = [1, 2, 3], s = [1, 2, 3] {rows}")
    insert = "INSERT INTO t (k, v) VALUES (?, 0)"
    db(batch(f"DELETE l[0], s[2], l[0], s[0] FROM s {rows}", insert), 1)
    assert db("SELECT l, s FROM s") == [([3], [2])] * 4
    assert "none at 1" in db.refusal(batch(insert, f"DELETE l[1] FROM s {rows}"), 2)
    assert db("SELECT k FROM t") == [(1,)]


def test_edits_from_many_clients_do_not_cross(server, db):
    for key in range(2):
        db(f"INSERT INTO t (k, l) VALUES ({key}, ?)", list(range(404)))

    def take_heads(number):
        client = native.connect(server, "app")
        for _ in range(50):
            client(remove("l[0]"))
            keys = number % 2, 1 - number % 2
            client(batch(*(f"DELETE l[0] FROM t WHERE k = {key}" for key in keys)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(take_heads, range(4)))
    assert (the_list(db), the_list(db, 1)) == ([400, 401, 402, 403], list(range(200, 404)))


def test_an_edit_that_cannot_take_effect_is_refused(db):
    db(f"INSERT INTO t (k, l) VALUES (0, [1]) USING TIMESTAMP {2**63 - 1}")
    assert "highest possible timestamp" in db.refusal(update("l[0] = 9"))


def element_name(year):
    """The cell of an element of `l` that was named in that year."""
    tick = (year - 1583) * 365 * 86400 * 10**7
    name = uuid.UUID(fields=(tick % 2**32, (tick >> 32) % 2**16, tick >> 48 | 0x1000, 0x80, 0, 0))
    return b"".join(native.string(part) + b"\0" for part in (b"l", name.bytes))


def test_the_ends_of_a_list_do_not_depend_on_the_clock(server, db):
    """The list is as a server leaves it whose clock was far ahead."""
    thrift = server.connect19("app")
    for year, number in (1700, 4), (2400, 5):
        thrift.put("t", native.integer(0), element_name(year), native.integer(number))
    db(update("l = l + [6], l = l + [7, 8], l = [2, 3] + l, l = [1] + l"))
    db(update("l = l + [9], l = [0] + l") + " IF EXISTS")
    assert the_list(db) == list(range(10))


# Each type, with a value of it.
WITH_MEMBERS = {
    "list<int>": "[1]",
    "set<int>": "{1}",
    "map<int, int>": "{1: 1}",
    "frozen<list<int>>": "[1]",
    "frozen<set<int>>": "{1}",
    "frozen<map<int, int>>": "{1: 1}",
    "tuple<int>": "(1)",
    "u": "{a: 1}",
    "frozen<u>": "{a: 1}",
}


def test_zero_bytes_are_no_collection(server, db):
    wire, thrift = native.connect(server, "app"), server.connect19("app")
    db("CREATE TYPE u (a int)")
    for number, (kind, value) in enumerate(WITH_MEMBERS.items()):
        db(f"ALTER TABLE t ADD c{number} {kind}")
        db(update(f"c{number} = {value}"))
        before = db(f"SELECT c{number} FROM t")
        for text in update(f"c{number} = ?"), update("v = 1") + f" IF c{number} = ?":
            assert "zero bytes" in (wire.ask(native.query(text, b"")).message or ""), text
        item = thrift.prepare_cql3_query(update(f"c{number} = ?").encode(), ttypes.Compression.NONE)
        with pytest.raises(Invalid, match="zero bytes"):
            thrift.execute_prepared_cql3_query(item.itemId, [b""], ONE)
        assert db(f"SELECT c{number} FROM t") == before


def test_zero_bytes_are_no_operand_and_no_member(server, db):
    wire = native.connect(server, "app")
    db("ALTER TABLE t ADD nested list<frozen<set<int>>>")
    for text, value in {
        update("l = l + ?"): b"",
        update("l = l - ?"): b"",
        update("nested = ?"): native.integer(1) + native.value(b""),
        "SELECT * FROM t WHERE k IN ?": b"",
    }.items():
        assert "zero bytes" in (wire.ask(native.query(text, value)).message or ""), text
    wire(update("l = ?, nested = ?"), None, native.integer(1) + native.value(0))
    assert wire("SELECT l, nested FROM t") == [(None, [[]])]
