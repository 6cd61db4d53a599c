"""A damaged file is an error that names it, and never a wrong answer."""

import os
import shutil

import pytest
from thrift.Thrift import TApplicationException

from support import EFFORT
from support.command import run
from support.disk import flip
from support.server import storage_conf

ROWS = 300


def fill(server, rng):
    rows = {b"k%03d" % number: {b"c": rng.randbytes(300)} for number in range(ROWS)}
    client = server.connect19()
    for key, columns in rows.items():
        client.put("Standard", key, b"c", columns[b"c"])
    return rows


def files(server, pattern):
    return sorted((server.data_dir / "colonnade").rglob(pattern), key=lambda it: it.stat().st_size)


def complaints(server, rows):
    """Starts the server and reads all. Each row has to be right or be an error."""
    server.launch()
    if (line := server.process.wait_for(r"^colonnade: .*|\bready\b")[0]) != "ready":
        server.process.expect_exit(1)
        return [line]
    client, said = server.wait_until_ready().connect19(), []
    for key in [*rows, None]:
        try:
            if key:
                assert client.row("Standard", key) == rows[key]
            else:
                assert client.rows("Standard") == rows
        except TApplicationException as failure:
            said.append(failure.message)
    server.kill()
    return said


@pytest.fixture
def stopped(server, rng):
    rows = fill(server, rng)
    server.stop()
    return rows


def damaged_copies(server, count):
    """Before each turn, puts the data back as it was."""
    original = server.folder / "original"
    shutil.copytree(server.data_dir, original, ignore=shutil.ignore_patterns("*-socket"))
    for turn in range(count):
        shutil.rmtree(server.data_dir)
        shutil.copytree(original, server.data_dir)
        yield turn


@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST-*"])
def test_flipped_bit(server, stopped, rng, pattern):
    noticed = 0
    for _ in damaged_copies(server, 4 * EFFORT):
        path = files(server, pattern)[-1]
        flip(path, rng.randrange(path.stat().st_size))
        said = complaints(server, stopped)
        assert all(path.name in line for line in said)
        noticed += bool(said)
    assert noticed


def test_manifest_whose_last_records_seem_torn(server, stopped):
    """RocksDB takes a record that is longer than the rest of the file for one that a crash cut."""
    data, at, lengths = files(server, "MANIFEST-*")[-1].read_bytes(), 0, []
    while at < len(data):  # a checksum (4), a length (2), a kind (1), and the record
        lengths.append(at + 4)
        at += 7 + int.from_bytes(data[at + 4 : at + 6], "little")
    for turn in damaged_copies(server, 4):
        path = files(server, "MANIFEST-*")[-1]
        flip(path, lengths[-1 - turn] + 1)
        (said,) = complaints(server, stopped)
        assert f"{path.name} is damaged" in said


@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST-*", "CURRENT", "FORMAT"])
@pytest.mark.parametrize("keeps", [None, 0, 0.5, 0.9], ids=["missing", "empty", "half", "most"])
def test_file_cut_short(server, stopped, pattern, keeps):
    path = files(server, pattern)[-1]
    tables = files(server, "*.sst")
    if keeps is None:
        path.unlink()
    else:
        os.truncate(path, int(path.stat().st_size * keeps))
    said = complaints(server, stopped)
    assert all(path.name in line for line in said)
    assert said or pattern == "FORMAT"
    assert not said or all(table.exists() for table in tables if table != path)


def test_clean_stop_leaves_no_log_file(server, rng):
    """The next start would take one for the log of other data."""
    rows = fill(server, rng)
    log = files(server, "*.log")[-1]
    shutil.copy(log, log.with_name("commits-000999.log"))
    assert server.restart().connect19().rows("Standard") == rows


def test_torn_end_of_the_log(new_server, rng):
    server = new_server(storage_conf(CommitLogSyncPeriodInMS=3_600_000)).start()
    log = files(server, "*.log")[-1]
    synced = log.stat().st_size
    rows = list(fill(server, rng).items())
    server.kill()
    size = log.stat().st_size
    for _ in damaged_copies(server, 3 * EFFORT):
        os.truncate(log, rng.randrange(synced, size))
        with log.open("ab") as file:
            file.write(rng.choice([b"", bytes(5000), rng.randbytes(5000)]))
        client = server.start().connect19()
        found = client.rows("Standard")
        assert found == dict(rows[: len(found)])
        client.put("Standard", b"later", b"c", b"v")
        server.kill()
        assert server.start().connect19().rows("Standard") == found | {b"later": {b"c": b"v"}}
        server.kill()


@pytest.mark.parametrize("how", ["flipped", "cut", "missing"])
def test_damage_in_the_synced_log(new_server, rng, how):
    server = new_server(storage_conf(CommitLogSync="batch")).start()
    rows = list(fill(server, rng).items())
    server.kill()
    log = files(server, "*.log")[-1]
    middle = log.stat().st_size // 2
    {
        "flipped": lambda: flip(log, middle),
        "cut": lambda: os.truncate(log, middle),
        "missing": log.unlink,
    }[how]()
    for _ in range(2):
        line = server.refusal()
        assert "commit log" in line
        assert ("no file" if how == "missing" else log.name) in line

    (server.data_dir / "colonnade/SYNCED").unlink()
    found = server.start().connect19().rows("Standard")
    assert found == dict(rows[: len(found)])
    assert len(found) > ROWS // 3 or how == "missing"


def test_log_that_is_newer_than_the_data(server, rng, tmp_path):
    """The data's files were copied earlier than the log, and lack the commits in between."""
    data = server.data_dir / "colonnade"
    shutil.copytree(data, tmp_path / "old", ignore=shutil.ignore_patterns("*-socket", "*.log"))
    fill(server, rng)
    server.restart().connect19().put("Standard", b"later", b"c", b"v")
    server.kill()
    shutil.copytree(data / "log", tmp_path / "old/log", dirs_exist_ok=True)
    shutil.rmtree(data)
    shutil.move(tmp_path / "old", data)
    for _ in range(2):
        assert "put the missing files back" in server.refusal()


def test_log_that_is_left_from_deleted_data(server, rng):
    fill(server, rng)
    server.kill()
    for path in (server.data_dir / "colonnade").iterdir():
        if path.name != "log":
            path.unlink()
    assert "was not written with the data" in server.refusal()


def test_damage_costs_only_the_rows_near_it(server, stopped):
    flip(files(server, "*.sst")[-1], 100)
    assert 0 < len(complaints(server, stopped)) < ROWS // 10


def test_damaged_blob_file(server, rng, tmp_path):
    """RocksDB's error for a wrong checksum does not name a blob file, so a scrub has to."""
    rows = {b"small": {b"c": b"v"}}
    for batch in range(2):
        client = server.connect19()
        for key in (b"%d-%d" % (batch, number) for number in range(3)):
            rows[key] = {b"c": rng.randbytes(5000)}
            client.put("Standard", key, b"c", rows[key][b"c"])
        client.put("Standard", b"small", b"c", b"v")
        server.stop() if batch else server.restart()
    path, sound = files(server, "*.blob")
    size, data = path.stat().st_size, ("--data-dir", server.data_dir)
    harms = [
        path.unlink,
        lambda: os.truncate(path, size // 2),
        lambda: flip(path, 35),  # in the first record's header
        *[lambda: flip(path, rng.randrange(30, size - 32))] * EFFORT,
    ]
    for turn in damaged_copies(server, len(harms)):
        harms[turn]()
        said = run("scrub", "--dry-run", *data, status=1)
        assert path.name in said
        assert sound.name not in said
        assert path.name in run("snapshot", *data, tmp_path / "copy", status=1)
        said = complaints(server, rows)
        assert 0 < len(said) <= 4
        assert all(path.name in line or '"colonnade scrub" names it' in line for line in said)
