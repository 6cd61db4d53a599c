"""The 19.x calls with which client libraries learn about the server."""

import itertools
import uuid

import pytest

from support.client import KEYSPACE
from support.server import storage_conf
from support.v19 import ONE, Invalid, ttypes, write

PARTITIONERS = [
    "RandomPartitioner",
    "Murmur3Partitioner",
    "OrderPreservingPartitioner",
    "ByteOrderedPartitioner",
    "CollatingOrderPreservingPartitioner",
]


def test_what_clients_ask_when_they_connect(new_server):
    client = new_server(storage_conf(ClusterName="Große Halle")).start().connect19("system")
    assert client.login(ttypes.AuthenticationRequest({"username": "a", "password": "b"})) is None
    assert client.describe_version() == "19.39.0"
    assert client.describe_cluster_name() == "Große Halle"
    assert client.describe_snitch() == "org.apache.cassandra.locator.SimpleSnitch"
    assert {keyspace.name for keyspace in client.describe_keyspaces()} == {KEYSPACE, "system"}
    assert list(client.describe_schema_versions().values()) == [["127.0.0.1"]]
    with pytest.raises(ttypes.NotFoundException):
        client.describe_keyspace("Elsewhere")


def test_ring_names_the_advertised_address(new_server):
    client = new_server(storage_conf(AdvertisedAddress="127.0.0.3")).start().connect19()
    (ring,) = client.describe_ring(KEYSPACE)
    assert ring.endpoints == ring.rpc_endpoints == ["127.0.0.3"]
    assert ring.endpoint_details == [ttypes.EndpointDetails("127.0.0.3", "datacenter1", "rack1")]
    assert client.describe_local_ring(KEYSPACE) == [ring]
    assert client.describe_token_map() == {ring.end_token: "127.0.0.3"}
    with pytest.raises(Invalid, match="Elsewhere"):
        client.describe_ring("Elsewhere")


@pytest.mark.parametrize("partitioner", PARTITIONERS)
def test_splits_follow_the_data(new_server, partitioner):
    client = new_server(storage_conf(Partitioner=partitioner)).start().connect19()
    assert client.describe_partitioner() == f"org.apache.cassandra.dht.{partitioner}"
    # In the order of keys, nearly all of these are in one narrow range.
    keys = [b"apple", *(b"row%04d" % number for number in range(1998)), b"zebra"]
    client.batch_mutate({key: {"Standard": [write(b"c", b"")]} for key in keys}, ONE)
    (ring,) = client.describe_ring(KEYSPACE)
    whole = (ring.start_token, ring.end_token)

    splits = client.describe_splits_ex("Standard", *whole, 250)
    pairs = [(split.start_token, split.end_token) for split in splits]
    assert pairs == list(itertools.pairwise(client.describe_splits("Standard", *whole, 250)))
    assert (pairs[0][0], pairs[-1][1]) == whole
    parts = [client.rows("Standard", start_token=start, end_token=end) for start, end in pairs]
    assert sorted(itertools.chain(*parts)) == keys
    for split, part in zip(splits, parts, strict=True):
        assert 125 <= len(part) <= 500
        assert split.row_count == pytest.approx(len(part), rel=0.25)

    last = list(parts[-1])
    assert list(client.rows("Standard", start_key=last[3], end_token=whole[1])) == last[3:]
    assert sorted(client.rows("Standard", start_key=b"", end_token=whole[1])) == keys

    finer = client.describe_splits("Standard", *pairs[2], 50)
    assert (finer[0], finer[-1]) == pairs[2]
    assert 3 <= len(finer) - 1 <= 10
    assert client.describe_splits_ex("Longs", *whole, 250) == [ttypes.CfSplit(*whole, 0)]


def test_traced_call_is_logged_under_its_id(server, client19):
    trace = uuid.UUID(bytes=client19.trace_next_query())
    assert trace.version == 1
    client19.row("Standard", b"k")
    client19.describe_version()
    assert server.process.wait_for(rf"trace {trace}: (\w+)")[1] == "get_slice"
    assert sum(str(trace) in line for line in server.process.log()) == 1


@pytest.mark.parametrize(("columns", "thread"), [(1, "its event loop"), (5000, "a worker")])
def test_trace_of_a_write_names_its_thread(server, client19, columns, thread):
    """The store leaves a write of many columns to a worker, although its message is small."""
    mutations = [
        ttypes.Mutation(ttypes.ColumnOrSuperColumn(ttypes.Column(b"%d" % number, b"", 1)))
        for number in range(columns)
    ]
    trace = uuid.UUID(bytes=client19.trace_next_query())
    client19.batch_mutate({b"k": {"Standard": mutations}}, ttypes.ConsistencyLevel.ONE)
    assert server.process.wait_for(rf"trace {trace}: .* on (.*)")[1] == thread
