"""`colonnade check` fails on what `colonnade serve` refuses, with the same cause."""

import socket

import pytest

from support.client import KEYSPACE
from support.logins import SIMPLE, set_users
from support.server import storage_conf


def assert_both_refuse(server, cause, *flags, **options):
    checked = server.check(*flags, **options)
    assert checked.returncode == 1
    assert cause in checked.stderr
    assert server.refusal(*flags, **options).removeprefix("colonnade: ") in checked.stderr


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
