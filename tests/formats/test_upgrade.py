"""The upgrade from format 1, and what can go wrong in it."""

import errno
import os
import shutil

import pytest
from upgrading import Upgrade

from support import rocksdb
from support.disk import fault, flip
from support.systemd import busy_systemd

# Where to die, to leave each state.
COPYING = fault(["write"], 16, pattern="*/upgrade/*.log")  # in the middle of the pages
FLUSHING = fault(["write"], pattern="*/upgrade/*.blob")
COPIED = fault(["rename"], pattern="*/upgrade/FORMAT")
ADOPTED = fault(["remove"], pattern="*/colonnade/snapshot-socket")
DELETING = fault(["remove"], 3, pattern="*/colonnade/0*.sst")
MOVING = fault(["rename"], 3, pattern="*/upgraded/*")


@pytest.fixture
def upgrade(new_server):
    return Upgrade(new_server())


def test_upgrade_leaves_nothing_behind_and_happens_once(upgrade):
    said = upgrade.finish()
    assert "upgrade: copying" in said
    assert "nothing is wrong" in said, "the release's data gets a scrub"
    assert not set(upgrade.original.items()) & {
        each for each in upgrade.all_files().items() if each[0].name != "LOCK"
    }
    assert "upgrade:" not in (said := upgrade.finish())
    assert "scrub" not in said
    upgrade.server.start().stop()
    with rocksdb.records(upgrade.server) as records:
        assert not [key for key, _ in records.read("default") if key[:1] in b"muvr"]
        assert not [value for _, value in records.read("values") if b"dropped" in value]


# Resuming


def test_copy_resumes_and_does_not_read_again_what_it_has(upgrade):
    upgrade.die_at(COPYING)
    flip(upgrade.table_of(b"heads"), 100)
    assert "upgrade: resuming after" in upgrade.finish()


def test_copy_starts_again_if_the_old_data_has_changed(upgrade):
    """The log grows in between, as it does if the old version runs."""
    (log,) = upgrade.store.glob("log/*.log")
    os.truncate(log, log.stat().st_size // 2)
    upgrade.die_at(COPIED)
    log.write_bytes(upgrade.original[log])
    assert "starting again, since the old data has changed" in upgrade.finish()


def test_damaged_copy_is_made_again(upgrade):
    upgrade.die_at(COPIED)
    flip(max(upgrade.copy.glob("*.blob")), 100)
    assert "the disk did not keep the copy" in upgrade.refusal()
    assert upgrade.all_files() == upgrade.original
    upgrade.die_at(COPIED)
    max(upgrade.copy.glob("*.sst")).unlink()
    assert "starting again, since the copy is damaged" in upgrade.finish()


def test_sigterm_stops_it_and_systemd_is_asked_for_time(upgrade):
    with busy_systemd() as (environment, receive):
        upgrade.server.launch(env=environment)
        upgrade.server.process.wait_for("upgrade: copying")
        upgrade.server.process.child.terminate()
        assert receive().startswith(b"EXTEND_TIMEOUT_USEC=")
    upgrade.server.process.expect_exit(0)
    assert upgrade.old_files() == upgrade.original
    assert "upgrade: resuming after" in upgrade.finish()


# Refusals


def test_disk_without_room_for_the_copy(upgrade):
    upgrade.disk.fill()
    environment = upgrade.disk.attach()
    said = upgrade.refusal(env=environment)
    assert "for its copy of the data, and the disk has 0 bytes free" in said.replace("\xa0", " ")
    assert "Make room on the disk" in said
    ports = "--thrift-port=0", "--thrift19-port=0", "--cql-port=0"
    said = upgrade.run("check", *ports, upgrade.server.config_path, status=1, env=environment)
    assert "for its copy of the data" in said
    assert upgrade.all_files() == upgrade.original


def test_disk_that_fills_keeps_the_work_so_far(upgrade):
    for call, pattern, cause in ("write", "*.blob", errno.ENOSPC), ("open", "*.log", errno.EMFILE):
        step = fault([call], 1, cause, f"*/upgrade/{pattern}")
        said = upgrade.refusal(env=upgrade.disk.attach(step))
        assert os.strerror(cause) in said
        assert "start the server again, which resumes the upgrade" in said
        assert upgrade.old_files() == upgrade.original
    assert "upgrade: resuming after" in upgrade.finish()


def test_damaged_old_file(upgrade):
    path = upgrade.table_of(b"pages")
    flip(path, 100)
    said = upgrade.refusal()
    assert path.name in said
    assert "The old files are unchanged. Restore a snapshot" in said
    assert 'row "old-wide"' in upgrade.run("scrub", "--dry-run", status=1)
    flip(path, 100)
    assert upgrade.old_files() == upgrade.original
    upgrade.finish()


@pytest.mark.parametrize("state", ["empty", "copied", "no label", "damaged", "used"])
def test_folder_that_is_no_complete_copy_replaces_nothing(upgrade, state):
    if state == "empty":
        upgrade.copy.mkdir()
    elif state == "used":
        upgrade.server.start().stop()
        shutil.copytree(upgrade.store, upgrade.copy, ignore=lambda *_: ["FORMAT", "upgrade"])
    else:
        upgrade.die_at({"copied": COPIED, "no label": FLUSHING, "damaged": ADOPTED}[state])
    if state == "no label":
        (upgrade.copy / "FORMAT").unlink()
    if state == "damaged":
        flip(max(upgrade.copy.glob("*.blob")), 100)
    (upgrade.store / "FORMAT").write_text("2\n")
    before = upgrade.all_files()
    assert "is not a complete copy of the data, so nothing was deleted" in upgrade.refusal()
    assert upgrade.all_files() == before

    shutil.rmtree(upgrade.copy)
    (upgrade.store / "FORMAT").write_text("2\n" if state == "used" else "1\n")
    upgrade.finish()


def test_wrong_or_missing_format_is_not_guessed(upgrade):
    label = upgrade.store / "FORMAT"
    label.unlink()
    assert f"{label} is missing" in upgrade.refusal()
    label.write_text("1\n")
    upgrade.server.start().stop()
    label.write_text("1\n")
    assert "says 1, but the data is in a later format" in upgrade.refusal()
    label.write_text("2\n")

    shutil.copytree(upgrade.store, upgrade.store / "upgraded", ignore=lambda *_: ["upgraded"])
    assert "both have a file" in upgrade.refusal()
    shutil.rmtree(upgrade.store / "upgraded")
    upgrade.finish()


# The other commands


@pytest.mark.parametrize("step", [None, COPYING], ids=["before", "copying"])
def test_commands_read_format_1_and_do_not_change_it(upgrade, tmp_path, step):
    if step:
        upgrade.die_at(step)
    before = upgrade.all_files()
    assert upgrade.server.check().returncode == 0
    assert "nothing is wrong" in upgrade.run("scrub", "--dry-run")
    for command in "scrub", "compact":
        assert "start the server, which upgrades it" in upgrade.run(command, status=1)
    upgrade.run("snapshot", tmp_path / "copy")
    assert "nothing is overwritten" in upgrade.run("restore", tmp_path / "copy", status=1)
    assert upgrade.all_files() == before

    shutil.rmtree(upgrade.store)
    upgrade.run("restore", tmp_path / "copy")
    assert upgrade.format() == 1
    upgrade.finish()


@pytest.mark.parametrize("step", [ADOPTED, DELETING, MOVING], ids=["adopted", "deleting", "moving"])
def test_commands_wait_for_the_files_to_be_replaced(upgrade, tmp_path, step):
    upgrade.die_at(step)
    before, advice = upgrade.all_files(), "did not finish; start the server, which finishes it"
    assert advice in upgrade.server.check().stderr
    for command in ["scrub"], ["scrub", "--dry-run"], ["compact"], ["snapshot", tmp_path / "copy"]:
        assert advice in upgrade.run(*command, status=1)
    assert upgrade.all_files() == before
    assert not (tmp_path / "copy").exists()
    upgrade.finish()


def test_data_folder_that_is_a_symbolic_link(upgrade, tmp_path):
    target = upgrade.server.folder / "elsewhere"
    upgrade.store.rename(target)
    upgrade.store.symlink_to(target)
    upgrade.run("snapshot", tmp_path / "copy")
    upgrade.finish()

    shutil.rmtree(target)
    target.mkdir()
    upgrade.run("restore", tmp_path / "copy")
    upgrade.finish()
    assert upgrade.store.readlink() == target
    assert list(upgrade.disk.root.iterdir()) == [upgrade.store]
