"""Results far larger than the server's memory."""

import pytest

from support.limits import MB, SANITIZED, memory
from support.server import storage_conf

pytestmark = pytest.mark.skipif(SANITIZED, reason="measures memory")

SETTING, ROWS, SIZE = 96, 24000, 16 * 1024
SUPER = 'ColumnType="Super" KeyType="Int32" CompareWith="Int32" CompareSubcolumnsWith="Int32"'


@pytest.mark.parametrize("is_super", [False, True])
def test_paging_and_filtering_take_little_memory(new_server, is_super):
    families = {"t" if is_super else "Other": SUPER}
    server = new_server(storage_conf(families, MemoryInMB=SETTING)).start()
    db = server.connect_cql("Library")
    db("""CREATE TABLE IF NOT EXISTS t (key int, column1 int, column2 int, value blob,
          PRIMARY KEY (key, column1, column2))""")
    insert = db.session.prepare("INSERT INTO t (key, column1, column2, value) VALUES (0, 0, ?, ?)")
    for number in range(ROWS):
        db.session.execute(insert, (number, number.to_bytes(SIZE, "big")))
    db.close()
    db = server.restart().connect_cql("Library")

    db.session.default_fetch_size = 2**31 - 1
    rows = db.session.execute("SELECT column2, value FROM t WHERE key = 0 ORDER BY column1 DESC")
    numbers = [number for number, value in rows if int.from_bytes(value, "big") == number]
    assert numbers == list(reversed(range(ROWS)))
    last = (ROWS - 1).to_bytes(SIZE, "big")
    assert db("SELECT column2 FROM t WHERE value = ? ALLOW FILTERING", last) == [(ROWS - 1,)]
    assert db("SELECT count(*) FROM t") == [(ROWS,)]
    assert memory(server, "VmHWM") < SETTING * MB < ROWS * SIZE / 3
    assert "MaxReplySizeInMB" in db.refusal("SELECT * FROM t", fetch=None)


def test_ordering_partitions_holds_little_more_than_the_limit(new_server):
    server = new_server(storage_conf({"Other": SUPER}, MemoryInMB=SETTING)).start()
    db = server.connect_cql("Library")
    db("CREATE TABLE t (k int, c int, v blob, PRIMARY KEY (k, c))")
    insert = db.session.prepare("INSERT INTO t (k, c, v) VALUES (?, ?, ?)")
    for number in range(2000):
        db.session.execute(insert, (number % 200, -number, bytes(4 * SIZE)))
    db.close()
    db = server.restart().connect_cql("Library")
    rows = db("SELECT c, v FROM t WHERE k IN ? ORDER BY c LIMIT 10", list(range(200)))
    assert rows == [(c, bytes(4 * SIZE)) for c in range(-1999, -1989)]
    assert memory(server, "VmHWM") < SETTING * MB
