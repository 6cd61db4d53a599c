"""colonnade compact."""

import os
import re
import signal
import subprocess

import pytest

from support import EFFORT, v19
from support.command import run
from support.disk import Disk, eventually
from support.process import Process
from support.server import PROGRAM, storage_conf

KEPT = {b"large": b"kept" * 5000, b"small": b"kept"}


@pytest.fixture
def disk(new_server, rng):
    """Its server is running, and has deleted too little for it to compact soon by itself."""
    disk = Disk(new_server(storage_conf(GCGraceSeconds=0)))
    client = disk.start().connect19()
    columns = [v19.write(b"%d" % n, rng.randbytes(3000 if n % 9 else 30_000)) for n in range(200)]
    kept = [v19.write(*column) for column in KEPT.items()]
    client.batch_mutate({b"gone": {"Standard": columns}, b"kept": {"Standard": kept}}, v19.ONE)
    disk.server.stop()
    disk.start().connect19().remove(b"gone", v19.path("Standard"), 2, v19.ONE)
    return disk


def compact(server):
    said = run("compact", "--data-dir", server.data_dir)
    assert re.fullmatch(r"compacted \S+ from 1\.\d\sMB to [\d.]+\skB\n", said)


def check_compacted(server):
    files = [path for path in server.data_dir.rglob("*") if path.suffix in (".sst", ".blob")]
    assert sum(path.stat().st_size for path in files) < 50_000
    assert server.connect19().rows("Standard").get(b"kept") == KEPT
    assert not server.warnings()


def begin_stalled(disk):
    """Returns the command, once it is held up in writing a file."""
    before = set(disk.root.rglob("*.sst"))
    disk.stall()
    command = [PROGRAM, "compact", "--data-dir", disk.root]
    process = Process(command, disk.server.folder / "compact.log", env=disk.attach())
    eventually(lambda: set(disk.root.rglob("*.sst")) - before)
    return process


@pytest.mark.parametrize("ending", ["running", "stop", "kill"])
def test_space_returns(disk, ending):
    if ending != "running":
        getattr(disk.server, ending)()
    compact(disk.server)
    check_compacted(disk.server if ending == "running" else disk.start())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")
def test_root_leaves_the_files_to_their_owner(disk):
    disk.server.stop()
    subprocess.run(["chown", "-R", "12345:12345", disk.server.folder], check=True)
    compact(disk.server)
    assert {path.stat().st_uid for path in disk.root.rglob("*")} == {12345}


def test_ctrl_c_stops_the_work_of_a_running_server(disk):
    command = begin_stalled(disk)
    if EFFORT > 1:
        command.wait_for(r"^compacting: .* in new files, and 1\.\d\sMB still in old ones")
    command.child.send_signal(signal.SIGINT)
    command.expect_exit(-signal.SIGINT)
    disk.server.process.wait_for("stopping the compaction")
    disk.mend()
    disk.server.process.wait_for("the compaction was stopped")
    run("compact", "--data-dir", disk.root)
    check_compacted(disk.server)


def test_ctrl_c_without_a_server(disk):
    disk.server.stop()
    command = begin_stalled(disk)
    assert "in use by another server" in disk.server.refusal()
    command.child.send_signal(signal.SIGINT)
    command.expect_exit(-signal.SIGINT)
    disk.mend()
    compact(disk.server)
    check_compacted(disk.start())


def test_server_that_stops_meanwhile(disk):
    command = begin_stalled(disk)
    disk.server.process.child.terminate()
    disk.server.process.wait_for("stopping")
    disk.mend()
    disk.server.process.expect_exit(0)
    command.expect_exit(1)
    assert "stopped" in command.log()[-1]
    run("compact", "--data-dir", disk.root)
    check_compacted(disk.start())


def test_folder_without_data(tmp_path):
    assert "holds no data" in run("compact", "--data-dir", tmp_path, status=1)
    assert not list(tmp_path.iterdir())
