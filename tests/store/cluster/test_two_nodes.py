"""What needs a second node: copies, and a certificate on a node that is no contact point."""

from types import SimpleNamespace

import pytest

from support import cassandra
from support.client import KEYSPACE
from support.monitor import metric
from support.server import storage_conf
from support.shell import Shell
from support.tls import Certificate

TWO_COPIES = ("NetworkTopologyStrategy", {"dc1": "2"})
ONE_COPY = ("SimpleStrategy", {"replication_factor": "1"})


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Both nodes have one certificate, which holds host names and no address."""
    folder = tmp_path_factory.mktemp("certificates")
    authority = Certificate(folder, "authority")
    shared = Certificate(folder, "nodes", authority, names="DNS:localhost,DNS:db7.nodes.example")
    with cassandra.running(2, **cassandra.serving_tls(shared)) as ring:
        yield SimpleNamespace(port=ring.port, trust=f"<TlsCAFile>{authority.path}</TlsCAFile>")


@pytest.fixture
def front(new_server, pair):
    def make(keyspace, in_keyspace="", host="localhost", in_cluster="", **settings):
        cluster = f"<ContactPoint>{host}:{pair.port}</ContactPoint>{pair.trust}{in_cluster}"
        config = storage_conf({}, in_keyspace, Cluster=cluster, MetricsPort=0, **settings)
        return new_server(config.replace(KEYSPACE, keyspace))

    return make


def replication_of(server, keyspace):
    found = server.connect19(None).describe_keyspace(keyspace)
    return found.strategy_class.rpartition(".")[2], found.strategy_options


def test_a_contact_points_name_is_good_for_every_node(front):
    server = front("Named").start()
    assert metric(server, "cluster_nodes") == metric(server, "cluster_nodes_up") == 2
    assert server.warnings() == ""


def test_what_dns_says_of_an_address_counts_for_nothing(front):
    """The name of 127.0.0.1 is localhost, in both directions."""
    refusal = front("Named", host="127.0.0.1").refusal()
    assert "IP address mismatch; it must name" in refusal


def test_a_keyspace_that_states_no_copies_has_one_on_each_node(front):
    assert replication_of(front("Unstated").start(), "Unstated") == TWO_COPIES
    again = front("Unstated", "<ReplicationFactor/>").start()
    assert again.warnings() == ""


def test_one_copy_is_made_only_on_request(front):
    assert replication_of(front("Single", ReplicationFactor=1).start(), "Single") == ONE_COPY
    assert front("Single", "<ReplicationFactor>1</ReplicationFactor>").start().warnings() == ""
    server = front("Single").start()
    assert "has one copy in a cluster of 2 nodes" in server.warnings()
    assert replication_of(server, "Single") == ONE_COPY


def test_the_shell_makes_as_many_copies(front):
    server = front("Named").start()
    Shell(server, None, "19.x").text(
        "create keyspace Plain; create keyspace Simple with placement_strategy = SimpleStrategy;"
    )
    assert replication_of(server, "Plain") == TWO_COPIES
    assert replication_of(server, "Simple") == ("SimpleStrategy", {"replication_factor": "2"})
