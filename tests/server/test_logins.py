"""Passwords: which are accepted, what a wrong one costs, and that none is given away."""

import hashlib
import select
import subprocess
import time

import pytest
from classic.cassandra import ttypes as classic
from thrift.Thrift import TApplicationException, TType
from v19.cassandra import ttypes as modern

from support import raw
from support.client import KEYSPACE, ONE, encode, path
from support.logins import SIMPLE, log_in, login_args, set_users
from support.server import storage_conf

WRONG = (classic.AuthenticationException, modern.AuthenticationException)
INVALID = (classic.InvalidRequestException, modern.InvalidRequestException)
CONFIG = storage_conf(Authenticator=SIMPLE)
SECRET = "hunter2"
GRANTS = f"{KEYSPACE}=ann,bob\n"


def hashed(password):
    command = ["openssl", "passwd", "-6", "-stdin"]
    return subprocess.run(command, input=password.encode(), capture_output=True).stdout.decode()


@pytest.fixture
def server(new_server):
    return set_users(new_server(CONFIG), f"ann={SECRET}\nbob={hashed('böb')}", GRANTS).start()


def test_login_opens_both_apis(server, dialect):
    log_in(server.connect(**dialect), "ann", SECRET).put("Standard", "k", b"c", b"v")
    # The keyspace is chosen before the login here, as some clients do it.
    assert log_in(server.connect19(**dialect), "bob", "böb").row("Standard", b"k") == {b"c": b"v"}
    assert not server.warnings()


@pytest.mark.parametrize(
    ("mode", "entry"),
    [
        ("plain", SECRET),
        ("MD5", hashlib.md5(SECRET.encode()).hexdigest().upper()),
        ("md5", hashed(SECRET)),
    ],
    ids=["plain", "md5", "crypt"],
)
def test_only_the_whole_password_is_taken(new_server, mode, entry):
    server = new_server(storage_conf(Authenticator=SIMPLE, PasswordMode=mode))
    set_users(server, f"ann={entry}", GRANTS).start()
    near = {"", SECRET[:-1], SECRET + "\0", SECRET + " ", SECRET * 200, "\udcff", entry.strip()}
    attempts = [("ann", password) for password in near - {SECRET}]
    attempts += [("Ann", SECRET), ("ann\0", SECRET), ("", SECRET), ("nobody", SECRET)]
    clients = [server.connect() for _ in attempts]
    for client, attempt in zip(clients, attempts, strict=True):
        client.send_login(*login_args(client, *attempt))
    assert log_in(server.connect(), "ann", SECRET).row("Standard", "k") == {}

    reasons = set()
    for client in clients:
        with pytest.raises(WRONG) as refusal:
            client.recv_login()
        reasons.add(refusal.value.why)
    assert len(reasons) == 1, "the answer tells whether the user exists"


def test_files_as_they_were_saved(new_server):
    passwords = "\ufeff# Users\r\nElvis\\ Presley = grace\\u00e9\\\r\n   land\r\nann:x\r\n"
    server = set_users(new_server(CONFIG), passwords, f"{KEYSPACE}=ann, Elvis Presley \r\n").start()
    assert log_in(server.connect(), "Elvis Presley", "graceéland").row("Standard", "k") == {}


def test_files_elsewhere(new_server):
    config = storage_conf(Authenticator="simple", PasswordFile="p", AccessFile="a")
    server = set_users(new_server(config), "ann=x", GRANTS)
    (server.folder / "passwd.properties").rename(server.folder / "p")
    assert f"{server.folder}/a: could not read it" in server.refusal()
    (server.folder / "access.properties").rename(server.folder / "a")
    (server.folder / "p").chmod(0o644)
    assert log_in(server.start().connect(), "ann", "x").row("Standard", "k") == {}
    assert "chmod o-rw" in server.warnings()


def test_failure_logs_out(server):
    client = log_in(server.connect19(), "ann", SECRET)
    with pytest.raises(WRONG, match="username"):
        client.login(modern.AuthenticationRequest({"user": "ann"}))
    with pytest.raises(INVALID, match="not logged in"):
        client.row("Standard", b"k")


def test_login_to_a_forbidden_keyspace(server, client):
    with pytest.raises(classic.AuthorizationException, match="Elsewhere"):
        log_in(client, "ann", SECRET, "Elsewhere")
    with pytest.raises(INVALID, match="not logged in"):
        client.row("Standard", "k")


def test_calls_behind_a_login_wait_for_it(client):
    write = encode("insert", KEYSPACE, "k", path("Standard", b"c"), bytes(3 << 20), 1, ONE)
    client.socket.sendall(encode("login", *login_args(client, "bob", "böb")) + write)
    client.recv_login()
    client.recv_insert()


def test_messages_are_small_before_a_login(client):
    with pytest.raises(TApplicationException, match="not logged in"):
        client.put("Standard", "k", b"c", bytes(8 << 20))
    assert client.at_end()


def test_malformed_login(client):
    numbers = bytes([TType.STRING, TType.I32]) + raw.i32(1) + raw.string(b"password") + raw.i32(7)
    for request in raw.record(), raw.record(raw.field(TType.MAP, 1, numbers)):
        body = raw.record(raw.string_field(1, b"K"), raw.field(TType.STRUCT, 2, request))
        client.socket.sendall(raw.message("login", body))
        with pytest.raises(TApplicationException, match="credentials"):
            client.recv_login()


def test_retries_are_slowed_across_connections(server):
    for least in 0.1, 0.2, 0.4:
        client, start = server.connect(), time.monotonic()
        with pytest.raises(WRONG):
            log_in(client, "ann", "guess")
        assert time.monotonic() - start > least * 0.9


def test_failures_hold_up_nobody(server):
    """Each of these waits for seconds, and there are more of them than threads."""
    guessers = [server.connect() for _ in range(300)]
    for client in guessers:
        client.send_login(*login_args(client, "ann", "guess"))
    honest = log_in(server.connect19(), "ann", SECRET)
    honest.put("Standard", b"k", b"c", b"v")
    assert honest.rows("Standard") == {b"k": {b"c": b"v"}}
    answered, _, _ = select.select([client.socket for client in guessers], [], [], 0)
    assert len(answered) < len(guessers) / 2
    assert 0 < server.warnings().count("failed login from 127.0.0.1") < len(guessers) / 2


def test_no_secret_is_logged_or_described(server):
    for attempt in ("ann", SECRET + "x"), (SECRET, "ann"):
        with pytest.raises(WRONG) as refusal:
            log_in(server.connect(), *attempt)
        assert SECRET not in refusal.value.why
    traced = log_in(server.connect19(), "ann", SECRET)
    traced.trace_next_query()
    log_in(traced, "ann", SECRET)
    described = log_in(server.connect(), "ann", SECRET).get_string_property("config file")
    assert server.reload(CONFIG)[0]
    said = described + "\n".join(server.process.log())
    assert 'wrong password for user "ann"' in said
    assert SECRET not in said
    assert "$6$" not in said


def test_reload_reaches_open_connections(server):
    ann, bob = log_in(server.connect(), "ann", SECRET), log_in(server.connect19(), "bob", "böb")
    set_users(server, f"ann={SECRET}\nbob=new\ncy=c", f"{KEYSPACE}.Standard.<ro>=ann,bob,cy")
    assert server.reload(CONFIG)[0]
    assert ann.row("Standard", "k") == log_in(server.connect(), "cy", "c").row("Standard", "k")
    with pytest.raises(INVALID, match="may not write"):
        ann.put("Standard", "k", b"c", b"v")
    with pytest.raises(INVALID, match="not logged in"):
        bob.row("Standard", b"k")
    assert log_in(bob, "bob", "new").row("Standard", b"k") == {}

    set_users(server, "bob=new", GRANTS)
    assert server.reload(CONFIG)[0]
    with pytest.raises(INVALID, match="not logged in"):
        ann.row("Standard", "k")


def test_reload_never_opens_the_server(server):
    ann = log_in(server.connect(), "ann", SECRET)
    taken, said = server.reload(storage_conf())
    assert not taken
    assert "needs a restart" in said
    (server.folder / "passwd.properties").unlink()
    assert not server.reload(CONFIG)[0]
    assert ann.row("Standard", "k") == {}
    with pytest.raises(INVALID, match="not logged in"):
        server.connect().row("Standard", "k")


def test_warning_beyond_loopback(new_server):
    isolated = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs a network namespace, so as to listen on no real network")
    for config, warns in (None, True), (CONFIG, False):
        server = set_users(new_server(config), "ann=x\nbob=y", GRANTS)
        server.start("--listen", "0.0.0.0", wrapper=isolated)
        assert ("without an Authenticator" in server.warnings()) == warns


def test_no_warning_on_loopback(new_server):
    assert not new_server().start("--listen", "127.0.0.2").warnings()
