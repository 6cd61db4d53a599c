"""From the embedded store to a cluster, and back."""

import os

from support.client import KEYSPACE
from support.logins import SIMPLE, set_users
from support.move import EVERY_KIND, between_servers, contents, fill, run
from support.server import storage_conf


def test_to_a_cluster_and_back(new_server, node, keyspace, tmp_path):
    def start(families, **settings):
        return new_server(storage_conf(families, **settings).replace(KEYSPACE, keyspace)).start()

    first, cluster, last = start(EVERY_KIND), start({}, Cluster=node.contact_point), start({})
    fill(first.connect19(keyspace))
    for source, target in (first, cluster), (cluster, last):
        flags = [*between_servers(source, target), "--keyspace", keyspace]
        assert "--change-partitioner" in run("copy", *flags, cwd=tmp_path, status=1).stderr
        run("copy", *flags, "--change-partitioner", cwd=tmp_path)
        run("verify", *flags)
    assert contents(last, keyspace) == contents(first, keyspace)


def test_two_servers_of_a_cluster_are_one_store(new_server, node, keyspace, tmp_path):
    def start(**settings):
        config = storage_conf({"Standard": ""}, Cluster=node.contact_point, **settings)
        return new_server(config.replace(KEYSPACE, keyspace)).start()

    flags = [*between_servers(start(), start(ClusterName="Other")), "--keyspace", keyspace]
    for command in "copy", "verify":
        assert "are the same cluster" in run(command, *flags, cwd=tmp_path, status=1).stderr


def test_a_cluster_s_copies_and_tables_are_not_lost_unasked(
    new_server, node, cql, keyspace, tmp_path
):
    """The cluster shows this login its CQL tables only through DESCRIBE."""
    replication = "{'class': 'SimpleStrategy', 'replication_factor': 3}"
    cql.execute(f'CREATE KEYSPACE "{keyspace}" WITH replication = {replication}')
    cql.execute(f'CREATE TABLE "{keyspace}".plain (k int PRIMARY KEY, a int, b int)')
    config = storage_conf({"Standard": ""}, Cluster=node.contact_point, Authenticator=SIMPLE)
    cluster = set_users(
        new_server(config.replace(KEYSPACE, keyspace)), "ann=one", f"{keyspace}=ann"
    )
    target = new_server(storage_conf(Partitioner="Murmur3Partitioner")).start()
    copy = ["copy", *between_servers(cluster.start(), target), "--keyspace", keyspace]
    copy += ["--from-user", "ann", "--from-consistency", "one"]
    options = {"cwd": tmp_path, "env": os.environ | {"COLONNADE_PASSWORD": "one"}}
    said = run(*copy, status=1, **options).stderr
    assert "has 3 copies, and the target's embedded store keeps one" in said
    assert f'left out "{keyspace}.plain": it is a CQL table' in said
    run(*copy, "--one-copy", "--exclude", "plain", **options)
    assert list(target.connect19(keyspace).families(keyspace)) == ["Standard"]


def test_three_copies_do_not_go_to_one_node(new_server, node, keyspace, tmp_path):
    config = storage_conf(Partitioner="Murmur3Partitioner", ReplicationFactor=3)
    source = new_server(config.replace(KEYSPACE, keyspace)).start()
    cluster = new_server(f"<Storage><Cluster>{node.contact_point}</Cluster></Storage>").start()
    said = run("copy", *between_servers(source, cluster), cwd=tmp_path, status=1).stderr
    assert "a replication factor of 3, and the target has one node" in said
