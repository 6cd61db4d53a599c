"""The two APIs serve the same data. The recorded cases cover each 19.x method by itself."""

import concurrent.futures
import time

import pytest
from classic.cassandra.ttypes import InvalidRequestException as ClassicInvalid
from thrift.Thrift import TApplicationException

from support import PATIENCE
from support import client as classic
from support.client import KEYSPACE, as_string
from support.raw import message, record
from support.v19 import (
    COUNTER,
    ONE,
    Invalid,
    between,
    delete,
    family_def,
    indexed,
    keyspace_def,
    named,
    parent,
    path,
    ttypes,
    write,
)

KEY = b"\0\xffany bytes"


def test_each_api_reads_what_the_other_wrote(server, client, dialect):
    client19 = server.connect19(**dialect)
    client.put("Standard", as_string(KEY), b"old", b"1", 10)
    client19.put("Standard", KEY, b"new", b"2", 20)
    client.put("Super", as_string(KEY), b"old", b"1", super_column=b"s")
    client19.put("Super", KEY, b"new", b"2", super_column=b"s")

    both = {b"new": b"2", b"old": b"1"}
    assert client.row("Standard", as_string(KEY)) == client19.row("Standard", KEY) == both
    assert client.row("Super", as_string(KEY)) == client19.row("Super", KEY) == {b"s": both}
    assert client19.get(KEY, path("Standard", b"old"), ONE).column.timestamp == 10
    assert client.get_key_range(KEYSPACE, "Standard", "", "", 9, ONE) == [as_string(KEY)]


def test_each_api_obeys_the_deletes_of_the_other(client, client19):
    client19.batch_mutate({b"k": {"Standard": [delete(5, between(b"b", b"d"))]}}, ONE)
    client.remove(KEYSPACE, "k", classic.path("Standard", b"e"), 5, ONE)
    for name in b"a", b"b", b"c", b"d":
        client.put("Standard", "k", name, b"", 5)
    client19.put("Standard", b"k", b"e", b"", 5)
    assert client.row("Standard", "k") == client19.row("Standard", b"k") == {b"a": b""}
    client19.truncate("Standard")
    assert client.row("Standard", "k") == {}


def test_classic_calls_use_a_schema_made_at_run_time(client, client19):
    columns = [indexed(b"born", "LongType")]
    client19.system_add_keyspace(
        keyspace_def("New", family_def("P", "New", column_metadata=columns))
    )
    assert list(client.describe_keyspace("New")) == ["P"]
    client.insert("New", "k", classic.path("P", b"born"), bytes(8), 1, ONE)
    with pytest.raises(ClassicInvalid, match="failed validation"):
        client.insert("New", "k", classic.path("P", b"born"), b"soon", 2, ONE)
    client19.set_keyspace("New")
    assert client19.find("P", b"born", bytes(8)) == [b"k"]


def test_classic_calls_read_counters_but_cannot_change_them(client, client19):
    client19.system_add_column_family(family_def("Hits", default_validation_class=COUNTER))
    client19.bump("Hits", b"k", b"c", -2)
    with pytest.raises(ClassicInvalid, match="counters"):
        client.put("Hits", "k", b"c", bytes(8))
    with pytest.raises(ClassicInvalid, match="counters"):
        client.remove(KEYSPACE, "k", classic.path("Hits"), 2**62, ONE)
    assert client.row("Hits", "k") == {b"c": (-2).to_bytes(8, "big", signed=True)}


def test_ttls_outlast_a_kill_and_hold_in_both_apis(server, client, client19):
    client19.system_add_column_family(family_def("Brief", default_time_to_live=1))
    client.put("Brief", "k", b"by default", b"")
    client19.put("Brief", b"k", b"for long", b"", ttl=3600)
    client19.put("Standard", b"k", b"briefly", b"", 5, ttl=1)
    server.kill()
    client, client19 = server.start().connect(), server.connect19()
    deadline = time.monotonic() + PATIENCE
    while client.row("Standard", "k"):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert list(client.row("Brief", "k")) == [b"for long"]
    assert client19.get(b"k", path("Brief", b"for long"), ONE).column.ttl == 3600
    client.put("Standard", "k", b"briefly", b"older", 4)
    assert client19.row("Standard", b"k") == {}


@pytest.mark.parametrize("method", ["batch_mutate", "atomic_batch_mutate"])
def test_refused_batch_writes_nothing(client19, method):
    good, bad = {"Standard": [write(b"c", b"v")]}, {"Longs": [write(b"short", b"v")]}
    with pytest.raises(Invalid, match=f"{KEYSPACE}.*Longs.*failed validation"):
        getattr(client19, method)({b"a": good, b"b": bad, b"c": good}, ONE)
    assert client19.rows("Standard") == {}


def test_cas_has_one_winner_for_each_value(server, client19):
    def count_up(client):
        won, value = [], 0
        while len(won) < 50:
            expected = [ttypes.Column(b"n", b"%d" % value)] if value else []
            update = ttypes.Column(b"n", b"%d" % (value + 1))
            result = client.cas(b"k", "Standard", expected, [update], None, None)
            value = value + 1 if result.success else int(result.current_values[0].value)
            won += [value] * result.success
        return won

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        wins = pool.map(count_up, [server.connect19() for _ in range(4)])
    assert sorted(value for each in wins for value in each) == list(range(1, 201))
    assert client19.row("Standard", b"k") == {b"n": b"200"}


def test_paged_slices_visit_each_column_once(client19):
    names = [b"%02d" % number for number in range(7)]
    keys = [b"a", b"b", b"c"]
    client19.batch_mutate({key: {"Standard": [write(n, b"") for n in names]} for key in keys}, ONE)
    seen = []
    while len(seen) < 21:
        key, name = seen.pop() if seen else (b"", b"")  # a page begins where the last one ended
        rows = client19.get_paged_slice("Standard", ttypes.KeyRange(key, b"", count=5), name, ONE)
        page = [(row.key, entry.column.name) for row in rows for entry in row.columns]
        assert len(page) == min(5, 21 - len(seen))
        seen += page
    assert seen == [(key, name) for key in client19.rows("Standard") for name in names]


def test_keyspace_belongs_to_the_connection(server, client19):
    other = server.connect19(None)
    with pytest.raises(Invalid, match="set_keyspace"):
        other.get_count(b"k", parent("Standard"), named(b"c"), ONE)
    other.set_keyspace("system")
    with pytest.raises(Invalid, match="Elsewhere"):
        client19.set_keyspace("Elsewhere")
    assert client19.row("Standard", b"k") == {}


def test_client_on_the_wrong_port_is_told_which_it_reached(client19):
    client19.socket.sendall(message("get_string_property", record(), framed=True))
    with pytest.raises(TApplicationException, match=r"19\.x.*Thrift19Port"):
        client19.recv_describe_version()
