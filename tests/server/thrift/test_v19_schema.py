"""Changes to the schema at run time, and how they share it with storage-conf.xml."""

import concurrent.futures
import contextlib
import threading

import pytest

from support import EFFORT
from support.client import KEYSPACE
from support.server import FAMILIES, storage_conf
from support.v19 import (
    COUNTER,
    MARSHAL,
    ONE,
    Invalid,
    equals,
    family_def,
    indexed,
    keyspace_def,
    ttypes,
    write,
)

# What tunes Cassandra's own storage, each with a value that is not its default.
IDLE_OPTIONS = {
    "read_repair_chance": 0.25,
    "id": 1234,
    "min_compaction_threshold": 3,
    "max_compaction_threshold": 17,
    "key_alias": b"\0id",
    "compaction_strategy": "org.apache.cassandra.db.compaction.LeveledCompactionStrategy",
    "compaction_strategy_options": {"sstable_size_in_mb": "10"},
    "compression_options": {"sstable_compression": "SnappyCompressor", "chunk_length_kb": "64"},
    "bloom_filter_fp_chance": 0.125,
    "caching": "ALL",
    "dclocal_read_repair_chance": 0.5,
    "memtable_flush_period_in_ms": 60000,
    "speculative_retry": "99.0PERCENTILE",
    "cells_per_row_to_cache": "7",
    "min_index_interval": 64,
    "max_index_interval": 512,
    "row_cache_size": 10.0,
    "key_cache_size": 2000.0,
    "row_cache_save_period_in_seconds": 5,
    "key_cache_save_period_in_seconds": 6,
    "memtable_flush_after_mins": 7,
    "memtable_throughput_in_mb": 8,
    "memtable_operations_in_millions": 0.75,
    "replicate_on_write": False,
    "merge_shards_chance": 0.375,
    "row_cache_provider": "SerializingCacheProvider",
    "row_cache_keys_to_save": 9,
    "populate_io_cache_on_flush": True,
    "index_interval": 256,
}


def after_a_kill(server, keyspace=KEYSPACE):
    server.kill()
    return server.start().connect19(keyspace)


def test_each_change_survives_a_kill(server, client19):
    changes = [
        ("system_add_keyspace", keyspace_def("New", family_def("First", "New"))),
        ("system_update_keyspace", keyspace_def("New", copies=3, durable_writes=False)),
        ("system_add_column_family", family_def("Added", comparator_type="LongType")),
        ("system_update_column_family", family_def("Added", comparator_type="Long", comment="é")),
        ("system_drop_column_family", "Added"),
        ("system_drop_keyspace", "New"),
    ]
    versions = list(client19.describe_schema_versions())
    for method, argument in changes:
        before = client19.describe_keyspaces()
        versions.append(getattr(client19, method)(argument))
        after = client19.describe_keyspaces()
        assert after != before
        client19 = after_a_kill(server)
        assert client19.describe_keyspaces() == after
        assert list(client19.describe_schema_versions()) == versions[-1:]
    assert len(set(versions)) == len(versions)


def test_family_comes_back_as_it_was_set(server, client19):
    column = ttypes.ColumnDef(
        b"\0\1a\0", f"{MARSHAL}Int32Type", ttypes.IndexType.KEYS, "by_a", {"any": "option"}
    )
    definition = family_def(
        "Tuned",
        comparator_type=f"{MARSHAL}CompositeType({MARSHAL}UTF8Type,{MARSHAL}LongType)",
        key_validation_class=f"{MARSHAL}TimeUUIDType",
        default_validation_class=f"{MARSHAL}ReversedType({MARSHAL}DoubleType)",
        column_metadata=[column],
        comment="Größe",
        gc_grace_seconds=0,
        default_time_to_live=99,
        **IDLE_OPTIONS,
    )
    client19.system_add_column_family(definition)
    assert client19.families()["Tuned"] == definition
    assert after_a_kill(server).families()["Tuned"] == definition


def test_keyspace_comes_back_as_it_was_set(server, client19):
    locator = "org.apache.cassandra.locator."
    spread = {"east": "2", "west": "1"}
    client19.system_add_keyspace(
        ttypes.KsDef("Spread", f"{locator}NetworkTopologyStrategy", spread, None, [], False)
    )
    client19.system_add_keyspace(ttypes.KsDef("Old", f"{locator}SimpleStrategy", None, 2, []))
    assert "one copy is kept" in server.warnings()
    client19 = after_a_kill(server)
    found = client19.describe_keyspace("Spread")
    assert found.strategy_class == f"{locator}NetworkTopologyStrategy"
    assert (found.strategy_options, found.durable_writes) == (spread, False)
    found = client19.describe_keyspace("Old")
    assert (found.replication_factor, found.strategy_options) == (2, {"replication_factor": "2"})


def test_keyspace_with_one_bad_family_is_not_added(client19):
    families = family_def("Good", "New"), family_def("Bad", "New", comparator_type="Roman")
    with pytest.raises(Invalid, match=r"New.*Bad.*Roman"):
        client19.system_add_keyspace(keyspace_def("New", *families))
    with pytest.raises(ttypes.NotFoundException):
        client19.describe_keyspace("New")


@pytest.mark.parametrize("ending", ["drop-family", "drop-keyspace", "truncate"])
def test_recreated_family_is_empty(server, client19, ending):
    family = family_def("Notes", "New", column_metadata=[indexed(b"c0")])
    client19.system_add_keyspace(keyspace_def("New", family))
    client19.set_keyspace("New")
    wide = [write(b"c%d" % number, b"old", 9) for number in range(1000)]
    client19.batch_mutate({b"wide": {"Notes": wide}, b"small": {"Notes": wide[:1]}}, ONE)
    client19.remove(b"deleted", ttypes.ColumnPath("Notes"), 9, ONE)
    client19 = server.restart().connect19("New")
    assert len(client19.row("Notes", b"wide")) == len(wide)

    if ending == "drop-family":
        client19.system_drop_column_family("Notes")
        client19.system_add_column_family(family)
    elif ending == "drop-keyspace":
        client19.system_drop_keyspace("New")
        client19.system_add_keyspace(keyspace_def("New", family))
    else:
        client19.truncate("Notes")
    for _ in range(2):
        assert client19.rows("Notes") == client19.row("Notes", b"wide") == {}
        assert client19.find("Notes", b"c0", b"old") == []
        client19 = after_a_kill(server, "New")
    # Nor do the old timestamps or deletes count against new writes.
    client19.batch_mutate(
        {key: {"Notes": [write(b"c0", b"")]} for key in (b"wide", b"deleted")}, ONE
    )
    assert client19.rows("Notes") == {b"wide": {b"c0": b""}, b"deleted": {b"c0": b""}}


REFUSED_BY_THE_FILE = {
    "drop": ("system_drop_column_family", "Standard"),
    "drop-keyspace": ("system_drop_keyspace", KEYSPACE),
    "copies": ("system_update_keyspace", keyspace_def(KEYSPACE, copies=3)),
    **{
        option: ("system_update_column_family", family_def("Standard", **{option: value}))
        for option, value in {
            "column_type": "Super",
            "comparator_type": "UTF8Type",
            "key_validation_class": "LongType",
            "default_validation_class": COUNTER,
        }.items()
    },
}


@pytest.mark.parametrize(
    ("method", "argument"), REFUSED_BY_THE_FILE.values(), ids=REFUSED_BY_THE_FILE
)
def test_call_cannot_drop_or_retype_what_the_file_defines(client19, method, argument):
    client19.put("Standard", b"k", b"c", b"v")
    before = client19.describe_keyspaces()
    with pytest.raises(Invalid, match=r"storage-conf\.xml"):
        getattr(client19, method)(argument)
    assert client19.describe_keyspaces() == before
    assert client19.row("Standard", b"k") == {b"c": b"v"}


def test_calls_and_edits_of_the_file_keep_each_other(server, client19):
    client19.system_add_column_family(family_def("Called"))
    client19.system_update_column_family(
        family_def("Standard", column_metadata=[indexed(b"c")], comment="tuned")
    )
    for family in "Called", "Standard":
        client19.put(family, b"k", b"c", b"v")
    assert server.reload(storage_conf({**FAMILIES, "Edited": ""}))[0]
    for _ in range(2):
        families = client19.families()
        assert set(families) == {*FAMILIES, "Called", "Edited"}
        assert families["Standard"].comment == "tuned"
        assert client19.find("Standard", b"c", b"v") == [b"k"]
        assert client19.row("Called", b"k") == {b"c": b"v"}
        client19 = after_a_kill(server)


def test_keyspace_taken_out_of_the_file_can_be_dropped(server, client19):
    client19.put("Standard", b"k", b"c", b"v")
    assert server.reload("<Keyspaces/>")[0]
    client19.system_drop_keyspace(KEYSPACE)
    assert server.reload(storage_conf())[0]
    assert client19.row("Standard", b"k") == {}


def test_new_name_of_a_declared_index_lasts(new_server):
    people = '<ColumnFamily Name="People"><Column Name="a" Indexed="true"/></ColumnFamily>'
    server = new_server(storage_conf(in_keyspace=people)).start()
    family = server.connect19().families()["People"]
    family.column_metadata[0].index_name = "renamed"
    server.connect19().system_update_column_family(family)
    assert server.restart().connect19().families()["People"] == family


def test_one_of_several_rival_adds_succeeds(server):
    def add(client):
        try:
            return client.system_add_column_family(family_def("Prize"))
        except Invalid as refusal:
            return refusal.why

    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(add, [server.connect19() for _ in range(6)]))
    assert sum("already exists" in answer for answer in answers) == 5


def test_changes_under_readers_and_writers(server, client19):
    """One family stays, and gains and loses an index. The other keeps changing its type."""
    done = threading.Event()

    def use_lasting(client, key):
        number = 0
        while not (number and done.is_set()):
            number += 1
            value = b"%s %d" % (key, number)
            client.put("Standard", key, b"c", value, number)
            assert client.row("Standard", key) == {b"c": value}
            wanted = [equals(b"c", value)]
            found = client.rows("Standard", start_key=b"", end_key=b"", row_filter=wanted)
            assert found == {key: {b"c": value}}
        return {b"c": value}

    def use_fleeting(client, name):
        """`name` suits one of the two comparators, and must never be seen under the other."""
        served = 0
        while not done.is_set():
            with contextlib.suppress(Invalid):
                client.batch_mutate({b"k": {"Fleeting": [write(name, name)]}}, ONE)
                served += 1
            with contextlib.suppress(Invalid):
                for row in client.row("Fleeting", b"k"), *client.rows("Fleeting").values():
                    assert row in ({}, {names[0]: names[0]}, {names[1]: names[1]})
        return served

    names = [b"\xff" * 8, b"text"]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        lasting = {key: pool.submit(use_lasting, server.connect19(), key) for key in (b"a", b"b")}
        fleeting = [pool.submit(use_fleeting, server.connect19(), name) for name in names]
        try:
            for number in range(40 * EFFORT):
                comparator = ["LongType", "AsciiType"][number % 2]
                columns = [indexed(b"c")] * (number % 2)
                client19.system_add_column_family(
                    family_def("Fleeting", comparator_type=comparator)
                )
                client19.system_update_column_family(
                    family_def("Standard", column_metadata=columns)
                )
                client19.truncate("Fleeting")
                client19.system_drop_column_family("Fleeting")
        finally:
            done.set()
    assert sum(job.result() for job in fleeting)
    assert after_a_kill(server).rows("Standard") == {
        key: job.result() for key, job in lasting.items()
    }
