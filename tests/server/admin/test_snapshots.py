"""colonnade snapshot and colonnade restore."""

import copy
import os
import shutil
import socket
import stat
import subprocess
import time

import pytest

from support import EFFORT
from support.command import run
from support.disk import eventually
from support.history import History, config
from support.server import storage_conf

ROW = {b"c": b"v"}


def take(server, folder, **options):
    return run("snapshot", "--data-dir", server.data_dir, folder, **options)


def restore(server, folder, **options):
    return run("restore", "--data-dir", server.data_dir, folder, **options)


@pytest.fixture
def snapshot(server, tmp_path):
    server.connect().put("Standard", "k", b"c", b"v")
    take(server, tmp_path / "snapshot")
    return tmp_path / "snapshot"


def test_copy_under_load_is_of_one_moment(new_server, rng, tmp_path):
    server, history = new_server(config()).start(), History(rng)
    begun = []
    with history.running(server):
        for number in range(2 + EFFORT):
            history.wait_for(100)
            begun.append(time.monotonic())
            assert "the server running" in take(server, tmp_path / str(number))
        history.wait_for(100)
    assert not history.failures
    for number, moment in enumerate(begun):
        other = new_server(config())
        restore(other, tmp_path / str(number))
        then = History(rng)
        for writer, original in zip(then.writers, history.writers, strict=True):
            vars(writer).update(vars(original), cells={}, batches=copy.copy(original.batches))
        lost = then.verify(other.start())
        assert lost
        assert all(batch.acknowledged > moment for batch in lost)
        other.stop()
    assert not history.verify(server)


@pytest.mark.parametrize("ending", ["running", "stop"])
def test_large_values_are_copied(server, new_server, rng, tmp_path, ending):
    value = rng.randbytes(300_000)
    server.connect19().put("Standard", b"k", b"c", value)
    if ending == "stop":
        server.stop()
    take(server, tmp_path / "copy")
    assert ".blob" in (tmp_path / "copy/SHA256SUMS").read_text()
    other = new_server()
    restore(other, tmp_path / "copy")
    assert other.start().connect19().row("Standard", b"k") == {b"c": value}


def test_snapshot_is_a_private_copy_that_sha256sum_can_check(server, snapshot):
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=snapshot, check=True)
    for path in snapshot, *snapshot.iterdir():
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
        assert path.is_dir() or path.stat().st_nlink == 1
    eventually(lambda: not (server.data_dir / "colonnade/snapshot-files").exists())


@pytest.mark.parametrize("ending", ["running", "stop", "kill"])
def test_log_kept_apart(new_server, tmp_path, ending):
    def serve(name):
        server = new_server(storage_conf(CommitLogDirectory="log", DataFileDirectory=name))
        server.data_dir = None
        return server

    source, target = serve("d" * 200), serve("data")
    source.start().connect().put("Standard", "k", b"c", b"v")
    if ending != "running":
        getattr(source, ending)()
    run("snapshot", tmp_path / "copy", cwd=source.folder)
    run("restore", "--config", target.config_path, tmp_path / "copy")
    assert target.start().connect().row("Standard", "k") == ROW
    assert list(target.folder.glob("log/colonnade-log/*.log"))

    target.kill()
    shutil.rmtree(target.folder / "data")
    said = run("restore", "--config", target.config_path, tmp_path / "copy", status=1)
    assert "colonnade-log is not empty" in said


def test_log_of_other_data_is_not_replayed(new_server, tmp_path):
    server = new_server(storage_conf(CommitLogDirectory="log", DataFileDirectory="data"))
    server.data_dir = None
    server.start().connect().put("Standard", "k", b"c", b"v")
    run("snapshot", tmp_path / "copy", cwd=server.folder)
    server.stop()
    server.start().connect().put("Standard", "k", b"later", b"v")
    server.kill()
    shutil.rmtree(server.folder / "data")
    run("restore", "--data-dir", server.folder / "data", tmp_path / "copy")
    for _ in range(2):
        assert "was not written with the data" in run("serve", cwd=server.folder, status=1)
    shutil.rmtree(server.folder / "log")
    assert server.start().connect().row("Standard", "k") == ROW


def test_no_start_on_half_a_restore(new_server, snapshot):
    other = new_server()
    (other.data_dir / "colonnade/restoring").mkdir(parents=True)
    flags = "--config", other.config_path, "--data-dir", other.data_dir
    assert "a restore did not finish" in run("serve", *flags, status=1)
    restore(other, snapshot)
    assert other.start().connect().row("Standard", "k") == ROW


@pytest.mark.parametrize("damage", ["changed", "missing"])
def test_damaged_data_gives_no_snapshot(server, tmp_path, damage):
    server.connect().put("Standard", "k", b"c", b"v")
    server.stop()
    path = next(server.data_dir.glob("colonnade/*.sst"))
    if damage == "changed":
        path.write_bytes(b"spoilt" + path.read_bytes()[6:])
    else:
        path.unlink()
    said = take(server, tmp_path / "copy", status=1)
    assert "the data is damaged" in said
    assert path.name in said
    assert not (tmp_path / "copy").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_restores_for_the_owner(snapshot, tmp_path):
    (snapshot / "backup.log").write_text("not a file of the store")
    folder = tmp_path / "owned"
    folder.mkdir()
    os.chown(folder, 12345, 12345)
    run("restore", "--data-dir", folder, snapshot)
    assert {path.stat().st_uid for path in folder.rglob("*")} == {12345}


def test_restore_overwrites_nothing(server, snapshot):
    server.connect().put("Standard", "later", b"c", b"v")
    assert "is not empty, and nothing is overwritten" in restore(server, snapshot, status=1)
    server.stop()
    assert "is not empty" in restore(server, snapshot, status=1)
    assert server.start().connect().row("Standard", "later") == ROW


def test_snapshot_overwrites_nothing(server, snapshot):
    before = {path: path.read_bytes() for path in snapshot.iterdir()}
    assert "is there already" in take(server, snapshot, status=1)
    assert "is there already" in take(server, snapshot / "FORMAT", status=1)
    assert {path: path.read_bytes() for path in snapshot.iterdir()} == before


def drop_last_line(path):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))


@pytest.mark.parametrize(
    ("pattern", "spoil", "complaint"),
    [
        ("*.sst", lambda path: path.write_bytes(b"x" + path.read_bytes()[1:]), "{} is damaged"),
        ("*.sst", lambda path: path.unlink(), "{}: No such file"),
        ("SHA256SUMS", lambda path: path.unlink(), "not a whole snapshot"),
        ("SHA256SUMS", drop_last_line, "{} is damaged: it lacks"),
        ("SHA256SUMS", lambda path: path.write_text("0" * 64 + "  ../x\n"), "{} is damaged, at"),
        ("FORMAT", lambda path: path.write_text("999\n"), "is in format 999"),
    ],
    ids=["changed", "missing", "unfinished", "short-list", "outside", "newer"],
)
def test_bad_snapshot_is_refused(new_server, snapshot, tmp_path, pattern, spoil, complaint):
    bad = shutil.copytree(snapshot, tmp_path / "bad")
    path = next(bad.glob(pattern))
    spoil(path)
    other = new_server()
    assert complaint.format(path) in restore(other, bad, status=1)
    assert not [path for path in other.data_dir.rglob("*") if path.is_file()]
    restore(other, snapshot)
    assert other.start().connect().row("Standard", "k") == ROW


def test_mistakes(tmp_path):
    assert "name the snapshot's folder" in run("snapshot", status=2)
    assert "holds no data" in run("snapshot", "--data-dir", tmp_path, tmp_path / "to", status=1)
    assert "No such file" in run("restore", "--data-dir", tmp_path, tmp_path / "from", status=1)
    assert not list(tmp_path.iterdir())


def test_only_the_owner_of_the_data_can_ask(server):
    folder = server.data_dir / "colonnade"
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_ISSOCK((folder / "admin-socket").stat().st_mode)


@pytest.mark.parametrize("ending", ["close", "stop", "kill"])
def test_abandoned_checkpoint_is_cleared_away(server, tmp_path, ending):
    checkpoint = server.data_dir / "colonnade/snapshot-files"
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(os.fspath(checkpoint.with_name("admin-socket")))
        client.sendall(b"begin checkpoint\n")
        assert client.recv(2) == b".\n"
        assert checkpoint.is_dir()
        if ending != "close":
            getattr(server, ending)()
            server.start()
    eventually(lambda: not checkpoint.exists())
    take(server, tmp_path / "copy")
