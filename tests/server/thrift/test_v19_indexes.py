"""Indexes that are added to existing rows. tests/store/embedded covers their upkeep."""

import time

import pytest

from support import PATIENCE
from support.disk import eventually
from support.monitor import metric
from support.server import storage_conf
from support.v19 import ONE, Invalid, equals, family_def, indexed, path, write

ROWS = 30_000
TOWNS = 500


def town_of(number):
    return b"town%d" % (number % TOWNS)


def fill(client, rows):
    client.system_add_column_family(family_def("People"))
    changes = [{"People": [write(b"town", town_of(number))]} for number in range(TOWNS)]
    client.batch_mutate({b"%d" % number: changes[number % TOWNS] for number in range(rows)}, ONE)


def add_index(client):
    client.system_update_column_family(family_def("People", column_metadata=[indexed(b"town")]))


def filtered(client, name, value):
    return list(client.rows("People", start_key=b"", end_key=b"", row_filter=[equals(name, value)]))


def wait_until_lookups_are_cheap(server, client):
    """Until its index is built, a lookup reads every row, as a filter without an index does."""

    def cost(name, times):
        before = server.process.cpu_ticks()
        for _ in range(times):
            assert filtered(client, name, b"nowhere") == []
        return server.process.cpu_ticks() - before

    times = 4
    while (of_scans := cost(b"unindexed", times)) < 10:
        times *= 2
    deadline = time.monotonic() + PATIENCE
    while cost(b"town", times) > of_scans / 5:
        assert time.monotonic() < deadline, "lookups still read the whole family"


def test_build_resumes_after_sigkill(server, client19):
    fill(client19, ROWS)
    add_index(client19)
    server.kill()
    client19 = server.start().connect19()
    # Rows change on both sides of where the build has come to.
    moved = {b"%d" % number for number in range(0, ROWS, TOWNS)}
    client19.batch_mutate({key: {"People": [write(b"town", b"new", 2)]} for key in moved}, ONE)
    assert set(client19.find("People", b"town", b"new")) == moved
    server.kill()

    client19 = server.start().connect19()
    wait_until_lookups_are_cheap(server, client19)
    assert set(client19.find("People", b"town", b"new")) == moved
    assert client19.find("People", b"town", town_of(0)) == []
    for town in range(1, TOWNS):
        found = client19.find("People", b"town", town_of(town))
        assert sorted(map(int, found)) == list(range(town, ROWS, TOWNS))


def test_entries_are_committed_with_their_writes(server, client19):
    fill(client19, 0)
    add_index(client19)
    for key in b"stays", b"moves", b"goes":
        client19.put("People", key, b"town", b"Bath", 5)
    client19.put("People", b"stays", b"town", b"York", 4)
    client19.put("People", b"moves", b"town", b"York", 6)
    client19.remove(b"goes", path("People"), 5, ONE)
    server.kill()
    client19 = server.start().connect19()
    assert client19.find("People", b"town", b"Bath") == [b"stays"]
    assert client19.find("People", b"town", b"York") == [b"moves"]


def test_index_that_comes_back_has_no_old_entries(client19):
    fill(client19, 2)
    add_index(client19)
    assert client19.find("People", b"town", town_of(0)) == [b"0"]
    client19.system_update_column_family(family_def("People"))
    with pytest.raises(Invalid, match="indexed column"):
        client19.find("People", b"town", town_of(0))
    client19.put("People", b"0", b"town", b"Bath", 2)
    assert filtered(client19, b"town", b"Bath") == [b"0"]
    add_index(client19)
    assert client19.find("People", b"town", town_of(0)) == []
    assert client19.find("People", b"town", b"Bath") == [b"0"]


def test_indexes_are_intersected_and_tidied(new_server):
    server = new_server(storage_conf(MetricsPort=0)).start()
    client = server.connect19()
    columns = [indexed(b"state"), indexed(b"group")]
    client.system_add_column_family(family_def("People", column_metadata=columns))
    for numbers, name in (range(5000), b"state"), (range(4997, 6000), b"group"):
        row = {"People": [write(name, b"old")]}
        client.batch_mutate({b"%d" % number: row for number in numbers}, ONE)

    both = [equals(b"state", b"old"), equals(b"group", b"old")]
    for expressions in both, both[::-1]:
        found = client.rows("People", start_key=b"", end_key=b"", row_filter=expressions)
        assert sorted(found) == [b"4997", b"4998", b"4999"]

    # Lookups that keep meeting dead entries have them compacted, which writes the first data file.
    row = {"People": [write(b"state", b"new", 2)]}
    client.batch_mutate({b"%d" % number: row for number in range(5000)}, ONE)
    assert metric(server, "disk_bytes") == 0
    for _ in range(150):
        assert client.find("People", b"state", b"old") == []
    eventually(lambda: metric(server, "disk_bytes") > 0)
    assert len(client.find("People", b"group", b"old")) == 1003
