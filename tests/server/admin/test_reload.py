"""`colonnade reload` tells how a reload went, and no refusal keeps a user in."""

import os
import shutil
import subprocess

import pytest
from cassandra import Unauthorized
from cassandra.auth import PlainTextAuthProvider
from classic.cassandra import ttypes as classic
from v19.cassandra import ttypes as modern

from support import PATIENCE
from support.client import KEYSPACE
from support.logins import SIMPLE, log_in, set_users
from support.server import FAMILIES, PROGRAM, run, storage_conf
from support.unit import unit_arguments
from support.v19 import family_def

WRONG = (classic.AuthenticationException, modern.AuthenticationException)
INVALID = (classic.InvalidRequestException, modern.InvalidRequestException)
CONFIG = storage_conf(Authenticator=SIMPLE)
GRANTS = f"{KEYSPACE}=ann,bob\n"
BOB = subprocess.check_output(["openssl", "passwd", "-6", "b"], text=True).strip()

# Each makes the reload fail at a different step. The text is added to passwd.properties.
MISTAKES = {
    "xml": (CONFIG[:-30], ""),
    "near-miss": (storage_conf(Authenticator=SIMPLE, CommitLogSinc="batch"), ""),
    "no-logins": (storage_conf(), ""),
    "certificate": (storage_conf(Authenticator=SIMPLE, TlsCertificateFile="none.pem"), ""),
    "schema": (storage_conf({"Standard": 'CompareWith="LongType"'}, Authenticator=SIMPLE), ""),
    "other-user": (CONFIG, "\ncy=$argon2id$v=19$m=4096,t=3,p=1$c2FsdHNhbHQ$c2FsdHNhbHQ"),
}


def reload(server):
    """As `systemctl reload` does it."""
    return run(*unit_arguments("ExecReload", server.process.child.pid))


@pytest.fixture
def guarded(new_server):
    server = set_users(new_server(CONFIG), f"ann=a\nbob={BOB}", GRANTS).start()
    log_in(server.connect(), "ann", "a").put("Standard", "k", b"c", b"v")
    return server


def test_the_answer_comes_after_the_change(server, client):
    server.configure(storage_conf({**FAMILIES, "Extra": ""}, Odd="1"))
    done = reload(server)
    assert done.returncode == 0
    assert "Extra" in client.describe_keyspace(KEYSPACE)
    assert f'warning: {server.config_path}:2: unknown element "Odd"' in done.stdout
    assert "reloaded the schema" in done.stdout


def test_a_refusal_fails_with_its_cause(server, client):
    client.put("Standard", "k", b"c", b"v")
    server.configure(storage_conf({"Standard": 'CompareWith="LongType"'}))
    done = reload(server)
    assert done.returncode == 1
    assert "would misread" in done.stderr
    assert "nothing has changed" in done.stderr


def test_a_setting_that_is_not_in_effect_fails(server):
    server.configure(storage_conf(CommitLogSync="batch"))
    done = reload(server)
    assert done.returncode == 1
    assert "a restart is needed to take up CommitLogSync" in done.stderr
    server.configure(storage_conf())
    assert reload(server).returncode == 0


def test_a_server_is_found_by_its_file(server, new_server, tmp_path):
    other = new_server().start()
    (tmp_path / "link").symlink_to(server.folder)
    assert run("reload", "--config", tmp_path / "link" / "storage-conf.xml").returncode == 0
    assert "reloaded" in server.process.log()[-1]
    assert "reloaded" not in other.process.log()[-1]
    server.kill()
    for done in reload(server), run("reload", "--config", server.config_path):
        assert done.returncode == 1
        assert "no running server" in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_another_user_cannot_reload(server):
    server.folder.chmod(0o755)
    program = shutil.copy(PROGRAM, server.folder)
    command = ["setpriv", "--reuid=65534", program, "reload", f"--pid={server.process.child.pid}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert done.returncode == 1
    assert "answers only root" in done.stderr
    assert "reloaded" not in server.process.log()[-1]


@pytest.mark.parametrize("mode", ["", "plain"])
def test_locked_at_the_start(new_server, mode):
    locks = {"bob": "!", "cy": "*", "di": f"!{BOB}"}
    passwords = "ann=a\n" + "".join(f"{name}={lock}\n" for name, lock in locks.items())
    server = new_server(storage_conf(Authenticator=SIMPLE, PasswordMode=mode))
    set_users(server, passwords, f"{KEYSPACE}=ann,bob,cy,di").start()
    assert not server.warnings()
    for name, password in [*locks.items(), ("di", "b")]:
        with pytest.raises(WRONG):
            log_in(server.connect(), name, password)
    assert 'locked user "bob"' in server.warnings()
    assert log_in(server.connect(), "ann", "a").row("Standard", "k") == {}


@pytest.mark.parametrize(
    ("config", "more"), [(CONFIG, ""), *MISTAKES.values()], ids=["none", *MISTAKES]
)
def test_a_lock_holds_whatever_else_is_wrong(guarded, config, more):
    ann = log_in(guarded.connect(), "ann", "a")
    bobs = [log_in(client, "bob", "b") for client in (guarded.connect(), guarded.connect19())]
    set_users(guarded, f"ann=a\nbob=!{more}", GRANTS)
    taken, said = guarded.reload(config)
    assert taken == (config == CONFIG and not more)
    assert taken or "are revoked" in said
    for bob, key in zip(bobs, ("k", b"k"), strict=True):
        with pytest.raises(INVALID, match="not logged in"):
            bob.row("Standard", key)
    with pytest.raises(WRONG):
        log_in(guarded.connect(), "bob", "b")
    assert ann.row("Standard", "k") == {b"c": b"v"}


@pytest.mark.parametrize("line", ["", "bob=new", "bob=\\u12"], ids=["gone", "changed", "unusable"])
def test_a_refused_reload_ends_an_old_password(guarded, line):
    bob = log_in(guarded.connect(), "bob", "b")
    set_users(guarded, f"ann=a\n{line}", GRANTS)
    (guarded.folder / "access.properties").unlink()
    assert reload(guarded).returncode == 1
    with pytest.raises(INVALID, match="not logged in"):
        bob.row("Standard", "k")
    log_in(guarded.connect(), "ann", "a").put("Standard", "k", b"c", b"w")


def test_a_refused_reload_revokes_rights_and_grants_none(guarded):
    bob = guarded.connect_cql(auth_provider=PlainTextAuthProvider("bob", "b"))
    select = f'SELECT value FROM "{KEYSPACE}"."Standard"'
    assert bob(select) == [(b"v",)]
    ann = log_in(guarded.connect(), "ann", "a")
    set_users(guarded, f"ann=a\nbob={BOB}\ncy=c", f"{KEYSPACE}.Standard.<ro>=ann,cy")
    guarded.configure("<Storage>")
    assert reload(guarded).returncode == 1
    assert ann.row("Standard", "k") == {b"c": b"v"}
    with pytest.raises(INVALID, match="may not write"):
        ann.put("Standard", "k", b"c", b"w")
    with pytest.raises(Unauthorized):
        bob(select)
    with pytest.raises(WRONG):
        log_in(guarded.connect(), "cy", "c")

    guarded.configure(CONFIG)
    assert reload(guarded).returncode == 0
    assert log_in(guarded.connect(), "cy", "c").row("Standard", "k") == {b"c": b"v"}


def test_the_files_of_the_last_good_reload_are_read(guarded):
    moved = guarded.folder / "moved.properties"
    (guarded.folder / "passwd.properties").rename(moved)
    assert guarded.reload(storage_conf(Authenticator=SIMPLE, PasswordFile=moved))[0]
    moved.write_text("ann=*")
    assert not guarded.reload("<Storage>")[0]
    with pytest.raises(WRONG):
        log_in(guarded.connect(), "ann", "a")


def test_rights_that_match_nothing_get_a_warning(guarded):
    log_in(guarded.connect19(), "ann", "a").system_add_column_family(family_def("Made"))
    lines = [f"{KEYSPACE}.Made.<ro>=ann", f"{KEYSPACE}.Nope.<rw>=ann", "Gone=ann", f"{KEYSPACE}=cy"]
    set_users(guarded, "ann=a", "\n".join(lines))
    for said in guarded.check().stderr, reload(guarded).stdout, guarded.restart().warnings():
        assert said.count("warning:") == 3
        assert "access.properties:2: the line matches no column family" in said
        assert 'access.properties:3: the line matches no keyspace: there is no "Gone"' in said
        assert "access.properties:4: user 1 of the line has no password" in said


@pytest.mark.parametrize(
    ("lines", "settings"),
    [
        (b"bob=!\nbob=b", {}),
        (b"bob=b\n\xef\xbb\xbfbob=!", {}),
        (b"bob=b\nbob=! Jos\xe9", {}),
        (b"bob=!", {"PasswordFile": "misspelt"}),
    ],
    ids=["above", "joined-with-bom", "latin-1", "misspelt-path"],
)
def test_a_lock_holds_however_it_is_added(new_server, lines, settings):
    server = set_users(new_server(CONFIG), "ann=a\nbob=b", GRANTS).start()
    bob = log_in(server.connect(), "bob", "b")
    (server.folder / "passwd.properties").write_bytes(b"ann=a\n" + lines)
    server.reload(storage_conf(Authenticator=SIMPLE, **settings))
    with pytest.raises(INVALID, match="not logged in"):
        bob.row("Standard", "k")
    with pytest.raises(WRONG):
        log_in(server.connect(), "bob", "b")
    assert log_in(server.connect(), "ann", "a").row("Standard", "k") == {}
