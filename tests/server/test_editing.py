"""Editing storage-conf.xml over existing data is safe, by restart and by SIGHUP alike."""

import concurrent.futures
import threading

import pytest
from classic.cassandra.ttypes import InvalidRequestException

from support.client import KEYSPACE, ONE
from support.server import FAMILIES, storage_conf
from support.v19 import family_def

LONG = (7).to_bytes(8, "big")
WITH_EXTRA = storage_conf({**FAMILIES, "Extra": ""})
ONLY_LONGS = storage_conf({"Longs": FAMILIES["Longs"]})

# A family, its new attributes, and the words that a refusal must have.
RETYPINGS = {
    "comparator": ("Standard", 'CompareWith="LongType"', ["BytesType", "LongType"]),
    "to-super": ("Standard", 'ColumnType="Super"', ["Super"]),
    "to-standard": ("Super", 'CompareWith="UTF8Type"', ["Standard"]),
    "subcomparator": (
        "Super",
        'ColumnType="Super" CompareWith="UTF8Type" CompareSubcolumnsWith="LongType"',
        ["BytesType", "LongType"],
    ),
}


def by_sighup(server, config):
    return server.reload(config)


def by_restart(server, config):
    """As Server.reload: a refused file leaves a server running on the one before."""
    before = server.config_path.read_text()
    server.stop()
    server.configure(config)
    server.launch()
    if server.process.wait_for(r"^colonnade: (?!warning:)|\bready\b")[0] == "ready":
        return True, server.wait_until_ready().warnings()
    server.process.expect_exit(1)
    said = "\n".join(server.process.log())
    server.configure(before)
    server.start()
    return False, said


@pytest.fixture(params=[by_sighup, by_restart])
def edit(request, server):
    return lambda config: request.param(server, config)


def fill(server):
    client = server.connect()
    client.put("Standard", "k", b"c", b"v")
    client.put("Super", "k", b"c", b"v", super_column=b"s")


def assert_intact(server):
    client = server.connect()
    assert client.row("Standard", "k") == {b"c": b"v"}
    assert client.row("Super", "k") == {b"s": {b"c": b"v"}}


def test_added_family_appears(server, edit):
    fill(server)
    # Listed first, so that ids by position would show.
    assert edit(storage_conf({"Extra": "", **FAMILIES}))[0]
    client = server.connect()
    assert "Extra" in client.describe_keyspace(KEYSPACE)
    assert 'Name="Extra"' in client.get_string_property("config file")
    assert client.row("Extra", "k") == {}
    client.put("Extra", "k", b"new", b"v")
    server.kill()
    assert server.start().connect().row("Extra", "k") == {b"new": b"v"}
    assert_intact(server)


def test_removed_family_keeps_its_data(server, edit):
    fill(server)
    taken, said = edit(ONLY_LONGS)
    assert taken
    assert any("warning:" in line and "Standard" in line for line in said.splitlines())
    assert list(server.connect().describe_keyspace(KEYSPACE)) == ["Longs"]
    with pytest.raises(InvalidRequestException, match="Standard"):
        server.connect().row("Standard", "k")
    assert edit(storage_conf())[0]
    assert_intact(server)


def test_removed_keyspace_keeps_its_data(server, edit):
    fill(server)
    taken, said = edit("<Storage><Keyspaces/></Storage>")
    assert taken
    assert any("warning:" in line and KEYSPACE in line for line in said.splitlines())
    assert KEYSPACE not in server.connect().describe_keyspaces()
    assert edit(storage_conf())[0]
    assert_intact(server)


@pytest.mark.parametrize(("family", "attributes", "words"), RETYPINGS.values(), ids=RETYPINGS)
def test_retyping_over_data_is_refused_by_name(server, edit, family, attributes, words):
    fill(server)
    taken, said = edit(storage_conf({"Extra": "", **FAMILIES, family: attributes}))
    assert not taken
    for word in KEYSPACE, family, *words:
        assert word.lower() in said.lower()
    assert "Extra" not in server.connect().describe_keyspace(KEYSPACE)
    assert_intact(server)


def test_removed_family_cannot_return_retyped(server, edit):
    fill(server)
    assert edit(ONLY_LONGS)[0]
    assert not edit(storage_conf({**FAMILIES, "Standard": 'CompareWith="LongType"'}))[0]
    assert edit(storage_conf())[0]
    assert_intact(server)


def test_empty_family_can_be_retyped(server, edit):
    fill(server)
    assert edit(storage_conf({**FAMILIES, "Longs": 'CompareWith="UTF8Type"'}))[0]
    client = server.connect()
    client.put("Longs", "k", b"text", b"v")
    assert client.row("Longs", "k") == {b"text": b"v"}
    assert_intact(server)


def test_another_spelling_is_not_a_change(server, edit):
    fill(server)
    families = {**FAMILIES, "Standard": 'comparewith=" org.apache.cassandra.db.marshal.BYTES "'}
    assert edit(storage_conf(families, Partitioner="org.apache.cassandra.dht.RandomPartitioner"))[0]
    assert_intact(server)


def test_partitioner_over_data_is_refused_by_name(server, edit):
    fill(server)
    taken, said = edit(storage_conf(Partitioner="OrderPreservingPartitioner"))
    assert not taken
    assert "RandomPartitioner" in said
    assert "OrderPreservingPartitioner" in said
    assert_intact(server)


def test_partitioner_of_an_empty_store_can_change(server):
    client = server.restart(storage_conf(Partitioner="OrderPreservingPartitioner")).connect()
    for key in "dcba":
        client.put("Longs", key, LONG, b"v")
    assert client.get_key_range(KEYSPACE, "Longs", "", "", 10, ONE) == list("abcd")


BAD_FILES = {
    "cut-short": (WITH_EXTRA[:-30], "storage-conf.xml:"),
    "empty": ("", "storage-conf.xml"),
    "comparator": (storage_conf({"Extra": "", "Odd": 'CompareWith="Nonesuch"'}), "Nonesuch"),
    "logins": (
        storage_conf({**FAMILIES, "Extra": ""}, Authenticator="SimpleAuthenticator"),
        "SimpleAuthenticator",
    ),
}


@pytest.mark.parametrize(("config", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_bad_file_on_sighup_changes_nothing(server, client, config, cause):
    fill(server)
    before = client.get_string_property("config file")
    taken, said = server.reload(config)
    assert not taken
    assert cause in said
    assert client.describe_keyspace(KEYSPACE).keys() == FAMILIES.keys()
    assert client.get_string_property("config file") == before
    assert_intact(server)
    assert server.reload(WITH_EXTRA)[0]
    assert "Extra" in client.describe_keyspace(KEYSPACE)


def test_sighup_under_load(server):
    done = threading.Event()

    def work(key):
        client = server.connect()
        for number in range(100_000):
            client.put("Standard", key, b"c", b"%d" % number, number)
            assert client.row("Standard", key) == {b"c": b"%d" % number}
            assert key in client.get_key_range(KEYSPACE, "Standard", "", "", 10, ONE)
            assert "Standard" in client.describe_keyspace(KEYSPACE)
            if done.is_set():
                return

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(work, key) for key in "abcd"]
        try:
            for config in [WITH_EXTRA, storage_conf()] * 15:
                assert server.reload(config)[0]
        finally:
            done.set()
    for job in jobs:
        job.result()


def test_a_type_name_cannot_forge_a_line_of_the_log(server, edit):
    """The keyspace in a UserType's name is a client's text, and a refusal names the type."""
    comparator = "UserType(a\nforged\r\x1b[2Jb,74,66:LongType)"
    client = server.connect19()
    client.system_add_column_family(family_def("Made", comparator_type=comparator))
    client.put("Made", b"k", (8).to_bytes(4, "big") + LONG, b"v")
    taken, said = edit(storage_conf({**FAMILIES, "Made": 'CompareWith="LongType"'}))
    assert not taken
    assert r"UserType(a\nforged\r\x1b[2Jb,74,66:LongType)" in said
    families = server.connect19().describe_keyspace(KEYSPACE).cf_defs
    (made,) = (family for family in families if family.name == "Made")
    assert "UserType(a\nforged\r\x1b[2Jb," in made.comparator_type
