"""TLS on the Thrift ports: who gets in, and that the bytes inside are served as any others."""

import contextlib
import json
import socket
import ssl
import types

import pytest
from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TTransportException

from support.client import KEYSPACE, ONE, encode, path
from support.logins import SIMPLE, log_in, set_users
from support.server import storage_conf
from support.tls import Certificate, openssl, trusting

MB = 1 << 20
PLACE = path("Standard", b"c")
CUT_OFF = (OSError, TTransportException)


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    root = Certificate(folder, "root")
    return types.SimpleNamespace(
        root=root,
        server=Certificate(folder, "server", root),
        client=Certificate(folder, "client", root),
        expired=Certificate(folder, "expired", root, days=-1),
        stranger=Certificate(folder, "stranger"),
    )


@pytest.fixture
def serve(new_server, pki):
    return lambda **settings: new_server(storage_conf(**pki.server.settings() | settings)).start()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def tls(pki):
    return trusting(pki.root)


class ByHand:
    """A TLS client that lets the test decide which of its bytes reach the server, and when."""

    def __init__(self, server, context, piece=MB):
        self.socket, self.piece = server.connect().socket, piece
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = context.wrap_bio(self.incoming, self.outgoing, server_hostname="127.0.0.1")
        self.run(self.tls.do_handshake)

    def flush(self):
        while self.outgoing.pending:
            self.socket.sendall(self.outgoing.read(self.piece))

    def run(self, step):
        while True:
            with contextlib.suppress(ssl.SSLWantReadError):
                result = step()
                self.flush()
                return result
            self.flush()
            if data := self.socket.recv(MB):
                self.incoming.write(data)
            else:
                self.incoming.write_eof()

    def seal(self, data):
        self.tls.write(data)
        return self.outgoing.read()

    def read(self):
        return self.run(lambda: self.tls.read(MB))


def test_both_apis(server, tls, dialect):
    server.connect(tls=tls, **dialect).put("Standard", "k", b"c", b"v")
    assert server.connect19(tls=tls, **dialect).row("Standard", b"k") == {b"c": b"v"}
    assert not server.warnings()


def test_values_of_every_size(server, tls, rng):
    client = server.connect(tls=tls, framed=True)
    edges = [(1 << bits) - short for bits in range(12, 18) for short in range(0, 120, 7)]
    for stamp, size in enumerate([*edges, 20 * MB]):
        value = rng.randbytes(size)
        client.put("Standard", "k", b"c", value, stamp)
        assert client.row("Standard", "k") == {b"c": value}


@pytest.mark.parametrize("sync", ["periodic", "batch"])
def test_pipelined_calls(serve, tls, rng, sync):
    client = serve(CommitLogSync=sync).connect(tls=tls)
    values = [rng.randbytes(rng.choice([0, 30, 3000])) for _ in range(150)]
    client.socket.sendall(
        b"".join(
            encode("insert", KEYSPACE, "k", PLACE, value, stamp, ONE)
            + encode("get", KEYSPACE, "k", PLACE, ONE)
            + encode("get_key_range", KEYSPACE, "Standard", "", "", 1, ONE)
            for stamp, value in enumerate(values)
        )
    )
    for value in values:
        client.recv_insert()
        assert client.recv_get().column.value == value
        assert client.recv_get_key_range() == ["k"]


def test_a_byte_at_a_time(server, tls):
    client = ByHand(server, tls, piece=1)
    client.tls.write(encode("describe_cluster_name"))
    assert b"Colonnade" in client.read()


def test_half_closed_client_gets_its_replies_and_a_close_notify(server, tls):
    server.connect(tls=tls).put("Standard", "k", b"c", b"\xee" * MB)
    client = ByHand(server, tls)
    client.socket.sendall(client.seal(encode("get", KEYSPACE, "k", PLACE, ONE) * 10))
    client.socket.shutdown(socket.SHUT_WR)
    assert b"".join(iter(client.read, b"")).count(b"\xee") == 10 * MB


def test_close_notify(server, tls):
    leaving, staying = server.connect(tls=tls), ByHand(server, tls)
    assert leaving.socket.unwrap().recv(1) == b""
    staying.tls.write(encode("describe_cluster_name"))
    assert staying.read()
    server.stop()
    assert staying.read() == b""


def test_clients_that_vanish_mid_reply(server, tls):
    server.connect(tls=tls).put("Standard", "k", b"c", bytes(8 * MB))
    for taken in 0, 1, 100_000:
        client = server.connect(tls=tls)
        client.send_get(KEYSPACE, "k", PLACE, ONE)
        client.transport.readAll(taken)
        client.close()
    assert len(server.connect(tls=tls).row("Standard", "k")[b"c"]) == 8 * MB


def test_damaged_records_are_never_served(server, tls, rng):
    call = encode("insert", KEYSPACE, "k", PLACE, b"v", 1, ONE)
    for _ in range(50):
        client = ByHand(server, tls)
        record = bytearray(client.seal(call))
        record[rng.randrange(5, len(record))] ^= 1 << rng.randrange(8)
        client.socket.sendall(record)
        with pytest.raises(ssl.SSLError, match="BAD_RECORD_MAC"):
            client.read()
    assert server.connect(tls=tls).row("Standard", "k") == {}


def test_stalled_handshakes_and_records(serve, tls):
    server = serve(StallTimeoutInSeconds=1)
    resting, greeting, sending = server.connect(tls=tls), server.connect(), ByHand(server, tls)
    assert resting.row("Standard", "k") == {}
    greeting.socket.sendall(b"\x16\x03\x01")
    sending.socket.sendall(sending.seal(encode("describe_version"))[:-1])
    assert greeting.at_end()
    assert sending.read() == b""
    assert resting.row("Standard", "k") == {}


def test_limits_are_told_inside_tls(serve, tls):
    server = serve(MaxConnections=1, MaxBufferedInMB=1)
    first = server.connect(tls=tls)
    with pytest.raises(TApplicationException, match="MaxConnections"):
        server.connect(tls=tls).describe_version()
    with pytest.raises(TApplicationException, match="MaxBufferedInMB"):
        first.put("Standard", "k", b"c", bytes(4 * MB))


def test_client_without_tls_is_told_so(server, tls, dialect):
    client = server.connect(**dialect)
    with pytest.raises(TApplicationException, match="needs TLS"):
        client.put("Standard", "k", b"c", b"v")
    assert client.at_end()
    assert "needs TLS" in server.warnings()
    assert server.connect(tls=tls).row("Standard", "k") == {}


def test_only_some_ports(serve, tls):
    server = serve(TlsPorts="thrift19port, MetricsPort")
    server.connect().put("Standard", "k", b"c", b"v")
    assert server.connect19(tls=tls).row("Standard", b"k") == {b"c": b"v"}
    with pytest.raises(CUT_OFF):
        server.connect(tls=tls)
    assert "this port has none" in server.warnings()


def test_client_certificates(serve, pki):
    server = serve(TlsClientCAFile=pki.root.path)
    for identity, cause in (
        (None, "did not return"),
        (pki.stranger, "self"),
        (pki.expired, "expired"),
    ):
        with pytest.raises(CUT_OFF):
            server.connect(tls=trusting(pki.root, identity)).put("Standard", "k", b"c", b"v")
        server.process.wait_for(f"TLS failed: .*{cause}")
    assert server.connect(tls=trusting(pki.root, pki.client)).row("Standard", "k") == {}


def test_certificate_is_no_login(new_server, pki):
    settings = {"Authenticator": SIMPLE, "TlsClientCAFile": pki.root.path}
    server = new_server(storage_conf(**settings, **pki.server.settings()))
    set_users(server, "client=pw", f"{KEYSPACE}=client").start()
    client = server.connect19(tls=trusting(pki.root, pki.client))
    with pytest.raises(Exception, match="not logged in"):
        client.row("Standard", b"k")
    assert log_in(client, "client", "pw").row("Standard", b"k") == {}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("setting", "oldest"), [("", 2), ("1.0", 0), ("TLSv1.3", 3)])
def test_versions(serve, tls, setting, oldest):
    server = serve(TlsMinimumVersion=setting)
    assert ("is weak" in server.warnings()) == (oldest < 2)
    tls.set_ciphers("DEFAULT:@SECLEVEL=0")
    for minor in range(4):
        tls.minimum_version = tls.maximum_version = ssl.TLSVersion.TLSv1 + minor
        with contextlib.nullcontext() if minor >= oldest else pytest.raises(ssl.SSLError):
            assert server.connect(tls=tls).row("Standard", "k") == {}


def test_one_file_with_key_and_chain(new_server, pki, tls, tmp_path):
    middle = Certificate(tmp_path, "middle", pki.root)
    leaf = Certificate(tmp_path, "leaf", middle)
    text = "".join(part.read_text() for part in (leaf.key, leaf.path, middle.path))
    server = new_server(storage_conf(TlsCertificateFile="all.pem"))
    (server.folder / "all.pem").write_text(text, newline="\r\n")
    client = server.start().connect(tls=tls)
    assert "PRIVATE" not in client.get_string_property("config file")


def test_reload_changes_the_certificate(server, pki, tls):
    earlier = server.connect(tls=tls)
    for bad in {}, pki.stranger.settings() | {"TlsKeyFile": pki.server.key}:
        assert not server.reload(storage_conf(**bad))[0]
        assert server.connect(tls=tls).row("Standard", "k") == {}
    assert server.reload(storage_conf(**pki.stranger.settings()))[0]
    assert server.connect(tls=trusting(pki.stranger)).row("Standard", "k") == {}
    assert earlier.row("Standard", "k") == {}


def test_expired_certificate_gets_a_warning(serve, pki):
    assert "has expired" in serve(**pki.expired.settings()).warnings()


def test_bad_settings_never_start_a_plain_server(new_server, pki, tmp_path):
    locked = tmp_path / "locked.key"
    openssl("pkey", "-in", pki.server.key, "-aes128", "-passout", "pass:x", "-out", locked)
    good = pki.server.settings()
    for settings, cause in [
        (good | {"TlsCertificateFile": "nonesuch"}, "No such file"),
        (good | {"TlsCertificateFile": pki.server.key}, "TlsCertificateFile: cannot use"),
        (good | {"TlsKeyFile": pki.client.key}, "mismatch"),
        (good | {"TlsKeyFile": locked}, "without a passphrase"),
        (good | {"TlsClientCAFile": pki.root.key}, "TlsClientCAFile: cannot use"),
        (good | {"TlsClientCA": pki.root.path}, "would protect nothing"),
        ({"TlsKeyFile": pki.server.key}, "add TlsCertificateFile"),
        ({"ThriftSSL": "true"}, "would protect nothing"),
    ]:
        server = new_server(storage_conf(**settings))
        assert cause in server.refusal()
        checked = server.check("--json")
        assert checked.returncode == 1
        assert not json.loads(checked.stdout)["servable"]
        assert cause in checked.stderr
    assert "not the name of a port" in new_server(storage_conf(**good, TlsPorts=9160)).refusal()
