"""A disk that is full, or fails: writes get an error, reads go on, and nothing is lost."""

import contextlib
import errno
import time

import pytest
from thrift.Thrift import TApplicationException

from support import EFFORT, monitor, v19
from support.command import run
from support.disk import Disk, eventually, fault
from support.history import History, config


def is_healthy(server):
    return monitor.get(server, "/healthz")[0] == 200


def run_into(spoil, disk, history, rng):
    with history.running(disk.server):
        history.wait_for(rng.randint(1, 300))
        spoil()
        eventually(lambda: len(history.failures) == len(history.writers))


@pytest.mark.parametrize("mode", ["periodic", "batch"])
def test_full_disk(new_server, rng, mode):
    disk = Disk(new_server(config(CommitLogSync=mode, CommitLogSyncPeriodInMS=20)))
    server, history = disk.start(), History(rng)
    for _ in range((EFFORT + 2) // 3):
        run_into(disk.fill, disk, history, rng)
        assert all("No space left on device" in failure for failure in history.failures)
        status, text = monitor.get(server, "/healthz")
        assert (status, "No space left on device" in text) == (503, True)
        assert monitor.metric(server, "writable") == 0
        assert monitor.metric(server, "disk_free_bytes") == 0
        assert monitor.metric(server, "call_errors_total", fault="server") >= 4
        assert not history.verify(server)

        disk.mend()
        eventually(lambda: is_healthy(server))
        with history.running(server):
            history.wait_for(50)
        assert not history.failures
        server.kill()
        assert not history.verify(disk.start())
    assert "nothing is wrong" in run("scrub", "--dry-run", "--data-dir", server.data_dir)


def test_disk_that_fills_in_a_blob_file(new_server, rng):
    disk = Disk(new_server(config()))
    server, history = disk.server, History(rng)
    server.start(env=disk.attach(fault(["write"], 2, errno.ENOSPC, "*.blob")))
    with history.running(server):
        eventually(disk.struck)
    assert all("No space left on device" in failure for failure in history.failures)
    assert not history.verify(server)
    server.kill()
    assert not history.verify(disk.start())
    assert "nothing is wrong" in run("scrub", "--dry-run", "--data-dir", server.data_dir)


def test_full_disk_refuses_schema_changes_whole(new_server, rng):
    disk = Disk(new_server(config()))
    server = disk.start()
    run_into(disk.fill, disk, History(rng), rng)
    client = server.connect19()
    with pytest.raises(TApplicationException, match="No space left"):
        client.system_add_column_family(v19.family_def("New"))
    assert "New" not in client.families()
    server.kill()


def test_stop_on_a_full_disk_keeps_the_log(new_server, rng):
    disk = Disk(new_server(config()))
    server, history = disk.start(), History(rng)
    run_into(disk.fill, disk, history, rng)
    server.process.child.terminate()
    server.process.expect_exit(1)
    assert "No space left on device" in server.process.log()[-1]
    disk.mend()
    assert not history.verify(disk.start())


def test_sync_that_finds_no_room(new_server, rng):
    disk = Disk(new_server(config(CommitLogSync="batch")))
    server, history = disk.start(), History(rng)
    run_into(lambda: disk.fail_syncs(errno.ENOSPC), disk, history, rng)
    assert not history.verify(server)
    disk.forget_unsynced_log()
    disk.mend()
    eventually(lambda: is_healthy(server))
    with history.running(server):
        history.wait_for(50)
    assert not history.failures
    server.kill()
    disk.cut_power()
    assert not history.verify(disk.start())


def test_log_outlasts_a_slow_flush_after_a_full_disk(new_server):
    """After recovering from that, RocksDB before 8.9 reports a flush as done when it starts."""
    disk = Disk(new_server(config()))
    environment = disk.attach(fault(["write"], cause=errno.ENOSPC, pattern="*.sst"))
    server = disk.server.start("--metrics-port", "0", env=environment)
    client, rows = server.connect19(), {}

    def fill_memtable():
        logs = set(disk.root.rglob("commits-*"))
        with contextlib.suppress(TApplicationException):
            while set(disk.root.rglob("commits-*")) <= logs:
                client.put("Standard", key := b"%d" % len(rows), b"c", bytes(4000))
                rows[key] = {b"c": bytes(4000)}

    fill_memtable()
    server.process.wait_for("writes are taken again")
    disk.stall()
    tables = set(disk.root.rglob("*.sst"))
    fill_memtable()
    eventually(lambda: set(disk.root.rglob("*.sst")) - tables)
    time.sleep(0.2)  # for a server that does not wait to delete its log
    server.kill()
    disk.mend()
    assert disk.start().connect19().rows("Standard") == rows


@pytest.mark.parametrize("mode", ["periodic", "batch"])
def test_failing_sync_stops_writes_until_a_restart(new_server, rng, mode):
    disk = Disk(new_server(config(CommitLogSync=mode, CommitLogSyncPeriodInMS=20)))
    server, history = disk.start(), History(rng)
    run_into(lambda: disk.fail_syncs(errno.EIO), disk, history, rng)
    assert all("Input/output error" in failure for failure in history.failures)

    # The kernel may have dropped what it could not write, so a later success proves nothing.
    disk.mend()
    client = server.connect19()
    with pytest.raises(TApplicationException, match="Input/output error"):
        client.put("Standard", b"k", b"c", b"v")
    assert not is_healthy(server)
    assert client.row("Standard", b"k") == {}

    server.kill()
    if mode == "batch":
        disk.cut_power()
    assert not history.verify(disk.start())
    assert is_healthy(server)


def test_disk_that_fills_while_all_is_flushed(new_server, tmp_path):
    """The log's file is new then, and the write that is refused has left a part of itself in it."""
    disk = Disk(new_server(config()))
    server = disk.start()
    client = server.connect19()
    client.put("Standard", b"k", b"before", b"v")
    run("snapshot", "--data-dir", server.data_dir, tmp_path / "copy")
    disk.fill()
    with pytest.raises(TApplicationException, match="No space left"):
        client.put("Standard", b"k", b"refused", b"v" * 50_000)

    disk.mend()
    eventually(lambda: is_healthy(server))
    client.put("Standard", b"k", b"after", b"v")
    server.kill()
    assert disk.start().connect19().row("Standard", b"k") == {b"before": b"v", b"after": b"v"}


def test_compaction_that_finds_no_room_says_so(new_server):
    """RocksDB goes on taking writes after that, so the server stays healthy."""
    server = new_server(config())
    disk = Disk(server)
    server.start().connect19().put("Standard", b"k", b"c", b"v")
    run("compact", "--data-dir", server.data_dir)
    server.stop()

    server.start(env=disk.attach(fault(["write"], cause=errno.ENOSPC, pattern="*.sst")))
    assert "is the disk nearly full?" in run("compact", "--data-dir", server.data_dir, status=1)
    assert disk.struck()
    assert server.connect19().row("Standard", b"k") == {b"c": b"v"}
    run("compact", "--data-dir", server.data_dir)
