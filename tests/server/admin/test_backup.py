"""The continuous backup, and restores from it. tests/faults has it under load and failures."""

import os
import re
import shutil
import time

import pytest

from support.backup import (
    bases,
    catch_up,
    folder_of,
    mark,
    restore,
    segments,
    spans,
    text_of,
)
from support.client import KEYSPACE
from support.command import run
from support.disk import eventually, flip
from support.monitor import metric, status
from support.server import storage_conf


def config(**settings):
    return storage_conf(BackupDirectory="backup", MetricsPort=0, **settings)


@pytest.fixture
def server(new_server):
    server = new_server(config()).start()
    catch_up(server)
    return server


def put(server, value):
    server.connect19().put("Standard", b"k", b"c", value, time.time_ns())


def value_in(server):
    return server.start().connect19().row("Standard", b"k").get(b"c")


@pytest.fixture
def value_at(new_server):
    def restore_and_read(folder, until=None):
        copy = new_server()
        restore(folder, copy, until)
        return value_in(copy)

    return restore_and_read


@pytest.fixture
def history(server):
    """Three runs of a server, with a segment for each. Returns its backup, and a moment in each."""
    moments = []
    for value in b"one", b"two", b"three":
        put(server, value)
        moments.append(catch_up(server))
        server.stop()
        if value != b"three":
            server.start()
    assert len(segments(folder_of(server))) == 3
    return folder_of(server), moments


def test_each_moment_across_restarts(history, value_at):
    folder, moments = history
    assert len(spans(folder)) == 1
    assert [value_at(folder, at) for at in [*moments, None]] == [b"one", b"two", b"three", b"three"]


def test_times_as_people_write_them(history, new_server):
    folder, _ = history
    environment = os.environ | {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}

    def said_of(text, status):
        flags = "--data-dir", new_server().data_dir, folder, "--until", text
        return run("restore", *flags, status=status, env=environment)

    for text in [
        "2001-02-03T04:05:00Z",
        " 2001-02-03t04:05z ",
        "2001-02-03 04:05 UTC",
        "20010203T040500Z",
        "2001-02-03T06:05+02:00",
        "2001-02-03 06:05:00 +0200",
        "2001-02-03 05:05",
    ]:
        assert "does not reach back to 2001-02-03T04:05:00Z" in said_of(text, 1)
    for text in "", "yesterday", "2001-02-03", "04:05", "2001-02-30T04:05Z", "1700000000":
        assert "ISO 8601" in said_of(text, 2)
    for text in "2024-10-27T02:30", "2024-03-31T02:30":
        assert "add a zone" in said_of(text, 2)


def test_a_time_that_it_does_not_have(history, new_server):
    folder, _ = history
    ((start, end),) = spans(folder)
    copy = new_server()
    assert re.search("not reach .* ends at", restore(folder, copy, end + 0.001, status=1))
    assert re.search("not reach back .* begins at", restore(folder, copy, start - 5, status=1))
    assert not (copy.data_dir / "colonnade").exists()
    restore(folder, copy, end)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.unlink(),
        lambda path: flip(path, 10),
        lambda path: flip(path, 100),
        lambda path: flip(path, -1),
        lambda path: os.truncate(path, path.stat().st_size - 40),
    ],
    ids=["missing", "header", "commit", "end", "short"],
)
def test_a_gap_is_never_passed_over(history, new_server, value_at, spoil):
    folder, moments = history
    spoil(segments(folder)[1])
    for until in None, moments[2]:
        assert "the backup has a gap from" in restore(folder, new_server(), until, status=1)
    assert value_at(folder, moments[0]) == b"one"


def test_a_running_server_mends_a_gap(history, server, value_at):
    folder, moments = history
    os.truncate(segments(folder)[1], 100)
    catch_up(server.start())
    (_, end), (start, _) = spans(folder)
    assert moments[0] < end < moments[1] < moments[2] < start
    assert value_at(folder) == b"three"


def test_a_damaged_copy_of_a_file_is_replaced(new_server, value_at, rng):
    server = new_server(config(BackupRetentionInSeconds=2)).start()
    folder = folder_of(server)
    server.connect19().put("Longs", b"k", bytes(8), rng.randbytes(100_000))
    server.process.wait_for(r"new base, of 1\d\d\.")
    flip(max((folder / "files").iterdir(), key=lambda path: path.stat().st_size), 1000)
    (folder / "BACKUP").unlink()
    since = len(server.process.log())
    put(server, b"v")
    server.process.wait_for("is damaged, and is copied again")
    server.process.wait_for("new base", since)
    server.stop()
    assert value_at(folder) == b"v"


def test_damage_in_the_last_segment_is_told(server, new_server):
    put(server, b"a value to find")
    catch_up(server)
    server.kill()
    (path,) = segments(folder_of(server))
    whole = path.read_bytes()
    at = whole.index(b"a value to find")
    os.truncate(path, at)
    assert "warning" not in restore(folder_of(server), new_server())
    path.write_bytes(whole)
    flip(path, at)
    assert "last segment is damaged" in restore(folder_of(server), new_server())


def test_a_new_backup_over_a_copy_of_the_old(server, value_at, tmp_path):
    put(server, b"old")
    catch_up(server)
    server.stop()
    shutil.move(folder_of(server), tmp_path / "copy")
    folder_of(server).mkdir()
    eventually(lambda: time.time() > spans(tmp_path / "copy")[0][0] + 1)
    catch_up(server.start())
    put(server, b"new")
    server.stop()
    shutil.copytree(folder_of(server), tmp_path / "copy", dirs_exist_ok=True)
    assert value_at(tmp_path / "copy") == b"new"


def test_a_year_without_the_server_costs_no_history(history, server):
    folder, _ = history

    def year_ago(found):
        return str(int(found[0]) - 365 * 86_400_000_000)

    for path in [*segments(folder), *bases(folder)]:
        path.rename(path.with_name(re.sub(r"(?<=-)\d{16}\b", year_ago, path.name, count=1)))
    before = {*segments(folder), *bases(folder)}
    server.start().process.wait_for("new base")
    catch_up(server.restart())
    catch_up(server.restart())
    assert before < {*segments(folder), *bases(folder)}


def test_a_damaged_base_is_named(history, new_server):
    folder, _ = history
    for path in [*bases(folder), *(folder / "files").iterdir()]:
        flip(path, 5)
        assert f"{path} is damaged" in restore(folder, new_server(), status=1)
        flip(path, 5)
    (folder / "BACKUP").write_text("Colonnade backup, format 2\n00\n")
    assert "use the newer version" in restore(folder, new_server(), status=1)


def test_an_earlier_base_stands_in(new_server):
    server = new_server(config(BackupRetentionInSeconds=4)).start()
    catch_up(server)
    put(server, b"v")
    eventually(lambda: len(bases(folder_of(server))) == 2)
    server.stop()
    flip(bases(folder_of(server))[-1], 5)
    copy = new_server()
    assert "trying an earlier base" in restore(folder_of(server), copy)
    assert value_in(copy) == b"v"


def test_going_back_keeps_both_histories(server, value_at):
    folder = folder_of(server)
    put(server, b"good")
    good = catch_up(server)
    put(server, b"bad")
    bad = catch_up(server)
    server.stop()
    shutil.rmtree(server.data_dir)
    restore(folder, server, good)
    server.start()
    after = mark(server)
    put(server, b"better")
    catch_up(server)
    assert [value_at(folder, at) for at in (bad, after, None)] == [b"bad", b"good", b"better"]
    (_, end), (start, _) = spans(folder)
    flags = "--data-dir", server.folder / "other", folder, "--until", text_of(end + 0.001)
    assert end < start
    assert "has a gap from" in run("restore", *flags, status=1)


def test_a_store_that_has_lost_its_last_commits(new_server, value_at):
    """As after a loss of power. Its next commits get numbers that the backup has already."""
    server = new_server(config(CommitLogSyncPeriodInMS=3_600_000)).start()
    catch_up(server)
    put(server, b"kept")
    log = max(server.data_dir.glob("colonnade/log/commits-*"))
    size = log.stat().st_size
    put(server, b"lost")
    before = catch_up(server)
    server.kill()
    os.truncate(log, size)
    assert value_in(server) == b"kept"
    for number in range(5):
        server.connect19().put("Standard", b"other", b"%d" % number, b"v")
    mark(server)
    assert [value_at(folder_of(server), at) for at in (before, None)] == [b"lost", b"kept"]


def test_commands_on_the_stopped_server_leave_no_gap(server, value_at):
    put(server, b"v")
    server.connect19().truncate("Standard")
    server.stop()
    run("undrop", "--data-dir", server.data_dir, f"{KEYSPACE}.Standard")
    run("compact", "--data-dir", server.data_dir)
    catch_up(server.start())
    assert len(spans(folder_of(server))) == 1
    assert value_at(folder_of(server)) == b"v"


def test_a_run_without_the_backup(server, value_at):
    server.stop()
    put(server.start("--backup-dir", "off"), b"unseen")
    assert not list(server.data_dir.rglob("backlog"))
    mark(server.restart())
    assert len(spans(folder_of(server))) == 2
    assert value_at(folder_of(server)) == b"unseen"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_of_other_data_is_left_alone(server, new_server):
    server.stop()
    folder = folder_of(server)
    before = contents(folder)
    empty = new_server().start("--backup-dir", folder)
    empty.process.wait_for("is the backup of other data")
    stranger = new_server().start("--backup-dir", server.data_dir)
    stranger.process.wait_for("is not a backup")
    assert contents(folder) == before
    assert not status(empty)["healthy"]


def test_a_copy_does_not_write_beside_its_original(server, new_server):
    copy = new_server()
    restore(folder_of(server), copy)
    copy.start("--backup-dir", folder_of(server)).process.wait_for("in use by another server")
    server.stop()
    eventually(lambda: "which is not running now" in "".join(status(copy)["problems"]))
    catch_up(server.start())
    assert len(list(folder_of(server).glob("timeline-*"))) == 1


def test_a_disk_that_is_not_mounted_or_is_the_datas_own(new_server):
    server = new_server()
    for folder, cause in ("mount/backup", "mount is missing"), ("data/colonnade/b", "is inside"):
        server.start("--backup-dir", server.folder / folder).process.wait_for(cause)
        assert not (server.folder / folder).exists()


def test_a_commit_larger_than_any_buffer(server, value_at, rng):
    value = rng.randbytes(3_000_000)
    put(server, value)
    catch_up(server.restart())
    assert len(spans(folder_of(server))) == 1
    assert value_at(folder_of(server)) == value


def test_retention_and_files_that_never_change(new_server, value_at, rng):
    server = new_server(config(BackupRetentionInSeconds=1)).start()
    folder, seen = folder_of(server), {}
    server.connect19().put("Longs", b"k", bytes(8), rng.randbytes(2_000_000))
    first = mark(server)
    written = metric(server, "backup_written_bytes_total")
    while len([path for path in seen if path.name.startswith("base-")]) < 5 or any(
        path.exists() for path in list(seen)[:1]
    ):
        put(server, b"v")
        server.stop()
        for path in [*segments(folder), *bases(folder), *(folder / "files").iterdir()]:
            identity = path.stat().st_ino, path.read_bytes()
            assert seen.setdefault(path, identity) == identity
        catch_up(server.start())
    assert written < 5_000_000
    assert (
        sum(len(data) > 1_000_000 for path, (_, data) in seen.items() if "files" in path.parts) == 1
    )
    server.stop()
    ((start, end),) = spans(folder)
    assert first < start <= end - 1
    assert value_at(folder, end - 1) == b"v"
    assert len(list((folder / "files").iterdir())) < sum("files" in path.parts for path in seen)


def test_a_copy_of_the_folder_with_a_stale_partial_file(server, value_at, tmp_path):
    put(server, b"old")
    catch_up(server)
    shutil.copytree(folder_of(server), tmp_path / "copy")
    assert value_at(tmp_path / "copy") == b"old"
    put(server, b"new")
    server.stop()
    shutil.copytree(folder_of(server), tmp_path / "copy", dirs_exist_ok=True)
    assert {path.suffix for path in segments(tmp_path / "copy")} == {".part", ".log"}
    assert value_at(tmp_path / "copy") == b"new"


@pytest.mark.parametrize("link", ["data", "data/colonnade"])
def test_a_data_folder_that_is_a_link_to_another_disk(history, new_server, tmp_path, link):
    copy = new_server()
    (copy.folder / link).parent.mkdir(exist_ok=True)
    (copy.folder / link).symlink_to(tmp_path)
    (tmp_path / "lost+found").mkdir()
    restore(history[0], copy)
    assert (copy.folder / link).is_symlink()
    assert value_in(copy) == b"three"


def test_nothing_is_overwritten(server, tmp_path):
    assert "is not empty" in restore(folder_of(server), server, status=1)
    run("snapshot", "--data-dir", server.data_dir, tmp_path / "snapshot")
    flags = "--data-dir", tmp_path / "new", tmp_path / "snapshot", "--until", "2030-01-01T00:00Z"
    assert "only one moment" in run("restore", *flags, status=1)
