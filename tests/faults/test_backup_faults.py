"""A continuous backup of a busy server, while the server is killed and the folder fails."""

import contextlib
import errno
import re
import shutil
import time

import pytest

from support import EFFORT, v19
from support.backup import catch_up, folder_of, moment_of, restore, spans
from support.disk import Disk, eventually, flip
from support.history import History, config
from support.monitor import get, metric, status

# Models keep monotonic times, and backups Unix times.
UNIX_OFFSET = time.time() - time.monotonic()


@contextlib.contextmanager
def failing(disk, how):
    away = disk.root.with_name("away")
    {
        "nothing": lambda: None,
        "absent": lambda: disk.root.rename(away),
        "full": disk.fill,
        "hung": disk.hang,
        "broken": lambda: disk.fail_syncs(errno.EIO),
    }[how]()
    try:
        yield
    finally:
        disk.mend()
        if how == "absent":
            away.rename(disk.root)


def backed_up(new_server, **settings):
    disk = Disk(new_server(config(BackupDirectory="backup", **settings)), "backup")
    catch_up(disk.start())
    return disk


def check_restore(new_server, history, folder, until=None):
    """Returns the moment that was restored."""
    copy = new_server(config())
    moment = moment_of(re.search(r"as of (\S+),", restore(folder, copy, until))[1])
    assert until is None or moment == pytest.approx(until, abs=1e-5)
    history.verify_as_of(copy.start(), moment - UNIX_OFFSET)
    copy.stop()
    return moment


def test_any_moment_matches_the_model(new_server, rng, tmp_path):
    """The short retention period makes for a new base every few seconds."""
    disk = backed_up(new_server, BackupRetentionInSeconds=6)
    server, history = disk.server, History(rng, changes_schema=True)
    faults = ["nothing", "absent", "full", "hung", "broken"] * EFFORT
    rng.shuffle(faults)
    for how in faults:
        with history.running(server):
            try:
                history.wait_for(rng.randint(1, 300))
                with failing(disk, how):
                    history.wait_for(rng.randint(100, 500))
                    if rng.random() < 0.5:
                        server.kill()
                if not server.process.judged:
                    history.wait_for(rng.randint(1, 300))
            finally:
                if not server.process.judged:
                    server.kill()
        assert not history.failures
        folder = shutil.copytree(folder_of(server), tmp_path / "as-killed")
        assert not history.verify(disk.start())
        check_restore(new_server, history, folder)
        shutil.rmtree(folder)

        catch_up(server)
        server.stop()
        ((start, end),) = spans(folder_of(server))
        busy = [it.sent + UNIX_OFFSET for it in history.writers[0].past]
        for moment in (
            rng.choice([it for it in busy if it > start] or [end]),
            rng.uniform(start, end),
        ):
            check_restore(new_server, history, folder_of(server), moment)
        disk.start()


def test_a_base_alone_is_of_the_moment_that_it_says(new_server, rng):
    """As in a copy that leaves out the partial segment."""
    server = backed_up(new_server, BackupRetentionInSeconds=2).server
    history = History(rng)
    with history.running(server):
        server.process.wait_for("new base", len(server.process.log()))
        server.kill()
    history.verify(server.start("--backup-dir", "off"))
    for path in folder_of(server).glob("*/segment-*"):
        path.unlink()
    check_restore(new_server, history, folder_of(server))


def test_a_lost_machine_loses_at_most_a_second(new_server, rng):
    """A busy test machine can hold up any thread, so it has three tries."""
    for _ in range(3):
        server = backed_up(new_server).server
        history = History(rng)
        with history.running(server):
            began = time.time()
            while time.time() < began + 1.5:
                history.wait_for(10)
            lost_at = time.time()
            server.kill()
        history.verify(server.start("--backup-dir", "off"))
        server.stop()
        shutil.rmtree(server.data_dir)
        if lost_at - check_restore(new_server, history, folder_of(server)) <= 1:
            return
    pytest.fail("the backup was more than a second behind each time")


def write_much(server, rng, megabytes):
    """With the least memory, each few MB start a new file of the log."""
    client = server.connect19()
    for _ in range(megabytes):
        rows = {
            b"%d" % n: {"Standard": [v19.write(b"c", rng.randbytes(4000), time.time_ns())]}
            for n in range(250)
        }
        client.batch_mutate(rows, v19.ONE)
    return client.rows("Standard")


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("absent", "is missing"),
        ("full", "No space left"),
        ("hung", "is slow"),
        ("broken", "Input/output error"),
    ],
)
def test_a_failing_folder_shows_and_catches_up(new_server, rng, how, cause):
    disk = backed_up(new_server)
    server = disk.server
    with failing(disk, how):
        rows = write_much(server, rng, 20)
        server.process.wait_for("warning: the backup is")
        eventually(lambda: cause in "".join(status(server)["problems"]))
        assert metric(server, "backup_healthy") == 0
        assert get(server, "/healthz")[0] == 200
        eventually(lambda: metric(server, "backup_backlog_bytes") > 5_000_000)
        during = time.time()
    server.process.wait_for("the backup has caught up")
    catch_up(server)
    eventually(lambda: metric(server, "backup_backlog_bytes") < 5_000_000)
    assert len(spans(disk.root)) == 1
    copy = new_server(config())
    restore(disk.root, copy, during)
    assert copy.start().connect19().rows("Standard") == rows


def test_a_hung_folder_does_not_hold_up_a_stop(new_server, rng):
    disk = backed_up(new_server)
    with failing(disk, "hung"):
        rows = write_much(disk.server, rng, 1)
        disk.server.stop()
    assert "lacks the latest writes" in disk.server.warnings()
    catch_up(disk.start())
    copy = new_server(config())
    restore(disk.root, copy)
    assert copy.start().connect19().rows("Standard") == rows


def test_the_backlog_gives_way_on_a_short_disk(new_server, rng):
    disk = Disk(new_server(config(BackupDirectory="backup")))
    server, folder = disk.start(), disk.server.folder / "backup"
    catch_up(server)
    folder.rename(folder.with_name("away"))
    server.process.wait_for("held up")
    write_much(server, rng, 20)
    during = time.time()
    rows = write_much(server, rng, 10)
    disk.nearly_fill()
    server.process.wait_for("the backup will lack")
    disk.mend()
    folder.with_name("away").rename(folder)
    catch_up(server)
    copy = new_server(config())
    assert "has a gap from" in restore(folder, copy, during, status=1)
    restore(folder, copy)
    assert copy.start().connect19().rows("Standard") == rows


def test_damaged_data_gives_no_base(new_server, rng):
    server = new_server(config()).start()
    write_much(server, rng, 2)
    server.stop()
    path = max(server.data_dir.rglob("*.sst"), key=lambda path: path.stat().st_size)
    flip(path, 100_000)
    server.start("--backup-dir", folder_of(server)).process.wait_for(f"held up.*{path.name}")
    assert not spans(folder_of(server))
