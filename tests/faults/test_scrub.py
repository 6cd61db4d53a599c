"""colonnade scrub, and the same checks in a first start, a snapshot and a restore.

tests/store/embedded/scrub.c holds each kind of repair to the model.
These tests are about the commands.
"""

import hashlib
import json
import os
import subprocess

import pytest
from thrift.Thrift import TApplicationException

from support import rocksdb, v19
from support.command import run
from support.disk import eventually
from support.server import storage_conf
from support.systemd import busy_systemd

WIDE = {b"c%03d" % number: b"%03d" % number * 30 for number in range(200)}
REPAIRED = WIDE | {b"c000": b"newer"}
FINDING = 'Library.Standard, row "wide": columns that are in the wrong page, or stored twice (1)'


def scrub(server, *flags, status=0):
    return run("scrub", "--data-dir", server.data_dir, *flags, status=status)


def contents(server):
    return {path: path.read_bytes() for path in server.data_dir.rglob("*") if path.is_file()}


@pytest.fixture
def stopped(server):
    mutations = [v19.write(name, value) for name, value in WIDE.items()]
    server.connect19().batch_mutate({b"wide": {"Standard": mutations}}, v19.ONE)
    server.connect19().put("Longs", b"other", bytes(8), b"v")
    server.stop()
    return server


@pytest.fixture
def misplaced(stopped):
    """A newer version of the first column is in the second page, as a faulty seek puts it."""
    body = b"\0" + (2).to_bytes(8, "big") + b"newer"
    with rocksdb.records(stopped) as records:
        key, page = records.read("pages")[1]
        records.put("pages", key, b"\4c000" + bytes([len(body)]) + body + page)
    return stopped


def pose_as_first_release(server):
    """Leaves the record that the upgrade of that release's data leaves."""
    with rocksdb.records(server) as records:
        records.put("default", b"u", b"")


def flip_bit_in_pages(folder):
    (path,) = (path for path in folder.glob("*.sst") if b"pages" in path.read_bytes())
    data = bytearray(path.read_bytes())
    data[100] ^= 1
    path.write_bytes(data)
    return path


def test_sound_data(stopped):
    said = "rows checked: 2, columns: 201; nothing is wrong\n"
    assert scrub(stopped) == scrub(stopped, "--dry-run") == scrub(stopped.start()) == said
    assert stopped.connect19().row("Standard", b"wide") == WIDE


def test_misplaced_column_is_an_error_until_a_running_server_repairs_it(misplaced):
    client = misplaced.start().connect19()
    for reverse in False, True:
        with pytest.raises(TApplicationException, match='out of order; run "colonnade scrub"'):
            client.row("Standard", b"wide", reverse=reverse)
    assert f"{FINDING}\n" in scrub(misplaced, "--dry-run", status=1)
    assert f"{FINDING}; repaired\n" in scrub(misplaced)
    assert client.row("Standard", b"wide") == REPAIRED
    assert FINDING in misplaced.warnings()
    misplaced.kill()
    assert "nothing is wrong" in scrub(misplaced, "--dry-run")


def test_dry_run_changes_no_file_and_a_repair_needs_no_server(misplaced):
    before = contents(misplaced)
    assert "needs repairs" in scrub(misplaced, "--dry-run", status=1)
    assert contents(misplaced) == before
    assert "problems found: 1, repaired: 1" in scrub(misplaced)
    assert misplaced.start().connect19().row("Standard", b"wide") == REPAIRED


def test_data_of_the_first_release_is_scrubbed_once(misplaced):
    pose_as_first_release(misplaced)
    assert misplaced.start().connect19().row("Standard", b"wide") == REPAIRED
    assert f"{FINDING}; repaired" in misplaced.warnings()
    misplaced.kill()
    assert "scrub" not in "".join(misplaced.start().process.log())


def test_first_scrub_asks_systemd_for_time_and_can_be_stopped(misplaced):
    pose_as_first_release(misplaced)
    with busy_systemd() as (environment, receive):
        misplaced.launch(env=environment)
        misplaced.process.wait_for("repaired")
        misplaced.process.child.terminate()
        assert receive().startswith(b"EXTEND_TIMEOUT_USEC=")
    misplaced.process.expect_exit(0)
    assert "ready" not in "".join(misplaced.process.log())
    assert "nothing is wrong" in "".join(misplaced.start().process.log())


def test_new_data_is_not_scrubbed(server):
    assert "scrub" not in "".join(server.process.log() + server.restart().process.log())


def test_damaged_data_of_the_first_release_is_served_and_scrubbed_again(stopped):
    pose_as_first_release(stopped)
    path = flip_bit_in_pages(stopped.data_dir / "colonnade")
    for _ in range(2):
        assert stopped.start().connect19().row("Longs", b"other") == {bytes(8): b"v"}
        assert path.name in stopped.warnings()
        stopped.kill()


@pytest.mark.parametrize("is_running", [False, True])
def test_damaged_file_is_named_with_its_rows(stopped, is_running):
    path = flip_bit_in_pages(stopped.data_dir / "colonnade")
    said = scrub(stopped.start() if is_running else stopped, status=1)
    (line,) = (line for line in said.splitlines() if "row " in line)
    assert line.startswith('Library.Standard, row "wide": ')
    assert path.name in line
    assert "restore a snapshot" in said
    if is_running:
        stopped.kill()  # It would not stop cleanly, if a compaction has met the damage.


def test_columns_without_a_row_are_saved(stopped):
    with rocksdb.records(stopped) as records:
        key, page = records.read("pages")[0]
        records.put("pages", key[:11] + b"\xff" + key[12:], page)
    assert "lost-and-found.jsonl" in scrub(stopped, status=1)
    text = (stopped.data_dir / "colonnade/lost-and-found.jsonl").read_text()
    saved = [json.loads(line) for line in text.splitlines()]
    assert {(each["family"], each["timestamp"]) for each in saved} == {("Standard", 1)}
    assert list(saved[0]) == ["keyspace", "family", "group", "name", "value", "timestamp"]
    assert {int(each["group"], 16) for each in saved} == {int.from_bytes(key[4:11] + b"\xff")}
    columns = [(bytes.fromhex(each["name"]), bytes.fromhex(each["value"])) for each in saved]
    assert columns == list(WIDE.items())[: len(columns)]
    assert key.endswith(columns[-1][0])
    assert "nothing is wrong" in scrub(stopped)


def test_large_values_without_a_row_or_a_column_are_saved(server, rng):
    values = {b"c%03d" % number: rng.randbytes(5000) for number in range(300)}
    mutations = [v19.write(name, value) for name, value in values.items()]
    server.connect19().batch_mutate({b"wide": {"Standard": mutations}}, v19.ONE)
    server.stop()
    with rocksdb.records(server) as records:
        key, page = records.read("pages")[0]
        records.delete("pages", key)
        records.put("pages", key[:11] + b"\xff" + key[12:], page)
        key, _ = records.read("values")[0]
        records.put("values", key[:-5] + b"\xff" + key[-4:], b"stray")
    said = scrub(server, status=1)
    assert "large values that belong to no column (1)" in said
    text = (server.data_dir / "colonnade/lost-and-found.jsonl").read_text()
    *columns, stray = map(json.loads, text.splitlines())
    assert bytes.fromhex(stray["value"]) == b"stray"
    saved = {bytes.fromhex(each["name"]): bytes.fromhex(each["value"]) for each in columns}
    assert saved
    assert saved | server.start().connect19().row("Standard", b"wide") == values
    assert "nothing is wrong" in scrub(server)


@pytest.mark.parametrize("ttl", [None, 9999])
def test_missing_large_value_is_named_until_it_is_written_again(server, ttl):
    server.connect19().put("Standard", b"k", b"c", bytes(300_000), ttl=ttl)
    server.stop()
    with rocksdb.records(server) as records:
        records.delete("values", records.read("values")[-1][0])
    client = server.start().connect19()
    if not ttl:  # With one, a read takes it to have expired.
        with pytest.raises(TApplicationException, match="a large value is missing"):
            client.row("Standard", b"k")
    said = scrub(server, status=0 if ttl else 1)
    assert 'Library.Standard, row "k": the large value of the column "c" is missing' in said
    client.put("Standard", b"k", b"c", b"again", 2)
    assert "nothing is wrong" in scrub(server)


def test_live_page_in_a_run_of_expired_ones(server):
    client = server.connect19()
    columns = [v19.ttypes.Column(b"c%04d" % number, bytes(300), 1, 1) for number in range(900)]
    entries = [v19.ttypes.ColumnOrSuperColumn(column) for column in columns]
    client.batch_mutate({b"k": {"Standard": list(map(v19.ttypes.Mutation, entries))}}, v19.ONE)
    client.put("Standard", b"k", b"a", b"live")
    eventually(lambda: len(client.row("Standard", b"k")) == 1)
    run("compact", "--data-dir", server.data_dir)  # That finishes the recording of the run.
    server.stop()
    with rocksdb.records(server) as records:
        ((key, value),) = (each for each in records.read("default") if each[0][:1] == b"x")
    server.start().connect19().put("Standard", b"k", b"c0450", b"live", 2)
    server.stop()
    with rocksdb.records(server) as records:
        for other, _ in records.read("default"):
            if other[:1] == b"x":
                records.delete("default", other)
        records.put("default", key, value)

    assert "reads skip as expired, but that have live columns (1); repaired" in scrub(server)
    assert server.start().connect19().row("Standard", b"k") == dict.fromkeys(
        [b"a", b"c0450"], b"live"
    )
    assert "nothing is wrong" in scrub(server)


def test_a_row_written_back_after_its_grace_period_is_kept(server, db, tmp_path):
    db("CREATE TABLE t (k int PRIMARY KEY, v int)")
    db("DELETE FROM t USING TIMESTAMP 200 WHERE k = 1")
    db("ALTER TABLE t WITH gc_grace_seconds = 0")
    db("INSERT INTO t (k, v) VALUES (1, 7) USING TIMESTAMP 100")
    db("ALTER TABLE t WITH gc_grace_seconds = 1000")
    assert "columns that are older than a delete of them (2)" in scrub(server)
    assert db("SELECT * FROM t") == [(1, 7)]
    run("snapshot", "--data-dir", server.data_dir, tmp_path / "copy")


def test_indexes_of_a_table_are_rebuilt(server, db):
    db("CREATE TABLE t (k int, c int, s set<text>, v text, PRIMARY KEY (k, c))")
    for column in "c", "s", "v":
        db(f"CREATE INDEX ON t ({column})")
    for k in range(3):
        db(f"INSERT INTO t (k, c, s, v) VALUES ({k}, 1, {{'a', 'b'}}, 'x') USING TTL 9999")
    assert "nothing is wrong" in scrub(server)
    server.stop()
    with rocksdb.records(server) as records:
        entries = records.read("index")
        for key, value in entries:
            records.delete("index", key)
            records.put("index", key[:4] + b"z" + key[4:], value)

    said = scrub(server)
    assert f"lack, for this row and maybe others ({len(entries)}); repaired" in said
    assert f"match no column ({len(entries)}); repaired" in said
    db = server.start().connect_cql("app")
    for where in "c = 1", "s CONTAINS 'b'", "v = 'x'":
        assert sorted(db(f"SELECT k FROM t WHERE {where} ALLOW FILTERING")) == [(0,), (1,), (2,)]
    assert "nothing is wrong" in scrub(server)


@pytest.mark.parametrize("is_running", [False, True])
def test_snapshot_runs_the_same_checks(misplaced, tmp_path, is_running):
    if is_running:
        misplaced.start()
    take = "snapshot", "--data-dir", misplaced.data_dir, tmp_path / "copy"
    assert FINDING in run(*take, status=1)
    assert not (tmp_path / "copy").exists()
    scrub(misplaced)
    run(*take)


def test_restore_refuses_damage_that_was_there_when_the_list_was_made(stopped, tmp_path):
    copy, target = tmp_path / "copy", tmp_path / "target"
    run("snapshot", "--data-dir", stopped.data_dir, copy)
    path = flip_bit_in_pages(copy)
    files = [each for each in copy.iterdir() if each.name != "SHA256SUMS"]
    lines = [f"{hashlib.sha256(each.read_bytes()).hexdigest()}  {each.name}\n" for each in files]
    (copy / "SHA256SUMS").write_text("".join(lines))
    said = run("restore", "--data-dir", target, copy, status=1)
    assert f"{copy} holds damaged data" in said
    assert path.name in said
    assert not list(target.rglob("*.sst"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")
def test_root_leaves_the_files_to_their_owner(stopped):
    subprocess.run(["chown", "-R", "12345:12345", stopped.folder], check=True)
    scrub(stopped)
    assert {path.stat().st_uid for path in stopped.data_dir.rglob("*")} == {12345}


def test_log_kept_apart_is_found_through_the_file(new_server):
    server = new_server(storage_conf(CommitLogDirectory="log", DataFileDirectory="data"))
    server.data_dir = None
    server.start().connect19().put("Standard", b"k", b"c", b"v")
    server.kill()
    for flags in ["--dry-run"], []:
        assert "rows checked: 1," in run("scrub", "--config", server.config_path, *flags)
    assert server.start().connect19().row("Standard", b"k") == {b"c": b"v"}


def test_folder_without_data(tmp_path):
    assert "holds no data" in run("scrub", "--data-dir", tmp_path, status=1)
    assert not list(tmp_path.iterdir())
