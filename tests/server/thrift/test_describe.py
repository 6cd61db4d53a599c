"""Login, and the calls with which client libraries learn about the server."""

import itertools
import json
from xml.etree import ElementTree

import pytest
from classic.cassandra.constants import VERSION
from classic.cassandra.ttypes import AuthenticationRequest, KeyRange, NotFoundException

from support import SOURCE
from support.client import KEYSPACE, ONE, named, parent, write
from support.server import FAMILIES, storage_conf

MARSHAL = "org.apache.cassandra.db.marshal."
PARTITIONERS = [
    "RandomPartitioner",
    "OrderPreservingPartitioner",
    "CollatingOrderPreservingPartitioner",
]


def test_open_server_takes_any_login(client):
    assert client.login(KEYSPACE, AuthenticationRequest({"username": "a", "password": "b"})) is None
    assert client.row("Standard", "k") == {}


def test_name_version_and_keyspaces(new_server):
    client = new_server(storage_conf(ClusterName="Große Halle")).start().connect()
    assert client.describe_cluster_name() == "Große Halle"
    assert client.get_string_property("cluster name") == "Große Halle"
    assert client.describe_version() == client.get_string_property("version") == VERSION
    assert KEYSPACE in client.describe_keyspaces()
    assert set(client.get_string_list_property("keyspaces")) == client.describe_keyspaces()


def test_describe_keyspace(client):
    families = client.describe_keyspace(KEYSPACE)
    assert all(family.pop("Desc") for family in families.values())
    assert families == {
        "Standard": {"Type": "Standard", "CompareWith": f"{MARSHAL}BytesType"},
        "Longs": {"Type": "Standard", "CompareWith": f"{MARSHAL}LongType"},
        "Super": {
            "Type": "Super",
            "CompareWith": f"{MARSHAL}UTF8Type",
            "CompareSubcolumnsWith": f"{MARSHAL}BytesType",
        },
    }
    with pytest.raises(NotFoundException):
        client.describe_keyspace("Elsewhere")


def test_config_file_property(client):
    root = ElementTree.fromstring(client.get_string_property("config file"))
    assert [family.get("Name") for family in root.iter("ColumnFamily")] == list(FAMILIES)


def test_shipped_file_defines_the_blog(new_server):
    server = new_server((SOURCE / "storage-conf.xml").read_text()).start()
    families = server.connect().describe_keyspace("BloggyAppy")
    assert {name: (it["Type"], it["CompareWith"]) for name, it in families.items()} == {
        "Authors": ("Standard", f"{MARSHAL}BytesType"),
        "BlogEntries": ("Standard", f"{MARSHAL}BytesType"),
        "TaggedPosts": ("Standard", f"{MARSHAL}TimeUUIDType"),
        "Comments": ("Super", f"{MARSHAL}TimeUUIDType"),
    }
    assert server.warnings() == ""


@pytest.mark.parametrize(
    ("listen", "reached", "settings", "advertised"),
    [
        ("127.0.0.1", "127.0.0.1", {}, "127.0.0.1"),
        ("127.0.0.2", "127.0.0.2", {}, "127.0.0.2"),
        ("127.0.0.1", "127.0.0.1", {"AdvertisedAddress": "127.0.0.3"}, "127.0.0.3"),
    ],
    ids=["default", "other-address", "set"],
)
def test_advertised_address(new_server, listen, reached, settings, advertised):
    client = new_server(storage_conf(**settings)).start("--listen", listen).connect(host=reached)
    ring = client.describe_ring(KEYSPACE)
    assert {tuple(part.endpoints) for part in ring} == {(advertised,)}
    token_map = json.loads(client.get_string_property("token map"))
    assert token_map == {part.end_token: advertised for part in ring}


def keys_between(client, start, end):
    tokens = KeyRange(start_token=start, end_token=end, count=10**6)
    rows = client.get_range_slices(KEYSPACE, parent("Standard"), named(b"c"), tokens, ONE)
    return [row.key for row in rows]


@pytest.mark.parametrize("partitioner", PARTITIONERS)
def test_ring_and_splits_cover_each_row_once(new_server, partitioner):
    """As Hadoop's reader does: split each range of the ring, and scan each split."""
    client = new_server(storage_conf(Partitioner=partitioner)).start().connect()
    assert client.describe_partitioner() == f"org.apache.cassandra.dht.{partitioner}"
    keys = [f"row{number:04}" for number in range(4000)]
    client.batch_mutate(KEYSPACE, {key: {"Standard": [write(b"c", b"")]} for key in keys}, ONE)

    splits = []
    for part in client.describe_ring(KEYSPACE):
        tokens = client.describe_splits(part.start_token, part.end_token, 500)
        assert (tokens[0], tokens[-1]) == (part.start_token, part.end_token)
        splits += [keys_between(client, *pair) for pair in itertools.pairwise(tokens)]
    assert sorted(itertools.chain(*splits)) == keys
    assert len(splits) <= 16
    assert max(map(len, splits)) <= 1000


def test_splits_of_an_empty_store_are_the_range_itself(client):
    assert client.describe_splits("5", "1000", 10) == ["5", "1000"]
