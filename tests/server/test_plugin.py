"""The example comparator plug-in, from storage-conf.xml to a client."""

import shutil

import pytest
from classic.cassandra.ttypes import InvalidRequestException

from support import BUILD
from support.client import KEYSPACE, ONE, path
from support.server import storage_conf

FAMILIES = {
    "Words": 'CompareWith="CaseInsensitiveType"',
    "Groups": 'ColumnType="Super" CompareWith="com.example.CaseInsensitiveType" '
    'CompareSubcolumnsWith="CaseInsensitiveType"',
}


@pytest.fixture
def server(new_server):
    return new_server(storage_conf(FAMILIES)).start()


def test_order_and_bounds_ignore_case(client):
    for name in b"cherry", b"Banana", b"apple", b"DATE":
        client.put("Words", "k", name, b"")
    assert list(client.row("Words", "k")) == [b"apple", b"Banana", b"cherry", b"DATE"]
    bounded = client.row("Words", "k", start=b"CHERRY", finish=b"banana", reverse=True)
    assert list(bounded) == [b"cherry", b"Banana"]


def test_the_winning_write_gives_the_spelling(server, client):
    client.put("Words", "k", "Straße".encode(), b"new", 2)
    client.put("Words", "k", b"STRASSE", b"old", 1)
    client = server.restart().connect()
    assert client.row("Words", "k") == {"Straße".encode(): b"new"}
    found = client.get(KEYSPACE, "k", path("Words", b"strasse"), ONE)
    assert found.column.name == "Straße".encode()
    client.remove(KEYSPACE, "k", path("Words", b"sTRASSe"), 2, ONE)
    assert client.row("Words", "k") == {}


def test_super_columns_and_their_columns(client):
    client.put("Groups", "k", b"Pear", b"1", 1, super_column=b"Fruit")
    client.put("Groups", "k", b"apple", b"2", 2, super_column=b"FRUIT")
    client.put("Groups", "k", b"PEAR", b"3", 3, super_column=b"fruit")
    ((name, columns),) = client.row("Groups", "k").items()
    assert name == b"fruit"
    assert list(columns.items()) == [(b"apple", b"2"), (b"PEAR", b"3")]


def test_its_reason_reaches_the_client(client):
    with pytest.raises(InvalidRequestException, match=r"Words.*it is not UTF-8 text"):
        client.put("Words", "k", b"\xff", b"")


def test_data_stays_with_its_comparator(server, client):
    client.put("Words", "k", b"a", b"")
    server.stop()
    server.configure(storage_conf({**FAMILIES, "Words": 'CompareWith="UTF8Type"'}))
    assert "CaseInsensitiveType" in server.refusal()


def test_comparator_directory(new_server):
    server = new_server(storage_conf(FAMILIES, ComparatorDirectory="plugins"))
    plugin = server.folder / "plugins" / "CaseInsensitiveType.so"
    plugin.parent.mkdir()
    shutil.copy(BUILD / "comparators" / plugin.name, plugin)
    server.start()
    with open(f"/proc/{server.process.child.pid}/maps") as maps:
        assert str(plugin) in maps.read()


def test_missing_plugin(new_server):
    server = new_server(storage_conf({"Words": 'CompareWith="com.example.RhymeType"'}))
    assert "RhymeType" in server.refusal()
