"""A node of its own, which wants TLS, a certificate and a password, and which is restarted."""

import socket
from types import SimpleNamespace

import pytest
from v19.cassandra import ttypes

from support import cassandra
from support.relay import Relay
from support.server import storage_conf
from support.tls import Certificate, trusting
from support.v19 import ONE, delete, named, write

WRONG_PASSWORD = "not-the-password"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    authority = Certificate(folder, "authority")
    own = Certificate(folder, "server", authority)
    tls = cassandra.serving_tls(Certificate(folder, "node", authority), authority)
    with cassandra.running(passwords=True, disposable=False, **tls) as ring:
        user, password = cassandra.LOGIN
        settings = {"ContactPoint": ring.contact_points[0], "User": user, "Password": password}
        settings |= {"TlsCAFile": authority.path} | own.settings()
        yield SimpleNamespace(
            node=ring.nodes[0],
            settings=settings,
            tls=trusting(authority, own),
            stranger=Certificate(folder, "stranger"),
        )


@pytest.fixture
def front(new_server, guarded):
    """Makes a server with the right settings but for `changes`, in which None leaves one out."""

    def make(**changes):
        settings = (guarded.settings | changes).items()
        cluster = "".join(f"<{name}>{value}</{name}>" for name, value in settings if value)
        return new_server(storage_conf({"Standard": ""}, Cluster=cluster))

    return make


def test_large_values_cross_tls(front):
    db = front().start().connect19()
    value = bytes(range(256)) * 20_000
    db.put("Standard", b"large", b"c", value)
    assert db.row("Standard", b"large") == {b"c": value}


def test_a_wrong_or_missing_password_is_named(front):
    refusal = front(Password=WRONG_PASSWORD).refusal()
    assert "it refuses the login" in refusal
    assert WRONG_PASSWORD not in refusal
    assert "it asks for a user and a password" in front(User=None, Password=None).refusal()


def test_each_side_checks_the_other(front, guarded):
    assert "its certificate is refused" in front(TlsCAFile=guarded.stranger.path).refusal()
    without = {"TlsCertificateFile": None, "TlsKeyFile": None}
    assert "certificate" in front(**without).refusal()
    assert "certificate" in front(**guarded.stranger.settings()).refusal()
    assert "whether it needs TLS" in front(TlsCAFile=None, **without).refusal()


def test_a_node_without_tls_is_refused(front, node):
    assert "TLS" in front(ContactPoint=node.contact_point).refusal()


def test_the_certificate_must_name_the_node(front, guarded):
    with Relay(guarded.node, "127.0.0.2") as relay:
        assert "IP address mismatch" in front(ContactPoint=relay.contact_point).refusal()
        server = front(ContactPoint=relay.contact_point, TlsSkipNameCheck="true").start()
        assert server.connect19().row("Standard", b"none") == {}
        server.stop()


def test_every_contact_point_is_tried(front, guarded):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        dead = "{}:{}".format(*unheard.getsockname())
        both = f"{dead}, {guarded.node.contact_point}"
        refusal = front(ContactPoint=both, Password=WRONG_PASSWORD).refusal()
        assert f"{dead}: connection refused; node {guarded.node.contact_point}: it" in refusal
        assert front(ContactPoint=both).start().connect19().row("Standard", b"none") == {}


def test_a_data_center_without_nodes_is_refused(front):
    assert 'no node in data center "dc2"' in front(LocalDataCenter="dc2").refusal()


def test_a_restarted_node_is_found_and_given_its_statements(front, guarded):
    server = front().start()
    db = server.connect19()

    def write_and_read(key):
        db.put("Standard", key, b"a", b"1")
        db.batch_mutate({key: {"Standard": [write(b"b", b"2"), delete(2, named(b"a"))]}}, ONE)
        assert db.row("Standard", key) == {b"b": b"2"}

    write_and_read(b"before")
    # Otherwise the node would prepare its saved statements again when it starts.
    with cassandra.session(guarded.node, cassandra.LOGIN, guarded.tls) as session:
        session.execute("TRUNCATE system.prepared_statements")
    guarded.node.kill()
    server.process.wait_for(r"node \S+ is down")
    with pytest.raises(ttypes.UnavailableException):
        db.row("Standard", b"before")
    guarded.node.restart()
    server.process.wait_for(r"node \S+ is up")
    write_and_read(b"after")
    log = "\n".join(server.process.log())
    assert (log.count(" is down"), log.count(f"{guarded.node.contact_point} is up")) == (1, 1)
