"""`colonnade check` fails on what `colonnade serve` refuses, with the same cause."""

import os
import shutil
import socket

import pytest

from support import BUILD
from support.client import KEYSPACE
from support.logins import SIMPLE, set_users
from support.server import FAMILIES, storage_conf
from support.v19 import family_def


def assert_both_refuse(server, cause, *flags, **options):
    checked = server.check(*flags, **options)
    assert checked.returncode == 1
    assert cause in checked.stderr
    assert cause in server.refusal(*flags, **options)


def files_of(server):
    found = (path for path in server.folder.rglob("*") if path.name != "server.log")
    return {path: path.is_file() and path.read_bytes() for path in found}


FILES = {
    "durability": (storage_conf(CommitLogSinc="batch"), "looks like CommitLogSync"),
    "expiry": (storage_conf({"F": 'DefaultTTL="60"'}), "looks like DefaultTTLSeconds"),
    "order": (storage_conf({"F": 'CompareWit="LongType"'}), "looks like CompareWith"),
    "plug-in": (storage_conf({"F": 'CompareWith="lib/none.so"'}), "no plug-in file"),
    "authenticator": (storage_conf(Authenticator="Ldap"), "there is no Authenticator"),
    "users": (storage_conf(Authenticator=SIMPLE), "passwd.properties"),
    "certificate": (storage_conf(TlsCertificateFile="none.pem"), "No such file"),
    "cluster": (storage_conf(Cluster="127.0.0.1:1<User>u</User>"), "add Password"),
    # No machine has this address, and binding to it sends nothing.
    "address": (storage_conf(ThriftAddress="192.0.2.1"), "cannot listen on 192.0.2.1"),
}


@pytest.mark.parametrize(("config", "cause"), FILES.values(), ids=FILES)
def test_files(new_server, config, cause):
    server = new_server(config)
    assert_both_refuse(server, cause)
    assert not server.data_dir.exists()


@pytest.mark.parametrize(
    ("secret", "cause"),
    [
        ("$argon2id$v=19$m=4096,t=3,p=1$c2FsdHNhbHQ$c2FsdHNhbHQ", "cannot check"),
        ("abJnggxhB/yWI", "traditional crypt"),
    ],
)
def test_hashes_that_would_be_passwords(new_server, secret, cause):
    server = new_server(storage_conf(Authenticator=SIMPLE, PasswordMode="plain"))
    assert_both_refuse(set_users(server, f"ann={secret}", f"{KEYSPACE}=ann"), cause)


def test_ports(new_server):
    server = new_server()
    off = ["--thrift19-port", "off", "--cql-port", "off"]
    assert_both_refuse(server, "every port is off", *off, port="off")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert_both_refuse(server, "in use", port=port)
    assert_both_refuse(server, "are both", "--cql-port", str(port), port=port)


def test_only_the_running_servers_own_ports_may_be_taken(server):
    assert server.check(port=server.port19).returncode == 0
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert "in use" in server.check(port=listener.getsockname()[1]).stderr


def test_a_directory_put_before_the_one_with_the_data(new_server):
    def listing(*names):
        each = "".join(f"<DataFileDirectory>{name}</DataFileDirectory>" for name in names)
        return storage_conf(DataFileDirectories=each)

    server = new_server(listing("old", "new"))
    server.data_dir = None
    server.start().stop()
    server.configure(listing("new", "old"))
    assert_both_refuse(server, '"old" holds the data')


def test_a_good_file_passes_and_nothing_is_made(new_server):
    server = new_server()
    before = files_of(server)
    checked = server.check()
    assert (checked.returncode, checked.stderr) == (0, "")
    assert files_of(server) == before


def test_directories(new_server):
    server = new_server()
    server.data_dir.write_text("")
    assert_both_refuse(server, "Not a directory")
    server.data_dir.unlink()
    server.data_dir.symlink_to("nowhere")
    assert_both_refuse(server, "No such file")
    server.data_dir.unlink()
    server.data_dir.mkdir(mode=0o555)
    # Root writes anywhere, until it gives up the right to.
    wrapper = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    assert_both_refuse(server, "Permission denied", wrapper=wrapper if os.geteuid() == 0 else [])
    server.data_dir.chmod(0o755)
    (server.data_dir / "colonnade/restoring").mkdir(parents=True)
    assert_both_refuse(server, "a restore did not finish")
    (server.data_dir / "colonnade/restoring").rmdir()
    server.start().stop()
    (server.data_dir / "colonnade" / "LOCK").chmod(0o444)
    assert_both_refuse(server, "Permission denied", wrapper=wrapper if os.geteuid() == 0 else [])


def test_commit_logs(new_server, tmp_path):
    first, second = (new_server(storage_conf(CommitLogDirectory=tmp_path)) for _ in range(2))
    first.data_dir = second.data_dir = None
    first.start().connect().put("Standard", "k", b"c", b"v")
    assert first.check().returncode == 0
    assert_both_refuse(second, "in use by another server")
    first.kill()
    shutil.rmtree(tmp_path / "colonnade-log")
    assert_both_refuse(first, "is missing")


def test_data_from_a_newer_version(server):
    server.stop()
    (server.data_dir / "colonnade" / "FORMAT").write_text("999")
    assert_both_refuse(server, "is in format 999")


CHANGES = [
    (storage_conf({**FAMILIES, "Standard": 'CompareWith="LongType"'}), "its comparator from"),
    (storage_conf({**FAMILIES, "Standard": 'KeyType="LongType"'}), 'the stored row "k"'),
    (storage_conf(Partitioner="OrderPreservingPartitioner"), "the partitioner from"),
]


@pytest.mark.parametrize("state", ["running", "killed", "stopped"])
def test_changes_that_the_data_refuses(server, client, state):
    client.put("Standard", "k", b"c", b"v")
    if state != "running":
        (server.kill if state == "killed" else server.stop)()
        stored = {path: it for path, it in files_of(server).items() if path != server.config_path}
    for config, cause in CHANGES:
        server.configure(config)
        checked = server.check()
        assert checked.returncode == 1
        assert cause in checked.stderr
    server.configure(storage_conf({"Longs": 'CompareWith="UTF8Type"', "Extra": ""}))
    assert server.check().returncode == 0

    if state == "running":
        assert client.describe_keyspace(KEYSPACE).keys() == FAMILIES.keys()
        assert client.row("Standard", "k") == {b"c": b"v"}
    else:
        assert {p: it for p, it in files_of(server).items() if p != server.config_path} == stored


def test_a_copy_of_the_file_beside_its_running_server(server, new_server):
    draft = new_server()
    draft.data_dir = server.data_dir
    assert draft.check(port=server.port).returncode == 0


def test_a_plugin_that_only_the_stored_schema_names(new_server):
    server = new_server()
    plugin = server.folder / "comparators" / "WideType.so"
    plugin.parent.mkdir()
    shutil.copy(BUILD / "tests/model/plugins" / plugin.name, plugin)
    server.start().connect19().system_add_column_family(family_def("F", comparator_type="Wide"))
    server.stop()
    assert server.check().returncode == 0
    plugin.unlink()
    assert_both_refuse(server, "the plug-in for WideType is missing")
