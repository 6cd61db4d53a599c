"""A server in front of a cluster: its start, settings, metrics and the ring it describes."""

import itertools
import json
import re
import subprocess

import pytest

from support import PATIENCE, SOURCE, cassandra, v19
from support.client import KEYSPACE
from support.monitor import get, metric
from support.server import PROGRAM, run, storage_conf
from support.tls import Certificate

SERVERS = ["127.0.0.1", "127.0.0.2", "127.0.0.3"]


@pytest.fixture
def conf(node, keyspace):
    """Makes a file whose keyspace is `keyspace`, with one family."""

    def make(in_cluster="", in_keyspace="", **settings):
        cluster = f"<ContactPoint>{node.contact_point}</ContactPoint>{in_cluster}"
        text = storage_conf({"F": ""}, in_keyspace, Cluster=cluster, **settings)
        return text.replace(KEYSPACE, keyspace)

    return make


def replication_of(cql, keyspace):
    text = "SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = %s"
    replication = dict(cql.execute(text, [keyspace]).one().replication)
    return replication.pop("class").rpartition(".")[2], replication


def test_the_flag_is_enough_and_nothing_is_kept_here(new_server, node, cql, keyspace):
    text = storage_conf({"F": ""}, ReplicationFactor=2).replace(KEYSPACE, keyspace)
    server = new_server(text).start(*cassandra.cluster_flags(node))
    local = cql.execute("SELECT * FROM system.local").one()
    log = "\n".join(server.process.log())
    assert f'cluster "{local.cluster_name}", version {local.release_version}' in log
    assert f'data center "{local.data_center}"' in log
    assert server.cql_port is None
    assert "CqlPort stays closed" in log
    assert server.connect().describe_partitioner() == local.partitioner
    assert replication_of(cql, keyspace) == ("SimpleStrategy", {"replication_factor": "2"})
    server.connect19(None).system_add_keyspace(v19.keyspace_def(f"{keyspace}2", copies=3))
    cql.execute(f'DROP KEYSPACE "{keyspace}2"')
    assert [line for line in server.warnings().splitlines() if "slow call" not in line] == []
    assert not server.data_dir.exists()


def test_copies_by_data_center(new_server, conf, cql, keyspace):
    server = new_server(conf("", '<DataCenter Name="dc1" ReplicationFactor="2"/>')).start()
    assert replication_of(cql, keyspace) == ("NetworkTopologyStrategy", {"dc1": "2"})
    assert server.warnings() == ""
    _, said = server.reload(conf("", '<DataCenter Name="dc1" ReplicationFactor="1"/>'))
    assert "ALTER KEYSPACE" in said
    assert replication_of(cql, keyspace) == ("NetworkTopologyStrategy", {"dc1": "2"})


def test_refusals_name_their_cause(new_server, conf):
    said = new_server(conf(Partitioner="OrderPreservingPartitioner")).refusal()
    assert "OrderPreservingPartitioner" in said
    assert "Murmur3Partitioner" in said
    assert "nowhere" in new_server(conf("<LocalDataCenter>nowhere</LocalDataCenter>")).refusal()
    assert "every port is off" in new_server(conf()).refusal(port="off", port19="off")


@pytest.mark.parametrize("command", ["snapshot", "restore"])
def test_snapshots_are_the_clusters(new_server, conf, command):
    server = new_server(conf())
    done = subprocess.run(
        [PROGRAM, command, "--config", server.config_path, server.folder / "copy"],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert (done.returncode, "nodetool" in done.stderr) == (1, True)
    assert list(server.folder.iterdir()) == [server.config_path]


def test_a_reload_says_what_needs_a_restart(new_server, conf):
    server = new_server(conf()).start()
    taken, said = server.reload(conf("<TimeoutInMS>9000</TimeoutInMS>", "<ColumnFamily Name='G'/>"))
    assert taken
    assert "a restart is needed to take up Cluster's TimeoutInMS" in said
    taken, said = server.reload(storage_conf())
    assert not taken
    assert "removing Cluster needs a restart" in said


def test_metrics_are_the_drivers(new_server, conf, keyspace):
    server = new_server(conf(MetricsPort=0)).start()
    assert get(server, "/healthz") == (200, "ok\n")
    assert metric(server, "cluster_nodes") == metric(server, "cluster_nodes_up") == 1
    before = metric(server, "cluster_requests_total")
    server.connect19(keyspace).put("F", b"k", b"c", b"v")
    assert metric(server, "cluster_requests_total") > before
    manual = (SOURCE / "docs/monitoring.md").read_text()
    names = re.findall(r"^# TYPE (?:colonnade_)?(\w+)", get(server, "/metrics")[1], re.MULTILINE)
    assert [name for name in names if f"`{name}`" not in manual or "disk" in name] == []


def test_the_status_and_the_log_of_schema_changes(new_server, conf, keyspace):
    server = new_server(conf(MetricsPort=0)).start()
    client = server.connect19(keyspace)
    client.put("F", b"k", b"c", b"v")
    client.truncate("F")
    client.execute_cql3_query(b'TRUNCATE "F"', v19.ttypes.Compression.NONE, v19.ONE)
    server.process.wait_for(rf'127\.0\.0\.1 truncated the family "{keyspace}"\."F"')
    server.process.wait_for(rf'127\.0\.0\.1 had the cluster run .*"truncate" on "{keyspace}"\."F"')
    assert "1 of 1 nodes are up" in run("status", "--config", server.config_path).stdout
    assert f"{keyspace}.F<td>-" in get(server, "/")[1]


def test_only_the_address_that_was_reached_is_told(new_server, conf, node, keyspace):
    server = new_server(conf(ThriftAddress="127.0.0.9")).start()
    classic, modern = server.connect(host="127.0.0.9"), server.connect19(None, host="127.0.0.9")
    (part,) = modern.describe_ring(keyspace)
    assert part.endpoints == part.rpc_endpoints == ["127.0.0.9"]
    assert part.endpoint_details[0].datacenter == "dc1"
    assert json.loads(classic.get_string_property("token map")) == {part.end_token: "127.0.0.9"}
    assert node.contact_point not in classic.get_string_property("config file")


def test_listed_servers_share_the_ring(new_server, conf, keyspace):
    server = new_server(conf(f"<Server>{', '.join(reversed(SERVERS))}</Server>")).start()
    classic, modern = server.connect(), server.connect19(keyspace)
    ring = modern.describe_ring(keyspace)
    assert modern.describe_local_ring(keyspace) == ring
    assert [part.endpoints[0] for part in ring] == SERVERS
    assert all(sorted(part.rpc_endpoints) == SERVERS for part in ring)
    assert [(it.start_token, it.end_token, it.endpoints) for it in ring] == [
        (it.start_token, it.end_token, it.endpoints) for it in classic.describe_ring(keyspace)
    ]
    owners = {part.end_token: part.endpoints[0] for part in ring}
    assert json.loads(classic.get_string_property("token map")) == owners
    assert modern.describe_token_map() == owners
    assert list(modern.describe_schema_versions().values()) == [SERVERS]

    # As Hadoop's reader does.
    keys = [b"%03d" % number for number in range(300)]
    modern.batch_mutate({key: {"F": [v19.write(b"c", b"")]} for key in keys}, v19.ONE)
    shares = [
        [
            key
            for start, end in itertools.pairwise(
                modern.describe_splits("F", part.start_token, part.end_token, 40)
            )
            for key in modern.rows("F", start_token=start, end_token=end)
        ]
        for part in ring
    ]
    assert sorted(itertools.chain(*shares)) == keys
    assert min(map(len, shares)) > 60


def test_a_password_and_certificates_reach_the_driver(new_server, tmp_path):
    authority = Certificate(tmp_path, "authority")
    theirs, own = (Certificate(tmp_path, name, authority) for name in ("node", "server"))
    user, password = cassandra.LOGIN
    (tmp_path / "password").write_text(f"{password}\n")
    tls = (
        f"<TlsCAFile>{authority.path}</TlsCAFile><TlsCertificateFile>{own.path}"
        f"</TlsCertificateFile><TlsKeyFile>{own.key}</TlsKeyFile>"
    )
    with cassandra.running(passwords=True, **cassandra.serving_tls(theirs, authority)) as ring:

        def conf(secret):
            cluster = f"{ring.nodes[0].contact_point}<User>{user}</User>{secret}{tls}"
            return storage_conf({"F": ""}, Cluster=cluster)

        wrong = new_server(conf("<Password>hush</Password>"))
        assert "password" in wrong.refusal()
        assert "hush" not in "".join(wrong.process.log())
        server = new_server(conf(f"<PasswordFile>{tmp_path}/password</PasswordFile>")).start()
        client = server.connect19()
        client.put("F", b"k", b"c", b"v")
        assert client.row("F", b"k") == {b"c": b"v"}
        server.stop()
